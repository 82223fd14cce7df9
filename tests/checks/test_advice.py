"""Advice is true of the run, and takes account of what is already set."""

import numpy as np
import pandas as pd
import pytest

import evalcore
from tests import samples


def test_counts_that_were_taken_for_classes_are_pointed_to_regression(run):
    frame = samples.numbers().assign(y=lambda f: (f.y - 6).round().clip(0, 9).astype(int))
    remedy = samples.findings(run(frame, folds=3))["rare_class"].remedy
    assert "problem: regression" in remedy and "merge" not in remedy


def test_a_threshold_is_not_suggested_once_it_is_set(run):
    frame = samples.classes(1000, (0.96, 0.04))

    def remedies(**keys):
        return " ".join(f.remedy for f in run(frame, folds=3, **keys).result.findings)

    assert "--threshold" in remedies() and "--threshold" not in remedies(threshold=0.1)


def test_rare_events_whose_probabilities_are_four_times_too_high():
    rng = np.random.default_rng(0)
    risk = rng.beta(2, 200, 4000)
    table = pd.DataFrame({"y": 1 * (rng.random(len(risk)) < risk), "true": risk, "high": 4 * risk})
    assert "poor_calibration" in samples.findings(evalcore.score(table, "y", scores="high"))
    assert "poor_calibration" not in samples.findings(evalcore.score(table, "y", scores="true"))


def test_a_model_that_another_outdoes_is_told_so(run):
    exact = samples.numbers(400, 0.01)  # so exact that it looks like a leak
    models = run(exact, models=["linear", "forest"], folds=3, mute="target_leak").result.models
    assert "no other model" in models["linear"].fit_evidence
    assert "while linear reaches" in models["forest"].fit_evidence


def test_the_winner_is_not_underfit_against_its_own_test_score(run, shared):
    keys = {"target": "last", "models": "linear,tree", "validation_size": 0.2}
    linear = run(shared / "data" / "ecoli.csv", **keys).result.models["linear"]
    score = linear.metrics["balanced_accuracy"]
    assert score.train < score.value and linear.fit == "good"


@pytest.mark.slow
def test_an_undefined_bootstrap_precision_gives_the_true_reason(run, shared):
    models = {"boosting": {"params": {"max_iter": 2}}}
    result = run(shared / "data" / "西瓜数据集3.0.csv", target="好瓜", models=models).result
    never, sometimes = result.models["baseline"], result.models["boosting"]
    assert never.confusion[1][1] == 0 < sometimes.confusion[1][1]
    assert never.metrics["precision"].reason == "no row was predicted positive"
    assert "the fit on all rows" in sometimes.metrics["precision"].reason
