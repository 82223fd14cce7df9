"""One set of workers for the command, the flow that it calls, and that flow's subflows."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from contextvars import ContextVar
from functools import partial
from threading import Thread
from typing import Any

from evalcore.core.dataset import Dataset
from evalcore.core.errors import FoldwiseError
from evalcore.execution.executor import Done, Executor
from evalcore.execution.opening import open_executor
from evalcore.fitting.jobs import Job
from evalcore.pipeline.events import SCORING, Event, Progress, listening
from evalcore.report.figures import load_drawing_code
from evalcore.spec.model import Spec

_open: ContextVar[dict[tuple[int | None, str | None], Executor]] = ContextVar("executors")
_DRAWING = 4  # workers that a usual report keeps busy


class NoWorkers(Executor):
    """For a run with no model to train or to ask, which is over before workers could start."""

    workers = 1

    def fit(self, dataset: Dataset, jobs: Sequence[Job], timeout: float | None, done: Done) -> None:
        assert not jobs

    def map(self, function: Callable[[Any], Any], items: Iterable[Any]) -> list[Any]:
        return [*map(function, items)]

    def close(self) -> None:
        pass


def needs_workers(spec: Spec) -> bool:
    return spec.trains or any(entry.fitted is not None for entry in spec.models.values())


def workers_for(spec: Spec, jobs: int | None) -> AbstractContextManager[Executor]:
    at_hand = (jobs, spec.dask) in _open.get({})
    return workers(jobs, spec.dask) if at_hand or needs_workers(spec) else NoWorkers()


@contextmanager
def workers(jobs: int | None, dask: str | None, forked: bool = False) -> Iterator[Executor]:
    """Those of an enclosing block, where it asked for the same."""
    enclosing = _open.get({})
    with ExitStack() as stack:
        if not (executor := enclosing.get((jobs, dask))):
            executor = stack.enter_context(open_executor(jobs, dask, forked))
            stack.enter_context(listening(partial(_prepare_to_draw, executor)))
            stack.callback(_open.reset, _open.set(enclosing | {(jobs, dask): executor}))
        try:
            yield executor
        except BaseException as error:
            if not isinstance(error, Exception):  # cancelled: no thread may go on waiting for fits
                executor.close()
            raise


def _prepare_to_draw(executor: Executor, event: Event) -> None:
    """Scoring leaves the workers idle. At the start, they would take a core from Prefect."""

    def load() -> None:
        with suppress(FoldwiseError):  # drawing will meet it again
            executor.map(load_drawing_code, range(min(executor.workers, _DRAWING)))

    if isinstance(event, Progress) and event.doing == SCORING:
        Thread(target=load, daemon=True).start()
