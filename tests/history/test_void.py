"""A score that a leak or seen rows have made void passes no gate, and recommends nothing."""

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier

import evalcore
from evalcore.report.plain import headline, recommendation
from tests import samples

GATES = [{"metric": "roc_auc", "min": 0.7}, {"beats_baseline": True}]


def leaking():
    frame = samples.classes(300, gap=2)
    return frame.assign(refund=np.where(frame.y == "yes", 50 + frame.x3, 0.0))


def test_a_leak_fails_every_gate_and_recommends_nothing(run):
    evaluation = run(leaking(), folds=3, gates=GATES, save_model=True)
    result = evaluation.result
    assert result.models["linear"].metrics["roc_auc"].value > 0.99
    assert [gate.passed for gate in result.gates] == [False, False] and result.exit_status == 3
    assert all(word in result.gates[0].message for word in ("'refund'", "`drop`", "`mute`"))
    assert result.choice is None and evaluation.pickled_model is None


def test_a_leak_recommends_nothing_without_gates_too(run):
    result = run(leaking(), folds=3).result
    assert (result.verdict.decision, result.verdict.recommended) == ("unproven", None)
    assert recommendation(result) == "none yet" and "Recommended" not in headline(result)
    assert "'refund'" in result.verdict.text and "choose" not in result.verdict.text.lower()


@pytest.mark.parametrize("settled", [{"drop": ["refund"]}, {"mute": ["target_leak"]}])
def test_drop_or_mute_settles_a_leak(run, settled):
    result = run(leaking(), folds=3, gates=GATES, **settled).result
    assert result.gates_passed and result.choice == "linear"


def test_a_leak_voids_only_the_models_that_are_trained_on_it(run):
    models = {
        "linear": None,
        "blind": {"estimator": "linear", "drop": ["refund"]},
        "logged": {"column": "p"},
    }
    gates = [{"model": name, "min": 0.7} for name in models]
    gates += [{"model": "blind", "no_worse_than": "linear", "within": 0.5}]
    frame = leaking().assign(p=lambda f: f.x1 - f.x0)
    result = run(frame, folds=3, models=models, gates=gates).result
    assert [gate.passed for gate in result.gates] == [False, True, True, False]


def test_a_champion_that_has_seen_the_rows_is_not_kept(run):
    frame = samples.classes(300)
    saved = RandomForestClassifier(30, random_state=0).fit(frame.drop(columns="y"), frame.y)
    gates = [{"min": 0.7}, {"model": "linear", "no_worse_than": "live", "within": 0.5}]
    keys = {"models": {"live": {"fitted": saved}, "linear": None}, "champion": "live", "folds": 3}
    result = run(frame, gates=[*gates, {"model": "linear", "min": 0.7}], **keys).result
    assert [gate.passed for gate in result.gates] == [False, False, True]
    assert result.verdict.action is None and "keep" not in result.verdict.text.lower()
    assert run(frame, gates=gates, mute=["seen_rows"], **keys).result.gates_passed


def test_a_gate_that_the_baseline_would_meet_fails_in_an_outage():
    frame = samples.classes(300).assign(p=lambda f: 1 / (1 + np.exp(f.x0 - f.x1)))
    keys = {"scores": "p", "gates": [{"model": "p", "metric": "fpr", "max": 0.4}]}
    assert evalcore.score(frame, "y", **keys).result.gates_passed
    [gate] = evalcore.score(frame.assign(p=frame.p[:30]), "y", **keys).result.gates
    assert not gate.passed and "10% of the rows" in gate.message


def test_each_gate_is_named_by_its_keys(run):
    gates = [{"min": 0.9}, {"metric": "f1", "beats_baseline": True}]
    named = [gate.keys for gate in run(leaking(), folds=3, gates=gates).result.gates]
    assert named == ["min: 0.9", "metric: f1, beats_baseline: true"]
