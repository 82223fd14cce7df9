"""The table that `score` reads: a truth, and predictions that were made elsewhere."""

from contextlib import suppress

import numpy as np
import pandas as pd

from evalcore.core.dataset import Dataset, UserFrame
from evalcore.core.errors import InputError
from evalcore.core.predictions import BASELINE
from evalcore.core.target import ProblemName
from evalcore.core.wording import quoted
from evalcore.problems.classification.probability_columns import find_probabilities
from evalcore.tables.assembly.draft import Draft
from evalcore.tables.assembly.logged import Logged
from evalcore.tables.assembly.parts import EarlierPositive, FixedModels, Parts
from evalcore.tables.cells.arrays import loose_key
from evalcore.tables.cells.frames import Frames
from evalcore.tables.cells.numbers import are_whole
from evalcore.tables.columns.features import ColumnRequest
from evalcore.tables.columns.source import as_numbers
from evalcore.tables.files.reading import read_table
from evalcore.tables.options import PredictionOptions

_MOST_FEATURE_CELLS = 20_000_000  # features serve only the report's slices


def read_predictions(
    options: PredictionOptions, frames: Frames | None = None, earlier: EarlierPositive | None = None
) -> Dataset:
    """Every model is scored on the same rows: those that have a truth."""
    if not (options.scores or options.predictions or options.probabilities):
        raise InputError("Name the models' columns in --scores, --predictions or --probabilities.")
    frames = frames or Frames()
    table = read_table(options, options.truth, frames.data)
    parts = Parts(options, frames, FixedModels(only=True, earlier_positive=earlier))
    draft = Draft(table, options, parts.find_target(table, options.truth))
    parts.read_outcome(draft, _problem(draft, options))
    models = _models(draft, options, parts.labels)
    parts.read_logged(draft, models, required=options.unanswered == "drop")
    target, y = parts.make_target(draft)
    others = [n for n in table.columns if n != draft.target and n not in draft.notes.dropped]
    _read_features(draft, others)
    dataset = parts.finish(draft, target, y, others)
    if frames.data is None:
        return dataset
    return dataset.with_user_frame(UserFrame(frames.data.iloc[draft.rows, :0], (), "pandas"))


def _problem(draft: Draft, options: PredictionOptions) -> ProblemName | None:
    """Ratings of 1 to 5 look like classes, until the predictions turn out to be 3.7."""
    if options.problem:
        return options.problem
    if options.probabilities:
        return "multiclass"
    truth = as_numbers(draft.source(draft.target).quietly())
    if truth and len(pd.unique(truth.values[~np.isnan(truth.values)])) > 2:
        for name in map(draft.table.find, options.predictions):
            numbers = as_numbers(draft.source(name).quietly())
            if numbers and not are_whole(numbers.values):
                draft.notes.decide(
                    f"'{name}' holds fractions, so the problem is regression. "
                    "Override with --problem."
                )
                return "regression"
    return None


def _models(
    draft: Draft, options: PredictionOptions, labels: list[str] | None
) -> dict[str, Logged]:
    if labels is None and (options.scores or options.probabilities):
        raise InputError("Scores and probabilities need classes. For numbers, use --predictions.")
    find, spread = draft.table.find, find_probabilities(draft, options.probabilities, labels or [])
    models = [(name, Logged("scores", (name,))) for name in map(find, options.scores)]
    models += [(name, Logged("predictions", (name,))) for name in map(find, options.predictions)]
    models += [(name, Logged.of_classes(columns)) for name, columns in spread.items()]
    names = [name for name, _ in models]
    if BASELINE in map(loose_key, names):
        raise InputError(f"'{BASELINE}' names the built-in baseline. Rename that column.")
    if any(draft.target in model.columns for _, model in models):
        raise InputError(f"'{draft.target}' is the truth. It cannot be a model's column too.")
    if twice := {name for name in names if names.count(name) > 1}:
        raise InputError(f"{quoted(sorted(twice))} is given twice. Name each model once.")
    return dict(models)


def _read_features(draft: Draft, names: list[str]) -> None:
    cheap = len(names) * len(draft.rows) <= _MOST_FEATURE_CELLS and len(names) <= 500
    findings = list(draft.notes.findings)
    for name in names:
        draft.notes.dropped[name] = "not needed for scoring"
        # A doubt about a column that only slices the report must not stop the scoring.
        if cheap:
            with suppress(InputError):
                draft.read_features({name: ColumnRequest()})
    draft.notes.findings = findings
