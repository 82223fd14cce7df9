"""Jobs become results: from the cache where it has them, and from the executor otherwise."""

from collections.abc import Callable, Sequence
from typing import TypeGuard

from evalcore.core.dataset import Dataset
from evalcore.core.memory import MANY_ROWS, trim_heap
from evalcore.execution.cache import FoldCache
from evalcore.execution.executor import Executor
from evalcore.execution.timeouts import give_up, is_given_up, too_slow
from evalcore.fitting.jobs import FitJob, Job, job_key
from evalcore.fitting.results import FoldResult
from evalcore.fitting.tuning import FitAll, fit_tuned

_LONG_SEARCH = 2e5  # about a second: a shorter one would lose more in messages than it gained


def run_jobs(
    dataset: Dataset,
    jobs: Sequence[Job],
    executor: Executor,
    cache: FoldCache | None,
    timeout: float | None,
    spend: Callable[[float], None] = lambda cost: None,
) -> list[FoldResult]:
    """Results in the order of the jobs. Each is stored as it ends, so a broken run resumes."""
    keys = {job: key for job in jobs if cache and (key := job_key(dataset, job))}
    cached = {job: cache.get(key, dataset.target) for job, key in keys.items() if cache}
    results = {job: found for job, found in cached.items() if found}

    if timeout:
        results |= {job: too_slow(timeout) for job in jobs if is_given_up(job)}

    def keep(job: Job, result: FoldResult) -> None:
        results[job] = result
        if result.timed_out:
            give_up(job)
        if cache and job in keys:
            cache.put(keys[job], result)

    def keep_whole(job: Job, result: FoldResult) -> None:
        keep(job, result)
        spend(job.cost)

    missing = [job for job in jobs if job not in results]
    if whole := [job for job in missing if not _is_shared_out(job)]:
        executor.fit(dataset, whole, timeout, keep_whole)
    for job in filter(_is_shared_out, missing):
        keep(job, fit_tuned(dataset, job, _on_workers(dataset, job, executor, timeout, spend)))
    if len(dataset) >= MANY_ROWS:
        trim_heap()
    return [results[job] for job in jobs]


def _is_shared_out(job: Job) -> TypeGuard[FitJob]:
    """A user's metric stays in a worker, which notes the files that it runs."""
    if not isinstance(job, FitJob):
        return False
    own_metric = any(metric.whole_weights for metric in job.tuned_for)
    return job.searches and job.cost > _LONG_SEARCH and not own_metric


def _on_workers(
    dataset: Dataset,
    search: FitJob,
    executor: Executor,
    timeout: float | None,
    spend: Callable[[float], None],
) -> FitAll:
    """For the fits of one search, which share its timeout."""
    results: dict[Job, FoldResult] = {}
    seconds = 0.0

    def done(job: Job, result: FoldResult) -> None:
        nonlocal seconds
        results[job], seconds = result, seconds + result.seconds
        spend(job.cost)

    def fit_all(jobs: Sequence[FitJob]) -> list[FoldResult]:
        # With a timeout they go a few at a time, so that it is noticed soon.
        step = 2 * executor.workers if timeout else max(len(jobs), 1)
        for start in range(0, len(jobs), step):
            executor.fit(dataset, jobs[start : start + step], timeout, done)
            if timeout and (seconds > timeout or is_given_up(search)):
                return [too_slow(timeout)]
        return [results.pop(job) for job in jobs]

    return fit_all
