"""Whether a model that knows no label's name gives the labels in another order."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from evalcore.core.arrays import Array

_FEWEST_ROWS = 10
_LEAST_GAIN = 0.2


def other_order(truth: Array, answers: Array) -> Array | None:
    """The label of each column of answers, if they follow those far better than their own."""
    rows, labels = truth.shape
    common = np.minimum(truth.sum(axis=0), rows - truth.sum(axis=0)) >= _FEWEST_ROWS
    correlation = _standard(answers).T @ _standard(truth) / rows * common
    columns, order = linear_sum_assignment(correlation + 1e-6 * np.eye(labels), maximize=True)
    gains = (correlation[columns, order] - correlation[order, order])[order != columns]
    by_chance = (3 + np.sqrt(2 * np.log(labels))) / np.sqrt(rows)
    return order if len(gains) and gains.mean() > max(_LEAST_GAIN, by_chance) else None


def _standard(columns: Array) -> Array:
    return np.asarray((columns - columns.mean(axis=0)) / np.maximum(columns.std(axis=0), 1e-9))
