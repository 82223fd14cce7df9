"""Jobs become results: from the cache where it has them, and from the executor otherwise."""

from collections.abc import Callable, Sequence

from evalcore.core.dataset import Dataset
from evalcore.execution.cache import FoldCache
from evalcore.execution.executor import Executor
from evalcore.execution.local.process import TimedOut
from evalcore.fitting.jobs import FitJob, job_key
from evalcore.fitting.results import FoldResult
from evalcore.fitting.tuning import FitAll, fit_tuned

_LONG_SEARCH = 2e5  # about a second: a shorter one would lose more in messages than it gained


def run_jobs(
    dataset: Dataset,
    jobs: Sequence[FitJob],
    executor: Executor,
    cache: FoldCache | None,
    timeout: float | None,
    spend: Callable[[float], None] = lambda cost: None,
) -> list[FoldResult]:
    """Results in the order of the jobs. Each is stored as it ends, so a broken run resumes."""
    keys = {job: key for job in jobs if cache and (key := job_key(dataset, job))}
    cached = {job: cache.get(key, dataset.target) for job, key in keys.items() if cache}
    results = {job: found for job, found in cached.items() if found}

    too_slow = FoldResult(error=str(TimedOut.after(timeout or 0)))
    if timeout:
        results |= {job: too_slow for job in jobs if job.model.timed_out}

    def keep(job: FitJob, result: FoldResult) -> None:
        results[job] = result
        if result.error and result.error == too_slow.error:
            job.give_up()
        if cache and job in keys:
            cache.put(keys[job], result)

    def keep_whole(job: FitJob, result: FoldResult) -> None:
        keep(job, result)
        spend(job.cost)

    missing = [job for job in jobs if job not in results]
    if whole := [job for job in missing if not _is_shared_out(job)]:
        executor.fit(dataset, whole, timeout, keep_whole)
    for job in filter(_is_shared_out, missing):
        keep(job, fit_tuned(dataset, job, _on_workers(dataset, executor, timeout, spend)))
    return [results[job] for job in jobs]


def _is_shared_out(job: FitJob) -> bool:
    """A user's metric stays in a worker, which notes the files that it runs."""
    own_metric = any(metric.whole_weights for metric in job.tuned_for)
    return job.searches and job.cost > _LONG_SEARCH and not own_metric


def _on_workers(
    dataset: Dataset, executor: Executor, timeout: float | None, spend: Callable[[float], None]
) -> FitAll:
    """For the fits of one search, which share its timeout."""
    results: dict[FitJob, FoldResult] = {}
    seconds = 0.0

    def done(job: FitJob, result: FoldResult) -> None:
        nonlocal seconds
        results[job], seconds = result, seconds + result.seconds
        spend(job.cost)

    def fit_all(jobs: Sequence[FitJob]) -> list[FoldResult]:
        # With a timeout they go a few at a time, so that it is noticed soon.
        step = 2 * executor.workers if timeout else max(len(jobs), 1)
        for start in range(0, len(jobs), step):
            executor.fit(dataset, jobs[start : start + step], timeout, done)
            if timeout and seconds > timeout:
                return [FoldResult(error=str(TimedOut.after(timeout)))]
        return [results.pop(job) for job in jobs]

    return fit_all
