"""The contract of every registered metric, against scikit-learn."""

import tracemalloc
from dataclasses import replace
from functools import partial
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics as sk

import evalcore
from evalcore.core.messages import say
from evalcore.core.predictions import WEIGHTS, Predictions, outputs_of
from evalcore.core.seam.problem import Problem
from evalcore.core.seam.registry import PROBLEMS
from evalcore.core.target import Target
from evalcore.metrics.metric import Metric, by_name
from evalcore.metrics.registry import built_in_metrics
from evalcore.metrics.scoring import measure, score_splits
from evalcore.problems.classification.metrics.money import Prices
from evalcore.problems.regression.metrics import amounts

TARGETS = {
    "binary": Target("y", "binary", ("no", "yes"), 1),
    "multiclass": Target("y", "multiclass", ("a", "b", "c", "d")),
    "regression": Target("y", "regression"),
}
METRICS = {problem: target.kind.scoring.metrics for problem, target in TARGETS.items()}
CASES = [
    (name, problem)
    for problem, metrics in METRICS.items()
    for name, metric in metrics.items()
    if not (metric.neutral or metric.prices or name.endswith("_at_k"))  # see test_top_of_a_list
]


def predictions(problem, seed, rows=60):
    rng, target = np.random.default_rng(seed), TARGETS[problem]
    if problem == "regression":
        truth = rng.gamma(6, size=rows)
        return Predictions(
            target, np.arange(rows), truth, outputs_of(truth * rng.lognormal(0, 0.2, rows))
        )
    k = len(target.classes)
    truth = rng.permutation(np.arange(rows) % k)
    votes = rng.integers(1, 5, (rows, k)) + np.eye(k)[truth]  # coarse, so that scores tie
    scores = votes / votes.sum(axis=1, keepdims=True)
    return Predictions(
        target, np.arange(rows), truth, outputs_of(scores.argmax(axis=1), scores, True)
    )


def from_table(rate, truth, predicted, sample_weight):
    tables = sk.multilabel_confusion_matrix(truth, predicted, sample_weight=sample_weight)
    rates = [rate(*table.ravel()) for table in tables]
    return rates[1] if len(rates) == 2 else np.mean(rates)


def hand_till(truth, scores, sample_weight):
    """scikit-learn's own `ovo` takes no weights, so each pair of classes is put to its AUC."""
    weights = np.ones(len(truth)) if sample_weight is None else sample_weight
    pairs = [(a, np.isin(truth, [a, b])) for a, b in permutations(np.unique(truth), 2)]
    return np.mean(
        [sk.roc_auc_score(truth[m] == a, scores[m, a], sample_weight=weights[m]) for a, m in pairs]
    )


def reference(name, p):
    binary = p.target.problem == "binary"
    stem, _, how = name.rpartition("_")
    name, how = (
        (stem, how) if how in ("micro", "weighted") else (name, "binary" if binary else "macro")
    )
    of_labels = {
        "accuracy": sk.accuracy_score,
        "error_rate": sk.zero_one_loss,
        "balanced_accuracy": sk.balanced_accuracy_score,
        "precision": partial(sk.precision_score, average=how),
        "recall": partial(sk.recall_score, average=how),
        "f1": partial(sk.f1_score, average=how),
        "f_beta": partial(sk.fbeta_score, average=how, beta=2),
        "specificity": partial(from_table, lambda tn, fp, fn, tp: tn / (tn + fp)),
        "fpr": partial(from_table, lambda tn, fp, fn, tp: fp / (tn + fp)),
        "npv": partial(from_table, lambda tn, fp, fn, tp: tn / (tn + fn)),
        "mcc": sk.matthews_corrcoef,
        "kappa": sk.cohen_kappa_score,
        "quadratic_kappa": partial(sk.cohen_kappa_score, weights="quadratic"),
        "mae": sk.mean_absolute_error,
        "mse": sk.mean_squared_error,
        "rmse": sk.root_mean_squared_error,
        "r2": sk.r2_score,
        "mape": sk.mean_absolute_percentage_error,
        "median_absolute_error": sk.median_absolute_error,
        "poisson_deviance": sk.mean_poisson_deviance,
        "gamma_deviance": sk.mean_gamma_deviance,
        "tweedie_deviance": partial(sk.mean_tweedie_deviance, power=1.5),
        "pinball": sk.mean_pinball_loss,
        "rmsle": sk.root_mean_squared_log_error,
    }
    if name in of_labels:
        return of_labels[name](p.truth, p.prediction, sample_weight=p.weights)
    return {
        "roc_auc": partial(sk.roc_auc_score, multi_class="ovr"),
        "roc_auc_ovr": partial(sk.roc_auc_score, multi_class="ovr"),
        "roc_auc_hand_till": hand_till,
        "average_precision": sk.average_precision_score,
        "log_loss": sk.log_loss,
        "brier": sk.brier_score_loss,
    }[name](p.truth, p.scores[:, 1] if binary else p.scores, sample_weight=p.weights)


def value(name, p):
    return measure([METRICS[p.target.problem][name]], p)[0, 0]


@pytest.mark.parametrize(("name", "problem"), CASES)
@settings(max_examples=5)
@given(seed=st.integers(0, 10_000))
def test_equals_scikit_learn_plain_and_resampled(name, problem, seed):
    p = predictions(problem, seed)
    copies = np.random.default_rng(seed).integers(0, 4, len(p))
    plain, weighted = measure([METRICS[problem][name]], p, [np.array([np.ones(len(p)), copies])])[0]
    assert plain == pytest.approx(reference(name, p))
    assert weighted == pytest.approx(reference(name, p.take(np.repeat(p.rows, copies))))


@pytest.mark.parametrize(("name", "problem"), CASES)
@settings(max_examples=5)
@given(seed=st.integers(0, 10_000), scale=st.sampled_from([1e-6, 1, 1000]))
def test_equals_scikit_learn_with_sample_weight(name, problem, seed, scale):
    p = predictions(problem, seed)
    weights = scale * np.random.default_rng(seed).lognormal(0, 1.5, len(p))
    p = replace(p, target=replace(p.target, weight="w"), context={WEIGHTS: weights})
    assert value(name, p) == pytest.approx(reference(name, p))


@pytest.mark.parametrize(
    ("metric", "theirs"),
    [
        (amounts.tweedie(1.2), partial(sk.mean_tweedie_deviance, power=1.2)),
        (amounts.tweedie(3), partial(sk.mean_tweedie_deviance, power=3)),
        (amounts.pinball(0.9), partial(sk.mean_pinball_loss, alpha=0.9)),
    ],
)
def test_a_power_and_a_quantile_equal_scikit_learns(metric, theirs):
    p = predictions("regression", 0)
    assert measure([metric], p)[0, 0] == pytest.approx(theirs(p.truth, p.prediction))


@pytest.mark.parametrize(("name", "problem"), CASES)
def test_perfect_predictions_reach_the_declared_end(name, problem):
    p = predictions(problem, 0)
    scores = None if p.scores is None else np.eye(p.scores.shape[1])[p.truth]
    perfect = Predictions(p.target, p.rows, p.truth, outputs_of(p.truth, scores, True))
    assert value(name, perfect) == pytest.approx(METRICS[problem][name].perfect)
    assert METRICS[problem][name].sign * (value(name, perfect) - value(name, p)) > 0


def test_the_positive_class_may_come_first():
    p = predictions("binary", 1)
    first = Predictions(
        Target("y", "binary", ("no", "yes"), 0), p.rows, p.truth, outputs_of(p.prediction, p.scores)
    )
    assert value("recall", first) == pytest.approx(
        sk.recall_score(p.truth, p.prediction, pos_label=0)
    )
    expected = sk.average_precision_score(p.truth == 0, p.scores[:, 0])
    assert value("average_precision", first) == pytest.approx(expected)


def test_a_class_that_is_never_predicted_counts_as_zero_and_an_absent_one_not_at_all():
    p = Predictions(
        TARGETS["multiclass"],
        np.arange(4),
        np.array([0, 0, 1, 2]),
        outputs_of(np.array([0, 0, 1, 1])),
    )
    assert value("precision", p) == pytest.approx((1 + 0.5 + 0) / 3)


def test_cost_on_paper():
    p = Predictions(
        TARGETS["binary"], np.arange(4), np.array([0, 0, 1, 1]), outputs_of(np.array([1, 1, 0, 1]))
    )
    assert measure(Prices(1, 5).metrics(), p)[:, 0].tolist() == [(2 * 1 + 5) / 4, (5 - 2 * 1) / 4]


def test_counts_are_pooled_in_a_repeat_and_auc_is_averaged_by_split():
    p = predictions("binary", 2)
    folds = [p.take(np.arange(start, start + 20)) for start in (0, 20, 40)]
    scored = score_splits(
        [METRICS["binary"][name] for name in ("f1", "roc_auc", "accuracy")], folds, spread=True
    )
    assert scored.values[0] == pytest.approx(reference("f1", p))
    assert scored.values[1] == pytest.approx(np.mean([reference("roc_auc", f) for f in folds]))
    assert scored.splits[2] == pytest.approx([reference("accuracy", f) for f in folds])


def test_a_new_kind_brings_its_metrics_and_they_may_need_new_outputs(monkeypatch):
    def width(s):
        return s.mean(s.predictions.outputs["to"] - s.predictions.outputs["from"])

    class Intervals:
        metrics = by_name(Metric("width", say("width"), width, needs=("from", "to")))

    monkeypatch.setitem(PROBLEMS, "intervals", Problem("intervals", {"scoring": Intervals}))
    metric, p = built_in_metrics()["width"], predictions("regression", 0)
    assert metric.lacks(p) == "the model gives no 'from'" and np.isnan(measure([metric], p))
    p = replace(p, outputs={"from": p.truth, "to": p.truth + 0.5})
    assert measure([metric], p)[0, 0] == pytest.approx(0.5)


def test_many_classes_need_no_matrix_for_each_resample():
    labels = [f"c{at % 200}" for at in range(400)]
    tracemalloc.start()
    evalcore.score(pd.DataFrame({"y": labels, "a": labels[::-1]}), truth="y", predictions="a")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 150e6  # 1,000 matrices of 200 x 200 would take 320 MB
