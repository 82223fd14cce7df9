"""Choosing an executor, and starting its workers."""

from importlib.util import find_spec

from loky import cpu_count

from evalcore.core.errors import InputError
from evalcore.core.messages import say
from evalcore.execution.executor import Executor
from evalcore.execution.local.pool import LocalExecutor

MAX_JOBS = 512


def worker_count(jobs: int | None) -> int:
    if jobs is not None and not 1 <= jobs <= MAX_JOBS:
        raise InputError(
            say(
                "jobs is {jobs}. Give a number from 1 to {most}, or leave it out for every core.",
                jobs=jobs,
                most=MAX_JOBS,
            )
        )
    return jobs or cpu_count()


def open_executor(
    jobs: int | None = None, dask: str | None = None, forked: bool = False
) -> Executor:
    count = worker_count(jobs)
    if dask is None:
        return LocalExecutor(count, forked)
    if find_spec("distributed") is None:
        raise InputError(say("Dask is not installed. Add it with: pip install distributed"))
    from evalcore.execution.dask.client import DaskExecutor

    return DaskExecutor(dask, count)
