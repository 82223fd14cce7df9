"""Metrics of predicted numbers."""

import math
from functools import partial

import numpy as np

from evalcore.core.arrays import Array
from evalcore.core.messages import say
from evalcore.metrics.metric import Metric, Tails
from evalcore.metrics.sample import Sample, ratio
from evalcore.problems.regression.metrics.squared_errors import heavy_tailed, squared_interval


def residuals(s: Sample) -> Array:
    return s.truth - s.predictions.prediction


def _mae(s: Sample) -> Array:
    return s.mean(np.abs(residuals(s)))


def _mse(s: Sample) -> Array:
    return s.mean(residuals(s) ** 2)


def _rmse(s: Sample) -> Array:
    return np.sqrt(_mse(s))


def _r2(s: Sample) -> Array:
    centred = s.truth - s.truth.mean()
    square = s.mean(centred**2)
    variance = square - s.mean(centred) ** 2
    # What rounding leaves of a constant target is not variance.
    return 1 - ratio(_mse(s), np.where(variance > 1e-12 * square, variance, 0))


def _mape(s: Sample) -> Array:
    return s.mean(ratio(np.abs(residuals(s)), np.abs(s.truth)))


def _median_absolute_error(s: Sample) -> Array:
    order = np.argsort(sizes := np.abs(residuals(s)))
    errors, reached = sizes[order], s.weights[:, order].cumsum(axis=1)
    half = reached[:, -1:] / 2
    lower = (reached >= half * (1 - 1e-12)).argmax(axis=1)
    upper = (reached > half * (1 + 1e-12)).argmax(axis=1)
    return np.where(s.total > 0, (errors[lower] + errors[upper]) / 2, np.nan)


def weighted_mean(truth: Array, weights: Array | None) -> float:
    return float(np.average(truth, weights=weights))


def weighted_quantile(truth: Array, weights: Array | None, share: float = 0.5) -> float:
    if weights is None and share == 0.5:
        return float(np.median(truth))
    return float(np.quantile(truth, share, weights=weights, method="inverted_cdf"))


def _best_for_mape(truth: Array, weights: Array | None) -> float:
    top = 1.0 if weights is None else weights / weights.max()
    return weighted_quantile(truth, top / np.maximum(np.abs(truth), 1e-300))


def _best_for_median_error(truth: Array, weights: Array | None) -> float:
    """The middle of the shortest stretch that holds over half of the weight."""
    order = np.argsort(truth)
    reached = np.append(0, (np.ones(len(truth)) if weights is None else weights[order]).cumsum())
    ends = np.searchsorted(reached[1:], reached[:-1] + reached[-1] / 2, "right")
    ordered, ends = truth[order], ends[ends < len(truth)]
    start = int(np.argmin(ordered[ends] - ordered[: len(ends)]))
    return float(ordered[start] + ordered[ends[start]]) / 2


def _squared(*, root: bool = False, of_variance: bool = False) -> Tails:
    interval = partial(squared_interval, root=root, of_variance=of_variance)
    return Tails(heavy_tailed, interval, steadier=say("MAE"))


numeric_loss = partial(Metric, higher_is_better=False, bounds=(0.0, math.inf), shape="loss")

METRICS = (
    numeric_loss(
        "rmse",
        say("RMSE"),
        _rmse,
        meaning=say("its average miss, where big ones count extra"),
        tails=_squared(root=True),
        best_number=weighted_mean,
    ),
    numeric_loss(
        "mae",
        say("MAE"),
        _mae,
        meaning=say("the size of its average miss"),
        best_number=weighted_quantile,
    ),
    Metric(
        "r2",
        say("R²"),
        _r2,
        bounds=(-math.inf, 1.0),
        meaning=say("the share of the target's variation that it explains"),
        undefined=say("the held-out targets are all the same"),
        shape="loss",
        tails=_squared(of_variance=True),
        best_number=weighted_mean,
    ),
    numeric_loss(
        "mse",
        say("MSE"),
        _mse,
        meaning=say("the average of its squared misses"),
        tails=_squared(),
        best_number=weighted_mean,
    ),
    numeric_loss(
        "median_absolute_error",
        say("median absolute error"),
        _median_absolute_error,
        meaning=say("the miss that half of the rows stay within"),
        best_number=_best_for_median_error,
    ),
    numeric_loss(
        "mape",
        say("MAPE"),
        _mape,
        meaning=say("its average miss as a share of the true value"),
        undefined=say("a target is zero, so its percentage error is infinite"),
        best_number=_best_for_mape,
    ),
)
