"""How a flow run is recorded: its name, its parameters, and the state that it ends in."""

import json
import logging
import os
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import wraps
from pathlib import Path
from typing import Any

from prefect import Flow, get_client
from prefect.context import FlowRunContext
from prefect.runtime import deployment, flow_run

from evalcore.core.errors import FoldwiseError
from evalcore.core.messages import verbatim
from evalcore.execution.local.orphans import exit_with
from evalcore.formats.batch import BatchSummary
from evalcore.formats.result import Result
from evalcore.locale.languages import in_language
from evalcore.pipeline.attempting import attempting
from evalcore.report.plain import failure
from foldwise.flows.server import SERVE_PID, artifacts, logs
from foldwise.flows.server.delivery import events_fault
from foldwise.flows.server.naming import run_name
from foldwise.flows.server.owners import claim
from foldwise.flows.server.secrets import refusing_secrets, without_secrets
from foldwise.tasks import P, R, log, plainly


class FailedOutcome(FoldwiseError):
    """The report is written, but a gate, a model or one of a batch's specs failed."""

    outcome: Result | BatchSummary


class _FlowWithSecrets(Flow[P, R]):
    def serialize_parameters(self, parameters: dict[str, Any]) -> dict[str, Any]:
        """What the server stores."""
        try:  # Prefect's own way imports all of FastAPI
            plain = json.loads(json.dumps(parameters))
        except (TypeError, ValueError, RecursionError):
            plain = super().serialize_parameters(parameters)
        return without_secrets(plain)


def flow(function: Callable[P, R]) -> Flow[P, R]:
    """Prefect's decorator, with plain failures and no password on record."""
    if serve := os.environ.pop(SERVE_PID, None):  # this process was started to run the flow
        exit_with(int(serve))

    @wraps(function)
    def recorded(*args: P.args, **kwargs: P.kwargs) -> R:
        _begin()
        try:
            return function(*args, **kwargs)
        except FoldwiseError as error:
            if _is_deployed():
                error.args = (logs.in_its_terms(str(error)),)
                error.mailed = verbatim(logs.in_its_terms(error.mailed))
            raise

    # A retry, which Prefect's settings may ask of every flow, would report and alert again.
    return _FlowWithSecrets(
        refusing_secrets(plainly(recorded)),
        flow_run_name=run_name,
        on_crashed=[logs.log_crash],
        persist_result=False,
        retries=0,
    )


def attempt(source: str, keys: dict[str, Any], out: Path) -> AbstractContextManager[None]:
    return attempting(source.strip(), keys, out, unattended=_is_deployed())


def conclude(outcome: Result | BatchSummary) -> dict[str, Any]:
    """Show the outcome in the UI. A flow returns its JSON, or fails with the reason."""
    with in_language(outcome.language):
        if isinstance(outcome, Result):
            artifacts.show_result(outcome)
        else:
            artifacts.show_batch(outcome)
    if reason := failure(outcome):
        error = FailedOutcome(reason)
        error.outcome = outcome
        raise error
    return outcome.model_dump(mode="json")


def _is_deployed() -> bool:
    """Started from the form, or by a schedule. To say no, Prefect would ask the server."""
    run = context.flow_run if (context := FlowRunContext.get()) else None
    return bool(run and (run.deployment_id or run.parent_task_run_id) and deployment.id)


def _begin() -> None:
    context = FlowRunContext.get()
    assert context and context.flow_run
    run = context.flow_run
    logs.follow(run.id, [*flow_run.parameters] if _is_deployed() else [])
    claim(client := get_client(sync_client=True), run)
    if run.run_count > 1:
        log(f"This is attempt {run.run_count}. The lines above are of earlier attempts.")
        artifacts.mark_as_retried(client, run.id)
    if (hidden := without_secrets(run.parameters)) != run.parameters:  # past the schema
        client.update_flow_run(run.id, parameters=hidden)
    if not run.parent_task_run_id and (fault := events_fault()):
        log(fault, logging.WARNING)
        logging.getLogger("evalcore").warning(fault)
