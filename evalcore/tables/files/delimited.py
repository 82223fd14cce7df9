"""CSV and like text."""

import re

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from evalcore.core.messages import say_counted
from evalcore.tables.cells.arrays import Cells
from evalcore.tables.cells.limits import check_shape
from evalcore.tables.cells.notes import Notes
from evalcore.tables.cells.table import Table, column_named
from evalcore.tables.files.decoding import TextFile
from evalcore.tables.files.layout import Layout, find_layout, tidy_rows
from evalcore.tables.files.records import choose_separator, data_rows, records
from evalcore.tables.files.trimming import trim
from evalcore.tables.options import FileOptions

_LARGE = 50_000  # lines
_DECIMAL = re.compile(r"-?\d+(\.\d+)?([eE][-+]?\d+)?")
_NOT_THOUSANDS = re.compile(r"\.(\d\d?|\d{4,})$")


def read_delimited(file: TextFile, options: FileOptions, expected: str | None) -> Table:
    notes = Notes()
    separator = choose_separator(file, options.separator, expected, notes)
    head = list(records(file.head, separator))
    check_shape(0, max((len(cells) for _, cells in head), default=0), file.name)
    layout = find_layout(tidy_rows(head), file.name, options.header, expected, notes)
    check_shape(file.lines, len(layout.names), file.name)

    table = Table(file.name, {}, np.arange(layout.first_line, file.lines + 1), "line", notes)
    table.separator, table.has_header = separator, layout.header is not None
    measured = _measurements(head, layout, options) if file.lines > _LARGE else []
    columns = (
        (measured and _read_regular(file, separator, layout, measured))
        or _read_regular(file, separator, layout, [])
        or _read_by_line(file, layout, table)
    )
    table.columns = dict(zip(layout.names, columns, strict=True))
    del columns
    trim(table, layout.header)
    return table


def _measurements(
    head: list[tuple[int, list[str]]], layout: Layout, options: FileOptions
) -> list[str]:
    """Columns that start as plain, varied decimals, and that no option gives another meaning.

    Parsing them as numbers at once spares building their text, which is half of the work.
    """
    rows = [c for line, c in head if line >= layout.first_line and len(c) == len(layout.names)]
    named = {column_named(wanted, layout.names) for wanted in options.named_columns()}
    if options.decimal == "comma" or any(re.search(r"\d,\d", cell) for row in rows for cell in row):
        return []  # the table's decimal mark is then for all of its columns to settle
    return [
        name
        for name, cells in zip(layout.names, zip(*rows, strict=True), strict=False)
        if name not in named
        and all(_DECIMAL.fullmatch(cell) for cell in cells if cell)
        and len({cell for cell in cells if _NOT_THOUSANDS.search(cell)}) > 20
    ]


def _read_regular(
    file: TextFile, separator: str, layout: Layout, numeric: list[str]
) -> list[Cells] | None:
    """Arrow's fast reading, for a file in which each line is one whole row."""
    if separator == " " or not separator.isascii() or f'{separator} "' in "".join(file.head):
        return None
    try:
        read = arrow_csv.read_csv(
            pa.OSFile(str(file.path)),
            arrow_csv.ReadOptions(
                column_names=layout.names,
                skip_rows=layout.first_line - 1,
                encoding=file.encoding.removesuffix("-sig"),
                block_size=min(max(1 << 20, 100 * len(file.head[-1])), 1 << 26),
            ),
            arrow_csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            arrow_csv.ConvertOptions(
                column_types=dict.fromkeys(layout.names, pa.string())
                | dict.fromkeys(numeric, pa.float64()),
                null_values=[""],
                strings_can_be_null=True,
                check_utf8=False,  # decoding has checked it
            ),
            # Arrow's own pool is slower to fill, and keeps what one thread frees of another's.
            memory_pool=pa.system_memory_pool(),
        )
    except pa.ArrowInvalid:
        return None
    whole = len(read) == file.lines - layout.first_line + 1
    return read.columns if whole and file.last_line.count('"') % 2 == 0 else None


def _read_by_line(file: TextFile, layout: Layout, table: Table) -> list[Cells]:
    """Allows comments, notes and line breaks in cells, and names the line of a fault."""
    width, separator = len(layout.names), table.separator or ","
    chunks: list[list[pa.Array]] = [[] for _ in range(width)]
    block: list[list[str]] = []
    places: list[int] = []
    remarks: list[int] = []

    def flush() -> None:
        for chunk, cells in zip(chunks, zip(*block, strict=True), strict=False):
            chunk.append(pa.array([cell or None for cell in cells], pa.string()))
        block.clear()

    for line, cells in data_rows(file, separator, layout, remarks):
        if line >= layout.first_line:
            block.append(cells or [""] * width)
            places.append(line)
            if len(block) * width > 500_000:
                flush()
    flush()
    if remarks:
        message = say_counted(
            "{n:,} line of notes left out, from line {line}.",
            "{n:,} lines of notes left out, from line {line}.",
            len(remarks),
            line=remarks[0],
        )
        table.notes.repair("note_rows", None, len(remarks), message)
    table.places = np.array(places, int)
    return [pa.chunked_array(chunk, pa.string()) for chunk in chunks]
