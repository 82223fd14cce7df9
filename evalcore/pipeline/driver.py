"""The steps with no Prefect: for `evalcore.evaluate`, `--no-prefect` and the tests.

`run_tasks` in flows/evaluate.py calls the same steps in the same order, as tasks.
"""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from evalcore.execution.cache import FoldCache
from evalcore.execution.executor import Executor
from evalcore.fitting.plan import Plan
from evalcore.fitting.results import FinishedJob
from evalcore.formats.result import Result
from evalcore.pipeline import steps
from evalcore.pipeline.evaluation import Evaluation
from evalcore.pipeline.workers import workers_for
from evalcore.spec.model import Spec
from evalcore.tables.cells.frames import Frames


def evaluate(
    spec: Spec,
    executor: Executor,
    cache: FoldCache | None = None,
    frames: Frames | None = None,
    out: Path | None = None,
) -> Evaluation:
    as_read = steps.load(spec, frames, out)
    plan = steps.split(spec, steps.study(spec, as_read))
    threads = ThreadPoolExecutor(executor.workers + 1)

    def train(plan: Plan) -> list[list[FinishedJob]]:
        return steps.train_each(
            plan, executor.workers, lambda b: threads.submit(steps.train, plan, b, executor, cache)
        )

    try:
        trained = train(plan)
        while plan.provisional:
            plan = steps.revise(plan, trained)
            trained += train(plan)
        others = [steps.vary(plan, as_read, setting) for setting in plan.dataset.notes.alternatives]
        trained += [fits for other in others for fits in train(other)]
    finally:
        threads.shutdown(wait=False)  # waiting would hold up Ctrl-C
    return steps.gate(steps.refit(plan, steps.aggregate(plan, trained, others), executor), out)


def run(spec: Spec, out: Path, jobs: int | None = None, cache: bool = True) -> Result:
    """All the way to the report."""
    with workers_for(spec, jobs) as executor:
        evaluation = evaluate(spec, executor, FoldCache.of(out) if cache else None, out=out)
        return steps.report(evaluation, out, executor)
