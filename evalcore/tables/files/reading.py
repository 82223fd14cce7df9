"""The one way in: any location or frame becomes a Table. Content tells the format."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import pandas as pd

from evalcore.core.errors import InputError
from evalcore.core.messages import say
from evalcore.tables.cells.table import Table, column_named, columns_meant, from_frame
from evalcore.tables.files.arff import read_arff
from evalcore.tables.files.database import read_query
from evalcore.tables.files.decoding import decode
from evalcore.tables.files.delimited import read_delimited
from evalcore.tables.files.json_records import read_json
from evalcore.tables.files.parquet import holds_parquet, read_parquet
from evalcore.tables.files.sources import local_file, short_name
from evalcore.tables.files.statistical import read_statistical, statistical_format
from evalcore.tables.files.workbook import read_workbook
from evalcore.tables.options import FileOptions, TableOptions


def read_table(
    options: FileOptions, expected: str | None = None, frame: pd.DataFrame | None = None
) -> Table:
    """`expected` is a column's name, which helps to find the header and the sheet."""
    with opened_table(options, expected, frame) as (table, _):
        return table


@contextmanager
def opened_table(
    options: FileOptions, expected: str | None, frame: pd.DataFrame | None
) -> Iterator[tuple[Table, Path | None]]:
    """With the local file or folder that it was read from, which may be gone afterwards."""
    name, path = short_name(options.data), None
    with ExitStack() as stack:
        if frame is not None:
            table = from_frame(frame, name)
        elif options.query:
            table = read_query(options.data, options.query)
        elif "://" not in options.data and holds_parquet(Path(options.data)):
            table = read_parquet(path := Path(options.data), name, options.named_columns())
        else:
            path = stack.enter_context(local_file(options.data))
            table = read_local(path, name, options, expected)
        if not len(table) or not table.columns:
            raise InputError(
                say("There are no rows in {file}. Check the export that made it.", file=table.name)
            )
        if isinstance(options, TableOptions):
            named = {column_named(n, list(table.columns)): own for n, own in options.types.items()}
            table.types = {column: kind for column, kind in named.items() if column}
        yield table, path


def may_lack_columns(options: FileOptions, location: str) -> bool:
    """Judged by the top of a local file. A pipe, a URL or a query is read only once."""
    path, named = Path(location), options.named_columns()
    if "://" in location or options.query or path.is_fifo() or path.is_char_device():
        return False
    if not path.is_file():
        return not holds_parquet(path)
    with suppress(InputError), local_file(location, head_only=True) as head:
        if location == options.data:
            columns = list(read_local(head, path.name, options, named[0], head_only=True).columns)
            named[:1] = columns_meant(named[0], columns)
            return not (columns and all(column_named(name, columns) for name in named))
    return False


def read_local(
    path: Path, name: str, options: FileOptions, expected: str | None, head_only: bool = False
) -> Table:
    with path.open("rb") as binary:
        magic = binary.read(32)
    if magic.startswith(b"PAR1") and not magic[:16].decode("latin-1").isprintable():
        return read_parquet(path, name, options.named_columns(), head_only)
    if kind := statistical_format(magic):
        return read_statistical(path, name, kind, options.encoding)
    if magic.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        return read_workbook(path, name, options, expected)
    if magic.startswith(b"SQLite format 3"):
        raise InputError(
            say("{name} is a SQLite database. Add --query 'SELECT * FROM a_table'.", name=name)
        )

    file = decode(path, name, options.encoding)
    start = "".join(file.head).lstrip()
    if re.match(r"(?i)<(!doctype|html|\?xml|table)|%PDF", start):
        raise InputError(
            say("{name} is a web page or a document, not a table. Export it as CSV.", name=name)
        )
    if re.match(r'\{\s*"|\[\s*[{\]]', start):
        table = read_json(file)
    elif re.search(r"(?im)^\s*@relation\s", start) or name.lower().endswith(".arff"):
        table = read_arff(file)
    else:
        table = read_delimited(file, options, expected)
    if not options.encoding and file.encoding != "utf-8-sig":
        table.notes.decide(
            say(
                "{name} was read as {encoding} text. Override with --encoding.",
                name=name,
                encoding=file.encoding,
            )
        )
    return table
