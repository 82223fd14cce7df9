"""Bad nights that a gate or the verdict could overlook."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score

import evalcore
from tests import samples
from tests.analysis.test_watching import LIVE, logged


def amounts(seed, rows=1000):
    rng = np.random.default_rng(seed)
    y = rng.lognormal(3, 1, rows)
    return pd.DataFrame({"x": rng.normal(size=rows), "y": y, "p": y + rng.normal(size=rows)})


@pytest.mark.parametrize("metric", ["mae", "mape", "rmse"])
def test_a_few_exploding_errors(night, metric):
    gates, bad = [{"metric": metric, "max_drop": 0.1}], amounts(1)
    night(amounts(0), gates, models=LIVE)
    bad.loc[:2, "p"] = 99_999
    assert night(bad, gates, models=LIVE).exit_status == 3


def test_a_worse_champion_under_a_new_name(night):
    night(logged(), models={"v1": {"column": "p"}}, champion="v1")
    worse = logged(seed=1).assign(p=lambda frame: (frame.x + 2 * frame.z).rank(pct=True))
    [gate] = night(worse, models={"v2": {"column": "p"}}, champion="v2").gates
    assert not gate.passed and "where it was of v1" in gate.message


def test_costs_at_other_prices_are_not_compared(night):
    gates = [{"metric": "cost", "max_drop": 0.1}]
    night(logged(), gates, models=LIVE, costs={"fp": 10, "fn": 20}, metric="cost")
    result = night(logged(seed=1), gates, models=LIVE, costs={"fp": 1, "fn": 2}, metric="cost")
    assert result.gates[0].unchecked and result.changes.scores == []


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"z": 0.0}, "at or below 0 went from 3% to 100%"),
        ({"p": np.nan}, "no usable prediction went from 0% to 100%"),
        ({"p": 57.0}, "no usable prediction went from 0% to 100%"),
    ],
)
def test_drift_to_below_a_common_value_or_to_nothing(run, change, words):
    before, now = (logged(1000, seed).assign(z=1.0 * (np.arange(1000) >= 30)) for seed in (0, 1))
    table = pd.concat([now, now.assign(y=None, **change)], ignore_index=True)
    [gate] = run(table, models=LIVE, reference_data=before, gates=[{"max_shift": 0.1}]).result.gates
    assert not gate.passed and words in gate.message


def test_a_copy_of_the_baseline_does_not_beat_it(run):
    frame, keys = logged().assign(old=lambda own: own.p), {"costs": {"fp": 1, "fn": 10}}
    result = run(
        frame, models=LIVE, baseline={"column": "old"}, threshold=0.1, metric="cost", **keys
    )
    assert len({model.metrics["cost"].value for model in result.result.models.values()}) == 1


def test_a_champion_that_knows_the_validation_rows(run):
    old, new = logged(600).drop(columns="p"), logged(3000, seed=1).drop(columns="p")
    live = RandomForestClassifier(10, random_state=0).fit(old[["x", "z"]], old.y)
    models, keys = {"live": {"fitted": live}, "linear": {}}, {"method": "kfold", "folds": 3}
    assert run(old, models=models, champion="live", test_data=new, **keys).result.choice == "linear"


def test_a_champion_without_the_ranking_metric(run):
    frame = logged().assign(label=lambda own: np.where(own.p > 0.5, "yes", "no"))
    evaluation = run(
        frame, models=LIVE | {"old": {"column": "label"}}, champion="old", metric="roc_auc"
    )
    assert samples.findings(evaluation)["unscored_champion"].severity == "serious"


SPOT = np.arange(2000) < 300


@pytest.mark.parametrize(
    ("metric", "column"),
    [
        ("precision", np.where(SPOT, "a", "b")),
        ("recall", np.where(SPOT, "w" * 70 + "a", "w" * 70 + "b")),
        ("recall", SPOT * np.arange(1, 2001)),
        ("f1", np.where(np.arange(2000) < 36, "a", "b")),
    ],
)
def test_a_level_in_which_nobody_is_flagged(run, metric, column):
    frame = logged().assign(part=column)
    frame["p"] = frame.p.mask(frame.part.isin(frame.part[: 36 if metric == "f1" else 300]), 0.0)
    gates = [{"metric": metric, "segment": "part", "min": 0.5}]
    assert run(frame, models=LIVE, gates=gates).result.exit_status == 3


def test_a_gate_against_the_baseline_gets_its_own_metrics_constant(run):
    frame = amounts(0).assign(p=lambda own: 0.8 * own.y.mean() + own.x / 100)
    assert run(
        frame, models=LIVE, gates=[{"metric": "mae", "beats": "baseline"}]
    ).result.exit_status


def test_the_margin_holds_where_labels_choose_the_metric(run):
    frame = logged().assign(a=lambda own: np.where(own.p > 0.5, "yes", "no"), b=lambda own: own.a)
    models, gates = {name: {"column": name} for name in "ab"}, [{"no_worse_than": "b"}]
    [gate] = run(frame, models=models, margin=0.001, gates=gates).result.gates
    assert "within 0.001 of b" in gate.message


def test_the_cheapest_threshold_for_a_rare_class(run):
    rng = np.random.default_rng(0)
    p = np.where(rng.random(20_000) < 0.3, 0.008, 0.0002)
    frame = pd.DataFrame({"x": p, "p": p, "y": (rng.random(20_000) < p).astype(int)})
    evaluation = run(frame, models=LIVE, costs={"fp": 1, "fn": 500})
    assert "at a threshold of 0.008" in samples.findings(evaluation)["costly_threshold"].message


def test_score_leaves_out_rows_that_are_marked_as_training():
    frame = logged(400).assign(split=["train", "test"] * 200)
    result = evalcore.score(frame, truth="y", scores="p", fold="split").result
    expected = roc_auc_score(frame.y[1::2], frame.p[1::2])
    assert result.models["p"].metrics["roc_auc"].value == pytest.approx(expected)
