"""Workers that wait for a notebook's next call: starting them takes longer than a small run."""

import atexit
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from threading import Lock, Timer

from evalcore.execution.local.pool import LocalExecutor

IDLE_SECONDS = 300


@dataclass(frozen=True)
class _Waiting:
    executor: LocalExecutor
    inherited: object
    expiry: Timer


_waiting: dict[int, _Waiting] = {}  # by process, since a forked one must not use its parent's
_lock = Lock()


@contextmanager
def kept_workers(count: int) -> Iterator[LocalExecutor]:
    """They are reused only if new ones would start out the same."""
    inherited = count, Path.cwd(), [*sys.path], dict(os.environ)
    waiting = _exchange(None)
    if waiting and waiting.inherited != inherited:
        waiting.executor.close()
        waiting = None
    executor = waiting.executor if waiting else LocalExecutor(count)
    try:
        if waiting:
            executor.refresh()
        yield executor
        executor.refresh()
    except BaseException:
        executor.close()  # they may still be fitting
        raise
    (expiry := Timer(IDLE_SECONDS, dismiss)).daemon = True
    if other := _exchange(_Waiting(executor, inherited, expiry)):  # of a call in another thread
        other.executor.close()
    expiry.start()


@atexit.register
def dismiss() -> None:
    if waiting := _exchange(None):
        waiting.executor.close()


def _exchange(new: _Waiting | None) -> _Waiting | None:
    with _lock:
        if old := _waiting.pop(os.getpid(), None):
            old.expiry.cancel()
        if new:
            _waiting[os.getpid()] = new
        return old
