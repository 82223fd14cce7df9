"""The best that one answer for every row can do on a metric."""

from dataclasses import replace

import numpy as np

from evalcore.metrics.metric import Metric
from evalcore.metrics.scoring import measure
from evalcore.records import Array, Predictions, Target

_CLASSES_TRIED = 20
_ROWS_SEARCHED = 50_000


def best_constant(metric: Metric, target: Target, truth: Array) -> Predictions:
    """One row's worth. Where the metric does not care: the mean, or the classes' shares."""
    first, y = np.zeros(1, int), truth[:1]
    if not target.classes:
        number = metric.best_number(truth) if metric.best_number else _search(metric, target, truth)
        return Predictions(target, first, y, np.array([number], float))
    shares = np.bincount(truth, minlength=len(target.classes)) / len(truth)
    commonest = np.argsort(-shares, kind="stable")[:_CLASSES_TRIED]
    usual = Predictions(target, first, y, commonest[:1], shares[None], probabilistic=True)
    if metric.needs == "predictions":
        answers = [replace(usual, prediction=np.array([label])) for label in commonest]
        scores = _scores(metric, answers, truth)
        # Recall is perfect for "always yes". No model could beat that, and none need to.
        return usual if scores.max() == metric.sign * metric.perfect else answers[scores.argmax()]
    if metric.whole_weights and target.problem == "binary":  # the user's own may reward boldness
        chances = np.linspace(0.005, 0.995, 100)
        answers = [usual, *(replace(usual, scores=np.array([[1 - p, p]])) for p in chances)]
        return answers[_scores(metric, answers, truth).argmax()]
    return usual


def answer_for(constant: Predictions, rows: Array, truth: Array) -> Predictions:
    return replace(constant.take(np.zeros(len(rows), int)), rows=rows, truth=truth)


def _search(metric: Metric, target: Target, truth: Array) -> float:
    """Among the mean and the quantiles, and then more finely around the best of them."""
    truth = truth[:: -(-len(truth) // _ROWS_SEARCHED)]
    tried, best = np.quantile(truth, np.linspace(0, 1, 41)), float(truth.mean())
    for _ in range(3):
        tried = np.append(best, tried)
        answers = [Predictions(target, np.zeros(1, int), truth[:1], np.array([n])) for n in tried]
        best = float(tried[_scores(metric, answers, truth).argmax()])
        below, above = tried[tried < best], tried[tried > best]
        tried = np.linspace(below.max(initial=tried.min()), above.min(initial=tried.max()), 17)
    return best


def _scores(metric: Metric, answers: list[Predictions], truth: Array) -> Array:
    """Higher is better. Rounded, so that the first of equals wins."""
    rows = np.arange(len(truth))
    values = (measure([metric], answer_for(answer, rows, truth))[0, 0] for answer in answers)
    return np.array(
        [metric.sign * float(f"{v:.12g}") if np.isfinite(v) else -np.inf for v in values]
    )
