"""Intervals by horizon, from the errors of forecasts that had been checked by the origin.

An error counts in units of its series' recent change, so that all series size the intervals.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from evalcore.core.arrays import Array
from evalcore.core.predictions import Outputs
from evalcore.metrics.conformal import fewest_errors, offsets, with_ends
from evalcore.problems.forecasting.history import never_negative, repeated, usual_change
from evalcore.problems.forecasting.settings import Settings

_MISSES = 20  # wanted at each horizon
_ORIGINS = range(8, 41)  # with few, a surprise that all series share would size them all


@dataclass(frozen=True, eq=False)
class Trial:
    """Forecasts from an earlier origin, whose truth is known."""

    end: int  # how many steps of the past they may read
    series: Array
    ahead: Array
    truth: Array
    scale: Array


def trials(past: Array, settings: Settings, coverage: float) -> Iterator[Trial]:
    """The earliest first. Of many series, each origin draws a few."""
    steps, horizon = past.shape[1], settings.horizon
    wanted = _MISSES / (1 - coverage)
    count = int(np.clip(wanted / len(past), _ORIGINS[0], _ORIGINS[-1]))
    earliest = max(2, steps // 2, steps - (count + 1) * horizon)
    candidates = np.arange(earliest, max(steps - horizon + 1, min(earliest + 1, steps)))
    random = np.random.default_rng(0)  # evenly spaced origins might all fall on one weekday
    for end in np.sort(random.permutation(candidates)[:count]).tolist():
        scale, later = recent_change(past[:, :end], settings), past[:, end : end + horizon]
        usable = np.flatnonzero((scale > 0) & np.isfinite(later).any(axis=1))
        some = np.sort(random.permutation(usable)[: math.ceil(2 * wanted / count)])
        place, ahead = np.nonzero(np.isfinite(later[some]))
        if len(series := some[place]):
            yield Trial(end, series, ahead + 1, later[series, ahead], scale[series])


def recent_change(past: Array, settings: Settings) -> Array:
    lately = past[:, -max(8 * settings.season, 4 * settings.horizon, 30) :]
    change = usual_change(lately, settings.season)
    change[change == 0] = usual_change(past[change == 0], settings.season)
    return change


def by_horizon(errors: Array, ahead: Array, horizon: int, coverage: float) -> Array | None:
    """horizon x 2: what to add for each end. A horizon with few errors borrows its neighbours'."""
    if len(errors) < (fewest := fewest_errors(coverage)):
        return None
    ends = []
    for own in range(1, horizon + 1):
        apart = np.abs(ahead - own)
        ends.append(offsets(errors[apart <= np.sort(apart)[: 2 * fewest][-1]], coverage))
    return np.array(ends)


def around(
    outputs: Outputs, ends: Array, past: Array, settings: Settings, series: Array, ahead: Array
) -> Outputs:
    below, above = ends[ahead - 1].T * recent_change(past, settings)[series]
    return with_ends(outputs, below, above, never_negative(past))


def naive_ends(past: Array, settings: Settings, coverage: float) -> Array | None:
    errors, ahead = [np.empty(0)], [np.empty(0, int)]
    for trial in trials(past, settings, coverage):
        some, place = np.unique(trial.series, return_inverse=True)
        paths = repeated(past[some, : trial.end], settings.lag or 1, settings.horizon)
        errors.append((trial.truth - paths[place, trial.ahead - 1]) / trial.scale)
        ahead.append(trial.ahead)
    return by_horizon(np.concatenate(errors), np.concatenate(ahead), settings.horizon, coverage)
