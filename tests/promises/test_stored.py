"""What a release stored keeps opening. The release wrote `format1/`: never regenerate it."""

import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from evalcore.formats.older.runs import upgraded_result
from evalcore.pipeline import steps
from evalcore.store.runs import open_run
from tests import samples
from tests.commands import invoke

FORMAT1 = Path(__file__).with_name("format1")


@pytest.fixture
def old_run(tmp_path):
    shutil.copytree(FORMAT1 / "reports", tmp_path / "reports")
    return next((tmp_path / "reports" / "old").iterdir())


def holds(now, then):
    """Whether `now` has everything that `then` has; it may have more keys."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


def test_a_format_1_run_opens_whole(old_run):
    for document, file in zip(open_run(old_run), ("result.json", "details.json"), strict=True):
        stored = json.loads((old_run / file).read_text(encoding="utf-8"))
        stored.pop("run_dir", None)
        assert holds(document.model_dump(mode="json"), stored)
        assert not holds(document.model_dump(mode="json"), stored | {"lost": 1})


def test_what_its_result_lacks_is_made_up(old_run):
    result, details = open_run(old_run)
    assert (result.verdict.decision, details.tested) == ("ship", [*result.data.classes.values()])
    keys = {
        "verdict": {"best": "m", "recommended": "baseline", "text": "First, rows repeat; so."},
        "models": {"m": {"status": "ok"}},
        "findings": [{"message": "Few rows."}, {"message": "Rows repeat."}],
        "drift": [{"column": "predictions of m"}, {"column": "age"}],
    }
    verdict, drift = (upgraded_result(keys)[key] for key in ("verdict", "drift"))
    assert (verdict["decision"], verdict["cited"]) == ("unproven", [1])
    assert [shift.get("model") for shift in drift] == ["m", None]


def test_report_and_history_open_it(old_run, capfd):
    assert invoke("report", old_run).exit_code == 0
    assert "Choose linear" in (old_run / "report.html").read_text(encoding="utf-8")
    invoke("history", "old", "--out", old_run.parents[1], "--json")
    assert [run["run_id"] for run in json.loads(capfd.readouterr().out)] == [old_run.name]


def test_its_spec_still_runs_and_pairs_with_it(old_run, run):
    frame = samples.classes(60, gap=2.5, seed=1, columns=2).round(3)
    spec = (old_run / "spec.yaml").read_text(encoding="utf-8")
    (old_run.parent / "again.yaml").write_text(spec.replace("DataFrame", "t.csv"), encoding="utf-8")
    frame.to_csv(old_run.parent / "t.csv", index=False)
    evaluation = run(old_run.parent / "again.yaml")
    changes = steps.gate(evaluation, old_run.parents[1]).result.changes
    assert (changes.run_id, changes.paired) == (old_run.name, True)


def test_a_newer_format_is_refused(old_run):
    file = old_run / "result.json"
    file.write_bytes(file.read_bytes().replace(b'"format": 1', b'"format": 99'))
    refused = invoke("report", old_run)
    assert refused.exit_code == 2 and "Upgrade foldwise" in refused.stderr


@pytest.mark.parametrize("name", ["classes", "numbers"])
def test_a_saved_model_predicts_what_it_did(name):
    """Its columns are formatted numbers, few and many levels, dates and text."""
    model = pickle.loads((FORMAT1 / "models" / f"{name}.pkl").read_bytes())
    rows = pd.read_csv(FORMAT1 / "models" / "rows.csv")
    expected = json.loads((FORMAT1 / "models" / "expected.json").read_text("utf-8"))[name]
    assert model.predict(rows).tolist() == pytest.approx(expected["predict"])
    if name == "classes":
        assert model.classes_.tolist() == expected["classes_"]
        np.testing.assert_allclose(model.predict_proba(rows), expected["predict_proba"])
