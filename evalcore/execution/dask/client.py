"""Sends jobs to a Dask cluster. Nothing here assumes that workers share a disk."""

import gc
import logging
import secrets
import threading
import time
import warnings
import weakref
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, suppress
from queue import Empty, SimpleQueue
from typing import Any

import cloudpickle
import dask.config
from distributed import Client, Future, KilledWorker, LocalCluster

from evalcore.core.dataset import Dataset
from evalcore.core.errors import FoldwiseError, InputError
from evalcore.core.messages import say
from evalcore.execution.dask.hosting import NeedsTable, Request, end_session, fit_here
from evalcore.execution.executor import Done, Executor, Stopped
from evalcore.execution.local.pool import LocalExecutor, unsendable
from evalcore.fitting.jobs import Job, library_versions
from evalcore.fitting.results import FoldResult, with_its_type

_CONNECT_SECONDS = 3, 30  # to find a scheduler; and for one that is there, but busy
_SECONDS_WITHOUT_WORKERS = 120


class DaskExecutor(Executor):
    def __init__(self, address: str, local_workers: int) -> None:
        self._address, self._local_workers = address, local_workers
        self._session = secrets.token_hex(8)
        self._lock = threading.Lock()
        self._closed = False
        self._table: tuple[weakref.ref[Dataset], Future] | None = None
        self._local: LocalExecutor | None = None
        with ExitStack() as opened:
            if address == "local":
                address = opened.enter_context(_local_cluster(local_workers)).scheduler_address
            self._client = _connect(address)
            opened.callback(self._client.close)
            # Some workers may be yet to join, so never plan for fewer than this machine has.
            self.workers = max(sum(self._client.nthreads().values()), local_workers)
            self._opened = opened.pop_all()

    def fit(self, dataset: Dataset, jobs: Sequence[Job], timeout: float | None, done: Done) -> None:
        table = self._publish(dataset)
        ended: SimpleQueue[Future] = SimpleQueue()
        pending: dict[Future, tuple[Job, Request]] = {}

        def submit(job: Job, request: Request, needy: str | None = None) -> None:
            # Only a worker that asks is sent the table. Dask would drop an idle copy and resend it.
            future = self._submit(fit_here, request, table if needy else None, near=needy)
            pending[future] = job, request
            future.add_done_callback(ended.put)

        for job in jobs:
            try:
                pickled = cloudpickle.dumps(job)
            except Exception as error:  # noqa: BLE001 - pickling runs the model's own code
                done(job, unsendable(error))
            else:
                key = str(table.key)
                submit(job, Request(self._session, key, pickled, timeout, library_versions()))
        while pending:
            future = self._next_ended(ended)
            job, request = pending.pop(future)
            outcome = self._outcome(future)
            if isinstance(outcome, NeedsTable):
                submit(job, request, outcome.worker)
            else:
                done(job, outcome)

    def map(self, function: Callable[[Any], Any], items: Iterable[Any]) -> list[Any]:
        """On this machine, since figures are written to its disk."""
        with self._lock:
            if self._closed:
                raise Stopped
            self._local = self._local or LocalExecutor(self._local_workers)
        return self._local.map(function, items)

    def close(self) -> None:
        with self._lock:
            if self._closed:
                return
            self._closed = True
        if self._local:
            self._local.close()
        with self._opened, suppress(OSError, RuntimeError, CancelledError):
            if self._client.status == "running":
                # Queued jobs go first, or they would open the session again.
                self._client.cancel([Future(key, self._client) for key in [*self._client.futures]])
                self._client.run(end_session, self._session, on_error="ignore")

    def _publish(self, dataset: Dataset) -> Future:
        """As a task, not scattered: the scheduler can then make it again if its worker dies."""
        with self._lock:
            if self._table is None or self._table[0]() is not dataset:
                warnings.filterwarnings("ignore", "Sending large graph", module="distributed")
                self._table = weakref.ref(dataset), self._submit(bytes, cloudpickle.dumps(dataset))
            return self._table[1]

    def _submit(self, function: Callable[..., Any], *args: Any, near: str | None = None) -> Future:
        self._check_connected()
        return self._client.submit(
            function, *args, pure=False, workers=near, allow_other_workers=near is not None
        )

    def _next_ended(self, ended: SimpleQueue[Future]) -> Future:
        staffed = time.monotonic()
        while time.monotonic() - staffed < _SECONDS_WITHOUT_WORKERS:
            with suppress(Empty):
                return ended.get(timeout=1)
            self._check_connected()
            with suppress(OSError, RuntimeError, CancelledError):  # the next check will say why
                if self._client.nthreads():
                    staffed = time.monotonic()
        raise FoldwiseError(
            say(
                "The Dask scheduler at {address} has had no workers for {seconds} s. Start some "
                "with `dask worker {address}`.",
                address=self._address,
                seconds=_SECONDS_WITHOUT_WORKERS,
            )
        )

    def _outcome(self, future: Future) -> FoldResult | NeedsTable:
        try:
            return future.result()
        except KilledWorker:
            return FoldResult(
                error=say("Each Dask worker that it was sent to died, perhaps of memory.")
            )
        except FoldwiseError:
            raise
        except Exception as error:
            self._check_connected(lost=isinstance(error, CancelledError))
            raise FoldwiseError(
                say(
                    "The Dask cluster could not run a job ({error}). Its scheduler and workers "
                    "need the same Python and foldwise as this machine.",
                    error=with_its_type(error),
                )
            ) from error

    def _check_connected(self, lost: bool = False) -> None:
        if self._closed:
            raise Stopped
        if lost or self._client.status != "running":
            raise FoldwiseError(
                say(
                    "The Dask scheduler at {address} went away. Run again once it is back.",
                    address=self._address,
                )
            )


def _local_cluster(workers: int) -> LocalCluster:
    """Its workers are threads, since each hands its jobs to a process anyway."""
    no_pages = {f"distributed.{role}.http.routes": () for role in ("scheduler", "worker")}
    with dask.config.set(no_pages):
        return LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            processes=False,
            protocol="tcp://",
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
            memory_limit=None,
            silence_logs=logging.CRITICAL,
        )


def _connect(address: str) -> Client:
    for seconds in _CONNECT_SECONDS:
        try:
            return Client(address, timeout=seconds, set_as_default=False)
        except (OSError, ValueError, TypeError) as error:
            cause, is_busy = str(error) or type(error).__name__, isinstance(error, TimeoutError)
        gc.collect()  # a half-made client that lives until Python exits then hangs, and complains
        if not is_busy:
            break
    raise InputError(
        say(
            "No Dask scheduler answers at '{address}' ({cause}). Give the address that "
            "`dask scheduler` prints, such as tcp://127.0.0.1:8786, or `local`.",
            address=address,
            cause=cause,
        )
    )
