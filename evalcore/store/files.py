"""Files that other runs may be reading or writing at the same moment."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from evalcore.execution.disk import replace_file, writing_to

_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def write_atomically(path: Path, data: bytes | str) -> None:
    """A reader sees the old content or the new, never a part."""
    content = data.encode() if isinstance(data, str) else data
    with writing_to(path.parent):
        path.parent.mkdir(parents=True, exist_ok=True)
        replace_file(path, content, scratch=path.parent, durable=True)


def csv_text(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """CSV in which a spreadsheet finds no formula. None is an empty cell."""
    buffer = io.StringIO()
    csv.writer(buffer).writerows([_as_text(cell) for cell in row] for row in (header, *rows))
    text = buffer.getvalue()
    # Without the byte order mark, Excel reads anything but ASCII in the local code page.
    return text if text.isascii() else f"\ufeff{text}"


@contextmanager
def locked(out: Path) -> Iterator[None]:
    """One holder at a time, across threads and processes. A killed holder lets go."""
    with writing_to(out):
        out.mkdir(parents=True, exist_ok=True)
        lock = FileLock(out.resolve() / ".lock", is_singleton=True)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def _as_text(cell: object) -> object:
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS)
    return f"'{cell}" if is_formula else cell
