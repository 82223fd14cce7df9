"""A watch answers for now: good earlier periods do not hide a bad latest one."""

import numpy as np
import pandas as pd
import pytest
from scipy import special
from sklearn.metrics import roc_auc_score

from evalcore.report.plain import headline
from tests.history.conftest import night  # noqa: F401
from tests.samples import findings

WATCH = {"models": {"live": {"column": "p"}}, "champion": "live", "time": "day", "by": "month"}


def months(skill, rows=300, seed=0):
    """Each month's `p` is that share signal, and `good` is all signal."""
    random, rows = np.random.default_rng(seed), np.broadcast_to(rows, len(skill))
    x, noise = random.normal(size=(2, rows.sum()))
    share = np.repeat(skill, rows)
    return pd.DataFrame(
        {
            "day": pd.date_range("2025-01-01", periods=len(skill), freq="MS").repeat(rows),
            "p": special.expit(2 * (share * x + np.sqrt(1 - share**2) * noise)),
            "y": 1 * (random.random(len(x)) < special.expit(2 * x)),
            "good": special.expit(2 * x),
            "area": random.choice(["north", "south"], len(x)),
        }
    )


def test_the_example_with_its_last_labelled_month_shuffled(run, examples):
    frame = pd.read_csv(examples / "loans_live.csv")
    june = frame.date.str.startswith("2025-06")
    keys = WATCH | {"target": "default", "time": "date", "models": {"live": {"column": "p_live"}}}
    keys["gates"] = [{"metric": "roc_auc", "min": 0.7}, {"max_drop": 0.02}]
    good = run(frame, **keys).result
    assert good.gates_passed and headline(good) == "Keep live"
    frame.loc[june, "p_live"] = np.random.default_rng(0).permutation(frame.p_live[june])
    bad = run(frame, **keys).result
    auc = f"{roc_auc_score(frame.default[june], frame.p_live[june]):.3f}"
    assert bad.models["live"].metrics["roc_auc"].value > 0.7
    assert all(not g.passed and "2025-06" in g.message and auc in g.message for g in bad.gates)
    assert (bad.verdict.decision, bad.verdict.action) == ("unproven", None)
    assert auc in bad.verdict.text and "expect" not in bad.verdict.text


def test_every_kind_of_gate_judges_the_latest_period(run):
    gates = [
        {"min": 0.7},
        {"metric": "brier", "max": 0.2},
        {"max_drop": 0.02},
        {"beats_baseline": True},
        {"beats": "weak"},
        {"no_worse_than": "good", "within": 0.1},
        {"segment": "area", "min": 0.7},
    ]
    keys = WATCH | {"models": {"live": {"column": "p"}, "good": {"column": "good"}}, "gates": gates}
    keys["models"]["weak"] = {"column": "weak"}
    weak = months([0.4] * 2, rows := [1_200, 200]).p
    assert run(months([1, 1], rows).assign(weak=weak), **keys).result.gates_passed
    fallen = months([1, 0], rows).assign(weak=weak)
    for gate in run(fallen, **keys).result.gates:
        assert not gate.passed and gate.message.partition(": ")[2].startswith("in 2025-02")


def test_a_gap_between_levels_that_opens_in_the_latest_period_fails(run):
    frame = months([1, 1], [2_000, 300])
    hit = (frame.day == frame.day.max()) & (frame.area == "north")
    gates = [{"segment": "area", "max_gap": 0.1}]
    assert run(frame, gates=gates, **WATCH).result.gates_passed
    [gate] = run(frame.assign(p=frame.p.mask(hit, 0.5)), gates=gates, **WATCH).result.gates
    assert not gate.passed and "in 2025-02" in gate.message


def test_a_model_that_is_worse_but_still_works_is_kept_with_doubts(run):
    evaluation = run(months([1, 0.5], [1_000, 700]), **WATCH)
    verdict = evaluation.result.verdict
    assert (verdict.decision, verdict.action) == ("ship_with_doubts", "keep")
    assert "worse_lately" in findings(evaluation) and "expect this score" not in verdict.text


def test_a_bad_period_that_is_over_raises_nothing(run):
    result = run(months([1, 0, 1, 1]), gates=[{"min": 0.7}, {"max_drop": 0.02}], **WATCH).result
    assert result.gates_passed and result.verdict.decision == "ship"


def test_a_small_period_does_not_fail_by_its_own_luck(run):
    frames = (months([1] * 3, [600, 600, 40], seed) for seed in range(40))
    unlucky = next(f for f in frames if roc_auc_score(f.y[-40:], f.p[-40:]) < 0.78)
    assert run(unlucky, gates=[{"min": 0.8}, {"max_drop": 0.02}], **WATCH).result.gates_passed


@pytest.mark.parametrize(
    ("skill", "rows", "named"),
    [
        ([1, 1, 1, 0, 1], [900, 900, 900, 300, 5], "in 2025-04 "),
        ([1, 1, -1, -1], [900, 900, 25, 25], "from 2025-03 through 2025-04"),
    ],
)
def test_periods_with_too_few_labels_are_passed_over_or_taken_together(run, skill, rows, named):
    [gate] = run(months(skill, rows), gates=[{"min": 0.7}], **WATCH).result.gates
    assert not gate.passed and named in gate.message


def test_a_latest_period_of_one_class_is_judged_on_a_metric_that_it_has(run):
    frame = months([1, 1, 1], [900, 100, 200])
    frame.loc[frame.day == frame.day.max(), "y"] = 0
    gates = [{"metric": "accuracy", "min": 0.7}, {"metric": "roc_auc", "min": 0.7}]
    accuracy, auc = run(frame, gates=gates, **WATCH).result.gates
    assert not accuracy.passed and auc.passed and "2025-02" in auc.message


def test_an_error_that_doubles_in_the_latest_block_is_seen(run):
    random = np.random.default_rng(0)
    y, error = random.normal(0, 10, 2_000), np.repeat([1, 2], [1_800, 200])
    frame = pd.DataFrame({"y": y, "p": y + random.normal(0, error)})
    evaluation = run(frame, models=WATCH["models"], by=200, gates=[{"max": 1.5}])
    assert not evaluation.result.gates_passed and "worse_lately" in findings(evaluation)


def test_pinning_a_run_accepts_the_level_at_which_it_ended(night):  # noqa: F811
    keys = WATCH | {"folds": None}
    fallen = night(months([1, 0.6], 600), **keys)
    assert not fallen.gates_passed
    pinned = [{"max_drop": 0.05, "reference": fallen.run_id}]
    assert night(months([1, 0.6, 0.6], 600), pinned, **keys).gates_passed
    assert not night(months([1, 0.6, 0], 600), pinned, **keys).gates_passed


def test_a_bad_period_keeps_failing_until_later_rows_show_that_it_is_over(run):
    gates = [{"min": 0.7}, {"max_drop": 0.02}]
    frames = (months([1, 1, 0, 0], [900, 900, 300, 40], seed) for seed in range(40))
    lucky = next(f for f in frames if 0.6 < roc_auc_score(f.y[-40:], f.p[-40:]) < 0.7)
    result = run(lucky, gates=gates, **WATCH).result
    assert not any(gate.passed for gate in result.gates) and "2025-03" in result.gates[0].message
    assert result.verdict.action is None
    mended = months([1, 1, 0, 1], [900, 900, 300, 100])
    assert run(mended, gates=gates, **WATCH).result.gates_passed


@pytest.mark.parametrize(
    ("column", "keys", "words"),
    [
        ("p", {}, "answered only 0 of 200 rows"),
        ("p", {"unanswered": "drop"}, "only 0 of the latest 200 rows"),
        ("p", {"unanswered": "drop", "time": None, "by": 200}, "of the latest 200 rows"),
        ("day", {}, "200 rows at the late end"),
    ],
)
def test_an_outage_in_the_latest_period_fails(run, column, keys, words):
    frame, keys = months([1] * 4, 200), WATCH | keys
    keys["gates"] = [{"metric": "accuracy", "min": 0.4}]
    scattered, latest = frame.index % 4 == 0, frame.index >= 600
    assert run(frame.assign(**{column: frame[column].mask(scattered)}), **keys).result.gates_passed
    [gate] = run(frame.assign(**{column: frame[column].mask(latest)}), **keys).result.gates
    assert not gate.passed and words in gate.message
