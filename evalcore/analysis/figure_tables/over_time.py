"""Actual and predicted values along a time series."""

import numpy as np
import pandas as pd

from evalcore.documents.details import OverTime
from evalcore.inference.stage import Stage
from evalcore.records import BASELINE, Array, Predictions

_POINTS = 400
_ROWS_FOR_A_SHARE = 50


def over_time(stage: Stage, fewest: int = 1) -> OverTime | None:
    """Each point is the mean of at least `fewest` rows."""
    dataset, positive = stage.dataset, stage.dataset.target.positive
    timed = dataset.times is not None or stage.chronological
    if not timed or dataset.target.problem == "multiclass":
        return None
    times = (dataset.rows if dataset.times is None else dataset.times)[stage.rows]
    steps, step_of = np.unique(times, return_inverse=True)
    points = min(
        len(steps), _POINTS if positive is None else min(100, len(times) // _ROWS_FOR_A_SHARE)
    )
    if points < 3:
        return None
    point_of = step_of * points // len(steps)
    point_of = _merged(np.bincount(point_of, stage.once), fewest)[point_of]
    if point_of.max() < 2:
        return None

    weights = dataset.outcomes(stage.rows).relative_weights

    def means(values: Array) -> list[float]:
        return (np.bincount(point_of, values * weights) / np.bincount(point_of, weights)).tolist()

    said = {
        name: _as_numbers(held.pooled)
        for name, held in stage.models.items()
        if name != BASELINE or dataset.own_baseline
    }
    firsts, truth = pd.Series(times).groupby(point_of).idxmin().to_numpy(), dataset.y[stage.rows]
    labels = [f"{start:.10g}" for start in times[firsts]]
    if dataset.clock is not None:
        labels = _shown(dataset.clock[dataset.rows[stage.rows[firsts]]])
    return OverTime(
        times=labels,
        actual=means(truth if positive is None else truth == positive),
        predicted={name: means(values) for name, values in said.items() if values is not None},
    )


def _merged(sizes: Array, fewest: int) -> Array:
    """The point that each joins, so that none is too small. What is left over joins the last."""
    joins, point, rows = [], 0, 0.0
    for size in sizes:
        joins.append(point)
        if (rows := rows + size) > fewest - 0.5:
            point, rows = point + 1, 0.0
    return np.minimum(joins, max(point - 1, 0))


def _as_numbers(said: Predictions) -> Array | None:
    if (positive := said.target.positive) is None:
        return said.prediction
    if said.probabilistic and said.scores is not None:
        return said.scores[:, positive]
    return None if said.prediction is None else said.prediction == positive


def _shown(seconds: Array) -> list[str]:
    pattern = "%Y-%m-%d" if np.ptp(seconds) > 7 * 86_400 else "%Y-%m-%d %H:%M"
    return pd.to_datetime(seconds, unit="s").strftime(pattern).tolist()
