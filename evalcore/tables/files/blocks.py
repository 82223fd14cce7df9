"""A table in blocks of rows, so that delimited text and Parquet of any length fit in memory."""

import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa

from evalcore.core.errors import InputError
from evalcore.core.messages import say
from evalcore.tables.cells.arrays import Cells, from_arrow, from_text
from evalcore.tables.cells.limits import MAX_BYTES
from evalcore.tables.cells.notes import Notes
from evalcore.tables.cells.table import Table, clean_names
from evalcore.tables.files.decoding import TextFile, decode
from evalcore.tables.files.lakes import check_is_plain
from evalcore.tables.files.layout import Layout, find_layout, tidy_rows
from evalcore.tables.files.parquet import holds_parquet
from evalcore.tables.files.reading import read_local, read_table
from evalcore.tables.files.records import choose_separator, data_rows, is_blank, records
from evalcore.tables.files.sources import local_file, short_name
from evalcore.tables.options import FileOptions

Block = dict[str, Cells]
BLOCK_CELLS = 500_000
_BLOCK_ROWS = 10_000  # a model may turn each into thousands of numbers
_OTHER_TEXT = re.compile(
    r'(?im)\A\s*(\{\s*"|\[\s*[{\]]|<[!?ht]|%PDF|HEADER RECORD)|^\s*@relation\s'
)


@dataclass(frozen=True)
class Blocks:
    names: list[str]
    read: Callable[[list[str]], Iterator[Block]]  # these columns, from the top each time
    notes: Notes
    text: tuple[TextFile, str, Layout] | None = None  # of delimited text, with its separator


@contextmanager
def in_blocks(
    options: FileOptions, expected: str | None, head_only: bool = False, usual: str | None = None
) -> Iterator[Blocks]:
    """`expected` names a column, and `usual` the likely encoding. Other formats are read whole."""
    name, path = short_name(options.data), Path(options.data)
    if options.query:
        yield _of_table(read_table(options, expected))
        return
    with ExitStack() as stack:
        is_local = "://" not in options.data
        # The limit on a file's size is for those that are held whole.
        is_long = is_local and path.is_file() and path.stat().st_size > MAX_BYTES
        if is_local and holds_parquet(path):
            check_is_plain(path, name)
        elif not is_long:
            path = stack.enter_context(local_file(options.data, head_only))
        if blocks := blocks_of_file(path, name, options, expected, usual):
            yield blocks
        elif head_only:
            raise InputError(say("{name} can only be read whole.", name=name))
        else:
            yield _of_table(read_local(path, name, options, expected))


def blocks_of_file(
    path: Path, name: str, options: FileOptions, expected: str | None, usual: str | None = None
) -> Blocks | None:
    """None, if it can only be read whole."""
    if path.is_dir():
        return _of_parquet(path, name)
    with path.open("rb") as file:
        if file.read(4) == b"PAR1" and not file.read(12).decode("latin-1").isprintable():
            return _of_parquet(path, name)
    if _is_delimited(path, name, options.encoding):
        return _of_text(_decoded(path, name, options.encoding, usual), options, expected)
    return None


def _is_delimited(path: Path, name: str, encoding: str | None) -> bool:
    """If in doubt it is not, and the one way in reads it whole."""
    with path.open("rb") as file:
        start = file.read(1 << 16)
    is_wide = start.startswith((b"\xff\xfe", b"\xfe\xff")) or "16" in (encoding or "")
    if (b"\0" in start[:4096] and not is_wide) or name.lower().endswith(".arff"):
        return False
    return not _OTHER_TEXT.search(start.decode("utf-16" if is_wide else "utf-8-sig", "ignore"))


def _decoded(path: Path, name: str, told: str | None, usual: str | None) -> TextFile:
    """Two code pages are hard to tell apart, and Unicode is easy to tell from either."""
    if usual and not told and "utf" not in usual.lower():
        with suppress(InputError):
            if "utf" in (found := decode(path, name, None)).encoding:
                return found
        with suppress(InputError):
            return decode(path, name, usual)
    return decode(path, name, told)


def _rows_in_a_block(width: int) -> int:
    return max(1, min(_BLOCK_ROWS, BLOCK_CELLS // width))


def _of_table(table: Table) -> Blocks:
    def read(names: list[str]) -> Iterator[Block]:
        step = _rows_in_a_block(len(names))
        for start in range(0, len(table), step):
            yield {name: table.columns[name][start : start + step] for name in names}

    return Blocks(list(table.columns), read, table.notes)


def _of_parquet(path: Path, name: str) -> Blocks:
    from pyarrow import parquet
    from pyarrow.dataset import get_partition_keys

    damaged = InputError(say("{name} is cut short or damaged. Save or copy it again.", name=name))
    parts: list[tuple[Any, dict[str, Any]]] = [(path, {})]
    try:
        if path.is_dir():
            fragments = parquet.ParquetDataset(path).fragments
            parts = [(f.path, get_partition_keys(f.partition_expression)) for f in fragments]
        own = [n for file, keys in parts for n in (*parquet.read_schema(file).names, *keys)]
    except (pa.ArrowException, OSError, ValueError):
        raise damaged from None
    own, notes = list(dict.fromkeys(own)), Notes()
    written = dict(zip(clean_names(own, notes), own, strict=True))

    def batches(file: Any, keys: dict[str, Any], names: list[str]) -> Iterator[Block]:
        with parquet.ParquetFile(file, buffer_size=1 << 16, pre_buffer=False) as source:
            held = [written[n] for n in names if written[n] in source.schema_arrow.names]
            for batch in source.iter_batches(_rows_in_a_block(len(names)), columns=held):
                columns = dict(zip(batch.column_names, batch.columns, strict=True))
                for lacking in {written[name] for name in names} - columns.keys():
                    columns[lacking] = pa.repeat(keys.get(lacking), len(batch))
                yield {n: from_arrow(pa.chunked_array([columns[written[n]]])) for n in names}

    def read(names: list[str]) -> Iterator[Block]:
        try:
            for file, keys in parts:
                yield from batches(file, keys, names)
        except (pa.ArrowException, OSError):
            raise damaged from None

    return Blocks(list(written), read, notes)


def _of_text(file: TextFile, options: FileOptions, expected: str | None) -> Blocks:
    separator, notes = choose_separator(file, options.separator, expected, Notes()), Notes()
    head = tidy_rows(list(records(file.head, separator)))
    layout = find_layout(head, file.name, options.header, expected, notes)

    def read(names: list[str]) -> Iterator[Block]:
        rows, step = _rows(file, separator, layout), _rows_in_a_block(len(layout.names))
        places = {name: at for at, name in enumerate(layout.names)}
        while block := list(islice(rows, step)):
            columns = list(zip(*block, strict=True))
            yield {n: from_text([cell or None for cell in columns[places[n]]]) for n in names}

    return Blocks(layout.names, read, notes, text=(file, separator, layout))


def _rows(file: TextFile, separator: str, layout: Layout) -> Iterator[list[str]]:
    """A row whose cells are all empty is a row. Blank lines, notes and the header are not."""
    width = len(layout.names)
    header = layout.header.cells[:width] if layout.header else None
    for _, cells in data_rows(file, separator, layout, []):
        if width == 1:  # a blank line is then an empty cell
            yield [""] if is_blank(cells) else cells
        elif cells and cells != header:
            yield cells
