"""Fold results on disk, found by the content of the job that gave them.

An entry is a checksum, a line of JSON, then the arrays that the JSON names, in NumPy's format.
Nothing in it is ever run. It is not flushed to disk: what a power cut damages is fitted again.
"""

import io
import json
import time
import zlib
from contextlib import suppress
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from evalcore.fitting.results import FitWarning, FoldResult, Trial
from evalcore.records import Predictions, Target
from evalcore.store.files import replace_file, writing_to
from evalcore.usercode.imports import file_fingerprint

_RECORDS = {kind.__name__: kind for kind in (FoldResult, Predictions, Trial, FitWarning)}
_KIND = ""  # the key that tells a record from a dict: no column or setting has an empty name
_ABANDONED_AFTER = 3600  # seconds; a write takes milliseconds


class FoldCache:
    def __init__(self, out: Path, name: str = ".cache") -> None:
        self.folder = Path(out).absolute() / name
        self._scratch = self.folder / "incoming"
        self._prepared = False

    def get(self, key: str, target: Target) -> FoldResult | None:
        """None if the entry is missing or damaged, or if code that its fit ran has changed."""
        try:
            entry = (self.folder / key).read_bytes()
            checksum, body = entry[:4], entry[4:]
            result = _decode(body, target) if checksum == _checksum(key, body) else None
        except (OSError, ValueError, KeyError, TypeError):
            return None
        if result and all(file_fingerprint(file) == then for file, then in result.code.items()):
            return result
        return None

    def put(self, key: str, result: FoldResult) -> None:
        """Failures are not kept, since their cause may be gone by the next run."""
        if result.error is not None:
            return
        body = _encode(result)
        entry = _checksum(key, body) + body
        with writing_to(self.folder):
            if not (self._prepared and self._scratch.is_dir()):
                self._prepare()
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

    def _prepare(self) -> None:
        self._scratch.mkdir(parents=True, exist_ok=True)
        for draft in self._scratch.iterdir():
            with suppress(FileNotFoundError):
                if time.time() - draft.stat().st_mtime > _ABANDONED_AFTER:
                    draft.unlink()
        self._prepared = True


def _checksum(key: str, body: bytes) -> bytes:
    return zlib.crc32(body, zlib.crc32(key.encode())).to_bytes(4)


def _encode(result: FoldResult) -> bytes:
    arrays = io.BytesIO()

    def describe(value: Any) -> dict[str, Any]:
        if isinstance(value, np.ndarray):
            np.save(arrays, value, allow_pickle=False)
        own = () if isinstance(value, np.ndarray | Target) else fields(value)
        return {_KIND: type(value).__name__} | {f.name: getattr(value, f.name) for f in own}

    header = json.dumps(replace(result, process=None, reused=True), default=describe)
    return b"\n".join([header.encode(), arrays.getvalue()])


def _decode(body: bytes, target: Target) -> FoldResult:
    stream = io.BytesIO(body)

    def rebuild(described: dict[str, Any]) -> Any:
        kind = described.pop(_KIND, None)
        if kind in _RECORDS:
            return _RECORDS[kind](**described)
        return described if kind is None else target if kind == "Target" else np.load(stream)

    return json.loads(stream.readline(), object_hook=rebuild)
