"""Files that other runs may be reading or writing at the same moment."""

import csv
import errno
import io
import os
import secrets
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from evalcore.core.errors import FoldwiseError, InputError
from evalcore.core.messages import say
from evalcore.core.wording import sentences
from evalcore.store.remote import is_remote, read_file, upload

UNFINISHED = ".unfinished-"
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


@contextmanager
def writing_to(place: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        fault = say("Cannot write to {place}: {why}.", place=place, why=error.strerror or error)
        remedy = (
            say(
                "The disk is full or over a limit. Free some space, or choose another --out, and "
                "run again."
            )
            if error.errno in _NO_ROOM
            else say(
                "Make it a folder that you can write to, or choose another --out, and run again."
            )
        )
        raise FoldwiseError(sentences(fault, remedy, say("Earlier runs are unharmed."))) from error


def replace_file(path: Path, data: bytes, *, scratch: Path, durable: bool) -> None:
    """Write in `scratch`, a folder on the same disk, then rename."""
    draft = scratch / f"{UNFINISHED}{secrets.token_hex(8)}"
    try:
        with draft.open("xb") as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(path)
    except BaseException:
        draft.unlink(missing_ok=True)
        raise


def write_atomically(path: Path, data: bytes | str) -> None:
    """A reader sees the old content or the new, never a part."""
    content = data.encode() if isinstance(data, str) else data
    if is_remote(path):
        with tempfile.TemporaryDirectory() as scratch:
            (file := Path(scratch, path.name)).write_bytes(content)
            upload(file, path)
        return
    with writing_to(path.parent):
        path.parent.mkdir(parents=True, exist_ok=True)
        replace_file(path, content, scratch=path.parent, durable=True)


def check_writable(out: Path) -> None:
    """Before the fits, not after them."""
    try:
        if is_remote(out):
            write_atomically(out / ".writable", b"")
        else:
            out.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=out).close()
    except FoldwiseError as error:
        raise InputError(error.message) from None
    except OSError as error:
        raise InputError(
            say(
                "Reports cannot be written to {out}: {why}. Choose another --out.",
                out=out,
                why=error.strerror,
            )
        ) from None
    page = read_file(index := out / "index.html")
    if page is not None and b"foldwise" not in page:
        raise InputError(
            say(
                "{file} is not foldwise's, and would be replaced. Choose another --out.", file=index
            )
        )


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
    if is_remote(out):  # which has none, so a writer must check its work afterwards
        yield
        return
    with writing_to(out):
        out.mkdir(parents=True, exist_ok=True)
        lock = FileLock(out.resolve() / ".lock", is_singleton=True)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def _as_text(cell: object) -> object:
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(FORMULA_STARTS)
    return f"'{cell}" if is_formula else cell
