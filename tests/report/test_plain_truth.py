"""The pages say what the numbers show: no more, no less, and in one way."""

import numpy as np
import pandas as pd
import pytest

from evalcore.core.wording import number
from evalcore.report import plain
from evalcore.report.figures.canvas import Canvas
from evalcore.report.figures.definition import Run
from evalcore.report.figures.drawing import HALF, take_picture
from evalcore.report.figures.over_time import draw_over_time, periods
from evalcore.report.listings import write_listings
from evalcore.report.markdown import summary_text
from evalcore.report.run import summary_html
from evalcore.results.fit_quality import judge_fit
from tests.report.test_listings import store

LIVE = {"live": {"column": "p"}}


def logged(rows=600):
    generator = np.random.default_rng(0)
    x = generator.normal(size=rows)
    p = 1 / (1 + np.exp(-1.5 * x))
    return pd.DataFrame({"x": x, "p": p, "y": 1 * (generator.random(rows) < p)})


@pytest.fixture(scope="module")
def challenged(run):
    models = LIVE | {"tree": {"estimator": "sklearn.tree.DecisionTreeClassifier"}}
    gates = [{"metric": "roc_auc", "min": 0.75, "model": "tree"}]
    return run(logged(), models=models, champion="live", gates=gates, folds=3, repeats=1).result


def test_a_challenger_that_fails_its_gate_casts_no_doubt_on_the_champion(challenged):
    assert "Keep live: the challenger failed." in challenged.verdict.text
    assert (plain.recommendation(challenged), challenged.exit_status) == ("live", 3)
    assert "| champion, recommended |" in summary_text(challenged)
    [gate] = challenged.gates
    for model in ("live", None):
        own = [gate, gate.model_copy(update={"model": model})]
        assert challenged.model_copy(update={"gates": own}).gates_raise_doubt


def test_a_tree_that_memorises_is_overfit_beside_a_logged_model_or_alone(challenged):
    assert (challenged.models["tree"].fit, challenged.models["live"].fit) == ("overfit", None)
    for held_out, fit in ((0.6, "overfit"), (0.85, "good")):
        scores = {"tree": held_out, "baseline": 0.5}
        assert judge_fit("AUC", 1, {"tree": 1.0}, scores, lambda a, b: False)["tree"][0] == fit


def test_a_constant_has_no_interval_where_its_score_cannot_vary(challenged):
    scores = challenged.models["baseline"].metrics
    assert {name for name in scores if scores[name].exact} >= {"roc_auc", "balanced_accuracy"}
    assert (scores["roc_auc"].value, scores["roc_auc"].low) == (0.5, None)
    assert scores["accuracy"].low < scores["accuracy"].value
    assert "no sound interval" not in summary_html(challenged) + summary_text(challenged)


def test_small_numbers_are_written_out(run):
    assert [number(5.5e-05, signed=True), number(-2.861e-05)] == ["+0.000055", "-0.0000286"]
    frame = pd.DataFrame({"y": np.tile([1.0, 2, 4], 200) + np.arange(600) / 1e4, "p": 2.0})
    result = run(frame, models=LIVE, problem="regression", metric="r2").result
    tiny = result.models["baseline"].metrics["r2"].model_copy(update={"value": -2.86e-05})
    result.models["baseline"].metrics["r2"] = tiny
    assert "| baseline | 0.000 |" in summary_text(result)


def test_the_test_that_decided_is_shown_and_no_lead_leaves_its_range(run):
    frame = logged(60).drop(columns="p")
    result = run(frame.assign(y=1 * (frame.x + np.sin(frame.index) > 0)), folds=2, repeats=1).result
    [pair] = result.comparisons
    assert result.choice == "linear" and pair.p_value > 0.05 and -0.5 <= pair.low < pair.high <= 0.5
    for page in (summary_html(result), summary_text(result)):
        assert "is too weak here: a one-sided bootstrap" in page


def test_a_lead_is_tiny_only_if_that_is_likely(run):
    y, rows = np.arange(2000) % 2, np.arange(2000)
    frame = pd.DataFrame({"y": y, "a": y ^ (rows < 200), "b": y ^ (rows < 218)})
    result = run(frame, models={n: {"column": n} for n in "ab"}, metric="accuracy").result
    assert f"{result.comparisons[0].p_negligible:.0%}" == "68%"
    assert "negligible is 68%" in result.verdict.text and "tiny" not in result.verdict.text


@pytest.fixture(scope="module")
def deciles(run):
    """Recall is 0.4 in a large level, 0.6 in another, and 0.3 in a small one."""
    parts = []
    for level, size, caught in (("a", 500, 200), ("b", 500, 300), ("c", 20, 6)):
        at = np.arange(size)
        scores = np.append(np.where(at < caught, 5 + at % 6, 1 + at % 4), 1 + at % 10)
        parts.append(pd.DataFrame({"level": level, "p": scores, "y": np.repeat([1, 0], size)}))
    gates = [{"metric": "recall", "segment": "level", "max_gap": 0.1}]
    keys = {"threshold": 5, "costs": {"fp": 1, "fn": 2}, "show_rows": True, "gates": gates}
    return run(pd.concat(parts, ignore_index=True), models=LIVE, segments=["level"], **keys)


def test_a_gap_is_the_one_that_the_gate_reads(deciles):
    gap = next(gap for gap in deciles.result.gaps if gap.metric == "recall")
    assert (gap.lower, gap.higher, gap.sure) == ("c", "b", ["a", "b"])
    assert gap.gap == pytest.approx(0.3) and "a gap of 0.300" in deciles.result.gates[0].message


def test_costs_are_exact_at_each_decile_and_the_worst_rows_are_the_surest(deciles):
    table = deciles.details.models["live"].thresholds
    assert table.threshold == [*range(1, 11)]
    assert table.cost[4] == pytest.approx((2 * 514 + 612) / 2040)
    assert deciles.result.prices == "A false alarm costs 1, and a miss 2."
    assert {(row.truth, row.score) for row in deciles.details.worst} <= {("0", 10), ("1", 1)}


@pytest.fixture(scope="module")
def months(run):
    """February has no rows, and March has one class."""
    frame = logged(1000).assign(day=np.repeat(pd.date_range("2030-01-01", periods=125), 8))
    month = frame.day.dt.month
    frame = frame[(month != 2) & ((month != 3) | (frame.y == 1))]
    found = run(frame, models=LIVE, time="day", by="month")
    return Run(found.result, found.details)


def test_a_month_with_no_rows_is_a_gap_and_one_with_one_class_says_so(months):
    found = {period.period: period for period in months.result.periods}
    assert [*found] == [f"2030-0{month}" for month in range(1, 6)] and not found["2030-02"].rows
    assert found["2030-03"].models["live"]["roc_auc"].reason == "these rows hold one class"
    draw_over_time(canvas := Canvas(HALF), months, "y")
    assert np.isnan(canvas.axes.lines[0].get_ydata()).sum() == 1


def test_a_lone_figure_gives_its_title_to_the_page(months):
    picture = take_picture("x.png", HALF, lambda canvas: periods.draw(canvas, months))
    assert picture.heading == "AUC in each period"
    assert 0.04 < picture.title_pixels / picture.pixels[1] < 0.12


def test_the_index_needs_no_sideways_scrolling_on_a_phone(challenged, tmp_path, visit):
    store(tmp_path, challenged)
    write_listings(tmp_path)
    page, faults = visit(tmp_path / "index.html")
    page.set_viewport_size({"width": 390, "height": 800})
    hidden = "[...document.querySelectorAll('.scroll')].map(e => e.scrollWidth - e.clientWidth)"
    assert page.evaluate(hidden) == [0] and not faults
