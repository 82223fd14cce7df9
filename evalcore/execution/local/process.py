"""One worker process, seen from outside.

It is a loky process on a pipe of its own. A loky pool would add semaphores, which leak noisily
after `kill -9`, and would restart a worker for holding a large table.
"""

import math
import os
import pickle
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from multiprocessing import Pipe, resource_tracker
from typing import Any

import cloudpickle
import psutil
from loky.backend import get_context
from loky.backend import resource_tracker as loky_tracker

from evalcore.core.errors import FoldwiseError
from evalcore.core.messages import Message, say
from evalcore.core.wording import sentences
from evalcore.execution.local.forking import fork
from evalcore.execution.local.orphans import Group, kill_descendants
from evalcore.execution.local.worker_loop import answer_requests
from evalcore.execution.timeouts import why_stopped

# Sums come out differently on different numbers of threads, and the workers fill the cores anyway.
_ONE_THREAD = dict.fromkeys(
    (
        "OMP_NUM_THREADS",
        "OPENBLAS_NUM_THREADS",
        "MKL_NUM_THREADS",
        "BLIS_NUM_THREADS",
        "VECLIB_MAXIMUM_THREADS",
        "NUMEXPR_NUM_THREADS",
        "NUMBA_NUM_THREADS",
        "LOKY_MAX_CPU_COUNT",
    ),
    "1",
)
_SAFE_PATH = {"PYTHONSAFEPATH": "1"}  # or a random.py in the working folder would be imported
_POLL_SECONDS = 0.2
_STARTING = threading.Lock()


class WorkerDied(FoldwiseError):
    """The message says how."""


class TimedOut(FoldwiseError):
    """The worker was killed for taking too long."""


class WorkerProcess:
    """On Linux it dies with the thread that made it, so that thread must outlive it."""

    def __init__(self, forked: bool = False) -> None:
        self._connection, theirs = Pipe()
        self._killing, self._group = threading.Lock(), Group()
        work = partial(answer_requests, theirs, os.getpid(), self._group.id)
        with theirs:
            self._process: Any = fork(work, theirs, _ONE_THREAD) if forked else _spawn(work)
        self.alive = True

    def call(self, function: Callable[..., Any], *args: Any, timeout: float | None = None) -> Any:
        request = cloudpickle.dumps((function, args))
        try:
            self._connection.send_bytes(request)
            del request  # it may be a whole table
            self._await_reply(timeout)
            reply = self._connection.recv_bytes()
        except (EOFError, OSError):
            # The pipe can close just before the exit status is set.
            self._process.join(1 if self._process.exitcode is None else 0)
            self.kill()
            raise WorkerDied(_cause_of_death(self._process.exitcode)) from None
        except BaseException:
            self.kill()  # or its late reply would be taken for the answer to the next request
            raise
        value, error = pickle.loads(reply)
        if error is not None:
            raise error
        return value

    def kill(self) -> None:
        """With any processes that a model started. May be called from any thread."""
        with self._killing:
            if self.alive and self._process.exitcode is None:
                kill_descendants(self._process.pid)  # some may have left the group
                with suppress(psutil.NoSuchProcess):
                    psutil.Process(self._process.pid).kill()
                self._process.join(5)
            self._group.kill()
            self.alive = False

    def _await_reply(self, timeout: float | None) -> None:
        """A helper that a model forked keeps the pipe open after the worker has died."""
        deadline = time.monotonic() + (timeout or math.inf)
        while not self._connection.poll(min(_POLL_SECONDS, timeout or _POLL_SECONDS)):
            if self._process.exitcode is not None:
                raise EOFError
            if timeout and time.monotonic() > deadline:
                raise TimedOut(why_stopped(timeout))


def _spawn(work: Callable[[], None]) -> Any:
    process = get_context("loky").Process(target=work, env=_ONE_THREAD | _SAFE_PATH, daemon=True)
    with _STARTING:
        _hold_back_interrupts()
        process.start()
    return process


def _hold_back_interrupts() -> None:
    """A child inherits this thread's mask, so Ctrl-C prints no traceback while Python starts."""
    if os.name == "posix":
        # Starting a tracker clears the mask, so they go first.
        lacking = _SAFE_PATH.keys() - os.environ.keys()
        os.environ.update({name: _SAFE_PATH[name] for name in lacking})  # they take no `env`
        try:
            resource_tracker.ensure_running()
            loky_tracker.ensure_running()
        finally:
            for name in lacking:
                del os.environ[name]
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})


def _cause_of_death(status: int | None) -> Message:
    if status is None or status >= 0:
        return say("The worker process exited with status {status}.", status=status)
    name = next((known.name for known in signal.Signals if known == -status), None)
    if name is None:
        return say("The worker process was killed by signal {number}.", number=-status)
    hint = say("That is often for lack of memory: try fewer --jobs.") if name == "SIGKILL" else None
    return sentences(say("The worker process was killed by {signal}.", signal=name), hint)
