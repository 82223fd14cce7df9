"""The naive forecasts and the scales. `past` is series x steps, and ends at the origin."""

import numpy as np

from evalcore.core.arrays import Array
from evalcore.metrics.sample import mean_of_defined

_TRIALS = 12


def latest(past: Array) -> Array:
    """Each series' last value, or NaN."""
    if not past.shape[1]:
        return np.full(len(past), np.nan)
    return past[np.arange(len(past)), -1 - np.isfinite(past[:, ::-1]).argmax(axis=1)]


def repeated(past: Array, lag: int, horizon: int) -> Array:
    """series x horizon: the last value that lies whole lags earlier, or else the very last."""
    starts = ((past.shape[1] + ahead) % lag for ahead in range(min(lag, horizon)))
    season = np.column_stack([latest(past[:, start::lag]) for start in starts])
    return np.where(np.isnan(season), latest(past)[:, None], season)[:, np.arange(horizon) % lag]


def scales(past: Array, season: int) -> Array:
    """series x 2: the mean absolute and squared change over a season. NaN where there is none."""
    changes = np.abs(past[:, season:] - past[:, :-season])
    means = np.column_stack([mean_of_defined(changes), mean_of_defined(changes**2)])
    return np.where(means > 0, means, np.nan)


def usual_change(past: Array, season: int) -> Array:
    """The size of each series' changes. It is 0 only for one that never changed."""
    change = scales(past, season)[:, 0]
    for other in (lambda own: scales(own, 1)[:, 0], _range):
        lacking = np.isnan(change)
        change[lacking] = other(past[lacking])
    return np.nan_to_num(change)


def _range(past: Array) -> Array:
    return np.fmax.reduce(past, 1, initial=np.nan) - np.fmin.reduce(past, 1, initial=np.nan)


def never_negative(past: Array) -> bool:
    return not (past < 0).any()


def better_lag(past: Array, season: int, horizon: int) -> int:
    """1 or the season: whichever has lately made the better naive forecasts. A tie is seasonal."""
    steps = past.shape[1]
    if season == 1 or steps <= season:
        return season
    sizes, errors = np.fmax(*(scales(past, lag)[:, :1] for lag in (1, season))), np.zeros(2)
    first = max(season, steps - _TRIALS * max(horizon, season))
    # Drawn by chance, since evenly spaced origins might all fall on one day of the week.
    for end in np.random.default_rng(0).permutation(np.arange(first, steps))[: 3 * _TRIALS]:
        truth = past[:, end : end + horizon]
        for at, lag in enumerate((season, 1)):
            forecasts = repeated(past[:, max(0, end - 4 * season) : end], lag, truth.shape[1])
            errors[at] += np.nansum(np.abs(truth - forecasts) / sizes)
    return (season, 1)[errors.argmin()]
