"""A large table is held once, in memory that the workers map. Only Linux has this.

That memory is a file with no name, so it goes with the last process, however that ends.
"""

import gc
import mmap
import os
import pickle
import sys
import weakref
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import cloudpickle
import numpy as np

from evalcore.core.dataset import Dataset
from evalcore.core.memory import trim_heap

LARGE_CELLS = 2_000_000
_ALIGNMENT = 64
_files: "weakref.WeakKeyDictionary[mmap.mmap, Path]" = weakref.WeakKeyDictionary()

Place = tuple[Path, int, int]  # a file, and where a buffer starts and ends in it


def shared(dataset: Dataset) -> Dataset:
    """An equal one, whose arrays must not be changed: workers would not see that."""
    if sys.platform != "linux" or dataset.features.size < LARGE_CELLS:
        return dataset
    buffers: list[pickle.PickleBuffer] = []
    # Copying joins like columns into one block, which spares each fold a copy of its rows.
    parts = {"features": dataset.features.copy(), "y": dataset.y, "rows": dataset.rows}
    outline = pickle.dumps(parts, 5, buffer_callback=buffers.append)
    with suppress(OSError, AttributeError), os.fdopen(os.memfd_create("table"), "wb") as file:
        spans = []
        for buffer in buffers:
            start = file.seek(-file.tell() % _ALIGNMENT, os.SEEK_CUR)
            spans.append(slice(start, start + file.write(buffer.raw())))
        file.truncate(file.tell() + 1)  # an empty file cannot be mapped
        memory = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
        weakref.finalize(memory, os.close, kept := os.dup(file.fileno()))
        _files[memory] = Path(f"/proc/{os.getpid()}/fd/{kept}")
        views = [memoryview(memory)[span] for span in spans]
        return replace(dataset, **pickle.loads(outline, buffers=views))
    return dataset


def any_shared() -> bool:
    return bool(_files)


def release_unused() -> None:
    """Allocators keep what reading a large table has freed, which is more than the table.

    Arrow's gives back only what the calling thread has freed.
    """
    if not any_shared():
        return
    import pyarrow

    gc.collect()
    pyarrow.default_memory_pool().release_unused()
    trim_heap()


class ByReference:
    """Unpickles as the value. Its arrays that lie in shared memory are mapped, and not sent."""

    def __init__(self, value: Any) -> None:
        self._value = value

    def __reduce__(self) -> tuple[Any, ...]:
        places: list[Place] = []

        def is_sent(buffer: pickle.PickleBuffer) -> bool:
            for memory, file in list(_files.items()):
                start = _address(buffer.raw()) - _address(memory)
                if 0 <= start < len(memory):
                    places.append((file, start, start + buffer.raw().nbytes))
                    return False
            return True

        return _mapped, (cloudpickle.dumps(self._value, 5, buffer_callback=is_sent), places)


def _mapped(outline: bytes, places: list[Place]) -> Any:
    views = {}
    for path in {path for path, _, _ in places}:
        with path.open("rb") as file:
            views[path] = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY))
    return pickle.loads(outline, buffers=[views[path][start:end] for path, start, end in places])


def _address(buffer: Any) -> int:
    return np.frombuffer(buffer, np.uint8).ctypes.data
