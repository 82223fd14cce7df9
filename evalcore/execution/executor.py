"""The seam between planning jobs and running them. Light to import, so workers can start first."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, Protocol, Self

from evalcore.errors import FoldwiseError, InputError

if TYPE_CHECKING:
    from evalcore.fitting.jobs import FitJob
    from evalcore.records import Dataset, FoldResult

Done = Callable[["FitJob", "FoldResult"], None]
MAX_JOBS = 512


class Stopped(FoldwiseError):
    """The executor was closed while there was work to do."""

    def __init__(self, message: str = "The run was stopped before its work was done.") -> None:
        super().__init__(message)


class Executor(Protocol):
    """Every method may be called from any thread."""

    workers: int

    def fit(
        self, dataset: Dataset, jobs: Sequence[FitJob], timeout: float | None, done: Done
    ) -> None:
        """Block until the jobs have ended, calling `done` in this thread as each one does.

        A job that kills its worker twice, or passes `timeout`, gives a result with an error.
        """

    def map(self, function: Callable[[Any], Any], items: Iterable[Any]) -> list[Any]:
        """Call the function on each item, in parallel on this machine."""

    def close(self) -> None:
        """Kill the workers at once. Calls that are waiting raise `Stopped`."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def open_executor(jobs: int | None = None, dask: str | None = None) -> Executor:
    """`jobs` defaults to the usable cores. Workers warm up in the background."""
    from loky import cpu_count

    if jobs is not None and not 1 <= jobs <= MAX_JOBS:
        raise InputError(
            f"jobs is {jobs}. Give a number from 1 to {MAX_JOBS}, or leave it out for every core."
        )
    workers = jobs or cpu_count()
    if dask is None:
        from evalcore.execution.local import LocalExecutor

        return LocalExecutor(workers)
    if find_spec("distributed") is None:
        raise InputError("Dask is not installed. Add it with: pip install distributed")
    from evalcore.execution.cluster import DaskExecutor

    return DaskExecutor(dask, workers)
