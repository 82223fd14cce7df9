"""A sheet of an xlsx, xls or ods workbook."""

import os
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np

from evalcore.core.errors import InputError, suggest
from evalcore.core.messages import say
from evalcore.core.wording import quoted
from evalcore.tables.cells import limits
from evalcore.tables.cells.arrays import Cells, from_text, from_values, spell
from evalcore.tables.cells.notes import Notes
from evalcore.tables.cells.table import Table, match_name
from evalcore.tables.files.far_cells import without_strays
from evalcore.tables.files.layout import find_layout, tidy_rows
from evalcore.tables.files.trimming import trim
from evalcore.tables.options import FileOptions

_STDERR = Lock()


def read_workbook(path: Path, name: str, options: FileOptions, expected: str | None) -> Table:
    from python_calamine import CalamineError, CalamineWorkbook

    notes = Notes()
    try:
        (content := without_strays(path, name, notes)).seek(0)
        book = CalamineWorkbook.from_filelike(content)
        with _without_stderr():
            sheet = _choose_sheet(book, name, options.sheet, expected, notes)
            grid = sheet.to_python(skip_empty_area=False)
    except (CalamineError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(
            say(
                "{name} cannot be opened as a workbook ({cause}). Save it again, without a "
                "password, as xlsx or CSV.",
                name=name,
                cause=error,
            )
        ) from None
    except BaseException as error:
        if type(error).__name__ != "PanicException":  # Rust's, which cannot be imported
            raise
        raise InputError(
            say(
                "{name} has a cell that cannot be read, such as a date that is out of range and "
                "shows as ####. Correct it, or save the sheet as CSV.",
                name=name,
            )
        ) from None
    limits.check_shape(len(grid), sheet.width, name)
    layout = find_layout(tidy_rows(_head(grid)), name, options.header, expected, notes)
    body = grid[layout.first_line - 1 :]
    columns = dict(zip(layout.names, map(_column, zip(*body, strict=True)), strict=True))
    table = Table(name, columns, np.arange(layout.first_line, len(grid) + 1), "row", notes)
    table.has_header = layout.header is not None
    trim(table, layout.header)
    return table


@contextmanager
def _without_stderr() -> Iterator[None]:
    """Rust prints its panic there, before Python can catch it."""
    with _STDERR, Path(os.devnull).open("w") as nowhere:
        kept = os.dup(2)
        try:
            os.dup2(nowhere.fileno(), 2)
            yield
        finally:
            os.dup2(kept, 2)
            os.close(kept)


def _head(grid: list[list[Any]]) -> list[tuple[int, list[str]]]:
    return [(n, [spell(cell) or "" for cell in row]) for n, row in enumerate(grid[:200], 1)]


def _column(values: tuple[Any, ...]) -> Cells:
    if all(type(value) in (int, float) or value == "" for value in values):
        # A sheet holds only floats. As in pandas, whole ones are integers.
        numbers = (
            None if v == "" else int(v) if v % 1 == 0 and abs(v) < 2**53 else v for v in values
        )
        return from_values([*numbers])
    return from_text([_spell_number(v) if type(v) is float else spell(v) or None for v in values])


def _spell_number(value: float) -> str | None:
    """A fourth decimal keeps a number among text from being taken for thousands."""
    return re.sub(r"^(-?\d+\.\d{3})$", r"\g<1>0", spell(value) or "") or None


def _choose_sheet(
    book: Any, name: str, wanted: str | None, expected: str | None, notes: Notes
) -> Any:
    names = book.sheet_names
    if wanted is not None:
        if found := match_name(wanted, names):
            return book.get_sheet_by_name(found)
        if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
            return book.get_sheet_by_index(int(wanted) - 1)
        raise InputError(
            say(
                "Sheet '{wanted}' is not in {name}. {hint}",
                wanted=wanted,
                name=name,
                hint=suggest(wanted, names),
            )
        )
    if len(names) == 1:
        return book.get_sheet_by_index(0)

    from python_calamine import SheetVisibleEnum

    shown = [own.name for own in book.sheets_metadata if own.visible == SheetVisibleEnum.Visible]
    sheets = [book.get_sheet_by_name(sheet) for sheet in shown or names]
    if not sheets:
        raise InputError(say("{name} has no sheets. Check the export that made it.", name=name))
    # A data dictionary names the target too, but it is far shorter than the data.
    candidates = [sheet for sheet in sheets if _mentions(sheet, expected)] or sheets
    longest = max(sheet.height for sheet in candidates)
    chosen = next(sheet for sheet in candidates if sheet.height >= longest / 5)
    others = quoted(other for other in names if other != chosen.name)
    notes.decide(
        say(
            "Read the sheet '{sheet}' of {file}, not {others}. Override with --sheet.",
            sheet=chosen.name,
            file=name,
            others=others,
        )
    )
    return chosen


def _mentions(sheet: Any, expected: str | None) -> bool:
    rows = tidy_rows(_head(sheet.to_python(nrows=20)))
    widest = max(rows, key=lambda row: len(row.words), default=None)
    return bool(expected and widest and match_name(expected, widest.words))
