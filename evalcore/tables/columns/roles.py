"""The columns that steer the splits: id, group, fold and time."""

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from evalcore.core.arrays import Array
from evalcore.core.errors import InputError
from evalcore.core.messages import say
from evalcore.tables.cells.arrays import DOUBTFUL, as_text, filled, is_text, matches
from evalcore.tables.cells.dates import Dates
from evalcore.tables.columns.dated import as_dates, day_or_month, numbered_dates
from evalcore.tables.columns.source import Source, as_numbers, report_dirty

_PERIOD = r"(?i)^(\d{4})[- ]?[QWH](\d\d?)$"
_MONTH = r"^([12]\d{3})\.([1-9]|1[0-2])$"  # as a decimal, 2022.10 would come before 2022.5


def read_names(source: Source) -> Array:
    """Text, or None. A cell's text depends on that cell alone, so it stays as a file grows."""
    if source.is_nested:
        raise InputError(
            say("'{column}' holds lists or binary data. Choose another column.", column=source.name)
        )
    text = source.text
    marked = as_text(text, DOUBTFUL)
    if matches(marked, r"\d").sum() == filled(marked).sum():
        text = marked
    text = pc.replace_substring_regex(text, r"^(-?\d+)\.0+$", r"\1")
    return np.array(text.to_pylist(), dtype=object)


def read_times(source: Source) -> Array:
    """Floats that sort in time order, or NaN. Dates count seconds since 1970, in UTC."""
    if dates := _as_dates(source):
        if dates.rival and not np.array_equal(_order(dates.values), _order(dates.rival.values)):
            raise day_or_month(source, dates)
        report_dirty(source, dates.dirty, say("a date"))
        return _seconds(dates.values)
    if source.is_nested:
        raise InputError(
            say("'{column}' holds lists or binary data. Choose another column.", column=source.name)
        )
    for form in (_PERIOD, _MONTH):
        if np.array_equal(matches(source.text, form), filled(source.text)):
            parts = pd.Series(source.text, dtype="str").str.extract(form).astype(float)
            if not is_text(source.cells) and (parts[1] > 10).any():
                raise InputError(
                    say(
                        "'{column}' seems to hold years and months as numbers, so 2022.1 may be "
                        "January or October. Write them like 2022-10.",
                        column=source.name,
                    )
                )
            return (parts[0] * 100 + parts[1]).to_numpy()
    numbers = as_numbers(source, insist=True)
    assert numbers
    if numbers.dirty.sum() > np.isfinite(numbers.values).sum() / 4:
        raise source.refusal(
            numbers.dirty,
            lambda cells: say(
                "The time column '{column}' holds neither dates nor numbers: {cells}. Set "
                "--date-format, or choose another column.",
                column=source.name,
                cells=cells,
            ),
        )
    report_dirty(source, numbers.dirty, say("a time"))
    return numbers.finite()


def _order(values: Array) -> Array:
    return np.unique(values, return_inverse=True)[1]


def read_clock(source: Source) -> Array | None:
    """Seconds since 1970 by the clock that each date was written in, which the calendar follows."""
    dates = _as_dates(source.quietly())
    return _seconds(dates.clock) if dates else None


def _as_dates(source: Source) -> Dates | None:
    """By the rules for a feature."""
    kind = source.table.types.get(source.name)
    if source.is_nested:
        return None
    if dates := as_dates(source, insist=kind == "datetime"):
        return dates
    numbers = None if kind else as_numbers(source.quietly())
    return numbered_dates(source, numbers) if numbers else None


def _seconds(moments: Array) -> Array:
    return (moments - np.datetime64(0, "s")) / np.timedelta64(1, "s")
