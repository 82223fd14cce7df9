"""Runs that gave no report. Without them, a listing would go on showing the last good night."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from evalcore.core.errors import FoldwiseError, InputError
from evalcore.formats.attempt import Attempt
from evalcore.formats.result import Result
from evalcore.store.files import write_atomically, writing_to
from evalcore.store.remote import ReadError, entries, for_each, is_remote
from evalcore.store.runs import (
    MissingError,
    Unread,
    raise_failed_read,
    read_document,
    run_folder,
    stored_entries,
    warn_of,
)

_SUFFIX = ".failed.json"
_UNDER_WAY = ".under-way"


def attempt_file(out: Path, attempt: Attempt) -> Path:
    return run_folder(out, attempt.name, f"{attempt.run_id}{_SUFFIX}")


def write_attempt(out: Path, attempt: Attempt) -> None:
    write_atomically(attempt_file(out, attempt), attempt.model_dump_json(indent=2))


def list_attempts(out: Path, name: str | None = None) -> list[Attempt]:
    """Oldest first. A damaged one is left out with a warning; a failed read is an error."""
    attempts, unread = read_attempts(out, name)
    raise_failed_read(unread)
    warn_of(unread)
    return attempts


def read_attempts(out: Path, name: str | None) -> tuple[list[Attempt], Unread]:
    attempts, unread = [], Unread()

    def look(file: Path) -> None:
        try:
            attempts.append(read_document(file, Attempt))
        except MissingError:
            pass  # just pruned
        except FoldwiseError as error:
            unread[file] = error

    for_each(look, [entry for entry in stored_entries(out, name) if entry.name.endswith(_SUFFIX)])
    named = (attempt for attempt in attempts if name in (None, attempt.name))
    return sorted(named, key=lambda attempt: attempt.run_id), unread


def runs_and_attempts(runs: list[Result], out: Path, name: str | None) -> list[Result | Attempt]:
    """Oldest first."""
    every: list[Result | Attempt] = [*runs, *list_attempts(out, name)]
    return sorted(every, key=lambda run: run.run_id)


@contextmanager
def under_way(out: Path, if_killed: Attempt) -> Iterator[Path | None]:
    """Leaves a note, which counts once its lock is free. Delete it when the report is there."""
    if is_remote(out):  # nothing there can tell a dead run from a slow one
        yield None
        return
    note = out / _UNDER_WAY / f"{if_killed.run_id}.json"
    with writing_to(out):
        note.parent.mkdir(parents=True, exist_ok=True)
        (lock := FileLock(note.with_suffix(".lock"))).acquire()
    try:
        write_atomically(note, if_killed.model_dump_json())
        yield note
    finally:
        note.unlink(missing_ok=True)
        lock.release()
        note.with_suffix(".lock").unlink(missing_ok=True)


def record_killed(out: Path) -> list[Attempt]:
    """Of the runs that died while under way."""
    killed = []
    notes = [] if is_remote(out) else entries(out / _UNDER_WAY)
    for note in (note for note in notes if note.suffix == ".json"):
        with suppress(OSError, ReadError):  # held, or another user's: the note stays
            with FileLock(note.with_suffix(".lock"), blocking=False):
                if attempt := _read(note):
                    write_attempt(out, attempt)
                    killed.append(attempt)
                note.unlink(missing_ok=True)
            note.with_suffix(".lock").unlink(missing_ok=True)
    return killed


def _read(file: Path) -> Attempt | None:
    with suppress(InputError):
        return read_document(file, Attempt)
    return None
