"""Whose and when each row is: alike for the table, for `past_data`, and for new rows."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from evalcore.core.arrays import Array
from evalcore.core.errors import InputError
from evalcore.core.messages import Message, say
from evalcore.core.seam.reading import Clues
from evalcore.core.seam.registry import problem_named
from evalcore.core.wording import sentences
from evalcore.problems.forecasting.calendar import Calendar, find_calendar
from evalcore.tables.assembly.draft import Draft
from evalcore.tables.columns.dated import as_dates
from evalcore.tables.columns.roles import read_clock, read_names, read_times
from evalcore.tables.columns.source import Source

MAX_CELLS = 50_000_000  # series times steps
_PERIOD = re.compile(r"\d{4}([- ]?[QWHqwh]|\.)(0?)\d+")

Names = Sequence[tuple[str, ...]]
Read = TypeVar("Read")


@dataclass(frozen=True, eq=False)
class Rows:
    """The rows that a draft has left."""

    draft: Draft
    series: Array  # a place in `names`
    names: Names
    moments: Array
    dated: bool

    @staticmethod
    def of(draft: Draft) -> "Rows":
        """After `read_places`, and after any row has been left out."""
        columns = [draft.arrays["series", name] for name in draft.series]
        series, first = np.zeros(len(draft.rows), int), np.zeros(1, int)
        for column in columns:
            joined = series * len(column.categories) + column.codes
            _, first, series = np.unique(joined, return_index=True, return_inverse=True)
        names = [*zip(*(column[first].tolist() for column in columns), strict=True)] or [()]
        return Rows(draft, series, names, draft.arrays["moment"], draft.arrays["dated"].any())

    def steps(self, calendar: Calendar) -> Array:
        distinct, place = np.unique(self.moments, return_inverse=True)
        if (off := np.isnan(steps := calendar.steps(distinct)[place])).any():
            raise InputError(
                say(
                    "The times of {table} go in steps of {step}, but not at {where}. Mend those, "
                    "or sum the rows into even periods, such as days or months.",
                    table=self.draft.table.name,
                    step=calendar.step_in_words,
                    where=self.where(off),
                )
            )
        return steps.astype(int)

    def where(self, picked: Array) -> Message:
        return self.draft.table.where(self.draft.rows[picked])

    def refuse_twins(self, calendar: Calendar, steps: Array, origins: Array | None = None) -> None:
        keys = pd.DataFrame({"series": self.series, "step": steps, "origin": 0})
        keys = keys if origins is None else keys.assign(origin=origins)
        if not (again := keys.duplicated().to_numpy()).any():
            return
        first = int(again.argmax())
        values = {
            "where": self.where((keys == keys.iloc[first]).all(axis=1).to_numpy()),
            "time": calendar.name(steps[first]),
            "table": self.draft.table.name,
        }
        fault = say("In {table}, {where} are all for the time {time}.", **values)
        if name := " / ".join(self.names[self.series[first]]):
            fault = say(
                "In {table}, {where} are all for the series '{series}' at {time}.",
                series=name,
                **values,
            )
        remedy = say(
            "Name every column that tells the series apart in `series`, or sum such rows into one."
        )
        raise InputError(sentences(fault, remedy))


def read_places(draft: Draft, time: str) -> None:
    """Into the draft's arrays. A row that lacks its time or its series is left out."""
    for name in draft.series:
        names, place = _by_distinct_cells(draft.source(name), read_names)
        draft.require(("series", name), name, pd.Categorical(names)[place], "missing_series")
    moments, dated = read_moments(draft.source(time))
    draft.arrays["dated"] = np.full(len(moments), dated)
    draft.require("moment", time, moments, "missing_time")


def read_moments(source: Source) -> tuple[Array, bool]:
    """With whether they are dates."""
    clock, place = _by_distinct_cells(source, read_clock)
    return (read_times(source.quietly()), False) if clock is None else (clock[place], True)


def read_values(draft: Draft) -> Array:
    return problem_named("regression").reading.truth(draft, Clues())


def date_format(source: Source) -> str | None:
    dates = _by_distinct_cells(source, as_dates)[0]
    return dates.format if dates else None


def calendar_of(tables: Sequence[Rows], time: Source, more_spaces: Array) -> Calendar:
    """`more_spaces` serve where no series has two times."""
    spaces = []
    for rows in tables:
        order = np.lexsort((rows.moments, rows.series))
        between = np.diff(rows.moments[order])
        spaces.append(between[(np.diff(rows.series[order]) == 0) & (between > 0)])
    if not len(found := np.concatenate(spaces)) and not len(found := more_spaces[more_spaces > 0]):
        raise InputError(
            say(
                "No series has two different times in '{time}', so there is nothing to forecast "
                "from. Check `time` and `series`.",
                time=time.name,
            )
        )
    moments = np.unique(np.concatenate([rows.moments for rows in tables]))
    calendar = find_calendar(moments, found, tables[0].dated)
    if calendar.unit == "period" and (written := _PERIOD.fullmatch(time.text[0].as_py() or "")):
        digits = "{1:02}" if written[2] or calendar.periods == 52 else "{1}"
        return replace(calendar, pattern="{0}" + written[1] + digits)
    return calendar


def blank_history(series: int, steps: int, calendar: Calendar) -> Array:
    if series * steps > MAX_CELLS:
        raise InputError(
            say(
                "{series:,} series over {steps:,} steps of {step} make more than the limit of "
                "{limit:,} values. Look for a stray date, or use fewer series or longer steps.",
                series=series,
                steps=steps,
                step=calendar.step_in_words,
                limit=MAX_CELLS,
            )
        )
    return np.full((series, steps), np.nan)


def places_among(known: Names, rows: Rows) -> Array:
    """Each row's place among the known series, or -1."""
    place_of = {name: at for at, name in enumerate(known)}
    return np.array([place_of.get(name, -1) for name in rows.names])[rows.series]


def _by_distinct_cells(source: Source, read: Callable[[Source], Read]) -> tuple[Read, Array]:
    """A long table has few distinct dates and names. With each row's place among them."""
    if source.is_nested:
        return read(source), np.arange(len(source.rows))
    distinct = source.cells.unique()
    place = pc.index_in(source.cells, distinct).to_numpy()
    rows = np.zeros(len(distinct), int)
    rows[place] = source.rows
    return read(replace(source.quietly(), cells=pa.chunked_array([distinct]), rows=rows)), place
