"""In a split by time, a model learns only the outcomes that were known when its test rows began."""

from dataclasses import replace

import numpy as np

from evalcore.core.arrays import Array
from evalcore.core.dataset import Dataset
from evalcore.problems.survival.outcomes import split_truth

_DAY = 86_400.0
_SECONDS_IN = {
    "seconds": 1.0,
    "minutes": 60.0,
    "hours": 3_600.0,
    "days": _DAY,
    "weeks": 7 * _DAY,
    "months": 365.25 / 12 * _DAY,
    "years": 365.25 * _DAY,
}
_FEWEST_AT_THE_END = 10


def unit_of(dataset: Dataset) -> str | None:
    """Of the durations, if it lays them along `roles.times`."""
    return _unit(dataset.target.own.unit, dataset.roles.times, dataset.roles.dated, dataset.y)


def first_follow_up(given: str | None, starts: Array, dated: bool, y: Array, folds: int) -> float:
    """For how long the first of so many splits can have followed a row."""
    if not (unit := _unit(given, starts, dated, y)):
        return np.inf
    steps = np.unique(starts)
    return float(steps[len(steps) // (folds + 1)] - steps[0]) / _units(dated)[unit]


def cut_off(dataset: Dataset, moment: float) -> Dataset:
    """An earlier row that lasted beyond the moment is censored there."""
    if not (unit := unit_of(dataset)):
        return dataset
    assert dataset.roles.times is not None
    followed = (moment - dataset.roles.times) / _units(dataset.roles.dated)[unit]
    late, y = (followed > 0) & (dataset.y[:, 0] > followed), dataset.y.copy()
    y[late, 0], y[late, 1] = followed[late], 0
    return replace(dataset, y=y)


def _unit(given: str | None, starts: Array | None, dated: bool, y: Array) -> str | None:
    if starts is None or given == "none":
        return None
    if given in (units := _units(dated)):
        return given
    duration, seen = split_truth(y)
    fitting = (
        n for n, size in units.items() if _end_together(starts[~seen], duration[~seen], size)
    )
    return next(fitting, None)


def _units(dated: bool) -> dict[str, float]:
    return _SECONDS_IN if dated else {"steps": 1.0}


def _end_together(starts: Array, durations: Array, size: float) -> bool:
    """In the right unit, early and late rows alike were last seen on the day of the export."""
    if len(steps := np.unique(starts)) < 2:
        return False
    ends, slack = starts + durations * size, size + np.diff(steps).min()
    last = starts[ends >= np.quantile(ends, 0.95) - slack]
    if len(last) < max(_FEWEST_AT_THE_END, len(starts) / 5):
        return False
    # Rounding, or a few coarse starts, would bring them together in any unit.
    return bool(np.ptp(np.quantile(last, [0.1, 0.9])) > max(3 * slack, np.ptp(steps) / 4))
