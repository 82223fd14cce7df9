"""Times as whole steps, so that a date with no row still counts, and the next ones have names.

A moment is a number of the time column: for dates, seconds since 1970 by the local clock.
"""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from evalcore.core.arrays import Array
from evalcore.core.messages import Message, say, verbatim
from evalcore.tables.cells.calendar_steps import length_in_words, periods_a_year

DAY = 86_400
WEEK, YEAR = 7 * DAY, 365.25 * DAY
_SLACK = 0.25  # of a step: by so much a time may be off, as after a holiday or a change of clocks
_FULL = 0.8  # of the open times, those that must have a row, to tell closed ones from holes
_MONTH_END = 26  # the last working day of a month is never earlier


@dataclass(frozen=True)
class Calendar:
    unit: Literal["second", "month", "number", "period"]  # a period is such as 2024Q1 or 202401
    start: float  # these two: of the ticks, in that unit
    size: float
    cycle: int = 1  # of so many ticks, only the `slots` are steps: the others are closed
    slots: tuple[int, ...] = (0,)
    day: int = 1  # of the month, on which a month is dated
    periods: int = 1  # in a year
    pattern: str = "{0}{1:02}"  # how a year and its period are written
    at_month_end: bool = False  # then `day` is the earliest on which one ended

    @property
    def dated(self) -> bool:
        return self.unit in ("second", "month")

    def steps(self, moments: Array) -> Array:
        """NaN for a moment that lies between two steps."""
        ticks = self._ticks(moments)
        whole = np.rint(ticks)
        slack = 1e-6 if self.unit in ("month", "period") else _SLACK
        fits = (np.abs(ticks - whole) < slack) & np.isin(whole % self.cycle, self.slots)
        return np.where(fits, self._last_open(whole), np.nan)

    def steps_reached(self, moments: Array) -> Array:
        """The last step at or before each moment."""
        ticks = self._ticks(moments)
        if self.unit == "month":
            dates = _dates(moments)
            early = dates.day.to_numpy() < self.day
            if self.at_month_end:  # a shorter month ends sooner, as does one on a weekend
                early &= (dates + pd.offsets.BDay()).month == dates.month
            ticks = ticks - early / self.size
        return self._last_open(np.floor(ticks + 1e-6)).astype(int)

    def moments(self, steps: Array) -> Array:
        cycles, slot = np.divmod(steps, len(self.slots))
        units = self.start + self.size * (cycles * self.cycle + np.array(self.slots)[slot])
        if self.unit == "month":
            first, after = (
                (units + more).astype(int).astype("M8[M]").astype("M8[s]").astype(float)
                for more in (0, 1)
            )
            return (
                after - DAY
                if self.at_month_end
                else np.minimum(first + (self.day - 1) * DAY, after - DAY)
            )
        if self.unit != "period":
            return units
        if self.periods == 52:
            weeks = _dates(units * WEEK).isocalendar()
            return (weeks.year * 100 + weeks.week).to_numpy(float)
        return units // self.periods * 100 + units % self.periods + 1

    def names(self, steps: Array) -> pd.Categorical:
        distinct, place = np.unique(steps, return_inverse=True)
        moments = self.moments(distinct)
        if self.dated:
            whole_days = self.unit == "month" or not (self.size % DAY or self.start % DAY)
            names = _dates(moments).strftime("%Y-%m-%d" if whole_days else "%Y-%m-%d %H:%M:%S.%f")
            texts = [name.removesuffix(".000000") for name in names]
        elif self.unit == "period":
            texts = [self.pattern.format(*divmod(int(own), 100)) for own in moments]
        else:
            texts = [f"{own:.13g}" for own in moments]
        return pd.Categorical.from_codes(place, pd.Index(texts, dtype="str"))

    def name(self, step: int) -> str:
        return str(self.names(np.array([step]))[0])

    @property
    def step_in_words(self) -> Message:
        if self.unit == "number":
            return verbatim(f"{self.size:.3g}")
        seconds = {"second": 1, "month": YEAR / 12}.get(self.unit, YEAR / self.periods)
        length = length_in_words(self.size * seconds)
        return say("{length} (open times only)", length=length) if self.cycle > 1 else length

    @property
    def usual_season(self) -> int:
        """A day of hours, a week of days, or a year of anything longer."""
        if self.unit == "number":  # years may be written as 2024.25
            return round(1 / self.size) if self.size < 1 and 1000 < self.start < 3000 else 1
        if self.unit != "second":
            year = 12 if self.unit == "month" else self.periods
            return 1 if year % self.size else int(year // self.size)
        if self.size < DAY:
            a_day = max(1, round(DAY / self.size))
            return a_day if self.cycle == 1 else len({slot % a_day for slot in self.slots})
        if self.size == DAY:
            return 7 if self.cycle == 1 else len(self.slots)
        return int(52 * WEEK // self.size) if not 52 * WEEK % self.size else 1

    def _ticks(self, moments: Array) -> Array:
        return (self._in_units(moments) - self.start) / self.size

    def _in_units(self, moments: Array) -> Array:
        if self.unit == "month":
            return np.floor(moments).astype("M8[s]").astype("M8[M]").astype(float)
        if self.unit != "period":
            return moments
        years, periods = np.divmod(moments, 100)
        if self.periods != 52:
            return years * self.periods + periods - 1
        # An ISO year's first week holds 4 January, and weeks since 1970 start on Thursdays.
        fourth = (years - 1970).astype(int).astype("M8[Y]").astype("M8[D]").astype(float) + 3
        return (fourth + 3) // 7 + periods - 1

    def _last_open(self, ticks: Array) -> Array:
        cycles, tick = np.divmod(ticks, self.cycle)
        return cycles * len(self.slots) + np.searchsorted(self.slots, tick, "right") - 1


def find_calendar(moments: Array, spaces: Array, dated: bool) -> Calendar:
    """`moments` are distinct and in order; `spaces` lie between a series' times, and are above 0.

    Some moments may fit no step of it, which is for the caller to refuse.
    """
    if not dated:
        return _of_numbers(moments, spaces)
    spaces = np.where(spaces > 0.8 * DAY, np.rint(spaces / DAY) * DAY, spaces)
    usual, days = _commonest(spaces), _dates(moments).day.to_numpy()
    in_weeks = not usual % WEEK and not (spaces % usual).any() and np.ptp(days) > 3
    if usual >= 4 * WEEK and not in_weeks:
        day, last = int(days.min()), (_dates(moments) + pd.offsets.BDay()).day.to_numpy() < days
        at_end = day >= _MONTH_END and bool(last.mean() > 0.5)  # a holiday may move a few
        return _evenly(Calendar("month", 0, 1, day=day, at_month_end=at_end), moments)
    plain = _without_closed(Calendar("second", moments[0], usual), moments)
    # Mondays, Wednesdays and Fridays are no multiples of their commonest space.
    finer = (Calendar("second", moments[0], size) for size in (DAY, spaces.min()) if size < usual)
    others = (own for own in map(_without_closed, finer, [moments] * 2) if _is_full(own, moments))
    return next((own for own in (plain, *others) if not np.isnan(own.steps(moments)).any()), plain)


def _of_numbers(moments: Array, spaces: Array) -> Calendar:
    if a_year := periods_a_year(moments):
        return _evenly(Calendar("period", 0, 1, periods=a_year), moments)
    size = _commonest(spaces)
    if size % 1:  # rounded when written, as 2024.083 is
        size = float(spaces[np.rint(spaces / size) == 1].mean())
        size = next((1 / n for n in (12, 52) if abs(size * n - 1) < 1e-3), size)
    return Calendar("number", moments[0], size)


def _evenly(calendar: Calendar, moments: Array) -> Calendar:
    units = calendar._in_units(moments).astype(int)
    size = max(1, int(np.gcd.reduce(units - units[0])))
    return replace(calendar, start=int(units[0]), size=size)


def _without_closed(calendar: Calendar, moments: Array) -> Calendar:
    """Where weekends or nights never have a row, Friday is one step before Monday."""
    if calendar.size > DAY or DAY % calendar.size:
        return calendar
    ticks = np.unique(np.rint(calendar._ticks(moments))).astype(int)
    for cycle in (round(WEEK / calendar.size), round(DAY / calendar.size)):
        slots = tuple(np.unique(ticks % cycle).tolist())
        closed = replace(calendar, cycle=cycle, slots=slots)
        # Five days that are Monday to Friday need only one weekend to show it.
        working = cycle == 7 and len(slots) == 5 and _dates(moments).day_of_week.max() == 4
        if (
            len(slots) < cycle
            and ticks[-1] > (6 if working else 2 * cycle)
            and _is_full(closed, moments)
        ):
            return closed
    return calendar


def _is_full(calendar: Calendar, moments: Array) -> bool:
    steps = np.unique(calendar.steps_reached(moments))
    return bool(len(steps) >= _FULL * (steps[-1] + 1))


def _commonest(values: Array) -> float:
    distinct, counts = np.unique(values, return_counts=True)
    return float(distinct[counts.argmax()])


def _dates(moments: Array) -> pd.DatetimeIndex:
    return pd.DatetimeIndex(np.rint(moments * 1e6).astype("M8[us]"))
