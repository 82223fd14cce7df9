"""JSON Lines, or a JSON list of objects."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np

from evalcore.core.errors import InputError
from evalcore.tables.cells.arrays import from_values
from evalcore.tables.cells.limits import check_shape
from evalcore.tables.cells.table import Table, clean_names
from evalcore.tables.files.decoding import TextFile


def read_json(file: TextFile) -> Table:
    """One object on each line, or one list of objects. Inner objects give columns `a.b`."""
    with file.open() as text:
        if is_list := "".join(file.head).lstrip().startswith("["):
            numbered = list(enumerate(_parse(text.read(), 1, file.name), 1))
        else:
            numbered = [(n, _parse(s, n, file.name)) for n, s in enumerate(text, 1) if s.strip()]
    unit = "record" if is_list else "line"
    for place, record in numbered:
        if not isinstance(record, dict):
            raise InputError(
                f"{unit.title()} {place} of {file.name} is not an object. Give one for each row."
            )
    if len(numbered) == 1:
        raise InputError(
            f"{file.name} holds a single object. Give one for each row, as pandas writes with "
            "orient='records'."
        )
    records = [dict(_flatten(record)) for _, record in numbered]
    keys = list(dict.fromkeys(key for record in records for key in record))
    check_shape(len(records), len(keys), file.name)
    table = Table(file.name, {}, np.array([place for place, _ in numbered]), unit)
    for column, key in zip(clean_names(keys, table.notes), keys, strict=True):
        table.columns[column] = from_values([record.get(key) for record in records])
    return table


def _parse(text: str, line: int, name: str) -> Any:
    try:
        return json.loads(text.rstrip())
    except (ValueError, RecursionError) as error:
        line += getattr(error, "lineno", 1) - 1
        raise InputError(
            f"Line {line} of {name} is not whole JSON ({getattr(error, 'msg', 'too large')}). "
            "Give one object on each line, or one list of objects."
        ) from None


def _flatten(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, dict) and prefix.count(".") < 8:
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
