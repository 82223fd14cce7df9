"""One set of workers for the command, the flow that it calls, and that flow's subflows."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar

from evalcore.execution.executor import Executor
from evalcore.execution.opening import open_executor
from evalcore.report.figures import load_drawing_code

_open: ContextVar[dict[tuple[int | None, str | None], Executor]] = ContextVar("executors")


@contextmanager
def workers(jobs: int | None, dask: str | None) -> Iterator[Executor]:
    """Those of an enclosing block, where it asked for the same."""
    enclosing = _open.get({})
    with ExitStack() as stack:
        if not (executor := enclosing.get((jobs, dask))):
            executor = stack.enter_context(open_executor(jobs, dask, load_drawing_code))
            stack.callback(_open.reset, _open.set(enclosing | {(jobs, dask): executor}))
        try:
            yield executor
        except BaseException as error:
            if not isinstance(error, Exception):  # cancelled: no thread may go on waiting for fits
                executor.close()
            raise
