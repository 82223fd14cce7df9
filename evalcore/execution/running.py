"""Jobs become results: from the cache where it has them, and from the executor otherwise."""

from collections.abc import Sequence

from evalcore.execution.cache import FoldCache
from evalcore.execution.executor import Executor
from evalcore.fitting.jobs import FitJob, job_key
from evalcore.fitting.results import FoldResult
from evalcore.records import Dataset


def run_jobs(
    dataset: Dataset,
    jobs: Sequence[FitJob],
    executor: Executor,
    cache: FoldCache | None,
    timeout: float | None,
) -> list[FoldResult]:
    """Results in the order of the jobs. Each is stored as it ends, so a broken run resumes."""
    keys = {job: key for job in jobs if cache and (key := job_key(dataset, job))}
    cached = {job: cache.get(key, dataset.target) for job, key in keys.items() if cache}
    results = {job: found for job, found in cached.items() if found}

    def keep(job: FitJob, result: FoldResult) -> None:
        results[job] = result
        if cache and job in keys:
            cache.put(keys[job], result)

    if missing := [job for job in jobs if job not in results]:
        executor.fit(dataset, missing, timeout, keep)
    return [results[job] for job in jobs]
