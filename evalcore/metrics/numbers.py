"""Metrics of predicted numbers."""

import math
from functools import partial

import numpy as np

from evalcore.metrics.metric import REGRESSION, Metric
from evalcore.metrics.sample import Sample, ratio
from evalcore.records import Array


def _mae(s: Sample) -> Array:
    return s.mean(np.abs(s.residuals))


def _mse(s: Sample) -> Array:
    return s.mean(s.residuals**2)


def _rmse(s: Sample) -> Array:
    return np.sqrt(_mse(s))


def _r2(s: Sample) -> Array:
    centred = s.truth - s.truth.mean()
    square = s.mean(centred**2)
    variance = square - s.mean(centred) ** 2
    # What rounding leaves of a constant target is not variance.
    return 1 - ratio(_mse(s), np.where(variance > 1e-12 * square, variance, 0))


def _mape(s: Sample) -> Array:
    return s.mean(ratio(np.abs(s.residuals), np.abs(s.truth)))


def _median_absolute_error(s: Sample) -> Array:
    order = np.argsort(np.abs(s.residuals))
    errors, reached = np.abs(s.residuals)[order], s.weights[:, order].cumsum(axis=1)
    half = reached[:, -1:] / 2
    lower = (reached >= half * (1 - 1e-12)).argmax(axis=1)
    upper = (reached > half * (1 + 1e-12)).argmax(axis=1)
    return np.where(s.total > 0, (errors[lower] + errors[upper]) / 2, np.nan)


_loss = partial(
    Metric, problems=REGRESSION, higher_is_better=False, bounds=(0.0, math.inf), shape="loss"
)

METRICS = (
    _loss("rmse", "RMSE", _rmse, tail_sensitive=True),
    _loss("mae", "MAE", _mae),
    Metric(
        "r2",
        "R²",
        _r2,
        REGRESSION,
        bounds=(-math.inf, 1.0),
        shape="loss",
        tail_sensitive=True,
        undefined="the held-out targets are all the same",
    ),
    _loss("mse", "MSE", _mse, tail_sensitive=True),
    _loss("median_absolute_error", "median absolute error", _median_absolute_error),
    _loss("mape", "MAPE", _mape, undefined="a target is zero, so its percentage error is infinite"),
)
