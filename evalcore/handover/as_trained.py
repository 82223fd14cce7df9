"""A file's cells, in the types that a pipeline got from its user's own frame."""

import datetime as dt
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from evalcore.handover.settling import decimal_of, decimal_votes, unclear_dates
from evalcore.tables.cells.arrays import SPACES, Cells, as_text, is_text, sample, spell
from evalcore.tables.cells.dates import find_dates, read_dates
from evalcore.tables.cells.numbers import Conventions, read_numbers
from evalcore.tables.cells.zones import in_zone
from evalcore.tables.files.blocks import Block
from evalcore.tables.options import FileOptions

_BOOLEANS = {"true": True, "false": False}
_NULL_TO_PANDAS = ["NA", "N/A", "n/a", "NULL", "null", "nan", "NaN", "#N/A", "<NA>"]
# To pandas these may all be objects, as booleans with gaps or a database's dates are.
_KINDS = {"boolean": "b", "integer": "i", "date": "M", "datetime": "M"}
_KINDS |= dict.fromkeys(("floating", "mixed-integer-float", "decimal"), "f")
_MOST_LEVELS = 1_000

Form = Mapping[str, Any]
Reader = Callable[[Cells], Any]


def form_of(column: pd.Series) -> dict[str, Any]:
    """What a saved model keeps of a column, as plain data."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return {"kind": "O"}  # the model's own reader sets its levels
    sort = pd.api.types.infer_dtype(column)
    kind = _KINDS.get(sort, "O") if column.dtype.kind in "OU" else column.dtype.kind
    form = {"kind": kind, "dtype": column.dtype, "days": sort == "date"}
    return form | {"lost": _lost_in_a_file(column) if kind == "O" else {}}


def _lost_in_a_file(column: pd.Series) -> dict[str, Any]:
    """By its trimmed text, each value that would come back as another, such as the level NA."""
    try:
        values = column.dropna().unique().tolist()
    except (TypeError, NotImplementedError):  # its cells are lists
        return {}
    levels = {value: str(spell(value)).strip(SPACES) for value in values[: _MOST_LEVELS + 1]}
    lost = {
        text: value
        for value, text in (levels.items() if len(values) <= _MOST_LEVELS else ())
        if np.isscalar(value) and (text in _NULL_TO_PANDAS or text not in levels)
    }
    if len(gaps := column[column.isna()]):  # an encoder tells None from NaN
        return lost | {"": gaps.iloc[0]}
    return lost | ({"": ""} if "" in values else {})


def as_trained(
    some: Block, forms: Mapping[Any, Form], options: FileOptions
) -> Callable[[Block], pd.DataFrame]:
    """`some` is a sample of the file. An older model has no `forms`."""
    forms = {name: forms.get(name, {}) for name in some}
    votes = decimal_votes(some[name] for name in some if forms[name].get("kind") in ("f", None))
    readers = {
        name: _reader(name, cells, forms[name], decimal_of(cells, options, votes), options)
        for name, cells in some.items()
    }
    return lambda block: pd.DataFrame(
        {name: _typed(readers[name](cells), cells, forms[name]) for name, cells in block.items()}
    )


def _typed(read: Any, cells: Cells, form: Form) -> pd.Series:
    column, dtype = pd.Series(read), form.get("dtype")
    if lost := form.get("lost"):
        text = as_text(cells, ()).to_pandas().fillna("")
        values, listed = column.to_numpy(object, copy=True), text.isin(lost).to_numpy()
        values[listed] = np.fromiter(map(lost.get, text[listed]), object)
        column = pd.Series(values, dtype=object)
    if form.get("days") and column.dtype.kind == "M":
        column = column.dt.date
    with suppress(TypeError, ValueError):
        # Whole numbers and booleans would be cut to fit, and new rows may hold others.
        if dtype is not None and (
            dtype.kind not in "iub" or (column.astype(dtype) == column).all()
        ):
            return column.astype(dtype)
    return column


def _reader(
    name: str, some: Cells, form: Form, decimal: str | None, options: FileOptions
) -> Reader:
    kind = form.get("kind")
    if kind == "M" and (dates := _dates(name, some, form.get("dtype"), options.date_format)):
        return dates
    if kind == "m":  # Parquet's were read as seconds
        unit = None if is_text(some) else "s"
        return lambda cells: pd.to_timedelta(cells.to_pandas(), unit, errors="coerce")
    if kind == "O" and isinstance(form.get("dtype"), pd.StringDtype) and not is_text(some):
        return lambda cells: as_text(cells, ()).to_pandas()
    if not is_text(some):
        return lambda cells: cells.to_pandas()
    words = {text.lower() for text in sample(some)}
    if words and words <= {"true", "false"} and kind in ("b", None):
        return lambda cells: as_text(cells).to_pandas().str.lower().map(_BOOLEANS)
    conventions = Conventions(decimal or ".", True)
    numbers = read_numbers(some, conventions, "")
    if kind in ("i", "u", "f", "b") or not (kind or numbers.dirty.any()):
        whole = kind != "f" and not (numbers.values % 1 != 0).any()
        return lambda cells: _numbers(cells, conventions, whole)
    return lambda cells: cells.to_pandas().mask(lambda text: text.isin(_NULL_TO_PANDAS))


def _numbers(cells: Cells, conventions: Conventions, whole: bool) -> Any:
    values = read_numbers(cells, conventions, "").values
    if not (whole and (values % 1 == 0).all()):
        return values
    with suppress(pa.ArrowException):  # a float would round a long code
        return (
            cells.cast(pa.int64()).to_numpy() if abs(values).max() >= 2**53 else values.astype(int)
        )
    return values


def _dates(name: str, some: Cells, dtype: Any, told: str | None) -> Reader | None:
    if not (dates := find_dates(some, told, frozenset())):
        return None
    if dates.rival:
        raise unclear_dates(name)
    zone = getattr(dtype, "tz", None)
    if not (zone or pd.api.types.is_datetime64_dtype(dtype)):  # its zone was not kept
        zone = dates.zone or (None if dates.offsets is None else dt.UTC)
    return lambda cells: in_zone(read_dates(cells, dates.format, frozenset()), zone)
