"""JSON Lines, or a JSON list of objects."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np

from evalcore.core.errors import InputError
from evalcore.core.messages import say
from evalcore.tables.cells.arrays import from_values
from evalcore.tables.cells.limits import check_shape
from evalcore.tables.cells.table import Table, Unit, clean_names
from evalcore.tables.files.decoding import TextFile


def read_json(file: TextFile) -> Table:
    """One object on each line, or one list of objects. Inner objects give columns `a.b`."""
    with file.open() as text:
        if is_list := "".join(file.head).lstrip().startswith("["):
            numbered = list(enumerate(_parse(text.read(), 1, file.name), 1))
        else:
            numbered = [(n, _parse(s, n, file.name)) for n, s in enumerate(text, 1) if s.strip()]
    unit: Unit = "record" if is_list else "line"
    for place, record in numbered:
        if is_list and not isinstance(record, dict):
            raise InputError(
                say(
                    "Record {place} of {file} is not an object. Give one for each row.",
                    place=place,
                    file=file.name,
                )
            )
        if not isinstance(record, dict):
            raise InputError(
                say(
                    "Line {place} of {file} is not an object. Give one for each row.",
                    place=place,
                    file=file.name,
                )
            )
    if len(numbered) == 1:
        raise InputError(
            say(
                "{file} holds a single object. Give one for each row, as pandas writes with "
                "orient='records'.",
                file=file.name,
            )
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
        cause = getattr(error, "msg", say("too large"))
        raise InputError(
            say(
                "Line {line} of {name} is not whole JSON ({cause}). Give one object on each line, "
                "or one list of objects.",
                line=line,
                name=name,
                cause=cause,
            )
        ) from None


def _flatten(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, dict) and prefix.count(".") < 8:
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
