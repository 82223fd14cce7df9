"""Where the column names and the data are, among titles and units."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from evalcore.core.errors import InputError
from evalcore.core.messages import say, say_counted
from evalcore.core.wording import sentences
from evalcore.tables.cells.arrays import (
    DOUBTFUL,
    MISSING,
    NO_VALUE,
    SPACES,
    looks_like_value,
    loose_key,
)
from evalcore.tables.cells.notes import Notes
from evalcore.tables.cells.table import clean_names, match_name

_JSON_OBJECT = re.compile(r"""(?s)\{\s*["'].*\}""")


@dataclass(frozen=True)
class Row:
    line: int
    cells: list[str]

    @property
    def words(self) -> list[str]:
        return [cell for cell in self.cells if cell]


@dataclass(frozen=True)
class Layout:
    names: list[str]
    header: Row | None
    first_line: int  # of the data


def tidy_rows(rows: Sequence[tuple[int, Sequence[str]]]) -> list[Row]:
    tidy = (Row(line, [cell.strip(SPACES) for cell in cells]) for line, cells in rows)
    return [row for row in tidy if row.words]


def is_note(text: str) -> bool:
    """Whether a lone cell reads as a remark, and not as the start of a row that was cut off."""
    return not looks_like_value(text) and bool(re.search(r"^[#`(*\x1a]|[:：]|\S \S+ \S", text))


def find_layout(
    rows: list[Row], name: str, header_line: int | None, expected: str | None, notes: Notes
) -> Layout:
    """`rows` are the first of the file. `expected` is a name that a header would hold."""
    if not rows:
        raise InputError(say("{name} is empty. Check the export that made it.", name=name))
    rows = _without_survey_rows(rows, name, header_line, expected, notes)
    lengths = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
    width = lengths.most_common(1)[0][0] if lengths else 1
    naming = [row for row in rows if expected and match_name(expected, row.cells)]
    if header_line is None and naming == rows[:1] and len(rows[0].cells) == 1 < width:
        # No title, but the only column's name. Wider lines below are texts that lack quotes.
        return Layout(clean_names(rows[0].cells, notes), rows[0], rows[1].line)
    body = [row for row in rows[len(rows) // 3 :] if len(row.cells) == width] or rows
    valued = [at for at in range(width) if _holds_values(body, at)]
    if header_line is None:
        header = _find_header(rows, body, valued, expected)
    else:
        header = next((row for row in rows if row.line == header_line), None)
        if header_line and not header:
            raise InputError(
                say(
                    "Line {header_line} of {name} holds no names. Check --header.",
                    header_line=header_line,
                    name=name,
                )
            )

    if header:
        above = [row for row in rows if row.line < header.line]
        below = [row for row in rows if row.line > header.line]
        units = valued if header_line is None else []
        written, below = _with_second_line(header, below, units, name, notes)
        names = _names(written, below, width, notes)
    else:
        start = next((row for row in rows if not _is_title(row, width)), rows[0])
        above, below = rows[: rows.index(start)], rows[rows.index(start) :]
        names = [f"column_{at + 1}" for at in range(width)]
    if not below:
        raise InputError(
            say("{name} has a header but no rows. Check the export that made it.", name=name)
        )
    if above:
        message = say_counted(
            "{n:,} line above the table in {file} left out.",
            "{n:,} lines above the table in {file} left out.",
            len(above),
            file=name,
        )
        notes.repair("title_rows", None, len(above), message)
    if header_line is None and (above or not header):
        found = (
            say("{file} has its header on line {line}.", file=name, line=header.line)
            if header
            else say("{file} has no header.", file=name)
        )
        notes.decide(sentences(found, say("Override with --header LINE, or 0 for none.")))
    return Layout(names, header, below[0].line)


def _with_second_line(
    header: Row, below: list[Row], valued: list[int], name: str, notes: Notes
) -> tuple[Row, list[Row]]:
    """The names and the data, where the next line may hold more names, or units of `valued`."""
    if _completes(header, below):
        cells = [own or more for own, more in zip(header.cells, below[0].cells, strict=True)]
        header, told = Row(header.line, cells), {"line": below[0].line, "name": name}
        message = say("Line {line} of {name} was taken for a second line of names.", **told)
    elif _is_units(below, valued):
        told = {"line": below[0].line, "name": name}
        message = say("Line {line} of {name} was taken for units and left out.", **told)
    else:
        return header, below
    notes.repair("units_row", None, 1, message)
    return header, below[1:]


def _without_survey_rows(
    rows: list[Row], name: str, header_line: int | None, expected: str | None, notes: Notes
) -> list[Row]:
    """Qualtrics writes codes, questions, then JSON. Either of the first two may be the header."""

    def is_json(row: Row) -> bool:
        return len(row.words) > 1 and all(_JSON_OBJECT.fullmatch(word) for word in row.words)

    at = next((at for at, row in enumerate(rows[:3]) if is_json(row)), 0)
    if not at or header_line not in (None, *(row.line for row in rows[:at])):
        return rows
    if any(map(is_json, rows[at + 1 : at + 2])) or any(map(looks_like_value, rows[at - 1].words)):
        return rows
    naming = (row for row in rows[:at] if expected and match_name(expected, row.words))
    header = next((row for row in rows[:at] if row.line == header_line), next(naming, rows[0]))
    skipped = [row.line for row in rows[: at + 1] if row is not header]
    message = say_counted(
        "Left out {n:,} more header row of {file}, as a survey exports them.",
        "Left out {n:,} more header rows of {file}, as a survey exports them.",
        len(skipped),
        file=name,
    )
    notes.repair("units_row", None, len(skipped), message)
    return [header, *rows[at + 1 :]]


def _column(rows: Sequence[Row], at: int) -> list[str]:
    return [row.cells[at] for row in rows if at < len(row.cells)]


def _holds_values(body: list[Row], at: int) -> bool:
    cells = [cell for cell in _column(body[-40:], at) if cell not in NO_VALUE]
    return sum(map(looks_like_value, cells)) > 0.6 * len(cells)


def _is_title(row: Row, width: int) -> bool:
    lone = len(row.words) == 1 and width > 1 and not looks_like_value(row.words[0])
    return lone or (len(row.cells) != width and row.words[0].startswith("#"))


def _recurring(row: Row, rows: list[Row]) -> int:
    """How many of a row's words are found again further down their columns."""
    below = [other for other in rows if other.line > row.line and other.cells != row.cells]
    return sum(
        cell in _column(below, at)
        for at, cell in enumerate(row.cells)
        if cell not in NO_VALUE and not looks_like_value(cell)
    )


def _find_header(
    rows: list[Row], body: list[Row], valued: list[int], expected: str | None
) -> Row | None:
    usual = float(np.median([len(row.words) for row in body]))
    width = len(body[0].cells)
    full = [
        row
        for row in rows[:60]
        if (len(row.words) > usual / 2 or (len(row.cells) == width == 2 and not row.cells[0]))
        and not (len(row.cells) != width and row.words[0].startswith("#"))
    ]
    if not full:
        return None

    def is_data(row: Row) -> bool:
        cells = [row.cells[at] for at in valued if at < len(row.cells)]
        cells = [cell for cell in cells if cell not in NO_VALUE]
        if valued and cells:
            return sum(map(looks_like_value, cells)) >= len(cells) / 2
        return _recurring(row, rows) >= len(row.words) / 2

    if expected and not looks_like_value(expected):
        naming = [row for row in rows[:60] if loose_key(expected) in map(loose_key, row.cells)]
        # A survey's header leaves the options of a question blank.
        sparse = [row for row in naming if len(row.cells) == width and len(row.words) > 1]
        named = [row for row in naming if row in full] or sparse
        once = len({tuple(row.cells) for row in named}) == 1
        if once and (named[0].line <= full[0].line or not is_data(named[0])):
            return named[0]
    first = next((at for at, row in enumerate(full) if is_data(row)), len(full))
    fullest = max(full, key=lambda row: len(row.words))
    if valued and fullest in full[first:] and not is_data(fullest):
        return fullest  # below export details that hold numbers
    if first:
        # Names fill more columns than group names above them or units below them do.
        near = full[:first] if valued else full[: min(first, 2)]
        return max(near, key=lambda row: min(len(set(row.words)), width))
    return full[0] if _counts_columns(full[0]) else None


def _counts_columns(row: Row) -> bool:
    """Whether a row is 0, 1, 2 ... or 2019, 2020, 2021 ..., with a name or two beside."""
    numbers = [int(cell) for cell in row.words if cell.isdecimal() and len(cell) < 9]
    steady = len(numbers) >= 3 and set(np.diff(numbers)) == {1}
    named = not any(looks_like_value(cell) for cell in row.words if not cell.isdecimal())
    return steady and named and (numbers[0] == 0 or numbers[0] > 1900 or len(numbers) >= 8)


def _completes(header: Row, below: list[Row]) -> bool:
    """Whether the next row names the columns that the header leaves blank, as a survey's does."""
    if len(below) < 3 or len((row := below[0]).cells) != len(header.cells):
        return False
    blanks = [more for own, more in zip(header.cells[1:], row.cells[1:], strict=True) if not own]
    under_names = Row(
        row.line, [more * bool(own) for own, more in zip(header.cells, row.cells, strict=True)]
    )
    recurs = _recurring(under_names, below) >= max(1, len(under_names.words) / 2)
    return bool(blanks) and all(blanks) and not (recurs or any(map(looks_like_value, row.words)))


def _is_units(below: list[Row], valued: list[int]) -> bool:
    if len(below) < 3:
        return False
    row = below[0]
    units = [row.cells[at] for at in valued if at < len(row.cells)]
    beside = len(row.words) - sum(map(bool, units))
    found = sum(unit not in MISSING | DOUBTFUL for unit in units)
    if any(looks_like_value(cell) for cell in row.words) or _recurring(row, below):
        return False
    return found >= (2 if beside else 1)


def _names(header: Row, below: list[Row], width: int, notes: Notes) -> list[str]:
    written = [re.sub(r"^# (?!of\b)", "", header.cells[0]), *header.cells[1:]]
    while len(written) > width and not written[-1]:
        written.pop()
    if len(written) == width - 1 and all(len(row.cells) == width for row in below):
        first = _column(below, 0)
        numbered = all(map(str.isdecimal, first)) or not any(map(looks_like_value, first))
        if any(_column(below, width - 1)) and len(set(first)) == len(first) > 2 and numbered:
            notes.decide(say("The header is one name short, so the first column holds row names."))
            written.insert(0, "")
    if not any(cell for row in below for cell in row.cells[len(written) :]):
        written += [""] * (width - len(written))
    return clean_names(written, notes)
