"""The top of a run's table is kept as it is read, for a pipe, a URL or a query is read once."""

from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from evalcore.tables.cells.table import Table
from evalcore.tables.files.blocks import Block, blocks_of_file
from evalcore.tables.files.decoding import TextFile
from evalcore.tables.files.layout import Layout
from evalcore.tables.files.reading import opened_table
from evalcore.tables.files.records import records
from evalcore.tables.options import TableOptions

MOST_ROWS = 100_000
_MOST_CELLS = 5_000_000


@dataclass(frozen=True, eq=False)
class TopRows:
    content: bytes | pa.Table | Block  # of delimited text, of Parquet, or of anything else
    read_csv: dict[str, Any] = field(default_factory=dict)
    encoding: str | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return type(None), ()  # workers have no use for it


def read_with_top(options: TableOptions, frame: pd.DataFrame | None) -> tuple[Table, TopRows]:
    with opened_table(options, options.targets[0], frame) as (table, path):
        return table, _top(table, path, options)


def _top(table: Table, path: Path | None, options: TableOptions) -> TopRows:
    most = min(MOST_ROWS, max(1_000, _MOST_CELLS // len(table.columns)))
    blocks = path and blocks_of_file(path, table.name, options, options.targets[0])
    if blocks and blocks.text:
        return _of_text(*blocks.text, most)
    if blocks:
        from pyarrow import dataset as parts

        with suppress(pa.ArrowException):  # its parts may differ in their types
            top = parts.dataset(path, partitioning="hive").head(most)
            if top.num_columns >= len(blocks.names):  # or in their columns
                return TopRows(top)
    rows = np.arange(min(most, len(table)))  # a slice alone would keep the whole table in memory
    return TopRows({name: cells[:most].take(rows) for name, cells in table.columns.items()})


def _of_text(file: TextFile, separator: str, layout: Layout, most: int) -> TopRows:
    """With the keywords that pandas needs, beyond its defaults."""
    with file.open() as text:
        beyond = next(islice(records(text, separator), layout.first_line + most, None), None)
    with file.path.open(encoding=file.encoding, newline="") as text:
        content = "".join(islice(text, beyond[0] - 1 if beyond else None)).encode(file.encoding)
    header = layout.header.line - 1 if layout.header else None
    keywords = {
        "sep": separator != "," and (r"\s+" if separator == " " else separator),
        "encoding": file.encoding not in ("utf-8-sig", "ascii") and file.encoding,
        "skiprows": [line for line in range(layout.first_line - 1) if line != header],
        "skipinitialspace": f'{separator} "' in "".join(file.head),
    }
    keywords = {key: value for key, value in keywords.items() if value}
    return TopRows(content, keywords | ({} if layout.header else {"header": None}), file.encoding)
