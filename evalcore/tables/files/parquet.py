"""A Parquet file, or a folder of parts."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from evalcore.core.errors import InputError
from evalcore.core.messages import say
from evalcore.tables.cells.arrays import Cells, from_arrow, from_values, joined
from evalcore.tables.cells.limits import check_bytes, check_shape
from evalcore.tables.cells.table import Table, clean_names, match_name
from evalcore.tables.files.lakes import check_is_plain


def holds_parquet(path: Path) -> bool:
    return path.is_dir() and any(path.rglob("*.parquet"))


def read_parquet(path: Path, name: str, named: Sequence[str], head_only: bool = False) -> Table:
    """An index that pandas stored is a column only if it is among those `named`."""
    if path.is_dir():
        check_is_plain(path, name)
    try:
        schema, read = _read(path, name, head_only)
        stored_index = (schema.pandas_metadata or {}).get("index_columns", [])
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError):
        raise InputError(
            say("{name} is cut short or damaged. Save or copy it again.", name=name)
        ) from None
    table, columns = Table(name, {}, np.arange(len(read)), "position"), iter(read.columns)
    # Predictions of a target of lists are in lists like it.
    tags = [f.type for f in schema if _may_be_tags(f.type) and match_name(f.name, named[:1])]
    for column, field in zip(clean_names(schema.names, table.notes), schema, strict=True):
        cells = next(columns) if _is_plain(field.type) else _unread(len(read))
        if field.type in tags and not head_only:
            with suppress(pa.ArrowException):  # parts may disagree on it
                cells = _lists(path, field.name)
        if field.name in stored_index and not match_name(column, named):
            table.notes.dropped[column] = say("the stored index")
            continue
        if _is_text(field.type) and pa.types.is_dictionary(cells.type):
            cells = cells.cast(pa.dictionary(pa.int32(), pa.large_string()))
        table.columns[column] = from_arrow(cells)
        if pa.types.is_dictionary(field.type):
            table.categorical.add(column)
            if _is_text(field.type.value_type) and pa.types.is_dictionary(cells.type):
                levels = cells.to_pandas().cat.categories
                table.levels[column] = pd.CategoricalDtype(levels, field.type.ordered)
    for index in (own for own in stored_index if isinstance(own, dict)):  # a range has no cells
        span, column = range(index["start"], index["stop"], index["step"]), str(index["name"])
        if match_name(column, named) and (head_only or len(span) == len(read)):
            cells = from_values(span.start + span.step * np.arange(len(read)))
            table.columns.setdefault(column, cells)
    return table


def _read(path: Path, name: str, head_only: bool) -> tuple[pa.Schema, pa.Table]:
    """Text is read as a dictionary first, which tells its size before it takes that room."""
    from pyarrow import parquet

    if path.is_dir():
        dataset = parquet.ParquetDataset(path)
        schema, parts = dataset.schema, [part.metadata for part in dataset.fragments]
    else:
        parts = [parquet.read_metadata(path)]
        schema = parts[0].schema.to_arrow_schema()
    check_shape(sum(part.num_rows for part in parts), len(schema), name)
    groups = (part.row_group(at) for part in parts for at in range(part.num_row_groups))
    check_bytes(sum(group.total_byte_size for group in groups), name)
    if path.is_dir() and len({_shape(part.physical_schema) for part in dataset.fragments}) > 1:
        return _read_unlike_parts(dataset, name)
    plain = [at for at, field in enumerate(schema) if _is_plain(field.type)]
    if head_only:
        return schema, schema.empty_table().select(plain)
    how: dict[str, Any] = {"read_dictionary": [f.name for f in schema if _is_text(f.type)]}
    wanted = [schema.names[at] for at in plain] if len(plain) < len(schema) else None
    source = (
        parquet.ParquetDataset(path, **how) if path.is_dir() else parquet.ParquetFile(path, **how)
    )
    read = source.read(wanted)  # for 'a.b', it also gives the member b of a nested a
    read = read.select([at for at, field in enumerate(read.schema) if _is_plain(field.type)])
    check_bytes(sum(map(_unpacked_bytes, read.columns)), name)
    return schema, read


def _shape(schema: pa.Schema) -> frozenset[tuple[str, pa.DataType]]:
    return frozenset(zip(schema.names, schema.types, strict=True))


def _read_unlike_parts(dataset: Any, name: str) -> tuple[pa.Schema, pa.Table]:
    """Arrow would give every part the columns and the types of the first."""
    from pyarrow.dataset import get_partition_keys

    fields: dict[str, list[pa.Field]] = defaultdict(list)
    parts: list[tuple[int, dict[str, Cells]]] = []
    size = 0
    for fragment in dataset.fragments:
        schema, read = _read(Path(fragment.path), name, head_only=False)
        check_bytes(size := size + sum(map(_unpacked_bytes, read.columns)), name)
        rows, columns = (
            fragment.metadata.num_rows,
            dict(zip(read.column_names, read.columns, strict=True)),
        )
        for field in schema:
            fields[field.name].append(field)
        for key, value in get_partition_keys(fragment.partition_expression).items():
            fields[key].append(dataset.schema.field(key))
            columns[key] = pa.chunked_array([pa.repeat(value, rows)])
        parts.append((rows, columns))
    check_shape(sum(rows for rows, _ in parts), len(fields), name)
    whole, chosen = {}, []
    for column, alike in fields.items():
        # Lists in any part make it a column of lists, and likewise categories.
        field = min(alike, key=lambda f: (_is_plain(f.type), not pa.types.is_dictionary(f.type)))
        chosen.append(field)
        if _is_plain(field.type):
            pieces = (own.get(column, pa.chunked_array([pa.nulls(rows)])) for rows, own in parts)
            whole[column] = joined([from_arrow(piece) for piece in pieces])
    return pa.schema(chosen, dataset.schema.metadata), pa.table(whole)


def _unpacked_bytes(cells: Cells) -> int:
    if not (pa.types.is_dictionary(cells.type) and _is_text(cells.type.value_type)):
        return int(cells.nbytes)
    sizes = (pc.binary_length(chunk.dictionary).take(chunk.indices) for chunk in cells.chunks)
    return sum(pc.sum(size).as_py() or 0 for size in sizes)


def _is_text(kind: pa.DataType) -> bool:
    return kind in (pa.string(), pa.large_string())


def _is_plain(kind: pa.DataType) -> bool:
    """Lists and bytes are never features, so only a target's are read."""
    kind = kind.value_type if pa.types.is_dictionary(kind) else kind
    is_bytes = kind in (pa.binary(), pa.large_binary()) or pa.types.is_fixed_size_binary(kind)
    return not (pa.types.is_nested(kind) or is_bytes)


def _may_be_tags(kind: pa.DataType) -> bool:
    is_list = pa.types.is_list(kind) or pa.types.is_large_list(kind)
    return is_list and _is_plain(kind.value_type) and not pa.types.is_floating(kind.value_type)


def _lists(path: Path, column: str) -> Cells:
    from pyarrow import parquet

    cells = parquet.read_table(path, columns=[column]).column(0)
    check_bytes(cells.nbytes, path.name)
    return cells


def _unread(rows: int) -> Cells:
    return pa.chunked_array([pa.nulls(rows, pa.binary())])
