"""What a logged classifier's columns may hold: labels, scores, or a probability for each class."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from evalcore.core.arrays import Array
from evalcore.core.errors import InputError
from evalcore.core.messages import Message, say
from evalcore.core.predictions import Predictions, outputs_of
from evalcore.core.seam.reading import GivenColumns, Logged
from evalcore.core.wording import quoted, sentences
from evalcore.problems.classification.probability_columns import (
    check_probabilities,
    find_probabilities,
    sum_to_one,
    without_overshoot,
)
from evalcore.tables.assembly.draft import Draft
from evalcore.tables.assembly.logged import LoggedNumbers, column_of_a_model, logged_values
from evalcore.tables.cells.arrays import DOUBTFUL, MISSING, distinct_text
from evalcore.tables.cells.levels import as_written, level_key, matcher
from evalcore.tables.cells.notes import excerpt
from evalcore.tables.cells.table import match_name
from evalcore.tables.columns.source import Source, as_numbers


@dataclass(frozen=True)
class LoggedLabels(Logged):
    known: tuple[str, ...]  # the truth's labels

    def read(self, source: Source) -> Array:
        """Spelled as the truth spells them."""
        if source.is_nested:
            raise InputError(
                say(
                    "'{name}' holds lists, not labels. Give one label in each cell.",
                    name=source.name,
                )
            )
        gaps = (MISSING | DOUBTFUL | source.conventions.na_values) - set(self.known)
        spellings, codes = distinct_text(source.cells, gaps)
        match = matcher(self.known)
        unknown: dict[str, str] = {}
        meant = [
            unknown.setdefault(level_key(text), as_written(text))
            if (at := match(text)) is None
            else self.known[at]
            for text in spellings
        ]
        return np.array([*meant, None], dtype=object)[codes]

    def predictions(
        self, draft: Draft, name: str, rows: Predictions, values: Array, like: Predictions | None
    ) -> Predictions:
        places = pd.Index(rows.target.classes).get_indexer(values[:, 0]).astype(np.int64)
        return rows.with_prediction(places).take(places >= 0)


class LoggedScores(LoggedNumbers):
    """For the positive class. The column does not say which that is."""

    def predictions(
        self, draft: Draft, name: str, rows: Predictions, values: Array, like: Predictions | None
    ) -> Predictions:
        if (target := rows.target).positive is None:
            raise InputError(
                say(
                    "--scores is for two classes, and '{name}' has {amount}. "
                    "Use --probabilities or --predictions.",
                    name=target.name,
                    amount=len(target.classes),
                )
            )
        if like is None or like.probabilistic:
            values = without_overshoot(draft, name, values)
        score = np.ravel(values)
        within = (score >= 0) & (score <= 1)
        probabilistic = like.probabilistic if like else bool(within.all())
        pair = [1 - score if probabilistic else -score, score]
        both = np.column_stack(pair if target.positive else pair[::-1])
        found = replace(rows, outputs=outputs_of(None, both, probabilistic))
        draft.notes.decide(_meaning(name, target.classes[target.positive], probabilistic))
        return found.take(within).at_threshold(0.5) if probabilistic else found


@dataclass(frozen=True)
class LoggedProbabilities(LoggedNumbers):
    labels: tuple[str, ...]  # the class of each column

    def predictions(
        self, draft: Draft, name: str, rows: Predictions, values: Array, like: Predictions | None
    ) -> Predictions:
        """Only the labelled rows are refused for a wrong sum. Of the others, such are left out."""
        classes = rows.target.classes
        spread = np.zeros((len(rows), len(classes)))
        spread[:, [*map(classes.index, self.labels)]] = without_overshoot(draft, name, values)
        rows = rows.take(sound := sum_to_one(spread) | (like is None))
        spread = check_probabilities(draft, name, spread[sound], rows.rows)
        found = replace(rows, outputs=outputs_of(spread.argmax(axis=1), spread, True))
        return found.at_threshold(0.5) if len(classes) == 2 else found


def find_logged(draft: Draft, given: GivenColumns) -> dict[str, Logged]:
    labels = tuple(draft.truth.categories)
    holds = given.holds or _held(draft, given.names, labels)
    if holds == "probabilities":
        return {
            name: LoggedProbabilities(tuple(columns.values()), tuple(columns))
            for name, columns in find_probabilities(draft, given.names, labels).items()
        }
    return {
        name: LoggedScores((name,)) if holds == "scores" else LoggedLabels((name,), labels)
        for name in (column_of_a_model(draft, written) for written in given.names)
    }


def score_columns(draft: Draft, models: Mapping[str, Logged]) -> dict[str, Array]:
    """Among the columns that have been read."""
    names = (model.columns[0] for model in models.values() if isinstance(model, LoggedScores))
    return {name: own for name in names if (own := logged_values(draft, name)) is not None}


def classes_spoken_of(draft: Draft, models: Mapping[str, Logged]) -> set[str]:
    """Whether or not a true label is one."""
    spreads = (model for model in models.values() if isinstance(model, LoggedProbabilities))
    more = {label for model in spreads for label in model.labels}
    for model in (model for model in models.values() if isinstance(model, LoggedLabels)):
        values = pd.Series(logged_values(draft, model.columns[0]))
        predicted = set(values.dropna().unique())
        if unknown := sorted(predicted - set(model.known) - more):
            binary = len(model.known) == 2 and draft.options.problem != "multiclass"
            refuse = binary or len(unknown) > max(len(predicted) / 2, 1)
            _tell_of_unknown(draft, model, values.isin(unknown).to_numpy(), refuse)
        more |= predicted
    return more


def _held(draft: Draft, written: Sequence[str], labels: tuple[str, ...]) -> str:
    columns, first = draft.table.columns, written[0]
    starting = 0 if match_name(first, columns) else sum(n.startswith(first) for n in columns)
    if written[1:] or (labels and starting >= len(labels)):
        return "probabilities"
    source = draft.aside().source(column_of_a_model(draft, first))
    if len(labels) > 2 or source.is_nested or not as_numbers(source):
        return "predictions"
    predicted = set(pd.Series(LoggedLabels((source.name,), labels).read(source)).dropna())
    return "predictions" if predicted <= set(labels) else "scores"


def _meaning(name: str, positive: str, probabilistic: bool) -> Message:
    if probabilistic:
        return say(
            "'{name}' is taken for the probability of '{label}', which is predicted from 0.5 up.",
            name=name,
            label=positive,
        )
    return say(
        "'{name}' goes outside 0 to 1, so it only ranks rows: higher means '{label}'.",
        name=name,
        label=positive,
    )


def _tell_of_unknown(draft: Draft, model: LoggedLabels, unknown: Array, refuse: bool) -> None:
    source = draft.source(model.columns[0])

    def problem(cells: Message) -> Message:
        return say(
            "'{name}' predicts {cells}, which '{target}' never holds.",
            name=source.name,
            cells=cells,
            target=draft.target,
        )

    if refuse:
        remedy = say(
            "Its classes are {classes}. Use the same labels, give scores in --scores, or set "
            "--problem.",
            classes=quoted(map(excerpt, model.known)),
        )
        raise source.refusal(unknown, lambda cells: sentences(problem(cells), remedy))
    remedy = say("It counts as a class with no true rows. Correct it if it is a misspelling.")
    draft.notes.warn("unknown_label", source.name, problem(source.cite(unknown)), remedy)
