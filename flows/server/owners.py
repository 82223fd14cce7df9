"""Which process a flow run belongs to, so that one whose process is dead can be ended.

A process holds a lock file for as long as it lives, and labels its runs with that file's name.
"""

import atexit
import secrets
from collections.abc import Collection
from contextlib import suppress
from functools import cache
from pathlib import Path
from uuid import UUID

import httpx
from filelock import FileLock, Timeout
from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas import FlowRun, State, filters
from prefect.client.schemas.sorting import FlowRunSort, TaskRunSort
from prefect.states import Cancelled, Crashed

from foldwise.flows.server.embedded import make_home, server_home
from foldwise.flows.server.logs import write_last_line
from foldwise.flows.server.paging import every_page

_LABEL, _ATTEMPT = "foldwise.process", "foldwise.attempt"
_UNFINISHED = {"state": {"type": {"any_": ["PENDING", "RUNNING", "CANCELLING"]}}}
_REASON = (
    "Its process ended without a word: it was killed, or the machine went down. Finished folds are "
    "kept, so the next run carries on from them."
)


@cache
def own_lock() -> FileLock | None:
    """None where the home cannot be written to."""
    with suppress(OSError):
        make_home(home := server_home())
        file = _locks(home) / f"{_home_id(home)}-{secrets.token_hex(6)}"
        with _one_at_a_time(home):
            (lock := FileLock(file, thread_local=False)).acquire()
        atexit.register(file.unlink, missing_ok=True)
        return lock
    return None


def claim(client: SyncPrefectClient, run: FlowRun) -> None:
    owner = Path(lock.lock_file).name if (lock := own_lock()) else "?"
    with suppress(httpx.HTTPStatusError):  # an older server, whose runs are not ours to end
        client.update_flow_run_labels(run.id, {_LABEL: owner, _ATTEMPT: run.run_count})


def end_dead_runs(
    client: SyncPrefectClient, own_server: bool, runner_idle: bool, overdue: Collection[UUID] = ()
) -> set[UUID]:
    """A run with no label died before it could claim one.

    A runner ends its own runs a moment after their processes, and knows more of why. So those are
    only returned, and are ended by a later call that has them as `overdue`.
    """
    if not (ours := own_lock()):
        return set()
    home = server_home()
    only_ours = filters.FlowFilter.model_validate(
        {"name": {"any_": ["evaluate", "score", "batch"]}}
    )
    unfinished = filters.FlowRunFilter.model_validate(_UNFINISHED)
    runs = every_page(
        client.read_flow_runs,
        flow_filter=only_ours,
        flow_run_filter=unfinished,
        sort=FlowRunSort.ID_DESC,
    )
    with _one_at_a_time(home):
        alive = {file.name for file in _locks(home).iterdir() if _is_held(file)}
    alone = own_server and alive <= {Path(ours.lock_file).name}

    def is_dead(run: FlowRun) -> bool:
        if owner := _owner(run):
            return owner.startswith(_home_id(home)) and owner not in alive
        if run.work_pool_name or "out" not in run.parameters:  # a worker's, or not foldwise's
            return False
        return own_server and runner_idle if run.deployment_id else alone

    left_to_runner = set()
    for run in filter(is_dead, runs):
        if run.deployment_id and not runner_idle and run.id not in overdue:
            left_to_runner.add(run.id)
        # It may have ended well since it was read.
        elif (state := client.read_flow_run(run.id).state) and not state.is_final():
            _end(client, run.id, cancelled=state.is_cancelling())
    return left_to_runner


def _owner(run: FlowRun) -> str:
    """A run that is retried keeps the labels of its last attempt, until the new one claims it."""
    is_starting = run.state and run.state.is_pending()
    if is_starting or run.labels.get(_ATTEMPT, run.run_count) != run.run_count:
        return ""
    return str(run.labels.get(_LABEL, ""))


def _end(client: SyncPrefectClient, run: UUID, cancelled: bool) -> None:
    def state() -> State:
        return Cancelled() if cancelled else Crashed(message=_REASON)

    client.set_flow_run_state(run, state(), force=True)  # this frees its slot
    write_last_line(client, run, state())
    tasks = filters.TaskRunFilter.model_validate(_UNFINISHED | {"flow_run_id": {"any_": [run]}})
    for task in every_page(client.read_task_runs, task_run_filter=tasks, sort=TaskRunSort.ID_DESC):
        client.set_task_run_state(task.id, state(), force=True)


def _locks(home: Path) -> Path:
    (folder := home / "processes").mkdir(exist_ok=True)
    return folder


def _one_at_a_time(home: Path) -> FileLock:
    """Or a lock file that is made but not yet held would be taken for a dead one."""
    return FileLock(home / "processes.lock")


def _home_id(home: Path) -> str:
    """Another machine's runs may be on the same server, and its locks are not here."""
    with _one_at_a_time(home):
        if not (file := home / "id").exists() or not file.stat().st_size:
            file.write_text(secrets.token_hex(6), "utf-8")
        return file.read_text("utf-8")


def _is_held(file: Path) -> bool:
    try:
        FileLock(file, blocking=False).acquire().lock.release()
    except Timeout:
        return True
    file.unlink(missing_ok=True)
    return False
