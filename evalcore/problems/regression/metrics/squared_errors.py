"""A studentised bootstrap for RMSE, MSE and R², which holds when a few errors are huge."""

from typing import TYPE_CHECKING

import numpy as np

from evalcore.core.predictions import Predictions
from evalcore.metrics.metric import Metric

if TYPE_CHECKING:
    from evalcore.statistics.held_out import HeldOutSet

_DRAWS = 399
_FEWEST_UNITS = 20
_MOST_BLOCKS = 5_000  # more units are summed in blocks, which changes no mean


def squared_interval(
    held_out: "HeldOutSet",
    predictions: Predictions,
    metric: Metric,
    value: float,
    *,
    root: bool,
    of_variance: bool,
) -> tuple[float, float] | None:
    """None where the units are too few to resample, or follow one another in time."""
    from scipy import special  # late, as --help loads the metrics

    if held_out.units < _FEWEST_UNITS or held_out.periods:
        return None
    random, truth = np.random.default_rng(held_out.seed), predictions.truth
    block_of = (random.permutation(held_out.units) % _MOST_BLOCKS)[held_out.unit_of]
    # Each is a ratio of two sums: squared errors over rows, or over the target's own squares.
    weights = held_out.once * predictions.relative_weights
    base = (truth - np.average(truth, weights=weights)) ** 2 if of_variance else 1.0
    errors = (truth - predictions.prediction) ** 2
    top, bottom = (np.bincount(block_of, weights * part) for part in (errors, base))
    if not top.any():
        return None
    drawn = np.vstack([np.arange(len(top)), random.integers(len(top), size=(_DRAWS, len(top)))])
    top, bottom = (top / top.max())[drawn], (bottom / bottom.max())[drawn]
    with np.errstate(all="ignore"):
        ratios = top.sum(axis=1) / bottom.sum(axis=1)
        spreads = np.linalg.norm(top - ratios[:, None] * bottom, axis=1) / bottom.sum(axis=1)
        studentised = (ratios[1:] - ratios[0]) / spreads[1:]
        if np.isnan(studentised).all():
            return None
        low_t, high_t = np.nanquantile(studentised, [0.025, 0.975])
    relative = spreads[0] / ratios[0] * held_out.overlap
    if not (relative > 1e-9 and np.isfinite(low_t + high_t)):
        return None
    # One huge error would take the lower end below 0. A gamma of the same spread stays above it.
    least = max(1 - high_t * relative, special.gammaincinv(relative**-2, 0.025) * relative**2)
    factors = np.array([least, 1 - low_t * relative]) ** (0.5 if root else 1)
    low, high = np.sort(metric.perfect + (value - metric.perfect) * factors).tolist()
    return low, high


def heavy_tailed(predictions: Predictions) -> bool:
    """Whether the errors have long tails and a handful of rows carry their squares' variance."""
    errors = (predictions.truth - predictions.prediction) * np.sqrt(predictions.relative_weights)
    times = np.bincount(predictions.rows)
    errors = np.bincount(predictions.rows, errors)[times > 0] / times[times > 0]
    if not np.ptp(np.abs(errors)):
        return False
    squares = (errors / np.abs(errors).max()) ** 2
    spread = (squares - squares.mean()) ** 2
    kurtosis = (squares**2).mean() / squares.mean() ** 2
    return bool(kurtosis > 5 and spread.sum() ** 2 / (spread**2).sum() < 6)
