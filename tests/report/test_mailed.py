"""No cell of a single row leaves a run, unless `show_rows` asks for it."""

import json
import logging
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import evalcore
from evalcore.core.dataset import Dataset
from evalcore.core.messages import say, verbatim
from evalcore.core.target import Target
from evalcore.report import run as pages
from evalcore.report.markdown import summary_text
from evalcore.report.plain import failure
from evalcore.results.withheld.quotes import without_quoted_cells
from evalcore.results.withheld.stored import as_mailed
from evalcore.store.runs import open_run
from tests import samples
from tests.promises.test_stored import FORMAT1

ROWS = 200


def people(seed=0):
    """Every cell of one row, or of one visitor, has zq in it or is a number of nine digits."""
    rng = np.random.default_rng(seed)
    own = np.array([f"zq{seed}x{at:03}" for at in range(ROWS)], object)

    def few(usual, cells):
        return np.where(np.arange(ROWS) < 3, np.resize(cells, ROWS), usual)

    salary, ward = rng.integers(10**8, 10**9, ROWS), rng.choice(["north", "south"], ROWS)
    noise = rng.integers(0, 10**8, ROWS) * np.where(salary > 8e8, 8, 1)
    return pd.DataFrame(
        {
            "key": own + "k",
            "name": "Hal " + own,
            "note": "seen again by doctor " + own,
            "visitor": [f"zq{seed}v{at % 25}" for at in rng.permutation(ROWS)],
            "salary": salary,
            "ward": few(ward, own + "w"),
            "town": few(["Bath"] * 100 + ["York"] * 100, ["zq Ely", "ZQ ELY", "zq ely "]),
            "age": few(rng.integers(20, 70, ROWS).astype(str), own + "a"),
            "day": pd.date_range("2024-01-01", periods=ROWS),
            "y": 10**8 + salary // 10 + noise,
        }
    )


def leaked(text, *frames):
    text = re.sub(r"base64,[\w+/=]+", "", text)
    numbers = {int(n) for frame in frames for n in (*frame.salary, *frame.y)}
    # A figure may be written 123456789, 123,456,789 or 1.23456789e8.
    written = re.findall(r"\d[\d,]*\.?\d*(?:e\+?\d\b)?", text)
    found = numbers & {float(n.replace(",", "")) for n in written}
    return sorted({*re.findall(r"(?i).{0,60}zq.{0,20}", text), *map(str, found)})


def outputs(evaluation):
    parts = evaluation.result, evaluation.details
    return " ".join([*(part.model_dump_json() for part in parts), failure(evaluation.result) or ""])


def evaluate(run, frame, **keys):
    strict = make_pipeline(make_column_transformer((OneHotEncoder(), ["ward"])), Ridge())
    models = {"linear": {}, "strict": {"estimator": strict, "preprocess": "raw"}}
    keys = {"id": "key", "segments": "ward,salary", "folds": 3, "models": models} | keys
    return run(frame, **{"time": "none"} | keys)


def test_no_file_of_two_nights_holds_a_planted_cell(run, tmp_path, caplog, monkeypatch):
    monkeypatch.setattr(pages, "draw_run", lambda *_: {})  # they show what details.json holds
    caplog.set_level(logging.INFO)
    frames = people(0), people(1).assign(ward=lambda rows: rows.ward.replace("north", "east"))
    gates = [{"segment": "ward", "metric": "mae", "max": 1}, {"max_shift": 0.01}]
    first = evaluate(run, frames[0], gates=gates[:1])
    first.save(tmp_path)
    second = evaluate(run, frames[1], gates=gates, reference_data=frames[0])
    second.save(tmp_path)
    assert "unknown categories" in first.result.models["strict"].error
    assert second.result.changes.columns and second.result.drift and second.details.slices.weakest
    files = [path for path in tmp_path.rglob("*") if path.suffix in (".html", ".md", ".json")]
    assert len(files) >= 10
    for path in files:
        assert leaked(path.read_text(encoding="utf-8"), *frames) == [], path.name
    assert leaked(outputs(second) + caplog.text, *frames) == []


@pytest.mark.parametrize(
    "keys",
    [
        {"time": "day", "by": "day", "folds": 2},
        {"method": "leave_one_out", "folds": None, "features": "salary", "models": ["linear"]},
    ],
)
def test_nor_do_periods_splits_or_curves_of_one_row(run, keys):
    frame = people()[:60]
    assert leaked(outputs(evaluate(run, frame, **keys)), frame) == []


def visits():
    """Forty of each of twenty patients. The first is hard to predict, and alone in a town."""
    rng, patient = np.random.default_rng(0), np.arange(800) // 40
    x, noise = rng.normal(size=(2, 800))
    frame = pd.DataFrame({"patient_id": [f"zq{at}@x.org" for at in patient], "x": x})
    town = np.where(patient == 0, "Ely", np.where(patient % 2, "Bath", "York"))
    return frame.assign(town=town, y=x + noise * np.where(patient == 0, 9, 1))


@pytest.mark.parametrize("group", ["patient_id", "none"])
def test_a_subject_with_many_rows_is_not_named(run, group):
    gates = [{"segment": "patient_id", "metric": "mae", "max": limit} for limit in (3, 30)]
    keys = {"group": group, "segments": "patient_id,town", "gates": gates, "folds": 3}
    frame = visits()
    found = run(frame, **keys)
    assert "zq" not in outputs(found)
    assert [own.level for own in found.result.segments if own.column == "town"] == [
        "Bath",
        "York",
        "(rare levels)",
    ]
    assert [gate.passed for gate in found.result.gates] == [False, True]
    assert "zq0@x.org" in outputs(run(frame, show_rows=True, **keys))


def test_a_masked_error_keeps_its_words_and_none_of_its_cells():
    cell = "zq0x001w"
    library = verbatim(f"unknown categories ['{cell}']")
    ours = say("'{cell}' fails: {error:.12}", cell=cell, error=library)
    result = open_run(next(FORMAT1.glob("reports/*/*")))[0]
    failed = result.models["linear"].model_copy(update={"error": ours})
    features = pd.DataFrame({"ward": people().ward})
    dataset = Dataset(Target("y", "binary"), np.zeros(ROWS), features, {}, np.arange(ROWS), "")
    masked = without_quoted_cells(result.model_copy(update={"models": {"m": failed}}), dataset)
    stored = masked.model_dump_json()
    assert cell not in stored and ours.id in stored


def test_show_rows_brings_them_back_and_an_old_run_is_redrawn_without(run, tmp_path, monkeypatch):
    monkeypatch.setattr(pages, "draw_run", lambda *_: {})
    frame = people()
    shown = evaluate(run, frame, show_rows=True)
    worst = frame.iloc[shown.details.worst[0].row]
    stored_earlier = shown.details.model_copy(update={"show_rows": None})
    for details, asked, expected in (
        (shown.details, False, True),
        (stored_earlier, True, True),
        (stored_earlier, False, False),
    ):
        pages.write_report(tmp_path, shown.result, details, show_rows=asked)
        page = (tmp_path / "report.html").read_text(encoding="utf-8")
        assert (worst.key in page, f"{worst.y:,}" in page) == (expected, expected)
    assert leaked(page + (tmp_path / "summary.md").read_text(encoding="utf-8"), frame) == []
    result, details = as_mailed(shown.result, stored_earlier)
    assert leaked(summary_text(result) + json.dumps(details.model_dump()["models"]), frame) == []


def test_hiding_cells_changes_no_score_and_barely_moves_a_dot(run):
    frame = samples.numbers(noise=0.001)
    hidden, shown = run(frame, folds=3), run(frame, folds=3, show_rows=True)
    assert hidden.metrics().equals(shown.metrics())
    assert [own.row for own in hidden.details.worst] == [own.row for own in shown.details.worst]
    ours, exact = (found.details.models["linear"].predicted for found in (hidden, shown))
    for measure in (lambda dots: dots.y, lambda dots: np.subtract(dots.x, dots.y)):
        slack = np.ptp(measure(exact)) / 200
        assert np.sort(measure(ours)) == pytest.approx(np.sort(measure(exact)), abs=slack)


@pytest.mark.parametrize("keys", [{"threshold": 5}, {}])
def test_the_worst_predictions_of_a_rank_are_its_most_confident_mistakes(keys):
    rng = np.random.default_rng(0)
    decile = rng.integers(1, 11, 1000)
    frame = pd.DataFrame({"decile": decile, "y": 1 * (rng.random(1000) < decile / 11)})
    worst = evalcore.score(frame, "y", scores="decile", show_rows=True, **keys).details.worst
    assert len(worst) == 15 and {(own.truth, own.score) for own in worst} <= {("0", 10), ("1", 1)}
    assert [own.score for own in worst] == frame.decile[[own.row for own in worst]].tolist()
