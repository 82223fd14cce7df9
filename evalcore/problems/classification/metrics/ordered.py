"""Metrics of classes that have an order, where a near miss counts less than a far one.

`Target.own` has a number for each class: its own value, or its place in the order.
"""

import math

import numpy as np

from evalcore.core.arrays import Array
from evalcore.core.messages import Message, say
from evalcore.core.predictions import PREDICTIONS, Predictions
from evalcore.core.target import Target
from evalcore.metrics.metric import Metric
from evalcore.metrics.sample import Sample, ratio


def _values(target: Target) -> Array:
    return np.array(target.own or range(len(target.classes)), float)


def _called(s: Sample) -> Array:
    """A label with no place in the order counts as the class that is farthest from the truth."""
    values, called = _values(s.predictions.target), s.predictions.outputs[PREDICTIONS]
    lowest, highest = np.nanargmin(values), np.nanargmax(values)
    farthest = np.where(2 * values > values[lowest] + values[highest], lowest, highest)
    return np.where(np.isnan(values[called]), farthest[s.truth], called)


def _caveat(s: Sample) -> Message | None:
    if (_called(s) == s.predictions.prediction).all():
        return None
    return say("a label outside the order counts as the farthest miss")


def _mae(s: Sample) -> Array:
    values = _values(s.predictions.target)
    return s.mean(np.abs(values[s.truth] - values[_called(s)]))


def _farthest(predictions: Predictions) -> float:
    values = _values(predictions.target)
    return float(np.nanmax(values) - np.nanmin(values))


def _quadratic_kappa(s: Sample) -> Array:
    """By the classes' places, as scikit-learn's is."""
    places = _values(s.predictions.target).argsort().argsort()
    true, called = places[s.truth], places[_called(s)]
    by_chance = s.mean(true**2 + called**2) - 2 * s.mean(true) * s.mean(called)
    return (1 - ratio(s.mean((true - called) ** 2), by_chance.round(12))).round(10) + 0.0


def _unordered(target: Target) -> Message | None:
    if target.own:
        return None
    return say("the classes have no known order, which `class_order` can give")


ORDERED = (
    Metric(
        "quadratic_kappa",
        say("quadratic kappa"),
        _quadratic_kappa,
        bounds=(-1.0, 1.0),
        meaning=say("its agreement with the truth, where far misses count most: 0 by chance, to 1"),
        undefined=say("the predictions and the truth are all of one class"),
        unsuited_target=_unordered,
        caveat=_caveat,
        shape="plain",
    ),
    Metric(
        "mae",
        say("MAE"),
        _mae,
        higher_is_better=False,
        bounds=(0.0, math.inf),
        meaning=say("how far its class is from the true one, on average"),
        unsuited_target=_unordered,
        caveat=_caveat,
        shape="loss",
        ceiling=_farthest,
    ),
)
