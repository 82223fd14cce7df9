"""Fold results on disk, found by the content of the job that gave them.

An entry is a checksum, a line of JSON, then the arrays that the JSON names, in NumPy's format.
Nothing in it is ever run. It is not flushed to disk: what a power cut damages is fitted again.
"""

import io
import json
import os
import time
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from evalcore.core.errors import InputError
from evalcore.core.messages import Message, say
from evalcore.core.predictions import Predictions
from evalcore.core.target import Target
from evalcore.fitting.results import FitWarning, FoldResult, Trial
from evalcore.store.files import replace_file, writing_to
from evalcore.store.remote import is_remote
from evalcore.usercode.imports import file_fingerprint

_RECORDS = {record.__name__: record for record in (FoldResult, Predictions, Trial, FitWarning)}
SIZE_VARIABLE = "FOLDWISE_CACHE_MB"
_TYPE = ""  # the key that tells a record from a dict: no column or setting has an empty name
_ABANDONED_AFTER = 3600  # seconds; a write takes milliseconds


class FoldCache:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()
        self._scratch = self.folder / "incoming"
        self._most, self._room = _most_bytes(), 0

    @staticmethod
    def of(out: Path) -> "FoldCache":
        """It is always on this machine."""
        own = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser() / "foldwise"
        return FoldCache(own if is_remote(out) else out / ".cache")

    def get(self, key: str, target: Target) -> FoldResult | None:
        """None if the entry is missing or damaged, or if code that its fit ran has changed."""
        try:
            entry = (self.folder / key).read_bytes()
            checksum, body = entry[:4], entry[4:]
            result = _decode(body, target) if checksum == _checksum(key, body) else None
        except (OSError, ValueError, KeyError, TypeError):
            return None
        if result and all(file_fingerprint(file) == then for file, then in result.code.items()):
            with suppress(OSError):
                os.utime(self.folder / key)  # so that it is the last to go
            return result
        return None

    def put(self, key: str, result: FoldResult) -> None:
        """Failures are not kept, since their cause may be gone by the next run."""
        if result.error is not None:
            return
        body = _encode(result)
        entry = _checksum(key, body) + body
        with writing_to(self.folder):
            self._room -= len(entry)
            if self._room < 0 or not self._scratch.is_dir():
                self._make_room(len(entry))
            replace_file(self.folder / key, entry, scratch=self._scratch, durable=False)

    def clear(self) -> int:
        """Remove every entry, and return the bytes freed. Runs in progress are not disturbed."""
        freed = 0
        with writing_to(self.folder):
            for entry in self.folder.glob("*"):
                with suppress(FileNotFoundError):
                    if entry.is_file():
                        freed += entry.stat().st_size
                        entry.unlink()
        return freed

    def _make_room(self, needed: int) -> None:
        """Down to nine tenths of the bound, so that the folder is seldom looked through."""
        self._scratch.mkdir(parents=True, exist_ok=True)
        for used, _, draft in _files(self._scratch, "*"):
            if time.time() - used > _ABANDONED_AFTER:
                draft.unlink(missing_ok=True)
        self._room, size = self._most // 10, needed
        for _, own, entry in sorted(_files(self.folder, "[0-9a-f]" * 32), reverse=True):
            if (size := size + own) > self._most - self._room:
                entry.unlink(missing_ok=True)


def _files(folder: Path, pattern: str) -> Iterator[tuple[float, int, Path]]:
    for file in folder.glob(pattern):
        with suppress(FileNotFoundError):
            about = file.stat()
            yield about.st_mtime, about.st_size, file


def _most_bytes() -> int:
    if not (given := os.environ.get(SIZE_VARIABLE) or "1000").isdecimal():
        raise InputError(
            say(
                "{variable} is '{given}'. Give a whole number of megabytes.",
                variable=SIZE_VARIABLE,
                given=given,
            )
        )
    return int(given) * 1_000_000


def _checksum(key: str, body: bytes) -> bytes:
    return zlib.crc32(body, zlib.crc32(key.encode())).to_bytes(4)


def _encode(result: FoldResult) -> bytes:
    arrays = io.BytesIO()

    def describe(value: Any) -> dict[str, Any]:
        if isinstance(value, np.ndarray):
            np.save(arrays, value, allow_pickle=False)
        own = () if isinstance(value, np.ndarray | Target) else fields(value)
        return {_TYPE: type(value).__name__} | {f.name: _kept(getattr(value, f.name)) for f in own}

    header = json.dumps(replace(result, process=None, reused=True), default=describe)
    return b"\n".join([header.encode(), arrays.getvalue()])


def _kept(value: Any) -> Any:
    """JSON would take a Message for its English text."""
    return {_TYPE: "Message"} | value.as_data() if isinstance(value, Message) else value


def _decode(body: bytes, target: Target) -> FoldResult:
    stream = io.BytesIO(body)

    def rebuild(keys: dict[str, Any]) -> Any:
        match keys.pop(_TYPE, None):
            case None:
                return keys
            case "Target":
                return target
            case "Message":
                return Message.from_data(keys)
            case "ndarray":
                return np.load(stream)
            case record:
                return _RECORDS[record](**keys)

    return json.loads(stream.readline(), object_hook=rebuild)
