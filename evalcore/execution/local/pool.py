"""Worker processes on this machine, each driven by a thread of its own."""

import threading
import weakref
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from queue import SimpleQueue
from typing import Any

from evalcore.core.dataset import Dataset
from evalcore.core.errors import FoldwiseError
from evalcore.core.memory import use_one_heap
from evalcore.core.messages import say
from evalcore.core.wording import sentences
from evalcore.execution.executor import Done, Executor, Stopped
from evalcore.execution.local import worker_loop
from evalcore.execution.local.process import TimedOut, WorkerDied, WorkerProcess
from evalcore.execution.local.sharing import ByReference, any_shared
from evalcore.execution.timeouts import give_up, is_given_up, too_slow
from evalcore.fitting.jobs import Job
from evalcore.fitting.results import FoldResult, with_its_type


class _Worker:
    """A process that is replaced when it dies, and remembers which dataset it holds."""

    def __init__(self, forked: bool) -> None:
        self._process: WorkerProcess | None = None
        self._holds: weakref.ref[Dataset] | None = None
        self._lock = threading.Lock()
        self._retired = False
        if forked:
            with suppress(OSError):  # `start` meets it again
                self._process = WorkerProcess(forked=True)

    def start(self) -> WorkerProcess:
        with self._lock:
            if self._retired:
                raise Stopped
            if self._process is None or not self._process.alive:
                try:
                    self._process, self._holds = WorkerProcess(), None
                except OSError as error:
                    raise FoldwiseError(
                        say(
                            "A worker process could not be started: {error}. Try fewer --jobs.",
                            error=error,
                        )
                    ) from error
            return self._process

    def retire(self) -> None:
        with self._lock:
            self._retired = True
            if self._process is not None:
                self._process.kill()

    def refresh(self) -> None:
        """Of an idle worker: it lets go of its table, and is replaced if its code was edited."""
        with self._lock, suppress(WorkerDied):
            if (process := self._process) and process.alive:
                self._holds = None
                process.call(worker_loop.hold)
                if not process.call(worker_loop.is_current):
                    process.kill()

    def apply(self, function: Callable[[Any], Any], item: Any) -> Any:
        try:
            return self.start().call(worker_loop.apply, function, item)
        except WorkerDied:
            return self.start().call(worker_loop.apply, function, item)

    def fit(self, dataset: Dataset, timeout: float | None, job: Job) -> FoldResult:
        if timeout and is_given_up(job):
            return too_slow(timeout)
        for _ in range(2):
            try:
                return self._fit_once(dataset, timeout, job)
            except WorkerDied as death:
                cause = death.message
            except TimedOut:
                assert timeout
                give_up(job)  # before this worker takes the next
                return too_slow(timeout, seconds=timeout)
        return FoldResult(error=sentences(cause, say("It was tried twice.")))

    def _fit_once(self, dataset: Dataset, timeout: float | None, job: Job) -> FoldResult:
        process = self.start()
        if self._holds is None or self._holds() is not dataset:
            self._holds = None
            process.call(worker_loop.hold)  # none first, so that it never holds two
            try:
                process.call(worker_loop.hold, ByReference(dataset) if any_shared() else dataset)
            except OSError:  # it may not read this process's files
                process.call(worker_loop.hold, dataset)
            self._holds = weakref.ref(dataset)
        try:
            return process.call(worker_loop.fit_held, job, timeout=timeout)
        except (WorkerDied, TimedOut):
            raise
        except Exception as error:  # noqa: BLE001 - pickling runs the model's own code
            return unsendable(error)


def unsendable(error: Exception) -> FoldResult:
    return FoldResult(
        error=say("The model cannot be sent to a worker: {error}", error=with_its_type(error))
    )


@dataclass(eq=False)
class _Order:
    """The work of one call. Its items stay with one worker, unless another has nothing to do."""

    work: Callable[[_Worker, Any], Any]
    waiting: deque[tuple[int, Any]]
    ended: SimpleQueue[tuple[int, Any] | BaseException] = field(default_factory=SimpleQueue)
    owner: _Worker | None = None


class LocalExecutor(Executor):
    def __init__(self, workers: int, forked: bool = False) -> None:
        self.workers = workers
        self._pool = [_Worker(forked) for _ in range(workers)]
        if forked:  # so this process is the command's own, and the workers are not affected
            use_one_heap()
        self._orders: list[_Order] = []
        self._changed = threading.Condition()
        self._closed = False
        for worker in self._pool:
            threading.Thread(target=self._drive, args=(worker,), daemon=True).start()

    def fit(self, dataset: Dataset, jobs: Sequence[Job], timeout: float | None, done: Done) -> None:
        self._run(
            lambda worker, job: worker.fit(dataset, timeout, job),
            jobs,
            lambda position, result: done(jobs[position], result),
        )

    def map(self, function: Callable[[Any], Any], items: Iterable[Any]) -> list[Any]:
        values = list(items)
        self._run(lambda worker, item: worker.apply(function, item), values, values.__setitem__)
        return values

    def refresh(self) -> None:
        """Only while it has no work."""
        for worker in self._pool:
            worker.refresh()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            for order in self._orders:
                order.ended.put(Stopped())
            self._changed.notify_all()
        for worker in self._pool:
            worker.retire()

    def _run(
        self,
        work: Callable[[_Worker, Any], Any],
        items: Sequence[Any],
        receive: Callable[[int, Any], None],
    ) -> None:
        order = _Order(work, deque(enumerate(items)))
        with self._changed:
            if self._closed:
                raise Stopped
            self._orders.append(order)
            self._changed.notify_all()
        try:
            for _ in range(len(items)):
                outcome = order.ended.get()
                if isinstance(outcome, BaseException):
                    raise outcome
                receive(*outcome)
        finally:
            with self._changed:
                self._orders.remove(order)

    def _drive(self, worker: _Worker) -> None:
        # A failure to start is met again, and reported, by the first piece of work.
        with suppress(FoldwiseError):
            worker.start()
        while self._work_once(worker):
            pass
        worker.retire()

    def _work_once(self, worker: _Worker) -> bool:
        with self._changed:
            order = self._changed.wait_for(lambda: self._closed or self._choose(worker))
            if not isinstance(order, _Order):
                return False
            order.owner = order.owner or worker
            position, item = order.waiting.popleft()
        try:
            order.ended.put((position, order.work(worker, item)))
        except BaseException as error:  # noqa: BLE001 - raised again in the caller's thread
            order.ended.put(error)
        return True

    def _choose(self, worker: _Worker) -> _Order | None:
        """Its own order, whose preprocessing it holds; else a new one; else it helps another."""
        return min(
            (order for order in self._orders if order.waiting),
            key=lambda order: (order.owner is not worker, order.owner is not None),
            default=None,
        )
