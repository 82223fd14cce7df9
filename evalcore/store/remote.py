"""A reports folder at an fsspec address, such as s3://bucket/reports.

It is a UPath, which answers the calls of a Path that we read with. Such a store has no rename and
no lock, so a folder counts only once its last file is there.
"""

import os
import tempfile
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar, cast

from evalcore.core.addresses import hide_password, safe_cause
from evalcore.core.errors import FoldwiseError, InputError
from evalcore.core.messages import say

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

_AT_ONCE = 16
_WITHOUT_FOLDERS = ("s3", "s3a", "gs", "gcs", "az", "abfs")  # where mkdir would make a bucket


class ReadError(FoldwiseError):
    """The store gave no answer, so nothing is known: not even whether the file is there."""


def place(given: str | os.PathLike[str]) -> Path:
    if "://" not in (address := str(given)):
        return Path(address).expanduser()
    if address.startswith("file://"):
        return Path(address.removeprefix("file://"))
    if (shown := hide_password(address)) != address:
        raise InputError(
            say(
                "Every run would record the secret in {address}. Put it in the environment.",
                address=shown,
            )
        )
    from upath import UPath

    try:
        # Another writer may add a run at any time, so no listing is remembered.
        folder = UPath(address.rstrip("/"), use_listings_cache=False)
        folder.fs  # noqa: B018 - imports its library
    except (ImportError, ValueError) as error:
        raise InputError(
            say("{address} cannot be used: {why}.", address=address, why=error)
        ) from None
    return cast(Path, folder)


def is_remote(path: Path) -> bool:
    return not isinstance(path, Path)


@contextmanager
def reaching(path: Path) -> Iterator[None]:
    """Each store's library has errors of its own."""
    try:
        yield
    except FoldwiseError:
        raise
    except Exception as error:
        if is_remote(path):
            raise ReadError(
                say(
                    "{path} cannot be reached: {why}. Try again, or check the address, and the "
                    "credentials in the environment.",
                    path=path,
                    why=safe_cause(error, str(path)),
                )
            ) from None
        if not isinstance(error, OSError):
            raise
        raise ReadError(
            say(
                "{path} cannot be read: {why}. Check its permissions and its disk.",
                path=error.filename or path,
                why=error.strerror or error,
            )
        ) from error


def entries(folder: Path) -> list[Path]:
    """What a folder holds, but for hidden names. A store that does not answer is not empty."""
    with reaching(folder), suppress(FileNotFoundError, NotADirectoryError):
        if not is_remote(folder):
            names = [entry.name for entry in folder.iterdir()]
        else:
            store, own = _store(folder)
            paths = (path.rstrip("/") for path in store.ls(own, detail=False))
            names = [path.rpartition("/")[2] for path in paths if path != own]
        return [folder / name for name in sorted(names) if not name.startswith(".")]
    return []


def exists(path: Path) -> bool:
    """`Path.exists` and fsspec's answer False to errors too."""
    with reaching(path), suppress(FileNotFoundError, NotADirectoryError):
        path.stat()
        return True
    return False


def read_file(file: Path) -> bytes | None:
    """None only if it is not there."""
    with reaching(file):
        with suppress(FileNotFoundError, NotADirectoryError):
            return file.read_bytes()
        # Some libraries report any failure as a missing file, so the listing must agree.
        return file.read_bytes() if is_remote(file) and file in entries(file.parent) else None


def for_each(function: Callable[[Item], Outcome], items: Iterable[Item]) -> list[Outcome]:
    """In threads, as each call mostly waits for the store."""
    with ThreadPoolExecutor(_AT_ONCE) as threads:
        return list(threads.map(function, items))


def upload(file: Path, target: Path) -> None:
    store, path = _store(target)
    with reaching(target.parent):
        if not str(target).startswith(tuple(f"{scheme}:" for scheme in _WITHOUT_FOLDERS)):
            store.makedirs(path.rpartition("/")[0], exist_ok=True)
        store.put_file(str(file), path)


@contextmanager
def uploading(folder: Path, last: str) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="foldwise-") as scratch:
        yield (draft := Path(scratch))
        files = [file for file in draft.rglob("*") if file.is_file() and file != draft / last]
        for_each(lambda file: upload(file, folder / file.relative_to(draft).as_posix()), files)
        upload(draft / last, folder / last)


def files_under(folder: Path) -> list[Path]:
    """fsspec's `find` leaves out the folders that it cannot list."""
    store, own = _store(folder)
    found: list[Path] = []
    with reaching(folder), suppress(FileNotFoundError):
        for entry in store.ls(own, detail=True):
            if (path := entry["name"].rstrip("/")) != own:
                inside = folder / path.rpartition("/")[2]
                found += files_under(inside) if entry["type"] == "directory" else [inside]
    return found


def delete_file(file: Path) -> None:
    """A store's `unlink` would take a name such as 'sales [eu]' for a pattern."""
    if not is_remote(file):
        file.unlink(missing_ok=True)
        return
    store, path = _store(file)
    with reaching(file), suppress(FileNotFoundError):
        store.rm_file(path)


def _store(path: Any) -> tuple[Any, str]:
    return path.fs, path.path.rstrip("/")
