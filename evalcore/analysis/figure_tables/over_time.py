"""Actual and predicted values along a time series."""

import numpy as np
import pandas as pd

from evalcore.documents.details import OverTime
from evalcore.inference.stage import Stage
from evalcore.records import BASELINE, Array, Predictions

_POINTS = 400
_ROWS_FOR_A_SHARE = 50


def over_time(stage: Stage) -> OverTime | None:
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

    weights = dataset.outcomes(stage.rows).relative_weights

    def means(values: Array) -> list[float]:
        return (np.bincount(point_of, values * weights) / np.bincount(point_of, weights)).tolist()

    said = {
        name: _as_numbers(held.pooled)
        for name, held in stage.models.items()
        if name != BASELINE or dataset.own_baseline
    }
    starts, truth = steps[-(-np.arange(points) * len(steps) // points)], dataset.y[stage.rows]
    return OverTime(
        times=_shown(starts) if dataset.dated else [f"{start:.10g}" for start in starts],
        actual=means(truth if positive is None else truth == positive),
        predicted={name: means(values) for name, values in said.items() if values is not None},
    )


def _as_numbers(said: Predictions) -> Array | None:
    if (positive := said.target.positive) is None:
        return said.prediction
    if said.probabilistic and said.scores is not None:
        return said.scores[:, positive]
    return None if said.prediction is None else said.prediction == positive


def _shown(seconds: Array) -> list[str]:
    pattern = "%Y-%m-%d" if np.ptp(seconds) > 7 * 86_400 else "%Y-%m-%d %H:%M"
    return pd.to_datetime(seconds, unit="s").strftime(pattern).tolist()
