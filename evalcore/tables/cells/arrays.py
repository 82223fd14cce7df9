"""Columns of cells as Arrow arrays: text, numbers, booleans or timestamps."""

import datetime as dt
import re
import unicodedata
from collections.abc import Collection, Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from evalcore.core.arrays import Array

Cells: TypeAlias = pa.ChunkedArray

SPACES = " \t\r\n\0\xa0\u2009\u200b\u202f\u3000\ufeff"
_SHEET_ERRORS = {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"}
MISSING = frozenset({"", "?", "？", "nan", "NaN", "NaT", "<NA>", "\\N", *_SHEET_ERRORS})
# Missing among numbers and dates. Among words, the first set may be a level and the second is.
DOUBTFUL = frozenset({"NA", "N/A", "n/a", "N.A.", "n.a.", "NULL", "null"})
NO_VALUE = MISSING | DOUBTFUL | {"None", "none", "na", "missing", "-", "--", "—", "–", ".", "无"}


def spell(value: Any) -> str | None:
    """A value as text that does not depend on the format that held it."""
    if isinstance(value, str):
        return value
    if pd.isna(value) is True:
        return None
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() and abs(value) < 1e21 else repr(float(value))
    if isinstance(value, dt.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return str(value)


def loose_key(text: str) -> str:
    """What two spellings share when they differ only in case, width or spaces."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def from_text(values: Sequence[str | None]) -> Cells:
    return pa.chunked_array([pa.array(values, pa.string())])


def from_values(values: Any) -> Cells:
    """A list or a pandas column. One of mixed types becomes text."""
    if isinstance(getattr(values, "dtype", None), pd.CategoricalDtype | pd.SparseDtype):
        values = np.asarray(values, dtype=object)
    try:
        array = pa.array(values, from_pandas=True)
    except (pa.ArrowException, OverflowError, UnicodeError):
        array = None
    if array is None or isinstance(array.type, pa.BaseExtensionType) or _blurs(array.type, values):
        texts = map(spell, values)
        return from_text([text and text.encode(errors="replace").decode() for text in texts])
    return from_arrow(array if isinstance(array, pa.ChunkedArray) else pa.chunked_array([array]))


def _blurs(kind: pa.DataType, values: Any) -> bool:
    """Arrow cuts the times off a mix of dates and moments, and gives all moments one zone."""
    if not pa.types.is_timestamp(kind):
        return bool(kind == pa.date32())
    is_loose = isinstance(values, list) or values.dtype == object
    moments = (v for v in values if isinstance(v, dt.datetime) and v is not pd.NaT)
    return is_loose and len({moment.tzinfo for moment in moments}) > 1


def from_arrow(cells: Cells) -> Cells:
    kind, types = cells.type, pa.types
    if is_number(cells) or is_text(cells):
        return cells
    if types.is_dictionary(kind):
        return from_arrow(cells.cast(kind.value_type))
    if types.is_date(kind) or types.is_timestamp(kind):
        return cells.cast(pa.timestamp("us", getattr(kind, "tz", None)), safe=False)
    if types.is_duration(kind):
        return from_values(cells.to_pandas().dt.total_seconds())
    if types.is_decimal(kind):
        exact = cells.cast(pa.string())
        return exact.cast(pa.float64()) if kind.scale else exact
    if types.is_boolean(kind):
        return pc.if_else(cells, "True", "False")
    if types.is_null(kind) or types.is_time(kind) or types.is_string_view(kind):
        return cells.cast(pa.string())
    if isinstance(kind, pa.BaseExtensionType):
        return from_text([spell(value) for value in cells.to_pandas()])
    return cells


def is_text(cells: Cells) -> bool:
    return cells.type in (pa.string(), pa.large_string())


def is_number(cells: Cells) -> bool:
    return pa.types.is_floating(cells.type) or pa.types.is_integer(cells.type)


def is_date(cells: Cells) -> bool:
    return pa.types.is_timestamp(cells.type)


def distinct(cells: Cells) -> tuple[list[Any], Array]:
    """The values that occur, and each cell's position among them, or -1."""
    values = pc.unique(cells).drop_null()
    return values.to_pylist(), pc.index_in(cells, values).fill_null(-1).to_numpy()


def as_text(cells: Cells, missing: Collection[str] = MISSING) -> Cells:
    """Trimmed text, which is null where a cell holds one of the marks."""
    cells = _widened(cells)
    if is_date(cells):  # as a name or a level, a moment is the same in any zone
        cells = cells.cast(pa.timestamp("us"))
    text = pc.utf8_trim(_spelled(cells).cast(pa.string()), SPACES)
    marked = pc.is_in(text, pa.array(list(missing), pa.string()))
    return pc.if_else(marked, None, text) if pc.any(marked).as_py() else text


def _widened(cells: Cells) -> Cells:
    """0.1, not 0.10000000149."""
    return cells.cast(pa.string()).cast(pa.float64()) if cells.type == pa.float32() else cells


def _fits_a_float(numbers: Cells) -> bool:
    ends = pc.min_max(numbers).as_py().values() if pa.types.is_integer(numbers.type) else ()
    return all(abs(end) < 2**53 for end in ends)


def _spelled(cells: Cells) -> Cells:
    if is_text(cells):
        return cells
    values, codes = distinct(cells)
    return from_text([spell(value) for value in values]).take(pa.array(codes, mask=codes < 0))


def joined(parts: Sequence[Cells]) -> Cells:
    """One column from several files. Where their types cannot be one, it becomes text."""
    held = [part for part in parts if part.null_count < len(part)] or [parts[0]]
    kind = held[0].type
    if any(part.type != kind for part in held):
        if all(map(is_number, held)) and all(map(_fits_a_float, held)):
            whole = all(pa.types.is_integer(part.type) for part in held)
            kind = pa.int64() if whole else pa.float64()
            parts = [_widened(part) for part in parts]
        elif not all(is_date(part) and part.type.tz for part in held):
            parts = [as_text(_spelled(p) if is_date(p) else p, ()) for p in parts]
            kind = pa.string()
        elif kind.tz == "UTC":  # which tells of no place
            kind = next(part.type for part in held if part.type != kind)
    chunks = [
        part.cast(kind).chunks if part.null_count < len(part) else [pa.nulls(len(part), kind)]
        for part in parts
    ]
    return pa.chunked_array([chunk for own in chunks for chunk in own], kind)


def distinct_text(cells: Cells, missing: Collection[str]) -> tuple[list[str], Array]:
    """As `distinct(as_text(...))`, but each value is trimmed once."""
    encoded = pc.dictionary_encode(cells).combine_chunks()
    spellings, codes = distinct(as_text(pa.chunked_array([encoded.dictionary]), missing))
    return spellings, np.append(codes, np.int32(-1))[encoded.indices.fill_null(-1).to_numpy()]


def filled(cells: Cells) -> Array:
    return cells.is_valid().to_numpy()


def matches(text: Cells, pattern: str) -> Array:
    return pc.match_substring_regex(text, pattern).fill_null(False).to_numpy()


def sample(cells: Cells, size: int = 400) -> list[str]:
    """Text from evenly spread cells that hold a value."""
    some = as_text(_thinned(cells, size), NO_VALUE).drop_null()
    if len(some) < size / 4 and len(cells) > size:  # mostly gaps
        some = _thinned(as_text(cells, NO_VALUE).drop_null(), size)
    return some.to_pylist()


def _thinned(cells: Cells, size: int) -> Cells:
    if (step := len(cells) // size) < 2:
        return cells
    # Taking from all chunks at once would first join them, and from each of hundreds is slow.
    skip = max(1, min(cells.num_chunks // 25, step))
    parts = [chunk.take(np.arange(0, len(chunk), step // skip)) for chunk in cells.chunks[::skip]]
    return pa.chunked_array(parts, cells.type)


_VALUE = re.compile(r"[-+−(]?[$€£¥￥]?-?[.,]?\d[-+\d.,:/'\seETZ年月日]*[%)€元]?")


def looks_like_value(text: str) -> bool:
    """Whether text is roughly a number or a date, as opposed to a name or a word."""
    return bool(_VALUE.fullmatch(text))
