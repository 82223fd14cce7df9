"""The tasks of an evaluation: load, split, train, aggregate, gate, report."""

import logging
from collections.abc import Callable
from datetime import UTC, datetime
from functools import wraps
from pathlib import Path
from typing import Any

from prefect import Task, get_run_logger, task
from prefect.cache_policies import NO_CACHE
from prefect.states import Cancelled, Failed

from evalcore import steps
from evalcore.errors import FoldwiseError
from evalcore.evaluation import Evaluation
from evalcore.execution.executor import Executor, Stopped
from evalcore.planning import Batch
from evalcore.records import FoldResult
from evalcore.results import Result
from evalcore.wording import count, listing
from foldwise.tasks.links import report_page, web_address
from foldwise.tasks.run import Run, Scoring
from foldwise.tasks.text import printable


def step(function: Callable[..., Any]) -> Task[..., Any]:
    """A task that fails with an expected error's plain message, and no traceback."""

    @wraps(function)
    def plainly(*args: Any, **kwargs: Any) -> Any:
        try:
            return function(*args, **kwargs)
        except Stopped as error:
            return Cancelled(message=str(error), data=error)
        except FoldwiseError as error:
            return Failed(message=str(error), data=error)

    def run_name(parameters: dict[str, Any]) -> str:
        batch = parameters.get("batch")
        return f"train {batch.label}" if batch else function.__name__

    # The fold cache is evalcore's; Prefect's would hash the whole table for each task.
    decorate = task(
        task_run_name=run_name,  # type: ignore[arg-type]
        cache_policy=NO_CACHE,
        persist_result=False,
    )
    return decorate(plainly)


def log(message: str, level: int = logging.INFO) -> None:
    get_run_logger().log(level, printable(message))


@step
def load(run: Run) -> None:
    dataset = run.dataset
    log(f"Read {count(len(dataset), 'row')} from {dataset.source}.")
    for line in (*dataset.decisions, *(repair.message for repair in dataset.repairs)):
        log(line)


@step
def split(run: Run) -> None:
    design = run.plan.design
    log(f"Method: {design.description}. {design.reason or ''}".strip())


@step
def train(run: Run, batch: Batch, executor: Executor) -> list[FoldResult]:
    started = _now()
    results = steps.train(run.plan, batch, executor, run.cache)
    reused = sum(result.reused for result in results)
    processes = sorted({result.process for result in results if result.process})
    where = f" in process {listing(processes)}" if processes else ""
    log(
        f"{count(len(results) - reused, 'fit')} from {started} to {_now()}{where}; {reused} reused."
    )
    outcomes = zip(batch.jobs, results, strict=True)
    for model, error in {job.model.name: r.error for job, r in outcomes if r.error}.items():
        log(f"{model} failed: {error}", logging.WARNING)
    return results


@step
def aggregate(run: Run, results: list[list[FoldResult]], executor: Executor) -> Evaluation:
    evaluation = steps.refit(run.plan, steps.assemble(run.plan, results), executor)
    log(evaluation.result.verdict.text)
    return evaluation


@step
def score(scoring: Scoring) -> Evaluation:
    log(scoring.evaluation.result.verdict.text)
    return scoring.evaluation


@step
def gate(evaluation: Evaluation, out: Path) -> Evaluation:
    judged = steps.judge(evaluation, out)
    for checked in judged.result.gates:
        log(checked.message, logging.INFO if checked.passed else logging.ERROR)
    return judged


@step
def report(evaluation: Evaluation, out: Path, executor: Executor | None) -> Result:
    result = steps.publish(evaluation, out, executor).result
    page = report_page(result)
    log(f"Report: {web_address(page, out) or page}")
    return result


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")
