"""The inside of a worker process: it answers one request at a time until it is killed."""

from __future__ import annotations

import ctypes
import gc
import importlib
import os
import pickle
import signal
import sys
import threading
import time
import traceback
from multiprocessing.connection import Connection
from typing import TYPE_CHECKING

import cloudpickle
import psutil

if TYPE_CHECKING:
    from evalcore.fitting.jobs import FitJob
    from evalcore.records import Dataset, FoldResult

_PR_SET_PDEATHSIG = 1
_IDLE_SECONDS = 0.2

_held: list[Dataset] = []


def serve(connection: Connection, parent: int) -> None:
    """A request is a function and its arguments. A reply is a value and an exception."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _die_with(parent)
    # Standard output may be carrying JSON, so whatever a model prints goes to standard error.
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    importlib.import_module("evalcore.fitting.worker")
    gc.freeze()  # or each full collection walks every object of the libraries
    try:
        while connection.poll(_IDLE_SECONDS):
            connection.send_bytes(_answer(connection.recv_bytes()))
        # Figures are drawn here last of all, so load their code at the first idle moment.
        importlib.import_module("evalcore.figures.drawing")
        importlib.import_module("evalcore.figures.canvas")
        while True:
            connection.send_bytes(_answer(connection.recv_bytes()))
    except (EOFError, OSError):
        os._exit(0)


def drop_dataset() -> None:
    _held.clear()


def hold_dataset(dataset: Dataset) -> None:
    _held[:] = [dataset]


def fit_held(job: FitJob) -> FoldResult:
    from evalcore.fitting.worker import run_job

    return run_job(_held[0], job)


def _answer(request: bytes) -> bytes:
    try:
        function, arguments = pickle.loads(request)
        return cloudpickle.dumps((function(*arguments), None))
    except Exception as error:  # noqa: BLE001 - raised again in the parent
        error.add_note(f"In the worker:\n{traceback.format_exc()}")
        return cloudpickle.dumps((None, error))


def _die_with(parent: int) -> None:
    # Only the kernel can stop C code that holds the interpreter's lock.
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)

    def watch() -> None:
        while os.getppid() == parent if os.name == "posix" else psutil.pid_exists(parent):
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
