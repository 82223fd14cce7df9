"""Writing a file whole or not at all, and saying plainly why a write failed."""

import errno
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from evalcore.errors import FoldwiseError

UNFINISHED = ".unfinished-"
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@contextmanager
def writing_to(place: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        remedy = (
            "The disk is full or over a limit. Free some space"
            if error.errno in _NO_ROOM
            else "Make it a folder that you can write to"
        )
        raise FoldwiseError(
            f"Cannot write to {place}: {error.strerror or error}. {remedy}, or choose another "
            "--out, and run again. Earlier runs are unharmed."
        ) from error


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
