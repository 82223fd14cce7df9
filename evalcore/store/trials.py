"""Trials lie beside a name's other runs, but never stand for it."""

from collections.abc import Sequence
from typing import TypeVar

from evalcore.formats.attempt import Attempt
from evalcore.formats.result import Result
from evalcore.locale.languages import Language

Run = TypeVar("Run", bound=Result | Attempt)


def without_trials(runs: Sequence[Run]) -> list[Run]:
    return [run for run in runs if not run.trial]


def standing(runs: Sequence[Run]) -> list[Run]:
    """The runs of one name that a listing goes by: its trials only if it has nothing else."""
    return without_trials(runs) or list(runs)


def newest_language(runs: Sequence[Result | Attempt]) -> Language:
    return max(standing(runs), key=lambda run: run.run_id).language if runs else "en"


def latest_of_each(runs: Sequence[Run]) -> list[Run]:
    latest = {run.name: run for run in (*runs, *without_trials(runs))}
    return list(latest.values())
