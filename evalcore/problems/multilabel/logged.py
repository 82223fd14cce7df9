"""Logged predictions of several labels: a column for each, or one column of tags."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from evalcore.core.arrays import Array
from evalcore.core.errors import InputError
from evalcore.core.messages import say
from evalcore.core.predictions import Predictions, outputs_of
from evalcore.core.seam.reading import Clues, GivenColumns, Logged
from evalcore.core.wording import n_rows, quoted
from evalcore.problems.multilabel.cells import Tags, tag_key, yes_or_no
from evalcore.tables.assembly.draft import Draft
from evalcore.tables.assembly.logged import LoggedNumbers, column_of_a_model
from evalcore.tables.cells.table import match_name
from evalcore.tables.columns.source import Source, as_numbers

_JOINERS = "_:.- "


@dataclass(frozen=True)
class LoggedColumns(LoggedNumbers):
    """In the order of the labels."""

    holds: str | None

    def read(self, source: Source) -> Array:
        in_words = not (self.holds or source.is_nested or as_numbers(source.quietly()))
        return (
            yes_or_no(source) if in_words or self.holds == "predictions" else super().read(source)
        )

    def predictions(
        self, draft: Draft, name: str, rows: Predictions, values: Array, like: Predictions | None
    ) -> Predictions:
        labels_alone = not self.holds and len(values) and np.isin(values, (0, 1)).all()
        if like.scores is None if like else self.holds == "predictions" or labels_alone:
            return rows.with_prediction((values >= 0.5).astype(np.int8))
        within = np.abs(values - 0.5).max(axis=1) <= 0.500001
        if like.probabilistic if like else within.all():
            found = replace(rows, outputs=outputs_of(None, values.clip(0, 1), probabilistic=True))
            return found.take(within).at_threshold(0.5)
        if self.holds == "probabilities":
            raise InputError(
                say(
                    "The probabilities of '{name}' lie outside 0 to 1 at {where}. Correct them, or "
                    "give them as --scores.",
                    name=name,
                    where=draft.table.where(draft.rows[rows.rows[~within]]),
                )
            )
        draft.notes.decide(say("'{name}' goes outside 0 to 1, so it only ranks rows.", name=name))
        return replace(rows, outputs=outputs_of(None, values))


@dataclass(frozen=True)
class LoggedTags(Logged):
    labels: tuple[str, ...]

    def read(self, source: Source) -> Array:
        """Each row's labels, packed into bytes."""
        tags = Tags.of(source)
        matrix, blank = tags.matrix(self.labels), tags.codes < 0
        cells = np.array([row.tobytes() for row in (matrix == 1).astype(np.int8)], object)
        if () in tags.sets or tags.listed or blank.all():
            cells[blank] = None
        elif blank.any():
            source.notes.decide(
                say(
                    "'{name}' is blank in {rows}, which is taken to mean that it gives no label.",
                    name=source.name,
                    rows=n_rows(int(blank.sum())),
                )
            )
        return cells

    def predictions(
        self, draft: Draft, name: str, rows: Predictions, values: Array, like: Predictions | None
    ) -> Predictions:
        called = np.frombuffer(b"".join(values[:, 0]), np.int8).reshape(-1, len(self.labels))
        return rows.with_prediction(called.copy())


def find_logged(draft: Draft, given: GivenColumns) -> dict[str, Logged]:
    labels, columns = draft.legend, _other_columns(draft)
    named = [match_name(name, draft.table.columns) for name in given.names]
    if all(named) and len(named) == len(labels) and not any(_holds_tags(draft, n) for n in named):
        own = [column_of_a_model(draft, name) for name in given.names]
        prefix = _shared_prefix(own)
        if lacking := [label for label, c in _by_label(prefix, labels, own).items() if not c]:
            raise _no_columns(draft, prefix, lacking)
        given, columns = replace(given, names=(prefix,)), own
    models: dict[str, Logged] = {}
    for written in given.names:
        found = _by_label(written, labels, columns)
        if all(found.values()):
            name = written.strip(_JOINERS) or "model"
            models[name] = LoggedColumns(tuple(map(str, found.values())), given.holds)
        elif given.holds in (None, "predictions") and match_name(written, draft.table.columns):
            _check_tags(draft, name := column_of_a_model(draft, written))
            models[name] = LoggedTags((name,), labels)
        else:
            raise _no_columns(draft, written, [label for label in labels if not found[label]])
    return models


def tags_spoken_of(draft: Draft, clues: Clues, known: Sequence[str]) -> list[str]:
    """By logged models. A tag that no row has tonight can still be wrongly predicted."""
    found, keys, columns = [], set(map(tag_key, known)), _other_columns(draft)
    for written in (name for given in clues.logged.values() for name in given.names):
        if column := match_name(written, columns):
            own = [*Tags.of(draft.source(column)).spellings] if _holds_tags(draft, column) else []
        else:
            starting = [n for n in columns if n.startswith(written) and written[-1:] in _JOINERS]
            own = [name[len(written) :] for name in starting if _holds_chances(draft, name)]
        found += own if not keys or keys.intersection(map(tag_key, own)) else []
    return found


def _other_columns(draft: Draft) -> list[str]:
    return [name for name in draft.table.columns if name not in draft.targets]


def _holds_tags(draft: Draft, column: str | None) -> bool:
    source = draft.source(str(column)).quietly()
    if not source.is_nested and as_numbers(source):
        return False
    try:
        yes_or_no(source)
    except InputError:
        return True
    return False


def _holds_chances(draft: Draft, column: str) -> bool:
    source = draft.source(column).quietly()
    numbers = None if source.is_nested else as_numbers(source)
    return bool(numbers and not (np.abs(numbers.values - 0.5) > 0.500001).any())


def _shared_prefix(names: Sequence[str]) -> str:
    """Up to a joiner, so that `p_cat` and `p_cow` keep their c."""
    shared = os.path.commonprefix(list(names))  # noqa: RUF071 - these are not paths
    return re.sub(f"[^{re.escape(_JOINERS)}]*$", "", shared)


def _by_label(prefix: str, labels: Sequence[str], columns: list[str]) -> dict[str, str | None]:
    """The truth's columns may have a prefix of their own, as `true_happy` beside `p_happy`."""
    skip = len(_shared_prefix(labels))

    def column(label: str) -> str | None:
        ways = (prefix + joiner + own for own in (label, label[skip:]) for joiner in ("", "_"))
        return next(filter(None, (match_name(way, columns) for way in ways)), None)

    return {label: column(label) for label in labels}


def _check_tags(draft: Draft, column: str) -> None:
    known = set(map(tag_key, draft.legend))
    tags = Tags.of(draft.source(column)).spellings
    if unknown := [tag for tag in tags if tag_key(tag) not in known]:
        raise InputError(
            say(
                "'{name}' predicts {tags}, and the labels are {labels}. Give a column of those "
                "tags, or the prefix of one column for each.",
                name=column,
                tags=quoted(unknown, most=3),
                labels=quoted(draft.legend),
            ),
            mailed=say("'{name}' predicts tags that are not among the labels.", name=column),
        )


def _no_columns(draft: Draft, prefix: str, lacking: Sequence[str]) -> InputError:
    return InputError(
        say(
            "{table} has no column {columns}. A model needs one for each label, named as the label "
            "after one prefix.",
            table=draft.table.name,
            columns=quoted(prefix + label for label in lacking),
        )
    )
