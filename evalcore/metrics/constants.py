"""The best that one answer for every row can do on a metric."""

from dataclasses import replace

import numpy as np

from evalcore.core.arrays import Array
from evalcore.core.predictions import Predictions, outputs_of
from evalcore.metrics.metric import Metric
from evalcore.metrics.scoring import measure
from evalcore.problems.regression.metrics.numbers import weighted_mean

_CLASSES_TRIED = 20
_ROWS_SEARCHED = 50_000


def best_constant(metric: Metric, known: Predictions) -> Predictions:
    """One row's worth. Where the metric does not care: the mean, or the classes' shares."""
    target, first = known.target, known.first()
    if not target.classes:
        formula = metric.best_number
        number = formula(known.truth, known.weights) if formula else _search(metric, known)
        return first.with_prediction(np.array([number], float))
    shares = np.bincount(known.truth, known.relative_weights, len(target.classes)) / len(known)
    commonest = np.argsort(-shares, kind="stable")[:_CLASSES_TRIED]
    usual = replace(first, outputs=outputs_of(commonest[:1], shares[None], probabilistic=True))
    if metric.needs == "predictions":
        answers = [usual.with_prediction(np.array([label])) for label in commonest]
        scores = _scores(metric, answers, known)
        # Recall is perfect for "always yes". No model could beat that, and none need to.
        return usual if scores.max() == metric.sign * metric.perfect else answers[scores.argmax()]
    if metric.whole_weights and target.problem == "binary":  # the user's own may reward boldness
        chances = np.linspace(0.005, 0.995, 100)
        answers = [usual, *(usual.with_scores(np.array([[1 - p, p]])) for p in chances)]
        return answers[_scores(metric, answers, known).argmax()]
    return usual


def _search(metric: Metric, known: Predictions) -> float:
    """Among the mean and the quantiles, and then more finely around the best of them."""
    known = known.take(np.arange(0, len(known), -(-len(known) // _ROWS_SEARCHED)))
    tried, first = np.quantile(known.truth, np.linspace(0, 1, 41)), known.first()
    best = weighted_mean(known.truth, known.weights)
    for _ in range(3):
        tried = np.append(best, tried)
        answers = [first.with_prediction(np.array([number])) for number in tried]
        best = float(tried[_scores(metric, answers, known).argmax()])
        below, above = tried[tried < best], tried[tried > best]
        tried = np.linspace(below.max(initial=tried.min()), above.min(initial=tried.max()), 17)
    return best


def _scores(metric: Metric, answers: list[Predictions], known: Predictions) -> Array:
    """Higher is better. Rounded, so that the first of equals wins."""
    values = (measure([metric], known.with_outputs_of(answer))[0, 0] for answer in answers)
    return np.array(
        [metric.sign * float(f"{v:.12g}") if np.isfinite(v) else -np.inf for v in values]
    )
