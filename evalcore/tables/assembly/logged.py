"""Predictions that were made elsewhere, and stand in columns of the table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from evalcore.core.arrays import Array
from evalcore.core.errors import InputError
from evalcore.core.predictions import Predictions, outputs_of
from evalcore.core.target import Target
from evalcore.core.wording import quoted
from evalcore.problems.classification.probability_columns import (
    check_probabilities,
    find_probabilities,
    sum_to_one,
    without_overshoot,
)
from evalcore.tables.assembly.draft import Draft
from evalcore.tables.cells.arrays import DOUBTFUL, MISSING, distinct_text, filled
from evalcore.tables.cells.levels import as_written, level_key, matcher
from evalcore.tables.cells.notes import excerpt
from evalcore.tables.cells.table import match_name
from evalcore.tables.columns.source import Source, as_numbers, report_numbers


@dataclass(frozen=True)
class Logged:
    """One model's columns."""

    form: Literal["scores", "predictions", "probabilities"]
    columns: tuple[str, ...]
    labels: tuple[str, ...] = ()  # the class of each column of probabilities

    @staticmethod
    def of_classes(columns: Mapping[str, str]) -> "Logged":
        return Logged("probabilities", tuple(columns.values()), tuple(columns))


@dataclass(frozen=True)
class _Output:
    """The key of a model's column among a draft's arrays."""

    column: str


def find_logged(draft: Draft, written: str, labels: Sequence[str] | None) -> Logged:
    """What a `column` holds. `labels` is None for a numeric target."""
    columns = draft.table.columns
    starting = 0 if match_name(written, columns) else sum(n.startswith(written) for n in columns)
    if labels and starting >= len(labels):
        return Logged.of_classes(*find_probabilities(draft, [written], labels).values())
    if (name := draft.table.find(written)) == draft.target:
        raise InputError(f"'{name}' is the truth. It cannot be a model's column too.")
    source = draft.aside().source(name)
    if labels is None or len(labels) > 2 or source.is_nested or not as_numbers(source):
        return Logged("predictions", (name,))
    predictions = set(pd.Series(_labels(source, labels)).dropna())
    return Logged("predictions" if predictions <= set(labels) else "scores", (name,))


def read_logged(
    draft: Draft, models: Mapping[str, Logged], labels: Sequence[str] | None, required: bool
) -> None:
    """Into the draft's arrays. If `required`, a row that lacks any of them is left out."""
    for model in models.values():
        for name in model.columns:
            source, values = draft.source(name), np.empty(0)
            if labels is not None and model.form == "predictions":
                values = _labels(source, labels)
            elif len(draft.rows):
                values = _numbers(source)
            draft.arrays[_Output(name)] = values
            if required:
                draft.require(_Output(name), name, values, "missing_prediction")


def score_columns(draft: Draft, models: Mapping[str, Logged]) -> dict[str, Array]:
    """Those that do not say which class they are for, among the columns that were read."""
    names = (model.columns[0] for model in models.values() if model.form == "scores")
    return {name: draft.arrays[_Output(name)] for name in names if _Output(name) in draft.arrays}


def classes_spoken_of(
    draft: Draft, models: Mapping[str, Logged], labels: Sequence[str]
) -> tuple[str, ...]:
    """Whether or not a true label is one."""
    more = {label for model in models.values() for label in model.labels}
    for [name] in (model.columns for model in models.values() if model.form == "predictions"):
        values = pd.Series(draft.arrays[_Output(name)])
        predictions = set(values.dropna().unique())
        if unknown := sorted(predictions - set(labels) - more):
            binary = len(labels) == 2 and draft.options.problem != "multiclass"
            refuse = binary or len(unknown) > max(len(predictions) / 2, 1)
            _tell_of_unknown(draft, name, values.isin(unknown).to_numpy(), labels, refuse)
        more |= predictions
    return tuple(more)


def _tell_of_unknown(
    draft: Draft, name: str, unknown: Array, labels: Sequence[str], refuse: bool
) -> None:
    def problem(cells: str) -> str:
        return f"'{name}' predicts {cells}, which '{draft.target}' never holds."

    if refuse:
        raise draft.source(name).refusal(
            unknown,
            lambda cells: (
                f"{problem(cells)} Its classes are {quoted(map(excerpt, labels))}. Use "
                "the same labels, give scores in --scores, or set --problem."
            ),
        )
    remedy = "It counts as a class with no true rows. Correct it if it is a misspelling."
    draft.notes.warn("unknown_label", name, problem(draft.source(name).cite(unknown)), remedy)


def logged_predictions(
    draft: Draft, name: str, model: Logged, target: Target, like: Predictions | None = None
) -> Predictions:
    """Of the rows that have one. `like` is of the labelled rows, which alone are checked."""
    values = np.column_stack([draft.arrays[_Output(column)] for column in model.columns])
    rows = np.flatnonzero(~pd.isna(values).any(axis=1))
    values, blank = values[rows], np.zeros(len(rows), int)
    if model.form != "predictions" and (like is None or like.probabilistic):
        values = without_overshoot(draft, name, values)
    if model.form == "scores":
        return _from_scores(
            draft, name, Predictions(target, rows, blank, outputs_of(None, values)), like
        )
    if model.form == "predictions" and not target.classes:
        return Predictions(target, rows, blank, outputs_of(values[:, 0]))
    if model.form == "predictions":
        predictions = pd.Index(target.classes).get_indexer(values[:, 0]).astype(np.int64)
        return Predictions(target, rows, blank, outputs_of(predictions)).take(predictions >= 0)
    spread = np.zeros((len(rows), len(target.classes)))
    spread[:, [target.classes.index(label) for label in model.labels]] = values
    sound = sum_to_one(spread) | (like is None)
    spread = check_probabilities(draft, name, spread[sound], rows[sound])
    found = Predictions(
        target, rows[sound], blank[sound], outputs_of(spread.argmax(axis=1), spread, True)
    )
    return found.at_threshold(0.5) if target.problem == "binary" else found


def _from_scores(
    draft: Draft, name: str, given: Predictions, like: Predictions | None
) -> Predictions:
    target, score = given.target, np.ravel(given.scores)  # type: ignore[arg-type]
    if target.positive is None:
        raise InputError(
            f"--scores is for two classes, and '{target.name}' has {len(target.classes)}. "
            "Use --probabilities or --predictions."
        )
    within = (score >= 0) & (score <= 1)
    probabilistic = like.probabilistic if like else bool(within.all())
    pair = [1 - score if probabilistic else -score, score]
    both = np.column_stack(pair if target.positive else pair[::-1])
    found = Predictions(target, given.rows, given.truth, outputs_of(None, both, probabilistic))
    positive = target.classes[target.positive]
    draft.notes.decide(
        f"'{name}' is taken for the probability of '{positive}', which is predicted from 0.5 up."
        if probabilistic
        else f"'{name}' goes outside 0 to 1, so it only ranks rows: higher means '{positive}'."
    )
    return found.take(within).at_threshold(0.5) if probabilistic else found


def _numbers(source: Source) -> Array:
    if not source.is_nested and not filled(source.text).any():
        return np.full(len(source.rows), np.nan)
    numbers = None if source.is_nested else as_numbers(source, insist=True)
    if not numbers or numbers.dirty.sum() > np.isfinite(numbers.values).sum():
        remedy = "Labels go in --predictions, and need a truth of labels."
        if source.is_nested:
            raise InputError(f"'{source.name}' should hold numbers, but holds lists. {remedy}")
        raise source.refusal(
            filled(source.cells),
            lambda cells: f"'{source.name}' should hold numbers, but holds {cells}. {remedy}",
        )
    report_numbers(source, numbers)
    return np.where(np.isfinite(numbers.values), numbers.values, np.nan)


def _labels(source: Source, labels: Sequence[str]) -> Array:
    """Predicted labels, spelled as the truth spells them."""
    if source.is_nested:
        raise InputError(f"'{source.name}' holds lists, not labels. Give one label in each cell.")
    gaps = (MISSING | DOUBTFUL | source.conventions.na_values) - set(labels)
    spellings, codes = distinct_text(source.cells, gaps)
    match = matcher(labels)
    unknown: dict[str, str] = {}
    meant = [
        unknown.setdefault(level_key(text), as_written(text))
        if (at := match(text)) is None
        else labels[at]
        for text in spellings
    ]
    return np.array([*meant, None], dtype=object)[codes]
