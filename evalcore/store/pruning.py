"""Deleting old runs."""

from collections import defaultdict
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from evalcore.documents.result import Result
from evalcore.errors import InputError
from evalcore.spec.recording import STORED_SPEC
from evalcore.spec.yaml_file import read_yaml
from evalcore.store.attempts import attempt_file, list_attempts
from evalcore.store.files import locked
from evalcore.store.remote import is_remote, place, reaching
from evalcore.store.runs import RUN_ID, list_runs, name_folders, stored_entries
from evalcore.store.staging import RESULT_FILE, clear_abandoned, remove

_LONGEST_UPLOAD = timedelta(days=1)


def prune(out: Path, name: str | None, keep: int) -> list[Result]:
    """Delete all but the newest `keep` runs of each name, and return those deleted.

    Unless `keep` is 0, two kinds that `max_drop` compares with stay too: the last that passed its
    gates, and any that a kept run pinned. Failed attempts go with the runs of their time.
    """
    if keep < 0:
        raise InputError(f"Cannot keep {keep} runs. Give 0 or more.")
    if not (is_remote(out) or out.is_dir()):
        return []
    with reaching(out), locked(out):
        by_name, doomed = defaultdict(list), []
        for run in list_runs(out, name):
            by_name[run.name].append(run)
        for runs in by_name.values():
            passed = [run for run in runs if run.gates_passed]
            kept = runs[-keep:] + passed[-1:] if keep else []
            needed = {own for run in kept for own in (run.run_id, *_pinned(run))}
            doomed += [run for run in runs if run.run_id not in needed]
        for run in doomed:
            remove(place(str(run.run_dir)))
        for attempt in list_attempts(out, name):
            if sum(run.run_id > attempt.run_id for run in by_name[attempt.name]) >= keep:
                attempt_file(out, attempt).unlink(missing_ok=True)
        _clear_unfinished(out, name)
    return doomed


def _pinned(run: Result) -> list[str]:
    with suppress(InputError, AttributeError, TypeError):  # a spec that was edited by hand
        gates = read_yaml(place(str(run.run_dir)) / STORED_SPEC).get("gates", [])
        return [str(gate.get("reference")) for gate in gates]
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
