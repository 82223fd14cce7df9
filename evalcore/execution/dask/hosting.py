"""What runs on a Dask worker.

It hands each job to a local worker process of its own. So a job meets the same conditions as on
one machine, and a crash or a timeout never reaches the Dask worker or other people's tasks.
"""

import multiprocessing
import pickle
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from distributed import Worker, get_worker

from evalcore.core.dataset import Dataset
from evalcore.core.errors import FoldwiseError
from evalcore.core.messages import say
from evalcore.execution.local.pool import LocalExecutor, unsendable
from evalcore.fitting.jobs import library_versions
from evalcore.fitting.results import FoldResult

_IDLE_SECONDS = 120  # after which a session ends, in case its client was killed


@dataclass(frozen=True)
class Request:
    session: str
    table: str  # names the dataset within the session
    job: bytes  # pickled, so that the scheduler never loads a user's model
    timeout: float | None
    versions: dict[str, str]


@dataclass(frozen=True)
class NeedsTable:
    worker: str


@dataclass
class _Session:
    executor: LocalExecutor
    table: str | None = None
    dataset: Dataset | None = None
    running: int = 0
    expiry: threading.Timer | None = None


_sessions: dict[tuple[str, str], _Session] = {}
_lock = threading.RLock()


def fit_here(request: Request, table: bytes | None) -> FoldResult | NeedsTable:
    worker = get_worker()
    _check_versions(request.versions, worker.address)
    with _session(request.session, worker) as session:
        with _lock:
            if session.table != request.table and table is not None:
                session.table, session.dataset = request.table, pickle.loads(table)
            dataset = session.dataset if session.table == request.table else None
        if dataset is None:
            return NeedsTable(worker.address)
        try:
            job = pickle.loads(request.job)
        except Exception as error:  # noqa: BLE001 - such as a package that this machine lacks
            return unsendable(error)
        results: list[FoldResult] = []
        session.executor.fit(dataset, [job], request.timeout, lambda _, r: results.append(r))
        return results[0]


def end_session(name: str, dask_worker: Worker) -> None:
    with _lock:
        if session := _sessions.pop((name, dask_worker.id), None):
            if session.expiry:
                session.expiry.cancel()
            session.executor.close()


def _end_if_idle(name: str, worker: Worker, session: _Session) -> None:
    with _lock:
        if not session.running:
            end_session(name, worker)


@contextmanager
def _session(name: str, worker: Worker) -> Iterator[_Session]:
    with _lock:
        if (name, worker.id) not in _sessions:
            # A nanny's worker is a daemon, which may have no children lest it orphan them.
            # Ours die with their parent.
            multiprocessing.current_process().daemon = False
            _sessions[name, worker.id] = _Session(LocalExecutor(worker.state.nthreads))
        session = _sessions[name, worker.id]
        session.running += 1
        if session.expiry:
            session.expiry.cancel()
    try:
        yield session
    finally:
        with _lock:
            session.running -= 1
            if not session.running and (name, worker.id) in _sessions:
                session.expiry = threading.Timer(
                    _IDLE_SECONDS, _end_if_idle, (name, worker, session)
                )
                session.expiry.daemon = True
                session.expiry.start()


def _check_versions(wanted: dict[str, str], address: str) -> None:
    """Other versions may give other numbers, which would be cached and reported as ours."""
    for name, found in library_versions().items():
        if found != wanted.get(name):
            raise FoldwiseError(
                say(
                    "The Dask worker at {address} has {name} {found}, and this machine has "
                    "{wanted}. Install the same versions on both.",
                    address=address,
                    name=name,
                    found=found,
                    wanted=wanted.get(name),
                )
            )
