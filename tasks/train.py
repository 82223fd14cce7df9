"""Fitting: the folds, and the model that is saved."""

import logging
from datetime import UTC, datetime

from evalcore.core.wording import listing
from evalcore.execution.cache import FoldCache
from evalcore.execution.executor import Executor
from evalcore.fitting.plan import Bundle, Plan
from evalcore.fitting.results import FinishedJob
from evalcore.pipeline import steps
from foldwise.tasks import log, step


@step("{bundle.verb} {bundle.label}")
def train(
    plan: Plan, bundle: Bundle, executor: Executor, cache: FoldCache | None
) -> list[FinishedJob]:
    started = _now()
    fits = steps.train(plan, bundle, executor, cache)
    reused = sum(fit.result.reused for fit in fits)
    processes = sorted({fit.result.process for fit in fits if fit.result.process})
    where = f" in process {listing(processes)}" if processes else ""
    computed = "1 fit" if len(fits) - reused == 1 else f"{len(fits) - reused:,} fits"
    log(f"{computed} from {started} to {_now()}{where}; {reused} reused.")
    for model, error in {f.job.model.name: f.result.error for f in fits if f.result.error}.items():
        log(f"{model} failed: {error}", logging.WARNING)
    return fits


refit = step("refit")(steps.refit)


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")
