"""Actual and predicted values along a time series."""

import numpy as np
import pandas as pd

from evalcore.core.arrays import Array
from evalcore.core.predictions import BASELINE, Predictions
from evalcore.formats.details import OverTime
from evalcore.statistics.held_out import HeldOutSet

_POINTS = 400
_ROWS_FOR_A_SHARE = 50


def over_time(held_out: HeldOutSet, fewest: int = 1) -> OverTime | None:
    """Each point is the mean of at least `fewest` rows."""
    dataset, positive = held_out.dataset, held_out.dataset.target.positive
    timed = dataset.roles.times is not None or held_out.chronological
    if not timed or dataset.target.problem == "multiclass":
        return None
    times = (dataset.rows if dataset.roles.times is None else dataset.roles.times)[held_out.rows]
    steps, step_of = np.unique(times, return_inverse=True)
    points = min(
        len(steps), _POINTS if positive is None else min(100, len(times) // _ROWS_FOR_A_SHARE)
    )
    if points < 3:
        return None
    point_of = step_of * points // len(steps)
    point_of = _merged(np.bincount(point_of, held_out.once), fewest)[point_of]
    if point_of.max() < 2:
        return None

    weights = dataset.outcomes(held_out.rows).relative_weights

    def means(values: Array) -> list[float]:
        return (np.bincount(point_of, values * weights) / np.bincount(point_of, weights)).tolist()

    predictions = {
        name: _as_numbers(held.pooled)
        for name, held in held_out.models.items()
        if name != BASELINE or dataset.own_baseline
    }
    firsts, truth = pd.Series(times).groupby(point_of).idxmin().to_numpy(), dataset.y[held_out.rows]
    labels = [f"{start:.10g}" for start in times[firsts]]
    if dataset.roles.clock is not None:
        labels = _shown(dataset.roles.clock[dataset.rows[held_out.rows[firsts]]])
    return OverTime(
        times=labels,
        actual=means(truth if positive is None else truth == positive),
        predicted={
            name: means(values) for name, values in predictions.items() if values is not None
        },
    )


def _merged(sizes: Array, fewest: int) -> Array:
    """The point that each joins, so that none is too small. What is left over joins the last."""
    joins, point, rows = [], 0, 0.0
    for size in sizes:
        joins.append(point)
        if (rows := rows + size) > fewest - 0.5:
            point, rows = point + 1, 0.0
    return np.minimum(joins, max(point - 1, 0))


def _as_numbers(predictions: Predictions) -> Array | None:
    if (positive := predictions.target.positive) is None:
        return predictions.prediction
    if predictions.probabilistic and predictions.scores is not None:
        return predictions.scores[:, positive]
    return None if predictions.prediction is None else predictions.prediction == positive


def _shown(seconds: Array) -> list[str]:
    pattern = "%Y-%m-%d" if np.ptp(seconds) > 7 * 86_400 else "%Y-%m-%d %H:%M"
    return pd.to_datetime(seconds, unit="s").strftime(pattern).tolist()
