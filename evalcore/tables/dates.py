"""Dates as people write them."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from evalcore.errors import InputError
from evalcore.records import Array
from evalcore.tables.cells import NO_VALUE, Cells, as_text, distinct, filled, is_date, sample

_ISO = "ISO8601"
_SERIAL = "spreadsheet day numbers"
_FORMATS = [
    _ISO,
    *("%d/%m/%Y", "%d-%m-%Y", "%d/%m/%y", "%d-%m-%y"),
    *("%m/%d/%Y", "%m-%d-%Y", "%m/%d/%y", "%m-%d-%y"),
    *("%d.%m.%Y", "%d.%m.%y", "%Y年%m月%d日", "%Y年%m月", "%m/%Y", "%b %Y", "%B %Y", "%b-%Y"),
    *("%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%d-%b-%y", "%d%b%Y", "%b %d, %Y", "%B %d, %Y"),
]
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_SHAPE = re.compile(
    r"(?i)(\d{4}[-/年]\d\d?|\d{4}\.\d\d?\.\d|\d\d?[-/]\d\d?[-/]\d\d|\d\d?\.\d\d?\.\d{4}"
    rf"|\d\d\.\d\d\.\d\d$|\d\d?/\d{{4}}$|\d\d?[- ]?{_MONTH}[- ]?\d\d|{_MONTH}[- ]\d).{{0,32}}"
)
_CLOCK = r"^(.*?)(?:,? +(\d\d?):(\d\d)(?::(\d\d(?:\.\d+)?))? ?([AaPp][Mm])?)?$"


@dataclass(frozen=True)
class Dates:
    values: Array  # datetime64, in UTC where an offset was given
    dirty: Array
    format: str | None = None
    rival: "Dates | None" = None  # another reading that fits as well


def read_dates(cells: Cells, form: str | None, missing: frozenset[str]) -> Dates:
    if is_date(cells):
        return Dates(np.array(cells.to_numpy(), "datetime64[us]"), np.zeros(len(cells), bool))
    text = as_text(cells, NO_VALUE | missing)
    spellings, codes = distinct(text)
    values = np.append(_parse(spellings, form or _ISO), np.datetime64("NaT", "us"))[codes]
    return Dates(values, filled(text) & np.isnat(values), form)


def find_dates(
    cells: Cells, told: str | None, missing: frozenset[str], insist: bool = False
) -> Dates | None:
    """The reading of a column of dates. Plain numbers pass for dates only with `insist`."""
    if is_date(cells):
        return read_dates(cells, None, missing)
    some = sorted(set(sample(cells, 100)) - missing)
    if not some:
        return None

    def fits(form: str) -> bool:
        return bool(np.mean(~np.isnat(_parse(some, form))) >= 0.8)

    if told and fits(told):
        return read_dates(cells, told, missing)
    if insist and fits(_SERIAL):
        return read_dates(cells, _SERIAL, missing)
    if not insist and not resemble_dates(some):
        return None
    readings = [read_dates(cells, form, missing) for form in _FORMATS if fits(form)]
    if not readings:
        return None
    best, *others = sorted(readings, key=lambda reading: reading.dirty.sum())
    for other in others:
        differs = not np.array_equal(other.values, best.values, equal_nan=True)
        if differs and other.dirty.sum() == best.dirty.sum() and best.format != _ISO:
            return Dates(best.values, best.dirty, best.format, other)
    return best


def resemble_dates(texts: list[str]) -> bool:
    return sum(bool(_SHAPE.fullmatch(text)) for text in texts) > 0.8 * len(texts)


def _parse(spellings: list[str], form: str) -> Array:
    text = pd.Series(spellings, dtype="str")
    if form == _SERIAL:
        days = pd.to_numeric(text, errors="coerce").astype(float)
        seconds = (days.where(days.between(10_000, 80_000)) * 86_400).round()
        return np.datetime64("1899-12-30", "us") + seconds.to_numpy().astype("m8[s]")
    clock = None
    reads_clock = re.search("%[HIXc]", form) or (
        form == _ISO and not text.str.contains(r"[AaPp][Mm]$").any()
    )
    if not reads_clock and any(":" in spelling for spelling in spellings):
        parts = text.str.extract(_CLOCK)
        hours, minutes, seconds = (parts[at].astype(float).fillna(0) for at in (1, 2, 3))
        half = parts[4].str.lower()
        hours = hours.where(half.isna(), hours % 12 + 12 * (half == "pm"))
        text, clock = parts[0], pd.to_timedelta(hours * 3600 + minutes * 60 + seconds, unit="s")
    elif form == _ISO:
        text = text.str.removesuffix(" UTC")
    try:
        dates = pd.to_datetime(text, format=form, errors="coerce", utc=True)
    except (ValueError, re.error):
        raise InputError(f"'{form}' is not a date format. Write it like %d/%m/%Y.") from None
    dates = dates.dt.tz_localize(None).dt.as_unit("us")
    values = dates.to_numpy("datetime64[us]")
    return values if clock is None else values + clock.to_numpy("timedelta64[us]")
