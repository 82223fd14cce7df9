"""Folders that appear, and disappear, whole."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from evalcore.store import remote
from evalcore.store.files import writing_to

RESULT_FILE = "result.json"
_HIDDEN = ".staging-"


@contextmanager
def staged(folder: Path, last: str = RESULT_FILE) -> Iterator[Path]:
    """Write into the yielded folder. It becomes `folder` only if the block ends well."""
    if remote.is_remote(folder):
        with writing_to(folder.parent), remote.uploading(folder, last) as draft:
            yield draft
        return
    with writing_to(folder.parent), _hidden_beside(folder) as draft:
        draft.mkdir()
        yield draft
        _flush(draft)
        draft.rename(folder)


def remove(*folders: Path) -> None:
    """All are listed before any is deleted. Each stops being a run before it loses other files."""
    far = [folder for folder in folders if remote.is_remote(folder)]
    for files in remote.for_each(remote.files_under, far):
        for file in sorted(files, key=lambda file: file.name != RESULT_FILE):
            remote.delete_file(file)
    for folder in (folder for folder in folders if not remote.is_remote(folder)):
        with writing_to(folder.parent), _hidden_beside(folder) as doomed:
            folder.rename(doomed)


def clear_abandoned(parent: Path) -> None:
    """Delete what killed runs left. A live run holds its lock, however slow it is."""
    for draft in parent.glob(f"{_HIDDEN}*/"):
        lock = draft.with_suffix(".lock")
        with suppress(OSError):  # held, or another user's
            with FileLock(lock, blocking=False):
                shutil.rmtree(draft, ignore_errors=True)
            lock.unlink()


@contextmanager
def _hidden_beside(folder: Path) -> Iterator[Path]:
    folder.parent.mkdir(parents=True, exist_ok=True)
    clear_abandoned(folder.parent)
    hidden = folder.parent / f"{_HIDDEN}{secrets.token_hex(8)}"
    lock = hidden.with_suffix(".lock")
    try:
        with FileLock(lock):
            try:
                yield hidden
            finally:
                shutil.rmtree(hidden, ignore_errors=True)
    finally:
        lock.unlink(missing_ok=True)


def _flush(draft: Path) -> None:
    """So that a power cut cannot leave a listed run with empty files."""
    for path in draft.rglob("*"):
        if path.is_file():
            with path.open("r+b") as file:
                os.fsync(file.fileno())
