"""What is settled about a forecast when its table is read, and what travels with each one."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from evalcore.core.target import Target

if TYPE_CHECKING:
    from evalcore.problems.forecasting.calendar import Calendar

# The context of a row ...
SERIES = "series"  # a place in `Settings.series`
STEP = "step"  # its time, on the calendar
# ... and of a forecast of it, which comes with the split, unless the table has a `cutoff`.
HORIZON = "horizon"  # steps after the origin
SCALES = "scales"  # rows x 2: the mean absolute and squared seasonal change, up to the origin
SHARE = "share"  # one over the count of forecasts of its series from its origin
NAIVE = "naive"  # the baseline's forecast
OTHER_NAIVE = "other naive"  # the naive forecast that did not become the baseline, if any
NAIVE_ENDS = "naive ends"  # rows x 2: its interval, with `coverage`; NaN where it has none


@dataclass(frozen=True)
class Settings:
    """A forecast's `Target.own`. Its `Dataset.own` is the history: series x steps, or NaN."""

    calendar: Calendar
    time: str  # these two: names of columns
    series_columns: tuple[str, ...]
    series: tuple[tuple[str, ...], ...]  # the cells that name each
    horizon: int
    season: int
    lag: int | None  # that the baseline repeats; None where there is no history
    known: tuple[str, ...] = ()
    origins: tuple[int, ...] = ()  # steps; none where the table has a `cutoff`
    window: int | None = None
    date_format: str | None = None  # for new rows whose dates could be read in two ways
    other_lag: int | None = None  # of the other naive forecast, unless the user fixed the baseline

    @staticmethod
    def of(target: Target) -> Settings:
        assert isinstance(target.own, Settings)
        return target.own

    def series_name(self, place: int) -> str:
        return " / ".join(self.series[place])
