"""What differed between the runs."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from evalcore.core.codes import INGREDIENTS
from evalcore.core.messages import Message, say
from evalcore.history.stored_run import StoredRun
from evalcore.spec.recording import INCIDENTAL

_NOT_LISTED = (*INCIDENTAL, "data", "target")  # a table is known by its cells, wherever it lay
_FOLDER = re.compile(r"^(?:[A-Za-z]:)?[/\\](?:.*[/\\])?")
_LONGEST = 160


def differences(runs: Sequence[StoredRun]) -> dict[str, dict[str, Message | None]]:
    """By run id: each key that differs, with that run's setting unless the default."""
    settings = [dict(_settings(run.keys)) for run in runs]
    found: dict[str, dict[str, Message | None]] = {run.result.run_id: {} for run in runs}
    for key in dict.fromkeys(key for own in settings for key in own):
        # A model's entry differs only between runs that have that model.
        having = [
            (run.result.run_id, own.get(key))
            for run, own in zip(runs, settings, strict=True)
            if key in own or not key.startswith("models.")
        ]
        if len({value for _, value in having}) > 1:
            for run_id, value in having:
                found[run_id][key] = _worded(key, value)
    results = [run.result for run in runs]
    tables = [own.provenance.cells for own in results]
    # Older runs have only the fingerprint of the columns that they used.
    tables = tables if all(tables) else [own.data.fingerprint for own in results]
    for what, marks in (
        ("data", tables),
        ("code", [own.provenance.code for own in results]),
        ("model", [own.provenance.fitted for own in results]),
        ("libraries", [own.provenance.versions for own in results]),
    ):
        numbers = dict.fromkeys(map(str, filter(None, marks)), 0)
        numbers = {mark: number for number, mark in enumerate(numbers, 1)}
        for result, mark in zip(results, marks, strict=True):
            if mark and len(numbers) > 1:
                found[result.run_id][what] = say(
                    "{what}: version {number}", what=INGREDIENTS[what], number=numbers[str(mark)]
                )
    return found


def _settings(keys: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    for key, value in keys.items():
        if key == "models" and isinstance(value, dict):
            yield key, ", ".join(sorted(map(str, value)))
            yield from ((f"{key}.{name}", _written(entry)) for name, entry in value.items())
        elif key not in _NOT_LISTED and (key, value) != ("seed", 0):
            yield key, _written(value)


def _written(value: Any) -> str:
    """Each checkout has the same code in another folder."""
    if isinstance(value, dict):
        entries = sorted(f"{key}: {_written(own)}" for key, own in value.items())
        return "{" + ", ".join(entries) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_written, value)) + "]"
    return _FOLDER.sub("", value) if isinstance(value, str) else json.dumps(value, default=str)


def _worded(key: str, value: str | None) -> Message | None:
    if value in (None, "{}"):
        return None
    shown = str(value) if len(str(value)) <= _LONGEST else f"{str(value)[:_LONGEST]}..."
    return say("{key}: {value}", key=key, value=shown)
