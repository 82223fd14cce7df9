"""Formats that name their own columns: Parquet, JSON and ARFF."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from evalcore.errors import InputError
from evalcore.tables.cells import from_arrow, from_text, from_values
from evalcore.tables.files.decoding import TextFile
from evalcore.tables.limits import check_bytes, check_shape
from evalcore.tables.table import Table, clean_names

_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_ATTRIBUTE = re.compile(rf"(?i)@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)")
_ARFF_CELL = re.compile(rf"(?:^|,)\s*({_QUOTED}|[^,]*)\s*")


def read_parquet(path: Path, name: str, head_only: bool) -> Table:
    from pyarrow import parquet

    try:
        with parquet.ParquetFile(path) as file:
            about = file.metadata
            check_shape(about.num_rows, about.num_columns, name)
            groups = map(about.row_group, range(about.num_row_groups))
            check_bytes(sum(group.total_byte_size for group in groups), name)
            read = file.schema_arrow.empty_table() if head_only else file.read()
    except (pa.ArrowException, OSError):
        raise InputError(f"{name} is cut short or damaged. Save or copy it again.") from None
    table = Table(name, {}, np.arange(len(read)), "position")
    names = clean_names(read.column_names, table.notes)
    for column, cells in zip(names, read.columns, strict=True):
        table.columns[column] = from_arrow(cells)
        if pa.types.is_dictionary(cells.type):
            table.categorical.add(column)
    return table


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


def read_arff(file: TextFile) -> Table:
    # SciPy's reader refuses string attributes and text that is not ASCII.
    names: list[str] = []
    kinds: list[str] = []
    rows, places = [], []
    with file.open() as text:
        lines = ((n, s) for n, s in enumerate(map(str.strip, text), 1) if s[:1] not in "%")
        for _, line in lines:
            if attribute := _ATTRIBUTE.match(line):
                names.append(_unquote(attribute[1]))
                kinds.append(attribute[2])
            elif line.lower().startswith("@data"):
                break
        check_shape(file.lines, len(names), file.name)
        for number, line in lines:
            cells = [_unquote(cell) for cell in _ARFF_CELL.findall(line)]
            if line.startswith("{"):
                raise InputError(f"{file.name} is sparse ARFF (line {number}). Save it dense.")
            if len(cells) != len(names):
                raise InputError(
                    f"Line {number} of {file.name} has {len(cells)} cells where the table has "
                    f"{len(names)}. Complete or remove that line."
                )
            rows.append(cells)
            places.append(number)
    table = Table(file.name, {}, np.array(places), "line")
    for at, (column, kind) in enumerate(zip(clean_names(names, table.notes), kinds, strict=True)):
        table.columns[column] = from_text([row[at] for row in rows])
        if kind.startswith("{"):
            table.categorical.add(column)
    return table


def _unquote(cell: str) -> str:
    if len(cell) > 1 and cell[0] == cell[-1] and cell[0] in "'\"":
        return re.sub(r"""\\(['"\\%])""", r"\1", cell[1:-1])
    return cell
