"""CSV and like text."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from evalcore.core.errors import InputError
from evalcore.core.messages import say, say_counted
from evalcore.core.wording import n_cells
from evalcore.tables.cells.arrays import SPACES, Cells
from evalcore.tables.cells.limits import MAX_LINE, check_shape
from evalcore.tables.cells.notes import Notes
from evalcore.tables.cells.table import Table, column_named
from evalcore.tables.files.decoding import TextFile
from evalcore.tables.files.layout import Layout, find_layout, is_note, tidy_rows, trim
from evalcore.tables.options import FileOptions

# On a tie the first wins: a comma is the likeliest to stand inside a cell.
_SEPARATORS = {
    "\t": say("tab"),
    ";": say("semicolon"),
    "|": say("pipe"),
    ",": say("comma"),
    "，": say("full-width comma"),
}
_NAMED = {name: mark for mark, name in _SEPARATORS.items()} | {"\\t": "\t", "space": " "}
_LARGE = 50_000  # lines
_DECIMAL = re.compile(r"-?\d+(\.\d+)?([eE][-+]?\d+)?")
_NOT_THOUSANDS = re.compile(r"\.(\d\d?|\d{4,})$")


def read_delimited(file: TextFile, options: FileOptions, expected: str | None) -> Table:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
    notes = Notes()
    separator = _NAMED.get(options.separator or "", options.separator)
    if not separator:
        separator = _find_separator(file.head, expected)
        mark = _SEPARATORS.get(separator, say("space"))
        notes.decide(
            say("{file} is {mark}-separated. Override with --separator.", file=file.name, mark=mark)
        )
    if len(separator) != 1 or separator in '"\r\n':
        raise InputError(
            say(
                "'{separator}' cannot be the separator. Give one character, `tab` or `space`.",
                separator=separator,
            )
        )
    head = list(_records(file.head, separator))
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


def _records(lines: Iterable[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each record, with the line that it starts on."""
    if separator == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    start = 1
    for cells in reader:
        yield start, cells
        start = reader.line_num + 1


def _find_separator(head: list[str], expected: str | None) -> str:
    """The separator that gives the most lines one and the same number of cells."""
    if head and (told := re.fullmatch(r'"?sep=(.)"?\n', head[0])):
        return told[1]
    lines = [line for line in head if line.strip(SPACES) and not line.startswith("#")] or head

    def agreement(separator: str) -> float:
        widths = [len(cells) for _, cells in _records(lines, separator)]
        agreeing = Counter(width for width in widths if width > 1)
        return max(agreeing.values(), default=0) / max(len(widths), 1)

    def sets_off_expected(separator: str) -> bool:
        return any(expected in cells for _, cells in _records(lines[:20], separator))

    scores = {mark: agreement(mark) for mark in _SEPARATORS if any(mark in s for s in lines)}
    best = max(scores, key=lambda mark: (scores[mark], sets_off_expected(mark)), default=",")
    if scores.get(best, 0) < 0.5 and agreement(" ") > 0.7:
        return " "
    return best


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
    comments: list[int] = []
    footer: list[tuple[int, list[str]]] = []

    def flush() -> None:
        for chunk, cells in zip(chunks, zip(*block, strict=True), strict=False):
            chunk.append(pa.array([cell or None for cell in cells], pa.string()))
        block.clear()

    _check_quotes(file, separator)
    with file.open() as text:
        for line, cells in _records(text, separator):
            if line < layout.first_line:
                continue
            if len(cells) != width:
                if not "".join(cells).strip(SPACES):
                    cells = [""] * width
                elif cells[0].startswith("#") and (len(cells) == 1 or cells[0][1:2] in " #"):
                    comments.append(line)
                    continue
                elif len(cells) < width or "".join(cells[width:]).strip(SPACES):
                    footer.append((line, cells))
                    if len(cells) > max(1, width / 2) or not is_note(cells[0]):
                        raise _ragged(file, *footer[0], width)
                    continue
            if footer and any(cells):
                raise _ragged(file, *footer[0], width)
            block.append(cells[:width])
            places.append(line)
            if len(block) * width > 500_000:
                flush()
    flush()
    if skipped := sorted(comments + [line for line, _ in footer]):
        message = say_counted(
            "{n:,} line of notes left out, from line {line}.",
            "{n:,} lines of notes left out, from line {line}.",
            len(skipped),
            line=skipped[0],
        )
        table.notes.repair("note_rows", None, len(skipped), message)
    table.places = np.array(places, int)
    return [pa.chunked_array(chunk, pa.string()) for chunk in chunks]


def _check_quotes(file: TextFile, separator: str) -> None:
    """A stray quote would swallow the lines after it in silence."""
    with file.open() as text:
        reader = csv.reader(text, delimiter=separator, skipinitialspace=True, strict=True)
        while True:
            start = reader.line_num + 1
            try:
                if next(reader, None) is None:
                    return
            except csv.Error as error:
                if reader.line_num > start or "expected after" not in str(error):
                    raise InputError(
                        say(
                            "Line {start} of {file} opens a quote that is not closed. Close it, or "
                            "export the file again if it was cut short.",
                            start=start,
                            file=file.name,
                        )
                    ) from None


def _ragged(file: TextFile, line: int, cells: list[str], width: int) -> InputError:
    if len(cells) > width:
        remedy = say("Put quotes around cells that hold the separator, or set --separator.")
    elif line == file.lines:
        remedy = say("The file seems to be cut short: export it again, or remove that line.")
    else:
        remedy = say("Complete or remove that line.")
    return InputError(
        say(
            "Line {line} of {file} has {cells} where the table has {width}. {remedy}",
            line=line,
            file=file.name,
            cells=n_cells(len(cells)),
            width=width,
            remedy=remedy,
        )
    )
