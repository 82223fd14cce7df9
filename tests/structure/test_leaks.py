"""Leaks, whole and partial, and the score without them."""

import numpy as np
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from tests import samples
from tests.structure.tables import days, studied

LUCK = np.random.default_rng(0).random(600)


def suspects(frame):
    return [own.columns for own in studied(frame).notes.unsettled if own.key == "drop"]


def with_refunds():
    return samples.classes(300, gap=0.7).assign(refund=lambda f: (f.y == "yes") * (5 + f.x3**2))


@pytest.mark.parametrize("share", [0.9, 0.6])
@pytest.mark.parametrize(
    "make",
    [
        lambda f, told: np.where(told, np.where(f.x2 > 0, "price", "service"), None),
        lambda f, told: np.where(told, np.where(f.x2 > 0, "price", "service"), "no reason"),
        lambda f, told: np.where(told, 10 + f.x2, 0),
        lambda f, told: f.x2.mask(told) * 2,
    ],
)
def test_a_column_that_tells_only_some_rows_of_one_class(make, share):
    frame = samples.classes(600)
    assert suspects(frame.assign(why=make(frame, (frame.y == "yes") & (share > LUCK)))) == [
        ("why",)
    ]


def test_partial_leaks_of_an_amount():
    frame = samples.numbers(600)
    assert suspects(frame.assign(paid=(1.2 * frame.y).where(LUCK < 0.4))) == [("paid",)]
    claims = frame.assign(y=frame.y.where(LUCK < 0.3, 0), cause=np.where(LUCK < 0.25, "hail", None))
    assert suspects(claims) == [("cause",)]


def test_gaps_that_only_lean_to_one_class_are_no_leak():
    frame = samples.classes(600)
    assert not suspects(
        frame.assign(x2=frame.x2.where(np.where(frame.y == "yes", 0.8, 0.1) > LUCK))
    )


def test_the_score_without_the_suspect_is_shown_and_nothing_ships(run):
    gates = [{"metric": "roc_auc", "min": 0.9}, {"beats_baseline": True}]
    leaking = run(with_refunds(), folds=5, gates=gates, save_model=True)
    clean = run(with_refunds(), folds=5, drop="refund").result
    [other] = leaking.result.alternatives
    assert other.setting == {"drop": ["refund"]}
    score, without = other.models["linear"]["roc_auc"], clean.models["linear"].metrics["roc_auc"]
    assert (score.value, score.low) == (without.value, without.low) and score.value < 0.8
    assert [gate.passed for gate in leaking.result.gates] == [False, False]
    assert leaking.pickled_model is None and "Without &#39;refund&#39;" in leaking._repr_html_()
    muted = run(with_refunds(), folds=5, gates=gates, mute="target_leak").result
    assert muted.gates_passed and not (muted.alternatives or muted.data.unsettled)


def test_a_pipeline_that_needs_the_suspect_has_no_score_without_it(run):
    columns = make_column_transformer(("passthrough", ["refund", "x0"]))
    models = {"own": make_pipeline(columns, LogisticRegression()), "only": {"estimator": "linear"}}
    models["only"]["features"] = ["refund"]
    result = run(with_refunds(), folds=3, models=models).result
    assert [result.models[name].status for name in models] == ["ok", "ok"]
    for name in models:
        assert result.alternatives[0].models[name]["roc_auc"].reason.startswith("it failed")


def test_a_pipeline_that_is_given_the_numbers_of_sorted_rows_passes_no_gate(run):
    frame = samples.classes(gap=0).sort_values("y").assign(ticket_id=range(200))
    keys = {"models": {"own": make_pipeline(LogisticRegression())}, "gates": [{"min": 0.9}]}
    result = run(frame, folds=3, **keys).result
    assert result.models["own"].metrics["roc_auc"].value > 0.9
    assert not result.gates_passed and result.choice is None


def test_yesterdays_value_is_no_leak_and_todays_is():
    frame = days(400).assign(y=lambda f: f.x.cumsum() + f.index / 2, x=LUCK[200:])
    assert not suspects(frame.assign(before=frame.y.shift().fillna(0)))
    assert suspects(frame.assign(gross=1.2 * frame.y + LUCK[:400] / 10)) == [("gross",)]


def test_one_leak_does_not_hide_another():
    frame = with_refunds().assign(billed=10 + 90 * LUCK[:300])
    frame["paid"] = frame.billed + np.where(frame.y == "yes", -1, 1) * (1 + 8 * LUCK[300:])
    assert suspects(frame) == [("refund", "billed", "paid")]


def fitted_on_other_rows(columns, first="passthrough"):
    frame = with_refunds()
    frame[["x0", "refund"]] *= 1.01
    return make_pipeline(first, LogisticRegression()).fit(frame[columns], frame.y)


@pytest.mark.parametrize(
    ("rivals", "keys"), [({"linear": {}}, {}), ({}, {}), ({"linear": {}}, {"drop": ["refund"]})]
)
def test_a_fitted_model_that_takes_a_leak_is_void(run, rivals, keys):
    live = fitted_on_other_rows(["x0", "refund"], StandardScaler())
    models, gates = {"live": {"fitted": live}} | rivals, [{"metric": "roc_auc", "min": 0.9}]
    keys = keys | {"folds": 3}
    result = run(with_refunds(), models=models, champion="live", gates=gates, **keys).result
    assert not result.gates_passed and "fitted on 'refund'" in result.gates[0].message
    assert result.verdict.recommended != "live"
    assert all(other.models["live"]["roc_auc"].value is None for other in result.alternatives)


def test_a_leak_that_no_model_uses_is_no_fault(run):
    first = make_column_transformer(("passthrough", ["x0", "x1"]))
    live = fitted_on_other_rows(["x0", "x1", "refund"], first)
    result = run(with_refunds(), models={"live": {"fitted": live}}, gates=[{"min": 0.5}]).result
    assert result.gates_passed and not result.data.unsettled
