"""Delimited text as records of cells: its separator, and which of its lines are rows."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from evalcore.core.errors import InputError
from evalcore.core.messages import say
from evalcore.core.wording import n_cells
from evalcore.tables.cells.arrays import SPACES
from evalcore.tables.cells.limits import MAX_LINE
from evalcore.tables.cells.notes import Notes
from evalcore.tables.files.decoding import TextFile
from evalcore.tables.files.layout import Layout, is_note

# On a tie the first wins: a comma is the likeliest to stand inside a cell.
_SEPARATORS = {
    "\t": say("tab"),
    ";": say("semicolon"),
    "|": say("pipe"),
    ",": say("comma"),
    "，": say("full-width comma"),
}
_NAMED = {name: mark for mark, name in _SEPARATORS.items()} | {"\\t": "\t", "space": " "}


def choose_separator(file: TextFile, told: str | None, expected: str | None, notes: Notes) -> str:
    if not (separator := _NAMED.get(told or "", told)):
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
    return separator


def data_rows(
    file: TextFile, separator: str, layout: Layout, remarks: list[int]
) -> Iterator[tuple[int, list[str]]]:
    """Each row below the header, with its line. A blank line has no cells.

    Comments and closing notes are no rows, and their lines are added to `remarks`.
    """
    _check_quotes(file, separator)
    width, above = len(layout.names), layout.header.line if layout.header else layout.first_line - 1
    footer: tuple[int, list[str]] | None = None
    with file.open() as text:
        for line, cells in records(text, separator):
            if line <= above or (line < layout.first_line and not is_blank(cells)):  # or units
                continue
            if len(cells) != width:
                if is_blank(cells):
                    cells = []
                elif cells[0].startswith("#") and (len(cells) == 1 or cells[0][1:2] in " #"):
                    remarks.append(line)
                    continue
                elif len(cells) < width or not is_blank(cells[width:]):
                    footer = footer or (line, cells)
                    if len(cells) > max(1, width / 2) or not is_note(cells[0]):
                        raise _ragged(file, separator, *footer, width)
                    remarks.append(line)
                    continue
            if footer and not is_blank(cells):
                raise _ragged(file, separator, *footer, width)
            yield line, cells[:width]


def is_blank(cells: list[str]) -> bool:
    return not "".join(cells).strip(SPACES)


def records(lines: Iterable[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each record, with the line that it starts on."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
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
        widths = [len(cells) for _, cells in records(lines, separator)]
        agreeing = Counter(width for width in widths if width > 1)
        return max(agreeing.values(), default=0) / max(len(widths), 1)

    def sets_off_expected(separator: str) -> bool:
        return any(expected in cells for _, cells in records(lines[:20], separator))

    scores = {mark: agreement(mark) for mark in _SEPARATORS if any(mark in s for s in lines)}
    best = max(scores, key=lambda mark: (scores[mark], sets_off_expected(mark)), default=",")
    first = lines[0].strip(SPACES + '"') if lines else ""
    if first == expected and not any(expected in row for _, row in records(lines[1:20], best)):
        return ","  # it is the only column, whatever its texts hold
    if scores.get(best, 0) < 0.5 and agreement(" ") > 0.7:
        return " "
    return best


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


def _ragged(file: TextFile, separator: str, line: int, cells: list[str], width: int) -> InputError:
    if width == 1 and separator != "\t":
        return InputError(
            say(
                "Line {line} of {file} has '{separator}' outside quotes, but the table has one "
                "column. Put quotes around such cells, or take each line whole with --separator "
                "tab.",
                line=line,
                file=file.name,
                separator=separator,
            )
        )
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
