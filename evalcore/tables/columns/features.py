"""Which columns are features, and of what kind."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from evalcore.core.arrays import Array
from evalcore.core.dataset import ColumnType
from evalcore.core.errors import InputError
from evalcore.core.messages import Message, say, say_counted
from evalcore.core.wording import n_cells
from evalcore.tables.cells.arrays import filled, is_number, sample
from evalcore.tables.cells.dates import Dates, resemble_dates
from evalcore.tables.cells.levels import read_levels
from evalcore.tables.cells.numbers import Numbers, are_whole
from evalcore.tables.cells.zones import beyond_zones, in_zone, zone_of
from evalcore.tables.columns.as_given import are_booleans
from evalcore.tables.columns.conform import DateRule, LevelRule, NumberRule, Rule, TextRule
from evalcore.tables.columns.dated import (
    as_dates,
    day_or_month,
    either_format,
    first_in_doubt,
    numbered_dates,
)
from evalcore.tables.columns.identifiers import numbers_identify, text_identifies
from evalcore.tables.columns.phrases import are_phrases
from evalcore.tables.columns.source import (
    Source,
    as_numbers,
    is_prose,
    report_dirty,
    report_numbers,
    with_decimal_fixed,
)

_LATE = np.datetime64("2050")


@dataclass(frozen=True)
class Feature:
    values: Any  # a NumPy or pandas array
    rule: Rule
    plain_dtype: Any = None  # what pandas would give, where that differs from `values`
    lost_offsets: bool = False  # dates from several places, which pandas cannot hold as they are


@dataclass(frozen=True)
class ColumnRequest:
    """What the user said of a column."""

    kind: ColumnType | None = None
    listed: bool = False  # named in `features` or `types`
    alone: bool = False  # the only candidate, identifiers aside


def read_feature(source: Source, request: ColumnRequest) -> Feature | Message:
    """The feature, or the reason why the column is not one."""
    if source.is_nested:
        return say("holds lists or binary data")
    if source.cells.null_count == len(source.cells):
        return say("empty")
    kind, cells = request.kind, source.cells
    guessed = not (kind or source.name in source.table.categorical)
    # Row numbers start again in a test file.
    own = slice(np.searchsorted(source.rows, (source.table.appended or [len(source.table)])[0]))

    if kind == "numeric" or guessed:
        if numbers := as_numbers(source, insist=bool(kind)):
            if not kind and (dates := numbered_dates(source, numbers)):
                return _dated(source, dates, request)
            if not request.listed and numbers_identify(
                source.name, numbers.values[own], request.alone
            ):
                return _identifier(source)
            return _numeric(source, numbers)
        if kind:
            raise InputError(
                say(
                    "'{column}' holds dates. Set {setting}.",
                    column=source.name,
                    setting=source.override("datetime"),
                )
            )
    if kind == "datetime" or guessed:
        if dates := as_dates(source, insist=bool(kind)):
            return _dated(source, dates, request)
        if kind:
            raise source.refusal(
                filled(source.cells),
                lambda cells: say(
                    "'{column}' does not hold dates: {cells}. Set --date-format, or another type.",
                    column=source.name,
                    cells=cells,
                ),
            )
    if kind == "text" or (guessed and (is_prose(cells) or are_phrases(source.name, cells[own]))):
        return _text(source, guessed)
    if not request.listed and text_identifies(source.name, cells[own]):
        return _identifier(source)
    return _categorical(source, guessed)


def _text(source: Source, guessed: bool) -> Feature:
    if guessed:
        source.notes.decide(
            say(
                "'{column}' is free text, encoded with TF-IDF in each fold. Override with "
                "{setting}, or --drop.",
                column=source.name,
                setting=source.override("categorical"),
            )
        )
    rule = TextRule(source.conventions.na_values)
    return Feature(rule.read(source.cells), rule)


def _categorical(source: Source, guessed: bool) -> Feature:
    cells = source.cells
    levels = read_levels(source.name, cells, source.conventions, source.notes, not guessed)
    if guessed and resemble_dates(sample(cells)):
        source.notes.decide(
            say(
                "'{column}' resembles dates of no one known format, so it is read as categories. "
                "Override with --date-format.",
                column=source.name,
            )
        )
    complete = not levels.isna().any()
    names = tuple(levels.categories.tolist())
    plain: Any = "bool" if complete and are_booleans(names) else "str"
    if source.name in source.table.categorical:
        plain = source.table.levels.get(source.name)
    return Feature(levels, LevelRule(names, source.conventions.na_values, complete), plain)


def _identifier(source: Source) -> Message:
    source.notes.decisions.clear()
    source.notes.findings.clear()
    source.notes.warn(
        "identifier",
        source.name,
        say(
            "'{column}' names or numbers the rows, so foldwise leaves it out of the features.",
            column=source.name,
        ),
        say(
            "To use it all the same, list it in --features or in `types`. To lock the test set by "
            "it, set --id '{column}'.",
            column=source.name,
        ),
        "info",
    )
    return say("identifier")


def _numeric(source: Source, numbers: Numbers) -> Feature:
    name, values = source.name, numbers.values
    if numbers.dirty.any() and np.isnan(values).all():
        raise source.refusal(
            numbers.dirty,
            lambda cells: say(
                "'{name}' holds no numbers: {cells}. Give it another type.", name=name, cells=cells
            ),
        )
    report_numbers(source, numbers)
    if not (finite := np.isfinite(values)).all():
        infinite = int(np.isinf(values).sum())
        message = say_counted(
            "{n:,} infinite cell of '{column}' became missing.",
            "{n:,} infinite cells of '{column}' became missing.",
            infinite,
            column=name,
        )
        source.notes.repair("infinite_cells", name, infinite, message)
        values[~finite] = np.nan
    conventions = source.conventions
    if numbers.respelled or conventions.decimal != ".":
        conventions = with_decimal_fixed(conventions, numbers)
    plain = "int64" if finite.all() and _written_as_integers(source, values) else None
    if is_number(source.cells) and (plain or source.cells.type == pa.float32()):
        plain = np.dtype(source.cells.type.to_pandas_dtype()).name
    return Feature(values, NumberRule(conventions, numbers.unit), plain)


def _written_as_integers(source: Source, values: Array) -> bool:
    if is_number(source.cells):
        return bool(pa.types.is_integer(source.cells.type))
    digits = all(text.lstrip("+-").isdecimal() for text in sample(source.cells, 50))
    return digits and are_whole(values) and np.abs(values).max() < 2**53


def _dated(source: Source, dates: Dates, request: ColumnRequest) -> Feature | Message:
    if dates.rival:
        if request.listed or request.alone:
            raise day_or_month(source, dates)
        source.notes.warn(
            "ambiguous_dates",
            source.name,
            say(
                "In '{column}', day and month cannot be told apart: {cells}. It was left out.",
                column=source.name,
                cells=source.cite(first_in_doubt(dates)),
            ),
            either_format(dates),
        )
        return say("day and month cannot be told apart; set --date-format")
    if dates.format and "%" in dates.format and dates.format != source.conventions.date_format:
        source.notes.decide(
            say(
                "'{column}' holds dates like {format}. Override with --date-format.",
                column=source.name,
                format=dates.format,
            )
        )
    if "%y" in (dates.format or "") and (dates.values >= _LATE).any():
        source.notes.warn(
            "ambiguous_dates",
            source.name,
            say(
                "'{column}' has years of two digits, and those up to 68 were read as 20xx: "
                "{cells}.",
                column=source.name,
                cells=source.cite(dates.values >= _LATE),
            ),
            say("If they are of the last century, write the years in full."),
        )
    report_dirty(source, dates.dirty, say("a date"))
    zone = zone_of(dates)
    if lost_offsets := dates.offsets is not None and zone is None:
        source.notes.decide(
            say(
                "'{column}' has offsets that fit no one place, so each row is read by its own "
                "clock, with no zone.",
                column=source.name,
            )
        )
    if zone and (amount := int(beyond_zones(dates).sum())):
        message = say(
            "{cells} of '{column}' in the year 1 or 9999 became missing.",
            cells=n_cells(amount),
            column=source.name,
        )
        source.notes.repair("missing_marks", source.name, amount, message)
    rule = DateRule(dates.format, source.conventions.na_values, zone)
    return Feature(in_zone(dates, zone), rule, lost_offsets=lost_offsets)


def why_useless(values: Any) -> Message | None:
    """One value among gaps, as a ticked box leaves, still tells rows apart."""
    gaps = pd.isna(values)
    if gaps.any():
        return say("empty") if gaps.all() else None
    return say("constant") if values[0] == values[-1] and (values == values[0]).all() else None
