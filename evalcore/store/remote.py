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

from evalcore.addresses import hide_password, safe_cause
from evalcore.errors import FoldwiseError, InputError

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

_AT_ONCE = 16
_WITHOUT_FOLDERS = ("s3", "s3a", "gs", "gcs", "az", "abfs")  # where mkdir would make a bucket


def place(given: str | os.PathLike[str]) -> Path:
    if "://" not in (address := str(given)):
        return Path(address).expanduser()
    if address.startswith("file://"):
        return Path(address.removeprefix("file://"))
    if (shown := hide_password(address)) != address:
        raise InputError(
            f"Every run would record the secret in {shown}. Put it in the environment."
        )
    from upath import UPath

    try:
        # Another writer may add a run at any time, so no listing is remembered.
        folder = UPath(address.rstrip("/"), use_listings_cache=False)
        folder.fs  # noqa: B018 - imports its library
    except (ImportError, ValueError) as error:
        raise InputError(f"{address} cannot be used: {error}.") from None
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
        if not is_remote(path):
            raise
        raise FoldwiseError(
            f"{path} cannot be reached: {safe_cause(error, str(path))}. Check the address, and the "
            "credentials in the environment."
        ) from None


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


def delete(folder: Path, first: str) -> None:
    store, path = _store(folder)
    with reaching(folder):
        for file in sorted(store.find(path), key=lambda file: file != f"{path}/{first}"):
            with suppress(FileNotFoundError):
                store.rm_file(file)


def delete_file(file: Path) -> None:
    """A store's `unlink` would take a name such as 'sales [eu]' for a pattern."""
    with suppress(FileNotFoundError):
        if is_remote(file):
            store, path = _store(file)
            store.rm_file(path)
        else:
            file.unlink()


def _store(path: Any) -> tuple[Any, str]:
    return path.fs, path.path.rstrip("/")
