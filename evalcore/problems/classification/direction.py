"""Which class a column of scores is for, where the positive class was only our guess."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from evalcore.core.arrays import Array
from evalcore.core.dataset import Dataset
from evalcore.core.errors import InputError
from evalcore.core.messages import say
from evalcore.core.seam.reading import Clues, Logged
from evalcore.core.target import Target
from evalcore.formats.result import Result
from evalcore.problems.classification.labels import read_labels
from evalcore.problems.classification.logged_columns import LoggedScores, score_columns
from evalcore.store.trials import without_trials
from evalcore.tables.assembly.draft import Draft
from evalcore.tables.assembly.logged import read_logged
from evalcore.tables.cells.levels import NO, YES, level_key, matcher

if TYPE_CHECKING:
    from evalcore.core.seam.reading import EarlierRuns

_SURE = 2.5  # standard errors; noise runs that far the wrong way once in 160 tables
_PAIRS = (("0", "1"), ("false", "true"), ("no", "yes"), ("negative", "positive"), ("否", "是"))


def is_guess(classes: Sequence[str]) -> bool:
    """Whether no label says that it is the positive one. Beside 2, 1 does not say so."""
    keys = {level_key(label) for label in classes}
    affirming = keys & YES
    return len(affirming) != 1 or (affirming == {"1"} and not keys & {*NO, "-1"})


def other_class(label: str, is_positive: bool) -> tuple[str, ...]:
    """The one that a table of a single class lacks, if that can be told."""
    for pair in _PAIRS:
        if (key := level_key(label)) in pair:
            other = pair[1 - pair.index(key)]
            return (
                other.upper() if label.isupper() else other.title() if label.istitle() else other,
            )
    return (f"not {label}",) if is_positive else ()


def class_of_the_scores(
    draft: Draft, clues: Clues, logged: Mapping[str, Logged], target: Target, y: Array
) -> str | None:
    """The oldest evidence decides, so that a model that goes bad is never turned round."""
    if label := clues.earlier_runs and _in_earlier_runs(clues.earlier_runs, target):
        draft.notes.decide(
            say(
                "The positive class is '{label}', which the scores of earlier runs were for. "
                "Override with --positive.",
                label=label,
            )
        )
        return label
    scores, samples = score_columns(draft, logged), []
    if reference := clues.labelled_reference:
        samples.append((say("`reference_data`"), *_in_reference(reference, logged, target)))
    if len(times := draft.arrays.get("time", np.empty(0))):
        earliest = times <= np.quantile(times, 1 / 3)  # a model that goes bad was good at first
        samples.append((say("the earliest rows"), scores, np.where(earliest, y, -1)))
    for rows, own, truth in (*samples, (say("this table"), scores, y)):
        if (favoured := _favoured_class(own, truth)) is not None:
            draft.notes.decide(
                say(
                    "The positive class is '{label}', which higher scores go with in {rows}. "
                    "Override with --positive.",
                    label=target.classes[favoured],
                    rows=rows,
                )
            )
            return target.classes[favoured]
    return None


def check_direction(dataset: Dataset, name: str, earlier: EarlierRuns) -> None:
    """For an evaluation that was made before its folder was known."""
    target = dataset.target
    if target.positive is None or not dataset.notes.scores_chose_positive:
        return
    then, now = _in_earlier_runs(earlier, target), target.classes[target.positive]
    if then not in (None, now):
        raise InputError(
            say(
                "These scores were taken to be for '{now}', but those of earlier runs named "
                "'{name}' were for '{then}', so a model may have gone bad. Evaluate again, with "
                "the class that they are meant for in `positive`.",
                now=now,
                name=name,
                then=then,
            )
        )


def _in_earlier_runs(earlier: EarlierRuns, target: Target) -> str | None:
    """The positive class of the latest run in which logged scores ran the right way."""
    runs, unreadable = earlier()
    for run in reversed(without_trials(runs)):
        alike = run.data.target == target.name and set(run.data.classes) == set(target.classes)
        if alike and _logged_scores_worked(run):
            return run.data.positive
    if unreadable:
        raise InputError(
            say(
                "The run {run} cannot be read, so it is not known which class the scores were "
                "for. Name that class in `positive`.",
                run=unreadable[-1].name,
            )
        )
    return None


def _logged_scores_worked(run: Result) -> bool:
    logged = (model for model in run.models.values() if not model.estimator)
    aucs = (model.metrics.get("roc_auc") for model in logged)
    return any(auc and (auc.low or 0) > 0.5 for auc in aucs)


def _in_reference(
    reference: Draft, logged: Mapping[str, Logged], target: Target
) -> tuple[dict[str, Array], Array]:
    own = reference.aside()
    for model in logged.values():
        if isinstance(model, LoggedScores) and model.columns[0] in own.table.columns:
            with suppress(InputError):  # it is raised when drift reads the column
                read_logged(own, model)
    truth = read_labels(own, sure=True)
    places = [*map(matcher(target.classes), truth.categories), None]
    y = np.array([-1 if at is None else at for at in places])[truth.codes]
    return score_columns(own, logged), y


def _favoured_class(scores: Mapping[str, Array], y: Array) -> int | None:
    """The class, 0 or 1, that higher scores go with; None if none shows it, or two disagree."""
    favoured = {int(z > 0) for own in scores.values() if abs(z := _rank_sum_z(own, y)) > _SURE}
    return favoured.pop() if len(favoured) == 1 else None


def _rank_sum_z(scores: Array, y: Array) -> float:
    known = ~np.isnan(scores) & (y >= 0)
    ranks, y = pd.Series(scores[known]).rank().to_numpy(), y[known]
    if not (len(y) and np.ptp(ranks) and np.ptp(y)):
        return 0.0
    return float(np.corrcoef(ranks, y)[0, 1] * np.sqrt(len(y) - 1))
