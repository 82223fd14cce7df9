"""Actual and predicted values along a time series."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from evalcore.analysis.experiment import Experiment
from evalcore.core.arrays import Array
from evalcore.core.disclosure import FEWEST_TO_SHOW
from evalcore.core.predictions import BASELINE, Predictions
from evalcore.formats.details import OverTime


def over_time(
    experiment: Experiment,
    actual: Array,
    predicted: Callable[[Predictions], Array | None],
    most_points: int,
) -> OverTime | None:
    """The means of a number: `actual` has it for each row, and `predicted` gives a model's."""
    held_out, dataset = experiment.reported, experiment.dataset
    if dataset.roles.times is None and not held_out.chronological:
        return None
    times = (dataset.rows if dataset.roles.times is None else dataset.roles.times)[held_out.rows]
    steps, step_of = np.unique(times, return_inverse=True)
    if (points := min(len(steps), most_points)) < 3:
        return None
    fewest = 1 if experiment.spec.show_rows else FEWEST_TO_SHOW
    point_of = step_of * points // len(steps)
    point_of = _merged(np.bincount(point_of, held_out.once), fewest)[point_of]
    if point_of.max() < 2:
        return None

    weights = dataset.truths(held_out.rows).relative_weights

    def means(values: Array) -> list[float]:
        return (np.bincount(point_of, values * weights) / np.bincount(point_of, weights)).tolist()

    predictions = {
        name: predicted(held.pooled)
        for name, held in held_out.models.items()
        if name != BASELINE or dataset.own_baseline
    }
    firsts = pd.Series(times).groupby(point_of).idxmin().to_numpy()
    labels = [f"{start:.10g}" for start in times[firsts]]
    if dataset.roles.clock is not None:
        labels = _shown(dataset.roles.clock[dataset.rows[held_out.rows[firsts]]])
    return OverTime(
        times=labels,
        breaks=_breaks(steps, times[firsts]),
        actual=means(actual[held_out.rows]),
        predicted={
            name: means(values) for name, values in predictions.items() if values is not None
        },
    )


def _breaks(steps: Array, starts: Array) -> list[int]:
    """Long beside both a step and a point, so that weekends and nights make none."""
    waits = np.diff(steps)
    long = waits > max(4 * np.median(waits), 1.5 * np.median(np.diff(starts)))
    after = np.unique(np.searchsorted(starts, steps[1:][long]))
    # A point that stood alone between two breaks would not be drawn.
    return after[(np.diff(after, prepend=0) > 1) & (after < len(starts) - 1)].tolist()


def _merged(sizes: Array, fewest: int) -> Array:
    """The point that each joins, so that none is too small. What is left over joins the last."""
    joins, point, rows = [], 0, 0.0
    for size in sizes:
        joins.append(point)
        if (rows := rows + size) > fewest - 0.5:
            point, rows = point + 1, 0.0
    return np.minimum(joins, max(point - 1, 0))


def _shown(seconds: Array) -> list[str]:
    pattern = "%Y-%m-%d" if np.ptp(seconds) > 7 * 86_400 else "%Y-%m-%d %H:%M"
    return pd.to_datetime(seconds, unit="s").strftime(pattern).tolist()
