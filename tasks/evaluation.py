"""The tasks of an evaluation: load, split, train, aggregate, gate, report."""

from collections.abc import Callable
from datetime import UTC, datetime
from functools import wraps
from pathlib import Path
from typing import Any

from prefect import Task, get_run_logger, task
from prefect.cache_policies import NO_CACHE
from prefect.states import Failed

from evalcore import steps
from evalcore.errors import FoldwiseError
from evalcore.evaluation import Evaluation
from evalcore.execution.executor import Executor
from evalcore.planning import Batch
from evalcore.records import FoldResult
from evalcore.results import Result
from evalcore.wording import count, listing
from foldwise.tasks.links import report_page
from foldwise.tasks.run import Run, Scoring


def step(function: Callable[..., Any]) -> Task[..., Any]:
    """A task that fails with an expected error's plain message, and no traceback."""

    @wraps(function)
    def plainly(*args: Any, **kwargs: Any) -> Any:
        try:
            return function(*args, **kwargs)
        except FoldwiseError as error:
            return Failed(message=str(error), data=error)

    def run_name(parameters: dict[str, Any]) -> str:
        batch = parameters.get("batch")
        return f"train {batch.label}" if batch else function.__name__

    # The fold cache is evalcore's; Prefect's would hash the whole table for each task.
    return task(task_run_name=run_name, cache_policy=NO_CACHE, persist_result=False)(plainly)


@step
def load(run: Run) -> None:
    dataset, log = run.dataset, get_run_logger()
    log.info("Read %s from %s.", count(len(dataset), "row"), dataset.source)
    for line in (*dataset.decisions, *(repair.message for repair in dataset.repairs)):
        log.info(line)


@step
def split(run: Run) -> None:
    design = run.plan.design
    get_run_logger().info("Method: %s. %s", design.description, design.reason or "")


@step
def train(run: Run, batch: Batch, executor: Executor) -> list[FoldResult]:
    started = datetime.now(UTC)
    results = steps.train(run.plan, batch, executor, run.cache)
    log = get_run_logger()
    reused = sum(result.reused for result in results)
    processes = sorted({result.process for result in results if result.process})
    log.info(
        "%s from %s to %s%s; %s reused.",
        count(len(results) - reused, "fit"),
        started.isoformat(timespec="milliseconds"),
        datetime.now(UTC).isoformat(timespec="milliseconds"),
        f" in process {listing(processes)}" if processes else "",
        reused,
    )
    errors = {
        job.model.name: r.error for job, r in zip(batch.jobs, results, strict=True) if r.error
    }
    for model, error in errors.items():
        log.warning("%s failed: %s", model, error)
    return results


@step
def aggregate(run: Run, results: list[list[FoldResult]], executor: Executor) -> Evaluation:
    evaluation = steps.refit(run.plan, steps.assemble(run.plan, results), executor)
    get_run_logger().info(evaluation.result.verdict.text)
    return evaluation


@step
def score(scoring: Scoring) -> Evaluation:
    get_run_logger().info(scoring.evaluation.result.verdict.text)
    return scoring.evaluation


@step
def gate(evaluation: Evaluation, out: Path) -> Evaluation:
    judged, log = steps.judge(evaluation, out), get_run_logger()
    for checked in judged.result.gates:
        (log.info if checked.passed else log.error)(checked.message)
    return judged


@step
def report(evaluation: Evaluation, out: Path, executor: Executor | None) -> Result:
    result = steps.publish(evaluation, out, executor).result
    get_run_logger().info("Report: %s", report_page(result))
    return result
