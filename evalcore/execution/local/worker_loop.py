"""The inside of a worker process: it answers one request at a time until it is killed."""

import ctypes
import gc
import importlib
import multiprocessing
import os
import pickle
import signal
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from multiprocessing.connection import Connection
from multiprocessing.reduction import ForkingPickler
from types import FunctionType
from typing import Any

import cloudpickle

from evalcore.core.dataset import Dataset
from evalcore.execution.local.orphans import exit_with
from evalcore.fitting.jobs import Job
from evalcore.fitting.results import FoldResult
from evalcore.usercode.imports import ExecutedFiles, file_fingerprint

_PR_SET_PDEATHSIG = 1

_held: list[Dataset] = []
_executed = ExecutedFiles()


def answer_requests(connection: Connection, parent: int, group: int | None) -> None:
    """A request is a function and its arguments. A reply is a value and an exception."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform == "linux":  # only the kernel can stop C code that holds the interpreter's lock
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    exit_with(parent)
    if group:
        with suppress(PermissionError):  # it is gone, and so is the parent
            os.setpgid(0, group)
        signal.signal(signal.SIGTTOU, signal.SIG_IGN)  # it may still write to the terminal
    # Standard output may be carrying JSON, so whatever a model prints goes to standard error.
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    gc.disable()  # collections would take a quarter of the time of the imports
    import evalcore.fitting.worker  # noqa: F401 - while the parent reads the table

    _allow_process_pools()
    _executed.start()
    gc.freeze()  # or each full collection walks every object of the libraries
    gc.enable()
    try:
        while True:
            connection.send_bytes(_answer(connection.recv_bytes()))
    except (EOFError, OSError):
        os._exit(0)


def hold(*dataset: Dataset) -> None:
    from evalcore.fitting.by_rows import forget_rows

    forget_rows()
    _held[:] = dataset


def is_current() -> bool:
    """Whether every file of code that it has run is still as it was."""
    importlib.invalidate_caches()
    return all(file_fingerprint(file) == then for file, then in _executed.fingerprints.items())


def fit_held(job: Job) -> FoldResult:
    from evalcore.fitting.worker import run_job

    result = run_job(_held[0], job)
    return replace(result, code=dict(_executed.fingerprints)) if job.runs_user_code else result


def apply(function: Callable[[Any], Any], item: Any) -> Any:
    """No fit depends on the code that this runs."""
    from evalcore.fitting.by_rows import forget_rows

    forget_rows()  # the folds are over, and scoring needs the memory
    with _executed.paused():
        return function(item)


def _allow_process_pools() -> None:
    """A model may start processes, and send them functions that only this one can import."""

    def by_value(pickler: ForkingPickler, value: Any) -> Any:
        is_code = isinstance(value, FunctionType | type)
        return (pickle.loads, (cloudpickle.dumps(value),)) if is_code else NotImplemented

    os.environ.pop("PYTHONSAFEPATH", None)
    multiprocessing.current_process().daemon = False
    ForkingPickler.reducer_override = by_value  # type: ignore[method-assign, assignment]


def _answer(request: bytes) -> bytes:
    try:
        function, arguments = pickle.loads(request)
        return cloudpickle.dumps((function(*arguments), None))
    except Exception as error:  # noqa: BLE001 - raised again in the parent
        error.add_note(f"In the worker:\n{traceback.format_exc()}")
        return cloudpickle.dumps((None, error))
