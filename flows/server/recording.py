"""How a flow run is recorded: its name, its parameters, and the state that it ends in."""

import os
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import urlsplit

from prefect import Flow
from prefect.runtime import flow_run

from evalcore.documents.batch import BatchSummary
from evalcore.documents.result import Result
from evalcore.errors import FoldwiseError
from evalcore.execution.local.orphans import exit_with
from evalcore.report.plain import failure
from evalcore.tables.files.sources import hide_password
from evalcore.wording import listing
from foldwise.flows.server import SERVE_PID, artifacts
from foldwise.tasks import P, R, plainly


class FailedOutcome(FoldwiseError):
    """The report is written, but a gate, a model or one of a batch's specs failed."""

    outcome: Result | BatchSummary


class _FlowWithSecrets(Flow[P, R]):
    def serialize_parameters(self, parameters: dict[str, Any]) -> dict[str, Any]:
        """What the server stores."""
        return _without_passwords(super().serialize_parameters(parameters))


def flow(function: Callable[P, R]) -> Flow[P, R]:
    """Prefect's decorator, with plain failures and no password on record."""
    if serve := os.environ.pop(SERVE_PID, None):  # this process was started to run the flow
        exit_with(int(serve))
    return _FlowWithSecrets(plainly(function), flow_run_name=_run_name, persist_result=False)


def conclude(outcome: Result | BatchSummary, out: Path) -> dict[str, Any]:
    """Show the outcome in the UI. A flow returns its JSON, or fails with the reason."""
    if isinstance(outcome, Result):
        artifacts.show_result(outcome, out)
    else:
        artifacts.show_batch(outcome, out)
    if reason := failure(outcome):
        error = FailedOutcome(reason)
        error.outcome = outcome
        raise error
    return outcome.model_dump(mode="json")


def _run_name() -> str:
    given = flow_run.parameters
    if "specs" in given:
        return f"batch of {listing(map(_stem, given['specs']), most=3)}"
    return str(given["name"] or given["options"].get("name") or _stem(given["source"]))


def _stem(source: str) -> str:
    """It leaves out any password in a URL."""
    path = urlsplit(source.rpartition("@")[2]).path if "://" in source else source
    return PurePosixPath(path).stem or "table"


def _without_passwords(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_passwords(item) for key, item in value.items()}
    return hide_password(value) if isinstance(value, str) else value
