"""A column as dates, and what to say where day and month cannot be told apart."""

import re

import numpy as np
import pandas as pd

from evalcore.core.arrays import Array
from evalcore.core.errors import InputError
from evalcore.core.messages import Message, say
from evalcore.tables.cells.dates import Dates, find_dates
from evalcore.tables.cells.numbers import (
    Numbers,
)
from evalcore.tables.columns.identifiers import name_words
from evalcore.tables.columns.source import Source

_DATE_NAME = re.compile(r"^(date|dte)|(\bdate|\bdatum|日期)$")


def as_dates(source: Source, insist: bool = False) -> Dates | None:
    conventions = source.conventions
    return find_dates(source.cells, conventions.date_format, conventions.na_values, insist)


def numbered_dates(source: Source, numbers: Numbers) -> Dates | None:
    """20240131; or 45322, under a name that says it is a date."""
    if not np.isfinite(numbers.values[numbers.values > 10_000]).any():
        return None
    values = numbers.values[np.isfinite(numbers.values)]
    if not _DATE_NAME.search(name_words(source.name)):
        # Few numbers of eight digits are dates, so several in a row are not so by chance.
        are_days = values.min() > 1900_00_00 and values.max() < 2100_00_00
        if not (are_days and len(pd.unique(values)) >= 5):
            return None
    dates = as_dates(source, insist=True)
    if not dates or (dates.dirty & ~numbers.dirty).any():
        return None
    source.notes.decide(
        say(
            "The numbers in '{column}' are read as dates. Override with {setting}.",
            column=source.name,
            setting=source.override("numeric"),
        )
    )
    return dates


def day_or_month(source: Source, dates: Dates) -> InputError:
    """For dates that can be read in two ways."""
    return source.refusal(
        first_in_doubt(dates),
        lambda cell: say(
            "In '{column}', day and month cannot be told apart: {cell}. {hint}",
            column=source.name,
            cell=cell,
            hint=either_format(dates),
        ),
    )


def first_in_doubt(dates: Dates) -> Array:
    assert dates.rival
    differs = (dates.values != dates.rival.values) & ~np.isnat(dates.values)
    return differs & (np.cumsum(differs) == 1)


def either_format(dates: Dates) -> Message:
    assert dates.rival
    return say(
        "Set --date-format {one} or --date-format {other}.",
        one=dates.format,
        other=dates.rival.format,
    )
