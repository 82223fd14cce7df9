"""Work in hand, run as a flow: for the command, and for the specs of a batch.

The run has the deployed flow's name, but its table and workers are objects, which cannot be
parameters. Its one parameter is the source, without any password.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import httpx
from prefect import flow

from evalcore.execution.executor import Executor
from evalcore.results import Result
from evalcore.store.batches import BatchSummary
from evalcore.tables.sources import hide_password
from evalcore.wording import count
from foldwise.flows import pipeline
from foldwise.flows.batching import Specs
from foldwise.flows.cancelling import CancelWatch
from foldwise.tasks.artifacts import show_batch
from foldwise.tasks.run import Run, Scoring

Outcome = TypeVar("Outcome", Result, BatchSummary)


def evaluate(run: Run, executor: Executor) -> Result:
    return _as_flow(
        "evaluate", run.spec.name, run.spec.data, lambda: pipeline.evaluate(run, executor)
    )


def score(scoring: Scoring) -> Result:
    return _as_flow("score", scoring.spec.name, scoring.spec.data, lambda: pipeline.score(scoring))


def batch(specs: Specs) -> BatchSummary:
    title, source = f"batch of {count(len(specs.paths), 'spec')}", ", ".join(map(str, specs.paths))
    return _as_flow("batch", title, source, lambda: subflows(specs))


def subflows(specs: Specs) -> BatchSummary:
    def subflow(path: Path) -> Result:
        return _as_flow(
            "evaluate", path.stem, str(path), lambda: specs.evaluate(path, pipeline.evaluate)
        )

    summary = specs.each(subflow)
    show_batch(summary, specs.settings.out)
    return summary


def _as_flow(name: str, title: str, source: str, work: Callable[[], Outcome]) -> Outcome:
    """A failed gate or model fails the flow run, but still gives its outcome here."""
    outcomes: list[Outcome] = []
    watch = CancelWatch()

    def keep() -> Outcome:
        outcomes.append(work())
        return outcomes[0]

    @flow(name=name, flow_run_name=lambda: title, persist_result=False)
    def recorded(source: str) -> Any:
        watch.start()
        return pipeline.settle(keep)

    try:
        with watch:
            state = recorded(hide_password(source), return_state=True)
    except httpx.TransportError:
        if not outcomes:  # otherwise show the outcome first; the command then finds the server gone
            raise
    return outcomes[0] if outcomes else state.result()
