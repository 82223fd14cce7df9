"""Metrics, thresholds and folds of several labels, against independent answers."""

import json
from functools import partial
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics as sk

import evalcore
from evalcore.core.predictions import WEIGHTS, Predictions, outputs_of
from evalcore.core.target import Target
from evalcore.metrics.scoring import measure
from evalcore.problems.multilabel.metrics import METRICS
from evalcore.problems.multilabel.splitting import MultilabelSplitting
from evalcore.problems.multilabel.thresholds import best_thresholds


def of_each(function):
    def mean(truth, given, **keys):
        return np.mean([function(*pair, **keys) for pair in zip(truth.T, given.T, strict=True)])

    return mean


def averaged(function, name, *averages, **keys):
    return {
        name if how == "macro" else f"{name}_{how}": partial(function, average=how, **keys)
        for how in averages
    }


REFERENCES = {
    **averaged(sk.f1_score, "f1", "macro", "micro", "weighted", "samples", zero_division=0),
    **averaged(sk.precision_score, "precision", "macro", "micro", zero_division=0),
    **averaged(sk.recall_score, "recall", "macro", "micro"),
    **averaged(sk.jaccard_score, "jaccard", "samples", zero_division=0),
    **averaged(sk.roc_auc_score, "roc_auc", "macro", "micro"),
    **averaged(sk.average_precision_score, "average_precision", "macro", "micro"),
    "balanced_accuracy": of_each(sk.balanced_accuracy_score),
    "hamming_loss": sk.hamming_loss,
    "subset_accuracy": sk.accuracy_score,
    "lrap": sk.label_ranking_average_precision_score,
    "ranking_loss": sk.label_ranking_loss,
    "coverage_error": sk.coverage_error,
    "log_loss": of_each(sk.log_loss),
    "brier": of_each(sk.brier_score_loss),
}


def tagged(seed, rows=40, labels=3, weighted=False):
    """With tied scores, and rows that have no label or all."""
    random = np.random.default_rng(seed)
    truth = (random.random((rows, labels)) < np.linspace(0.25, 0.6, labels)).astype(np.int8)
    truth[:3], truth[3:6] = 0, 1
    chances = (random.integers(1, 8, truth.shape) + 2 * truth) / 10
    target = Target("y", "multilabel", tuple("abcdefgh"[:labels]), weight="w" if weighted else None)
    context = {WEIGHTS: random.lognormal(size=rows)} if weighted else {}
    outputs = outputs_of(None, chances, probabilistic=True)
    return Predictions(target, np.arange(rows), truth, outputs, context).at_threshold(0.5)


@settings(max_examples=4, deadline=None, derandomize=True)
@given(st.integers(0, 10_000), st.booleans())
def test_every_metric_equals_scikit_learns(seed, weighted):
    p, copies = tagged(seed, weighted=weighted), np.random.default_rng(seed).integers(1, 4, 40)
    found = measure([*METRICS.values()], p, [1.0 * copies[None]])[:, 0]
    for (name, metric), value in zip(METRICS.items(), found, strict=True):
        output = p.prediction if "predictions" in metric.needs else p.scores
        expected = REFERENCES[name](p.truth, output, sample_weight=copies * p.relative_weights)
        assert value == pytest.approx(expected), name


def test_the_published_figures_of_emotions_are_reproduced(shared):
    figures = json.loads((shared / "kinds/figures.json").read_text("utf-8"))
    peers = figures["tables"]["multilabel_emotions"]["peers"]
    truth = ",".join(f"true_{label}" for label in peers["labels"])
    table = shared / "kinds/multilabel_emotions.csv"
    result = evalcore.score(table, truth, probabilities="linear_,forest_").result
    for name, theirs in peers["scikit_learn"].items():
        model, theirs = result.models[name], {k.removesuffix("_macro"): theirs[k] for k in theirs}
        both = theirs.keys() & model.metrics.keys()
        assert len(both) == 14
        for metric in both:
            assert model.metrics[metric].value == pytest.approx(theirs[metric], abs=1e-9), metric
        each = [scores["f1"].value for scores in model.per_label.values()]
        assert each == pytest.approx(theirs["f1_per_label"], abs=1e-9)


@pytest.mark.parametrize("name", ["f1", "f1_micro", "hamming_loss"])
def test_the_thresholds_are_the_best_of_all_there_are(name):
    p, metric = tagged(1, labels=2, weighted=True), METRICS[name]

    def merit(cuts):
        return metric.sign * measure([metric], p.at_threshold(cuts))[0, 0]

    best = max(merit({"a": a, "b": b}) for a, b in product(np.arange(0.05, 1, 0.1), repeat=2))
    assert merit(best_thresholds(metric, p)) == pytest.approx(best)
    assert best > merit(0.5)


def test_a_metric_of_whole_rows_is_tuned_too():
    p, metric = tagged(1), METRICS["subset_accuracy"]
    assert measure([metric], p.at_threshold(best_thresholds(metric, p))) > measure([metric], p)


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.integers(0, 10_000), st.integers(2, 10), st.integers(10, 400))
def test_folds_share_out_every_label(seed, folds, rows):
    random = np.random.RandomState(seed)
    y = (random.random((rows, 5)) < [0.03, 0.06, 0.15, 0.4, 0.9]).astype(np.int8)
    fold = MultilabelSplitting().dealt(y, np.arange(rows), folds, random)
    assert set(fold) == set(range(folds))
    spread = np.ptp([y[fold == k].sum(axis=0) for k in range(folds)], axis=0)
    assert spread[:4].max() <= 2 and spread[y[:, :4].sum(axis=0).argmin()] <= 1
    assert np.ptp(np.bincount(fold)) <= 3
