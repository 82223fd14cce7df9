"""Times as counts of steps on the calendar, so that a day with no row still counts."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from evalcore.core.arrays import Array
from evalcore.core.wording import count

_DAY = 86_400
_SECONDS = {"year": 365.25 * _DAY, "month": 365.25 * _DAY / 12, "week": 7 * _DAY, "day": _DAY}
_SECONDS |= {"hour": 3_600, "minute": 60, "second": 1}
_PERIODS_A_YEAR = (2, 4, 12, 52)
_EVEN_SHARE = 0.9  # of the spaces between times, those that must be whole steps
_FEWEST_CYCLES, _FULL_SHARE = 3, 0.8  # to tell hours or days that are closed from chance holes


@dataclass(frozen=True, eq=False)
class Steps:
    numbers: Array  # each row's, within its series
    meaning: str | None = None  # a whole sentence, on what one step is


def steps_in_time(times: Array, series: Array, dated: bool, lag: int) -> Steps:
    """The rows are in order of series, then of time. Dates are seconds on the wall clock."""
    times = times if dated else _without_year_ends(times)
    follows = np.append(False, series[1:] == series[:-1])
    spaces = np.diff(times, prepend=times[:1])[follows]
    if not (spaces > 0).any():
        return Steps(np.arange(len(times)))
    # Months differ in length, so the step is the mean of the spaces that are near the shortest.
    shortest = np.quantile(spaces[spaces > 0], 0.05, method="lower")
    step = float(spaces[np.rint(spaces / shortest) == 1].mean())
    whole = np.rint(spaces / step)
    even = (np.abs(spaces / step - whole) < 0.25) & (whole > 0)
    if even.mean() < _EVEN_SHARE:
        meaning = "The times are not evenly spaced, so the baseline's lag counts a series' rows."
        return Steps(np.arange(len(times)), meaning)
    if dated and (closed := _open_steps(times, step, lag)):
        return closed
    taken = np.zeros(len(times))
    taken[follows] = np.where(even, whole, spaces / step)
    meaning = f"The baseline's lag counts steps of {_length(step) if dated else f'{step:.3g}'}."
    return Steps(np.round(taken.cumsum(), 2), meaning)


def _open_steps(times: Array, step: float, lag: int) -> Steps | None:
    """Where weekends or nights never have a row: Friday is one step before Monday.

    A lag of whole weeks, or of whole days in a table of hours, means just that.
    """
    a_day = round(_DAY / step)
    if not a_day or abs(a_day * step / _DAY - 1) > 0.05 or not lag % (a_day if a_day > 1 else 7):
        return None
    ticks = np.rint((times - times.min()) * a_day / _DAY).astype(int)
    for cycle in (7 * a_day, a_day):
        slots, cycles = np.unique(ticks % cycle), (ticks.max() + 1) / cycle
        full = len(pd.unique(ticks)) >= _FULL_SHARE * len(slots) * cycles
        if len(slots) < cycle and cycles > _FEWEST_CYCLES - 1 and full:
            return Steps(
                ticks // cycle * len(slots) + np.searchsorted(slots, ticks % cycle),
                f"The baseline's lag counts steps of {_length(step)}, and skips the "
                f"{'days' if a_day == 1 else 'times'} of the week that never have a row.",
            )
    return None


def _without_year_ends(times: Array) -> Array:
    """202412 is one step before 202501, and so is a last quarter or week."""
    years, periods = np.divmod(times, 100)
    in_range = (years >= 1000) & (years < 3000) & (periods >= 1) & (periods <= 53)
    if not (len(times) and in_range.all()) or (times % 1).any():
        return times
    usual = next((n for n in _PERIODS_A_YEAR if periods.max() <= n), _PERIODS_A_YEAR[-1])
    long_years = np.unique(years[periods > usual])
    return years * usual + np.searchsorted(long_years, years) + periods


def _length(step: float) -> str:
    for unit, seconds in _SECONDS.items():
        if (units := round(step / seconds)) and abs(step / seconds - units) < 0.04:
            return count(units, unit)
    return f"{step:.3g} seconds"
