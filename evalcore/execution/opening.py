"""Choosing an executor, and starting its workers."""

from collections.abc import Callable
from importlib.util import find_spec

from loky import cpu_count

from evalcore.errors import InputError
from evalcore.execution.executor import Executor
from evalcore.execution.local.pool import LocalExecutor

MAX_JOBS = 512


def open_executor(
    jobs: int | None = None, dask: str | None = None, when_idle: Callable[[], None] | None = None
) -> Executor:
    """`jobs` defaults to the usable cores. Local workers call `when_idle` at their first pause."""
    if jobs is not None and not 1 <= jobs <= MAX_JOBS:
        raise InputError(
            f"jobs is {jobs}. Give a number from 1 to {MAX_JOBS}, or leave it out for every core."
        )
    if dask is None:
        return LocalExecutor(jobs or cpu_count(), when_idle)
    if find_spec("distributed") is None:
        raise InputError("Dask is not installed. Add it with: pip install distributed")
    from evalcore.execution.dask.client import DaskExecutor

    return DaskExecutor(dask, jobs or cpu_count())
