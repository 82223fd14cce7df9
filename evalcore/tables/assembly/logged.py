"""Predictions that were made elsewhere, and stand in columns of the table."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from evalcore.core.arrays import Array
from evalcore.core.errors import InputError
from evalcore.core.messages import say
from evalcore.core.predictions import BASELINE, HIGH, LOW, Predictions
from evalcore.core.seam.reading import Clues, GivenColumns, Logged, Reading
from evalcore.core.target import Target
from evalcore.tables.assembly.draft import Draft
from evalcore.tables.assembly.logged_bounds import LoggedBounds
from evalcore.tables.cells.arrays import loose_key
from evalcore.tables.columns.given_numbers import given_numbers
from evalcore.tables.columns.source import Source


class LoggedNumbers(Logged):
    """One column, with a predicted number for each row."""

    def read(self, source: Source) -> Array:
        return given_numbers(source).finite()

    def predictions(
        self, draft: Draft, name: str, rows: Predictions, values: Array, like: Predictions | None
    ) -> Predictions:
        return rows.with_prediction(values[:, 0])


@dataclass(frozen=True)
class _Output:
    """The key of a model's column among a draft's arrays."""

    column: str


def column_of_a_model(draft: Draft, written: str) -> str:
    if (name := draft.table.find(written)) in draft.targets:
        raise InputError(
            say("'{name}' is the truth. It cannot be a model's column too.", name=name)
        )
    return name


def read_logged_models(draft: Draft, reading: Reading, clues: Clues) -> dict[str, Logged]:
    """Into the draft's arrays. A column that serves as the baseline comes last."""
    models: dict[str, Logged] = {}
    for written, given in clues.logged.items():
        for name, model in _named(written, given, reading.logged(draft, given)).items():
            if name in models:
                raise InputError(say("'{name}' is given twice. Name each model once.", name=name))
            models[name] = _with_bounds(draft, model, given)
    required = clues.only_logged and draft.options.unanswered == "drop"
    for model in models.values():
        read_logged(draft, model, required)
        draft.notes.dropped |= dict.fromkeys(model.columns, say("a model's predictions"))
    if (baseline := draft.options.baseline) and baseline.column:
        [models[BASELINE]] = reading.logged(draft, GivenColumns((baseline.column,))).values()
        read_logged(draft, models[BASELINE])
    return models


def read_logged(draft: Draft, model: Logged, required: bool = False) -> None:
    """If `required`, a row that has no prediction is left out."""
    for name in model.columns:
        draft.arrays[_Output(name)] = values = model.read(draft.source(name))
        if required:
            draft.require(_Output(name), name, values, "missing_prediction")


def logged_values(draft: Draft, column: str) -> Array | None:
    """None if it has not been read."""
    return draft.arrays.get(_Output(column))


def logged_predictions(
    draft: Draft, name: str, model: Logged, target: Target, like: Predictions | None = None
) -> Predictions:
    """Of the rows that have one, with no truth."""
    values = np.column_stack([draft.arrays[_Output(column)] for column in model.columns])
    keeps_point = isinstance(model, LoggedBounds) and draft.options.unanswered != "drop"
    rows = np.flatnonzero(~pd.isna(values[:, :-2] if keeps_point else values).any(axis=1))
    blank = Predictions(target, rows, np.zeros(len(rows), int))
    return model.predictions(draft, name, blank, values[rows], like)


def _with_bounds(draft: Draft, model: Logged, given: GivenColumns) -> Logged:
    if not (written := [name for end in (LOW, HIGH) if (name := getattr(given.entry, end, None))]):
        return model
    return LoggedBounds((*model.columns, *(column_of_a_model(draft, n) for n in written)), model)


def _named(written: str, given: GivenColumns, found: Mapping[str, Logged]) -> Mapping[str, Logged]:
    """A model with no name but its columns, as those of `score` are, is named by the table."""
    if given.holds and written == ",".join(given.names):
        if BASELINE in map(loose_key, found):
            raise InputError(say("'baseline' names the built-in baseline. Rename that column."))
        return found
    if len(found) > 1:
        raise InputError(
            say("The columns of '{name}' hold several models. Give each its own.", name=written)
        )
    return {written: next(iter(found.values()))}
