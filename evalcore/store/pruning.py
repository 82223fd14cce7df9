"""Deleting old runs, but none that a gate still needs."""

from collections import defaultdict
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from evalcore.documents.result import Result
from evalcore.errors import InputError
from evalcore.spec.model import ANCHOR_RUNS
from evalcore.spec.recording import STORED_SPEC
from evalcore.spec.yaml_file import read_yaml
from evalcore.store.attempts import attempt_file, list_attempts
from evalcore.store.files import locked
from evalcore.store.remote import delete_file, entries, is_remote, place, reaching
from evalcore.store.runs import RUN_ID, history_page, list_runs, name_folders, stored_entries
from evalcore.store.staging import RESULT_FILE, clear_abandoned, remove

_LONGEST_UPLOAD = timedelta(days=1)


def prune(out: Path, name: str | None, keep: int) -> list[Result]:
    """Delete all but the newest `keep` runs of each name, and return those deleted.

    Unless `keep` is 0, the last that passed its gates stays too, and all that `max_drop` compares
    with. Failed attempts go with the runs of their time.
    """
    if keep < 0:
        raise InputError(f"Cannot keep {keep} runs. Give 0 or more.")
    if not (is_remote(out) or out.is_dir()):
        return []
    with reaching(out), locked(out):
        by_name, doomed = defaultdict(list), []
        for run in list_runs(out, name):
            if place(str(run.run_dir)).parent.name == history_page(out, run.name).parent.name:
                by_name[run.name].append(run)  # and not a copy that the user keeps beside it
        for runs in by_name.values():
            needed = _needed(runs, keep) if keep else set()
            doomed += [run for run in runs if run.run_id not in needed]
        for run in doomed:
            remove(place(str(run.run_dir)))
        for attempt in (attempts := list_attempts(out, name)):
            if sum(run.run_id > attempt.run_id for run in by_name[attempt.name]) >= keep:
                delete_file(attempt_file(out, attempt))
        _clear_unfinished(out, name)
        for page in {history_page(out, each) for each in {*by_name, *(a.name for a in attempts)}}:
            if entries(page.parent) == [page]:
                delete_file(page)
    return doomed


def _needed(runs: list[Result], keep: int) -> set[str]:
    passed = [run for run in runs if run.gates_passed]
    kept = runs[-keep:] + passed[-1:]
    for question, latest in {run.data.question: run for run in runs}.items():
        if any("max_drop" in gate and not gate.get("reference") for gate in _gates(latest)):
            alike = [run for run in passed if run.data.question == question]
            kept += alike[:ANCHOR_RUNS] + alike[-1:]
    pinned = {str(gate.get("reference")) for run in kept for gate in _gates(run)}
    return pinned | {run.run_id for run in kept}


def _gates(run: Result) -> list[dict[str, Any]]:
    with suppress(InputError, ValueError, TypeError):  # a spec that was edited by hand
        return [*map(dict, read_yaml(place(str(run.run_dir)) / STORED_SPEC).get("gates", []))]
    return []


def _clear_unfinished(out: Path, name: str | None) -> None:
    if not is_remote(out):
        for parent in name_folders(out, name):
            clear_abandoned(parent)
        return
    old = f"{datetime.now(UTC) - _LONGEST_UPLOAD:%Y%m%d-%H%M%S}"
    for folder in stored_entries(out, name):
        is_old = RUN_ID.fullmatch(folder.name) and folder.name < old
        if is_old and not (folder / RESULT_FILE).exists():
            remove(folder)
