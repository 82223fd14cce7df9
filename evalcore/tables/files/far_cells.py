"""The reader of xlsx holds every cell up to the farthest, so one stray cell can fill the memory."""

import io
import re
import zipfile
from pathlib import Path

import numpy as np

from evalcore.core.arrays import Array
from evalcore.core.errors import InputError
from evalcore.core.messages import say
from evalcore.core.wording import listing, n_cells
from evalcore.tables.cells import limits
from evalcore.tables.cells.notes import Notes

_FILLED = re.compile(rb'<c [^>]*?\br="([A-Z]{1,3})(\d{1,7})"[^>]*?(?<!/)>(?!</c>).*?</c>', re.S)
_SHARED = re.compile(rb't="s"[^>]*><v>(\d{1,9})<')
_SCANNED_BYTES = 20_000_000  # a larger sheet is taken at its word
_FAR_ROWS, _FAR_COLUMNS = 10_000, 200
_MOST_STRAYS = 20


def without_strays(path: Path, name: str, notes: Notes) -> io.BytesIO:
    content = io.BytesIO(path.read_bytes())
    if not zipfile.is_zipfile(content):
        return content
    with zipfile.ZipFile(content) as archive:
        sheets = [m for m in archive.namelist() if re.fullmatch(r"xl/worksheets/[^/]+\.xml", m)]
        tidied = {sheet: xml for sheet in sheets if (xml := _tidied(archive, sheet, name, notes))}
        if not tidied:
            return content
        with zipfile.ZipFile(copy := io.BytesIO(), "w") as other:
            for member in archive.namelist():
                other.writestr(member, tidied.get(member) or archive.read(member))
    return copy


def _tidied(archive: zipfile.ZipFile, sheet: str, name: str, notes: Notes) -> bytes | None:
    with archive.open(sheet) as file:
        xml = file.read(_SCANNED_BYTES)
    if len(xml) == _SCANNED_BYTES:
        for letters, row in re.findall(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', xml[:4096]):
            _check_reach(int(row), _column(letters), name)
        return None
    _check_shared_text(archive, xml, name)
    if not (cells := list(_FILLED.finditer(xml))):
        return None
    rows, columns = np.array([(int(cell[2]), _column(cell[1])) for cell in cells]).T
    far = _past_a_gap(rows, _FAR_ROWS) | _past_a_gap(columns, _FAR_COLUMNS)
    far &= far.sum() <= _MOST_STRAYS
    _check_reach(rows[~far].max(initial=0), columns[~far].max(initial=0), name)
    strays = [cells[at] for at in np.flatnonzero(far)]
    places = listing((cell[1] + cell[2]).decode() for cell in strays)
    message = say(
        "{cells} far outside the table in {name} left out: {places}.",
        cells=n_cells(len(strays)),
        name=name,
        places=places,
    )
    notes.repair("stray_cells", None, len(strays), message)
    for cell in reversed(strays):
        xml = xml[: cell.start()] + xml[cell.end() :]
    return xml if strays else None


def _past_a_gap(places: Array, gap: int) -> Array:
    used = np.unique(places)
    return np.isin(places, used[1:][np.cumsum(np.diff(used) > gap) > 0])


def _column(letters: bytes) -> int:
    return sum((letter - 64) * 26**at for at, letter in enumerate(reversed(letters)))


def _check_reach(rows: int, columns: int, name: str) -> None:
    if rows * columns > limits.MAX_SHEET_CELLS:
        raise InputError(
            say(
                "A sheet of {name} reaches row {rows:,} and column {columns:,}, past the limit of "
                "{limit:,} cells. Delete the far cells, or save the table as CSV.",
                name=name,
                rows=rows,
                columns=columns,
                limit=limits.MAX_SHEET_CELLS,
            )
        )


def _check_shared_text(archive: zipfile.ZipFile, xml: bytes, name: str) -> None:
    """A text is stored once, and read once for each cell that has it."""
    if "xl/sharedStrings.xml" in archive.namelist():
        sizes = dict(enumerate(map(len, archive.read("xl/sharedStrings.xml").split(b"</si>"))))
        limits.check_bytes(sum(sizes.get(int(at), 0) for at in _SHARED.findall(xml)), name)
