"""Times as counts of steps on the calendar, so that a day with no row still counts."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from evalcore.core.arrays import Array
from evalcore.core.messages import Message, say, say_counted

_DAY = 86_400
_UNITS: dict[float, Callable[[int], Message]] = {
    365.25 * _DAY: lambda n: say_counted("{n:,} year", "{n:,} years", n),
    365.25 * _DAY / 12: lambda n: say_counted("{n:,} month", "{n:,} months", n),
    7 * _DAY: lambda n: say_counted("{n:,} week", "{n:,} weeks", n),
    _DAY: lambda n: say_counted("{n:,} day", "{n:,} days", n),
    3_600: lambda n: say_counted("{n:,} hour", "{n:,} hours", n),
    60: lambda n: say_counted("{n:,} minute", "{n:,} minutes", n),
    1: lambda n: say_counted("{n:,} second", "{n:,} seconds", n),
}
_PERIODS_A_YEAR = (2, 4, 12, 52)
_FIRST_YEAR = 1300  # Persian and Islamic years count, and steps numbered from 100001 do not
_EVEN_SHARE = 0.9  # of the spaces between times, those that must be whole steps
_FEWEST_CYCLES, _FULL_SHARE = 3, 0.8  # to tell hours or days that are closed from chance holes


@dataclass(frozen=True, eq=False)
class Steps:
    numbers: Array  # each row's, within its series
    meaning: Message | None = None  # a whole sentence, on what one step is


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
    if dated and shortest < 7 * _DAY and _on_set_weekdays(times):
        step = _DAY
    whole = np.rint(spaces / step)
    even = (np.abs(spaces / step - whole) < 0.25) & (whole > 0)
    if even.mean() < _EVEN_SHARE:
        meaning = say(
            "The times are not evenly spaced, so the baseline's lag counts a series' rows."
        )
        return Steps(np.arange(len(times)), meaning)
    if dated and (closed := _open_steps(times, step, lag)):
        return closed
    taken = np.zeros(len(times))
    taken[follows] = np.where(even, whole, spaces / step)
    length = length_in_words(step) if dated else f"{step:.3g}"
    meaning = say("The baseline's lag counts steps of {length}.", length=length)
    return Steps(np.round(taken.cumsum(), 2), meaning)


def _on_set_weekdays(times: Array) -> bool:
    """Such as each Monday, Wednesday and Friday, whose spaces are no multiples of the shortest."""
    days = (np.unique(times) - times.min()) / _DAY
    weekdays, weeks = len(np.unique(days % 7)), (days[-1] + 1) / 7
    full = len(days) >= _FULL_SHARE * weekdays * weeks
    return bool(full and weeks > _FEWEST_CYCLES - 1 and not (days % 1).any())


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
            numbers = ticks // cycle * len(slots) + np.searchsorted(slots, ticks % cycle)
            return Steps(numbers, _skipping(step, daily=a_day == 1))
    return None


def periods_a_year(times: Array) -> int | None:
    """If all are a year and its half, quarter, month or week, as 202412 is."""
    years, periods = np.divmod(times, 100)
    in_range = (years >= _FIRST_YEAR) & (years < 3000) & (periods >= 1) & (periods <= 53)
    if not (len(times) and in_range.all()) or (times % 1).any():
        return None
    return next((n for n in _PERIODS_A_YEAR if periods.max() <= n), _PERIODS_A_YEAR[-1])


def _without_year_ends(times: Array) -> Array:
    """202412 is one step before 202501, and so is a last quarter or week."""
    if not (usual := periods_a_year(times)):
        return times
    years, periods = np.divmod(times, 100)
    long_years = np.unique(years[periods > usual])
    return years * usual + np.searchsorted(long_years, years) + periods


def _skipping(step: float, daily: bool) -> Message:
    if daily:
        return say(
            "The baseline's lag counts steps of 1 day, and skips the days of the week that never "
            "have a row."
        )
    return say(
        "The baseline's lag counts steps of {length}, and skips the times of the week that never "
        "have a row.",
        length=length_in_words(step),
    )


def length_in_words(step: float) -> Message:
    for seconds, in_words in _UNITS.items():
        if (units := round(step / seconds)) and abs(step / seconds - units) < 0.04:
            return in_words(units)
    return say("{seconds:.3g} seconds", seconds=step)
