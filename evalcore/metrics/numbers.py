"""Metrics of predicted numbers."""

import math
from functools import partial
from typing import Any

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


def _best_for_mape(truth: Array) -> float:
    weights = 1 / np.maximum(np.abs(truth), 1e-300)
    return float(np.quantile(truth, 0.5, weights=weights, method="inverted_cdf"))


def _best_for_median_error(truth: Array) -> float:
    """The middle of the shortest stretch that holds half of the rows."""
    ordered, half = np.sort(truth), len(truth) // 2
    start = int(np.argmin(ordered[half:] - ordered[: len(truth) - half]))
    return float(ordered[start] + ordered[start + half]) / 2


_loss = partial(
    Metric, problems=REGRESSION, higher_is_better=False, bounds=(0.0, math.inf), shape="loss"
)

_SQUARED: dict[str, Any] = {"tail_sensitive": True, "best_number": np.mean}

METRICS = (
    _loss("rmse", "RMSE", _rmse, **_SQUARED),
    _loss("mae", "MAE", _mae, best_number=np.median),
    Metric(
        "r2",
        "R²",
        _r2,
        REGRESSION,
        bounds=(-math.inf, 1.0),
        shape="loss",
        undefined="the held-out targets are all the same",
        **_SQUARED,
    ),
    _loss("mse", "MSE", _mse, **_SQUARED),
    _loss(
        "median_absolute_error",
        "median absolute error",
        _median_absolute_error,
        best_number=_best_for_median_error,
    ),
    _loss(
        "mape",
        "MAPE",
        _mape,
        undefined="a target is zero, so its percentage error is infinite",
        best_number=_best_for_mape,
    ),
)
