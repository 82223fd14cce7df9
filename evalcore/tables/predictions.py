"""Predictions that were made elsewhere."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from evalcore.errors import InputError
from evalcore.records import BASELINE, Array, Dataset, Original, Predictions, Problem, Target
from evalcore.tables.cells import DOUBTFUL, MISSING, distinct_text, filled, loose_key
from evalcore.tables.columns import Source, as_numbers, report_numbers
from evalcore.tables.draft import Draft
from evalcore.tables.features import ColumnRequest
from evalcore.tables.files.reading import read_table
from evalcore.tables.levels import as_written, level_key, matcher
from evalcore.tables.notes import excerpt
from evalcore.tables.numbers import are_whole
from evalcore.tables.options import PredictionOptions
from evalcore.tables.outcome import make_target, read_outcome
from evalcore.tables.probabilities import check_probabilities, find_probabilities
from evalcore.wording import quoted

_MOST_FEATURE_CELLS = 20_000_000  # features serve only the report's slices


@dataclass(frozen=True)
class _Output:
    """The key of a model's column among a draft's arrays."""

    column: str


@dataclass(frozen=True)
class _ModelColumns:
    scores: list[str]
    predictions: list[str]
    probabilities: dict[str, dict[str, str]]  # model -> label -> column

    @property
    def columns(self) -> list[str]:
        spread = [column for columns in self.probabilities.values() for column in columns.values()]
        return [*self.scores, *self.predictions, *spread]


def read_predictions(
    options: PredictionOptions, frame: pd.DataFrame | None = None
) -> tuple[Dataset, dict[str, Predictions]]:
    """Every model is scored on the same rows: those that have a truth and all predictions."""
    if not (options.scores or options.predictions or options.probabilities):
        raise InputError("Name the models' columns in --scores, --predictions or --probabilities.")
    table = read_table(options, options.truth, frame)
    truth = table.find(options.truth)
    draft = Draft(table, options, truth)
    scores = [table.find(name) for name in options.scores]
    predicted = [table.find(name) for name in options.predictions]
    outcome = read_outcome(draft.source(truth), _problem(draft, options, predicted))
    draft.require("target", truth, outcome, "missing_target")
    draft.read_roles({"id": options.id, "group": options.group, "fold": options.fold})

    labels = outcome.categories.tolist() if isinstance(outcome, pd.Categorical) else []
    if not labels and (scores or options.probabilities):
        raise InputError("Scores and probabilities need classes. For numbers, use --predictions.")
    models = _ModelColumns(
        scores, predicted, find_probabilities(draft, options.probabilities, labels)
    )
    _check_names(models, truth)
    for name in models.columns:
        source = draft.source(name)
        values = _labels(source, labels) if labels and name in predicted else _numbers(source)
        draft.require(_Output(name), name, values, "missing_prediction")
        draft.notes.dropped[name] = "a model's predictions"

    more = _more_classes(draft, models, labels, options) if labels else ()
    target, y = make_target(truth, draft.arrays["target"], options, draft.notes, more)
    if scores and target.problem != "binary":
        raise InputError(
            f"--scores is for two classes, and '{truth}' has {len(target.classes)}. "
            "Use --probabilities or --predictions."
        )
    given = _assemble(draft, models, target, y)
    _read_features(draft)
    index_only = None if frame is None else Original(frame.iloc[draft.rows, :0], (), "pandas")
    return replace(draft.finish(target, y), original=index_only), given


def _problem(draft: Draft, options: PredictionOptions, predicted: list[str]) -> Problem | None:
    """Ratings of 1 to 5 look like classes, until the predictions turn out to be 3.7."""
    if options.problem:
        return options.problem
    if options.probabilities:
        return "multiclass"
    truth = as_numbers(draft.source(draft.target).quietly())
    if truth and len(pd.unique(truth.values[~np.isnan(truth.values)])) > 2:
        for name in predicted:
            numbers = as_numbers(draft.source(name).quietly())
            if numbers and not are_whole(numbers.values):
                draft.notes.decide(
                    f"'{name}' holds fractions, so the problem is regression. "
                    "Override with --problem."
                )
                return "regression"
    return None


def _check_names(models: _ModelColumns, truth: str) -> None:
    names = [*models.scores, *models.predictions, *models.probabilities]
    if BASELINE in map(loose_key, names):
        raise InputError(f"'{BASELINE}' names the built-in baseline. Rename that column.")
    if truth in models.columns:
        raise InputError(f"'{truth}' is the truth. It cannot be a model's column too.")
    if twice := {name for name in names if names.count(name) > 1}:
        raise InputError(f"{quoted(sorted(twice))} is given twice. Name each model once.")


def _numbers(source: Source) -> Array:
    numbers = None if source.is_nested else as_numbers(source, insist=True)
    if not numbers or numbers.dirty.sum() > np.isfinite(numbers.values).sum():
        held = "other values" if source.is_nested else source.cite(filled(source.cells))
        raise InputError(
            f"'{source.name}' should hold numbers, but holds {held}. "
            "Labels go in --predictions, and need a truth of labels."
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


def _more_classes(
    draft: Draft, models: _ModelColumns, labels: list[str], options: PredictionOptions
) -> tuple[str, ...]:
    """The classes that models speak of, whether or not a true label is one."""
    more = {label for columns in models.probabilities.values() for label in columns}
    for name in models.predictions:
        values = draft.arrays[_Output(name)]
        said = set(pd.unique(values))
        if unknown := sorted(said - set(labels) - more):
            cited = draft.source(name).cite(pd.Series(values).isin(unknown).to_numpy())
            problem = f"'{name}' predicts {cited}, which '{draft.target}' never holds."
            binary = len(labels) == 2 and options.problem != "multiclass"
            if binary or len(unknown) > max(len(said) / 2, 1):
                raise InputError(
                    f"{problem} Its classes are {quoted(map(excerpt, labels))}. Use the same "
                    "labels, give scores in --scores, or set --problem."
                )
            remedy = "It counts as a class with no true rows. Correct it if it is a misspelling."
            draft.notes.warn("unknown_label", name, problem, remedy)
        more |= said
    return tuple(more)


def _assemble(
    draft: Draft, models: _ModelColumns, target: Target, y: Array
) -> dict[str, Predictions]:
    def column(name: str) -> Any:
        return draft.arrays[_Output(name)]

    rows = np.arange(len(y))
    given = {}
    for name in models.scores:
        score = column(name)
        probabilistic = bool(score.min() >= 0 and score.max() <= 1)
        pair = [1 - score if probabilistic else -score, score]
        both = np.column_stack(pair if target.positive else pair[::-1])
        model = Predictions(target, rows, y, None, both, probabilistic)
        given[name] = model.at_threshold(0.5) if probabilistic else model
        draft.notes.decide(
            f"'{name}' is taken for the probability of '{target.classes[target.positive or 0]}', "
            "which is predicted from 0.5 up."
            if probabilistic
            else f"'{name}' goes outside 0 to 1, so it only ranks rows: higher means "
            f"'{target.classes[target.positive or 0]}'."
        )
    for name in models.predictions:
        values = column(name)
        if target.classes:
            values = pd.Index(target.classes).get_indexer(values).astype(np.int64)
        given[name] = Predictions(target, rows, y, values)
    for name, columns in models.probabilities.items():
        spread = np.column_stack(
            [column(columns[c]) if c in columns else np.zeros(len(y)) for c in target.classes]
        )
        spread = check_probabilities(draft, name, spread)
        model = Predictions(target, rows, y, spread.argmax(axis=1), spread, True)
        given[name] = model.at_threshold(0.5) if target.problem == "binary" else model
    return given


def _read_features(draft: Draft) -> None:
    others = [n for n in draft.table.columns if n != draft.target and n not in draft.notes.dropped]
    cheap = len(others) * len(draft.rows) <= _MOST_FEATURE_CELLS and len(others) <= 500
    findings = list(draft.notes.findings)
    for name in others:
        draft.notes.dropped[name] = "not needed for scoring"
        # A doubt about a column that only slices the report must not stop the scoring.
        if cheap:
            with suppress(InputError):
                draft.read_features({name: ColumnRequest()})
    draft.notes.findings = findings
