"""The order of the tasks inside a flow run, and the state that the run ends in."""

import logging
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import urlsplit

from prefect import Task
from prefect.futures import PrefectFuture, as_completed
from prefect.runtime import flow_run
from prefect.states import Failed, State
from prefect.task_runners import ThreadPoolTaskRunner
from prefect.utilities.annotations import quote

from evalcore.errors import FoldwiseError
from evalcore.execution.executor import Executor
from evalcore.results import Result
from evalcore.store.batches import BatchSummary
from foldwise.flows.orphans import end_with_serve
from foldwise.tasks import artifacts
from foldwise.tasks import evaluation as tasks
from foldwise.tasks.outcomes import failure
from foldwise.tasks.run import Run, Scoring


def evaluate(run: Run, executor: Executor) -> Result:
    loaded = _perform(tasks.load, [], run)
    planned = _perform(tasks.split, [loaded], run)
    trained = _train(run, executor, planned)
    run.tell("scoring")
    results = [future.result() for future in trained]
    aggregated = _perform(tasks.aggregate, trained, run, results, executor)
    run.tell("writing the report")
    return _conclude(aggregated, run.settings.out, executor)


def score(scoring: Scoring) -> Result:
    return _conclude(_perform(tasks.score, [], scoring), scoring.settings.out, None)


def settle(work: Callable[[], Result | BatchSummary]) -> Any:
    """What a flow returns: result.json's content, or a Failed state with the plain reason."""
    end_with_serve()
    try:
        outcome = work()
        if reason := failure(outcome):
            raise FoldwiseError(reason)
    except FoldwiseError as error:
        tasks.log(str(error), logging.ERROR)
        return Failed(message=str(error), data=error)
    return outcome.model_dump(mode="json")


def run_name() -> str:
    given = flow_run.parameters
    return given.get("name") or name_of(str(given.get("source", "")))


def name_of(source: str) -> str:
    """The file's stem, which leaves out any password in a URL."""
    path = urlsplit(source.rpartition("@")[2]).path if "://" in source else source
    return PurePosixPath(path).stem or "table"


def _perform(task: Task[..., Any], after: list[Any], *args: Any) -> State[Any]:
    """Quoting keeps Prefect from walking through a table or a list of predictions."""
    # It would walk through an upstream state's result too, and draw an edge from all inside it.
    edges = [up.model_copy(update={"data": True}) if isinstance(up, State) else up for up in after]
    state = task(*map(quote, args), wait_for=edges, return_state=True)
    state.result()  # raises what the task failed with
    return state


def _train(run: Run, executor: Executor, planned: State[Any]) -> list[PrefectFuture[Any]]:
    run.tell("training", 0)
    progress, done = artifacts.ProgressArtifact(run.spec.name), 0.0
    # One task more than there are workers, so that none idles while Prefect starts the next.
    with ThreadPoolTaskRunner[Any](max_workers=executor.workers + 1) as threads:
        try:
            batches = {
                threads.submit(
                    tasks.train,
                    {"run": quote(run), "batch": quote(batch), "executor": quote(executor)},
                    wait_for=[planned],  # type: ignore[list-item]
                ): batch
                for batch in run.plan.batches
            }
            for future in as_completed(list(batches)):
                future.result()
                done += run.share_of(batches[future])  # type: ignore[index]
                run.tell("training", done)
                progress.show(done)
        except BaseException as error:
            if not isinstance(error, Exception):  # cancelled: the threads must not wait for fits
                executor.close()
            raise
    progress.show(1.0, force=True)
    return list(batches)


def _conclude(evaluated: State[Any], out: Path, executor: Executor | None) -> Result:
    judged = _perform(tasks.gate, [evaluated], evaluated.result(), out)
    result: Result = _perform(tasks.report, [judged], judged.result(), out, executor).result()
    artifacts.show_result(result, out)
    return result
