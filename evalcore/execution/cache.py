"""Fold results on disk, found by the content of the job that gave them.

An entry is a checksum, a line of JSON, then the bytes of the arrays that the JSON describes.
Nothing in it is ever run. It is not flushed to disk: what a power cut damages is fitted again.
"""

import json
import math
import time
import zlib
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from evalcore.execution.disk import replace_file, writing_to
from evalcore.records import Array, FoldResult, Predictions, Target, Trial

_LAYOUT = "1"  # in the checksum, so that entries of another layout read as missing
_ARRAYS = ("rows", "truth", "prediction", "scores")
_ABANDONED_AFTER = 3600  # seconds; a write takes milliseconds


class FoldCache:
    def __init__(self, out: Path) -> None:
        self.folder = Path(out).absolute() / ".cache"
        self._scratch = self.folder / "incoming"
        self._prepared = False

    def get(self, key: str, target: Target) -> FoldResult | None:
        """None if the entry is missing or damaged."""
        try:
            entry = (self.folder / key).read_bytes()
            checksum, body = entry[:4], entry[4:]
            return _decode(body, target) if checksum == _checksum(key, body) else None
        except (OSError, ValueError, KeyError, TypeError):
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
    return zlib.crc32(body, zlib.crc32(f"{_LAYOUT}{key}".encode())).to_bytes(4)


def _encode(result: FoldResult) -> bytes:
    blocks: list[bytes] = []

    def describe(array: Array | None) -> tuple[str, tuple[int, ...]] | None:
        if array is None:
            return None
        blocks.append(array.tobytes())
        return array.dtype.str, array.shape

    header = {
        "parts": {
            name: [part.probabilistic, [describe(getattr(part, field)) for field in _ARRAYS]]
            for name, part in result.parts.items()
        },
        "chosen": result.chosen,
        "trials": [asdict(trial) for trial in result.trials],
        "threshold": result.threshold,
        "warnings": result.warnings,
        "seconds": result.seconds,
    }
    return b"".join([json.dumps(header).encode(), b"\n", *blocks])


def _decode(body: bytes, target: Target) -> FoldResult:
    offset = body.index(b"\n") + 1
    header = json.loads(body[:offset])

    def read(description: list[Any] | None) -> Any:
        nonlocal offset
        if description is None:
            return None
        dtype, shape = description
        array = np.frombuffer(body, dtype, math.prod(shape), offset)
        offset += array.nbytes
        return array.reshape(shape).copy()

    parts = {
        name: Predictions(
            target,
            probabilistic=probabilistic,
            **{field: read(array) for field, array in zip(_ARRAYS, arrays, strict=True)},
        )
        for name, (probabilistic, arrays) in header["parts"].items()
    }
    return FoldResult(
        parts,
        chosen=header["chosen"],
        trials=tuple(Trial(**trial) for trial in header["trials"]),
        threshold=header["threshold"],
        warnings=tuple(header["warnings"]),
        seconds=header["seconds"],
        reused=True,
    )
