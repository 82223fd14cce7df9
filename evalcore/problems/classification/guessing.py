"""The best that one answer for every row can do on a metric of classes."""

from dataclasses import replace

import numpy as np

from evalcore.core.predictions import PREDICTIONS, Predictions, outputs_of
from evalcore.metrics.constants import merits
from evalcore.metrics.metric import Metric

_CLASSES_TRIED = 20


def usual_guess(known: Predictions) -> Predictions:
    """One row's worth: the commonest class, and each class's share as its probability."""
    classes = len(known.target.classes)
    shares = np.bincount(known.truth, known.relative_weights, classes) / len(known)
    outputs = outputs_of(np.array([shares.argmax()]), shares[None], probabilistic=True)
    return replace(known.first(), outputs=outputs)


def best_guess(metric: Metric, known: Predictions) -> Predictions:
    """One row's worth. Where the metric does not care, the usual one."""
    usual = usual_guess(known)
    if PREDICTIONS in metric.needs:
        commonest = np.argsort(-np.asarray(usual.scores)[0], kind="stable")[:_CLASSES_TRIED]
        answers = [usual.with_prediction(np.array([label])) for label in commonest]
        scores = merits(metric, answers, known)
        # Recall is perfect for "always yes". No model could beat that, and none need to.
        return usual if scores.max() == metric.sign * metric.perfect else answers[scores.argmax()]
    if metric.whole_weights and known.target.positive is not None:
        chances = np.linspace(0.005, 0.995, 100)  # the user's own may reward boldness
        answers = [usual, *(usual.with_scores(np.array([[1 - p, p]])) for p in chances)]
        return answers[merits(metric, answers, known).argmax()]
    return usual
