"""Dates as people write them."""

import datetime as dt
import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from evalcore.core.arrays import Array
from evalcore.core.errors import InputError
from evalcore.core.messages import say
from evalcore.tables.cells.arrays import NO_VALUE, Cells, as_text, distinct, filled, is_date, sample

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
# The second time in '10:00-11:00' is no offset, unless the date is in ISO 8601.
_OFFSET = (
    r"^(?P<clock>.*(?:T\d[\d:.]*|^\d{4}-\d\d-\d\d \d[\d:.]*"
    r"|\d:\d\d:[\d.]+|\d:\d\d |\d ?[AaPp][Mm]))"
    r" ?(?P<zone>Z|UTC|GMT|(?:UTC|GMT)?(?P<sign>[-+])(?P<hours>[01]?\d|2[0-3])"
    r"(?::?(?P<minutes>[0-5]\d))?)$"
)
# Zones cannot place 0001-01-01 or 9999-12-31, which databases write for "always" and "never".
ZONED_RANGE = np.datetime64("0002", "us"), np.datetime64("9999", "us")


@dataclass(frozen=True)
class Dates:
    values: Array  # datetime64, in UTC where an offset was given
    dirty: Array
    format: str | None = None
    rival: "Dates | None" = None  # another reading that fits as well
    offsets: Array | None = None  # timedelta64 from UTC; NaT for a row that gives none
    zone: dt.tzinfo | None = None  # where the format declares one

    @property
    def clock(self) -> Array:
        """The date and the time as they were written."""
        if self.offsets is None:
            return self.values
        return np.where(np.isnat(self.offsets), self.values, self.values + self.offsets)


def offsets_in(zone: dt.tzinfo, instants: Array) -> Array:
    instants = np.clip(instants, *ZONED_RANGE)
    local = pd.DatetimeIndex(instants, tz="UTC").tz_convert(zone).tz_localize(None)
    return local.to_numpy() - instants


def read_dates(cells: Cells, form: str | None, missing: frozenset[str]) -> Dates:
    if is_date(cells):
        dates = Dates(np.array(cells.to_numpy(), "datetime64[us]"), np.zeros(len(cells), bool))
        if not cells.type.tz:
            return dates
        try:
            zone = cells.type.to_pandas_dtype().tz
        except (KeyError, ValueError):
            raise InputError(
                say(
                    "The time zone '{tz}' is not known here. Update the tzdata package, or save "
                    "the table with another zone.",
                    tz=cells.type.tz,
                )
            ) from None
        return replace(dates, offsets=offsets_in(zone, dates.values), zone=zone)
    text = as_text(cells, NO_VALUE | missing)
    spellings, codes = distinct(text)
    instants, offsets = _parse_with_offsets(spellings, form or _ISO)
    values = np.append(instants, np.datetime64("NaT", "us"))[codes]
    dates = Dates(values, filled(text) & np.isnat(values), form)
    if np.isnat(offsets).all():
        return dates
    return replace(dates, offsets=np.append(offsets, np.timedelta64("NaT", "us"))[codes])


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
        return bool(np.mean(~np.isnat(_parse_with_offsets(some, form)[0])) >= 0.8)

    if told and fits(told):
        return read_dates(cells, told, missing)
    if insist and fits(_SERIAL):
        return read_dates(cells, _SERIAL, missing)
    if not insist and not resemble_dates(some):
        return None
    readings = [read_dates(cells, form, missing) for form in _worth_trying(some) if fits(form)]
    if not readings:
        return None
    best, *others = sorted(readings, key=lambda reading: reading.dirty.sum())
    for other in others:
        differs = not np.array_equal(other.values, best.values, equal_nan=True)
        if differs and other.dirty.sum() == best.dirty.sum() and best.format != _ISO:
            return replace(best, rival=other)
    return best


def _worth_trying(texts: list[str]) -> list[str]:
    """A try takes milliseconds, and is vain if no text has the format's marks or a month's name."""
    marks = set("".join(texts)) | {" "}
    named = any(map(str.isalpha, marks))
    return [
        form
        for form in _FORMATS
        if form == _ISO
        or (set(re.sub("%.", "", form)) <= marks and (named or "%b" not in form.lower()))
    ]


def resemble_dates(texts: list[str]) -> bool:
    return sum(bool(_SHAPE.fullmatch(text)) for text in texts) > 0.8 * len(texts)


def _parse_with_offsets(spellings: list[str], form: str) -> tuple[Array, Array]:
    """The instants, and the offset that each was written with, or NaT."""
    offsets = np.full(len(spellings), np.timedelta64("NaT", "us"))
    if re.search("%[HIXczZ]", form):
        instants = _parse(spellings, form)
        if re.search("%[zZ]", form):
            offsets = _clock_by_format(spellings, form) - instants
        return instants, offsets
    text = pa.array(spellings, pa.large_string())
    found = pc.extract_regex(text, _OFFSET)
    if not (zoned := filled(pa.chunked_array([found]))).any():
        return _parse(spellings, form), offsets
    clock, _, sign, hours, minutes = found.flatten()
    hours, minutes = (
        pc.utf8_lpad(part.fill_null(""), 1, "0").cast(pa.int64()).to_numpy()
        for part in (hours, minutes)
    )
    ahead = (60 * hours + minutes) * np.where(pc.equal(sign, "-").fill_null(False), -1, 1)
    written = pc.coalesce(pc.utf8_rtrim_whitespace(clock), text).to_pylist()
    instants = _parse(written, form) - ahead.astype("m8[m]")
    return instants, np.where(zoned & ~np.isnat(instants), ahead.astype("m8[m]"), offsets)


def _clock_by_format(spellings: list[str], form: str) -> Array:
    """pandas gives moments of several zones only in UTC, so the zone is taken out of the text."""
    before, after = re.split("%[zZ]", form, maxsplit=1)
    text = pd.Series(spellings, dtype="str")
    if after:
        zone = r"^(.*\d:\d\d\S*? ?)(?:[-+]\d\d:?\d\d|[A-Z][\w/]*)"
        text = text.str.replace(zone, r"\1", regex=True)
    clock = pd.to_datetime(text, format=before + after, exact=False, errors="coerce", utc=True)
    return clock.to_numpy("datetime64[us]")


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
        text = text.str.removesuffix(" UTC")  # after a date alone
    try:
        dates = pd.to_datetime(text, format=form, errors="coerce", utc=True)
    except (ValueError, re.error):
        raise InputError(
            say("'{form}' is not a date format. Write it like %d/%m/%Y.", form=form)
        ) from None
    dates = dates.dt.tz_localize(None).dt.as_unit("us")
    values = dates.to_numpy("datetime64[us]")
    return values if clock is None else values + clock.to_numpy("timedelta64[us]")
