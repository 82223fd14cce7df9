"""A run's log: it ends with the true state, at its level, and speaks of the form's fields."""

import logging
from collections.abc import Collection
from typing import Any
from uuid import UUID

from prefect import Flow, State, runtime
from prefect.client.orchestration import SyncPrefectClient, get_client
from prefect.client.schemas import FlowRun
from prefect.client.schemas.actions import LogCreate

from foldwise.flows.form import in_form_terms

_FINISHED = "Finished in state "
_CANCELLED = "Flow run was cancelled."  # the engine's words; the runner sets the state later
_LEVELS = {"Failed": logging.ERROR, "Crashed": logging.ERROR, "Cancelled": logging.WARNING}
_forms: dict[str, Collection[str]] = {}  # by the id of each run of this process
_cancelled: set[str] = set()


def follow(run: UUID, form: Collection[str]) -> None:
    """`form` is empty unless a deployment started the run."""
    _forms[str(run)] = form


def in_its_terms(text: str) -> str:
    """As whoever started the current run would say it."""
    return in_form_terms(text, _forms.get(runtime.flow_run.id, ()))


def expect_cancellation(run: UUID) -> None:
    """The engine will take the signal for a crash."""
    _cancelled.add(str(run))


def write_last_line(client: SyncPrefectClient, run: UUID, state: State) -> None:
    """For a run whose own process cannot."""
    line = LogCreate(
        name="prefect.flow_runs",
        level=_LEVELS[str(state.name)],
        message=f"{_FINISHED}{state}",
        timestamp=state.timestamp,  # type: ignore[arg-type]
        flow_run_id=run,
    )
    client.create_logs([line])


def log_crash(flow: Flow[..., Any], flow_run: FlowRun, state: State) -> None:
    """A hook, which the runner or the worker calls when the run's process has died."""
    if str(flow_run.id) not in _forms:
        with get_client(sync_client=True) as client:
            write_last_line(client, flow_run.id, state)


def _corrected(record: logging.LogRecord) -> bool:
    text, run = record.getMessage(), str(getattr(record, "flow_run_id", ""))
    if text.startswith(("Running hook", "Hook ")) and repr(log_crash.__name__) in text:
        return False
    if run not in _forms:  # a flow of the user's own
        return True
    if record.name == "prefect.flow_runs":
        if run in _cancelled and text.startswith(("Crash detected", _FINISHED)):
            return False
        if text == _CANCELLED:
            expect_cancellation(UUID(run))
            text = f"{_FINISHED}Cancelled()"
    if text.startswith(_FINISHED):
        state = text.removeprefix(_FINISHED).partition("(")[0]
        record.levelno = _LEVELS.get(state, record.levelno)
        record.levelname = logging.getLevelName(record.levelno)
    record.msg, record.args = in_form_terms(text, _forms[run]), ()
    return True


def _without_traceback(record: logging.LogRecord) -> bool:
    """These notice a dead server before `serve` does, which then says so plainly."""
    record.exc_info = None
    return True


for _logger in ("prefect.flow_runs", "prefect.task_runs"):
    logging.getLogger(_logger).addFilter(_corrected)
for _observer in ("Cancelling", "Suspending"):
    logging.getLogger(f"prefect.FlowRun{_observer}Observer").addFilter(_without_traceback)
