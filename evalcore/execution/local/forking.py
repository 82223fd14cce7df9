"""The command's first workers are forks of it, which spares each the import of scikit-learn.

A fork is safe only from a process that has done nothing yet. So a worker that replaces a dead one,
and those of a notebook or a deployment, start afresh.
"""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Mapping
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pathlib import Path

_USUAL_THRESHOLD = 700


def may_fork() -> bool:
    """Ask before importing: with no scikit-learn, no fit can have started threads in C."""
    alone = threading.active_count() == 1
    return sys.platform == "linux" and alone and "sklearn" not in sys.modules


def fork(work: Callable[[], None], own: Connection, environment: Mapping[str, str]) -> BaseProcess:
    import pyarrow
    from threadpoolctl import threadpool_limits

    import evalcore.fitting.worker  # noqa: F401

    listed = [*Path("/proc/self/fd").iterdir()]  # with the listing's own, which is closed by now
    inherited = {int(link.name) for link in listed if link.exists()} - {0, 1, 2, own.fileno()}

    def as_if_new() -> None:
        # Others learn that the command has died when its pipes close and its locks are freed.
        nothing = os.open(os.devnull, os.O_RDWR)
        for descriptor in inherited - {nothing}:
            os.dup2(nothing, descriptor, inheritable=False)
        for number in (signal.SIGTERM, signal.SIGHUP):
            if callable(signal.getsignal(number)):
                signal.signal(number, signal.SIG_DFL)
        os.environ.update(environment)
        threadpool_limits(1)  # these libraries have read the environment already
        pyarrow.set_cpu_count(1)
        multiprocessing.set_start_method("loky", force=True)
        gc.set_threshold(_USUAL_THRESHOLD)
        work()

    process = multiprocessing.get_context("fork").Process(target=as_if_new, daemon=True)
    gc.freeze()  # a collection would write to every page that the two share
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        process.start()
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
    return process
