"""Deleting old runs, but none that a gate still needs."""

from collections import defaultdict
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from evalcore.core.errors import FoldwiseError, InputError
from evalcore.core.messages import say
from evalcore.formats.result import Result
from evalcore.spec.gates import Gate
from evalcore.store.attempts import attempt_file, list_attempts
from evalcore.store.files import locked
from evalcore.store.references import DropCheck
from evalcore.store.remote import delete_file, entries, exists, for_each, is_remote, place, reaching
from evalcore.store.runs import (
    RUN_ID,
    history_page,
    name_folders,
    raise_failed_read,
    read_runs,
    stored_entries,
    stored_spec,
)
from evalcore.store.splits import split_of
from evalcore.store.staging import RESULT_FILE, clear_abandoned, remove
from evalcore.store.trials import without_trials

_LONGEST_UPLOAD = timedelta(days=1)
_GATES = TypeAdapter(list[Gate])


def prune(out: Path, name: str | None, keep: int) -> list[Result]:
    """Delete all but the newest `keep` runs of each name, and return those deleted.

    Unless `keep` is 0, the last that passed its gates stays too, and all that `max_drop` compares
    with. Trials are counted apart, so they push no other run out. Failed attempts go with the runs
    of their time. All is read before anything is deleted.
    """
    if keep < 0:
        raise InputError(say("Cannot keep {keep} runs. Give 0 or more.", keep=keep))
    if not (is_remote(out) or exists(out)):
        return []
    with reaching(out), locked(out):
        try:
            by_name, attempts = _runs_by_name(out, name, keep), list_attempts(out, name)
            doomed = []
            for runs in by_name.values():
                trials = [run.run_id for run in runs if run.trial]
                needed = {*_needed(without_trials(runs), keep), *trials[-keep:]} if keep else set()
                doomed += [run for run in runs if run.run_id not in needed]
            cut_off = _cut_off_uploads(out, name, {r.run_id for rs in by_name.values() for r in rs})
        except FoldwiseError as error:
            raise type(error)(say("Nothing was deleted. {why}", why=error.message)) from error
        remove(*(place(str(run.run_dir)) for run in doomed), *cut_off)
        for attempt in attempts:
            later = [run for run in by_name[attempt.name] if run.run_id > attempt.run_id]
            if len(later if attempt.trial else without_trials(later)) >= keep:
                delete_file(attempt_file(out, attempt))
        for parent in [] if is_remote(out) else name_folders(out, name):
            clear_abandoned(parent)
        for page in {history_page(out, each) for each in {*by_name, *(a.name for a in attempts)}}:
            if entries(page.parent) == [page]:
                delete_file(page)
    return doomed


def _runs_by_name(out: Path, name: str | None, keep: int) -> dict[str, list[Result]]:
    runs, unread = read_runs(out, name)
    raise_failed_read(unread)
    if keep and unread:  # a damaged run may be the one whose gates need the others
        raise next(iter(unread.values()))
    by_name = defaultdict(list)
    for run in runs:
        if place(str(run.run_dir)).parent.name == history_page(out, run.name).parent.name:
            by_name[run.name].append(run)  # and not a copy that the user keeps beside it
    return by_name


def _needed(runs: list[Result], keep: int) -> set[str]:
    specs = dict(zip((run.run_id for run in runs), for_each(stored_spec, runs), strict=True))
    gates = {run.run_id: _gates(run, specs[run.run_id]) for run in runs}
    splits = {run.run_id: split_of(run, specs[run.run_id]) for run in runs}
    kept = runs[-keep:] + [run for run in runs if run.gates_passed][-1:]
    # A run with no gates, or with another split, does not end the history that it joins.
    gated = {(run.data.question, splits[run.run_id]): run for run in runs if gates[run.run_id]}
    for (question, split), latest in gated.items():
        asking = [run for run in runs if run.data.question == question]
        alike = [run for run in asking if splits[run.run_id].is_like(split)]
        set_aside = {run.run_id for run in asking} - {run.run_id for run in alike}
        for gate in (gate for gate in gates[latest.run_id] if gate.max_drop is not None):
            pinned = None if gate.reference in set_aside else gate.reference
            check = DropCheck(gate.model_copy(update={"reference": pinned}), latest)
            found = check.references(alike)
            kept += found[-1:]
            for model in {model for run in (latest, *found[-1:]) for model in run.models}:
                kept += check.earliest(found, model)
    pins = {gate.reference for run in (*kept, *gated.values()) for gate in gates[run.run_id]}
    return {*filter(None, pins), *(run.run_id for run in kept)}


def _gates(run: Result, keys: dict[str, Any]) -> list[Gate]:
    try:
        return _GATES.validate_python(keys.get("gates", []))
    except ValidationError:
        raise InputError(
            say(
                "The gates in the spec of {run} are not understood. Restore that file, or "
                "upgrade foldwise if a newer one wrote it.",
                run=run.run_dir,
            )
        ) from None


def _cut_off_uploads(out: Path, name: str | None, finished: set[str]) -> list[Path]:
    old = f"{datetime.now(UTC) - _LONGEST_UPLOAD:%Y%m%d-%H%M%S}"
    return [
        folder
        for folder in (stored_entries(out, name) if is_remote(out) else [])
        if RUN_ID.fullmatch(folder.name) and folder.name < old and folder.name not in finished
        if folder / RESULT_FILE not in entries(folder)
    ]
