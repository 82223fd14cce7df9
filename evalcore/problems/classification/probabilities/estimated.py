"""Scores for the rows that have no label yet; or why no estimate of them can be trusted."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from evalcore.analysis.bands import bands
from evalcore.analysis.distances import of_shares
from evalcore.analysis.experiment import Experiment
from evalcore.analysis.moves import FALSE_ALARMS, column_shift
from evalcore.core.arrays import Array
from evalcore.core.dataset import Dataset, RowSetName
from evalcore.core.messages import Message, say
from evalcore.core.predictions import Predictions, taken
from evalcore.core.wording import percent
from evalcore.formats.base import Interval, Intervals
from evalcore.problems.classification.metrics import top
from evalcore.problems.classification.probabilities.trust import wandering
from evalcore.problems.classification.probabilities.unlabelled import Estimator

_MOST_MOVED, _COMMONEST_BANDS = 5, 12
_FEWEST_KNOWN = 20  # rows, to show what the model has been checked on
_MOST_UNKNOWN = 0.2  # the share of rows that may be unlike any of those
_OF_A_LIST = say("the top of a list is not estimated without labels")
_NOTHING_KNOWN = say(
    "nothing shows that the model suits these rows: give some rows with labels, or `reference_data`"
)


class Estimates:
    def __init__(self, experiment: Experiment) -> None:
        self._experiment, self._dataset = experiment, experiment.dataset
        self._predictions = {
            model: _in_context(parts["unlabelled"], self._dataset)
            for model, parts in experiment.answers.items()
            if "unlabelled" in parts and parts["unlabelled"].probabilistic
            if model not in experiment.errors
        }
        self._known: RowSetName = "labelled" if len(self._dataset) >= _FEWEST_KNOWN else "reference"

    def of(self, pending: Array) -> Intervals:
        """For the unlabelled rows that a mask picks."""
        metrics, found = self._experiment.measures.metrics, {}
        asked = {m: own.take(pending[own.rows]) for m, own in self._predictions.items()}
        asked = {model: predictions for model, predictions in asked.items() if len(predictions)}
        unlike = next(self._unlike(pending), None) if asked else None
        for model, predictions in asked.items():
            if why := unlike or self._unsteady[model]:
                found[model] = {m.name: Interval(value=None, reason=why) for m in metrics}
            else:
                of_rows = [metric for metric in metrics if metric.name not in top.NAMES]
                found[model] = {m.name: Interval(value=None, reason=_OF_A_LIST) for m in metrics}
                found[model] |= self._estimators[model].scores(predictions, of_rows)
        return found

    @cached_property
    def _estimators(self) -> dict[str, Estimator]:
        contexts, experiment = _moved_columns(self._dataset), self._experiment
        return {
            model: Estimator(experiment.on_new_rows(model), contexts, experiment.spec.seed)
            for model in self._predictions
        }

    @cached_property
    def _unsteady(self) -> dict[str, Message | None]:
        reasons: dict[str, Message | None] = dict.fromkeys(self._estimators)
        for model, estimator in self._estimators.items():
            checked = estimator.calibrated_in_order(self._times)
            if checked and (off := wandering(*checked)):
                reasons[model] = say(
                    "the meaning of the model's probabilities changes over time: in one stretch "
                    "of the labelled rows they are off by {error:.2f}, even when calibrated",
                    error=off,
                )
        return reasons

    @property
    def _times(self) -> Array:
        return (
            self._dataset.rows if self._dataset.roles.times is None else self._dataset.roles.times
        )

    def _unlike(self, pending: Array) -> Iterator[Message]:
        parts = self._dataset.row_sets
        if self._known not in parts:
            yield _NOTHING_KNOWN
            return
        known, waiting = parts[self._known].compared, parts["unlabelled"].compared
        assert known is not None and waiting is not None
        whose = say("the reference") if self._known == "reference" else say("the labelled rows")
        for name, checked in self._steady_columns.items():
            if share := _share_unknown(checked, waiting[name][pending]):
                yield say(
                    "{share} of these rows have a value of '{column}' unlike any in {known}, so "
                    "nothing shows how the model does on them",
                    share=percent(share),
                    column=name,
                    known=whose,
                )

    @cached_property
    def _steady_columns(self) -> dict[str, pd.Series]:
        """Not a counter, which moves on among the labelled rows too, nor a label's by-product."""
        known, waiting = (
            self._dataset.row_sets[part].compared for part in (self._known, "unlabelled")
        )
        assert known is not None and waiting is not None
        known = known[[name for name in waiting if name in known and waiting[name].nunique() > 1]]
        if self._known == "reference":
            return dict(known.items())
        known, half = known.take(np.argsort(self._times, kind="stable")), len(known) // 2
        return {
            name: column
            for name, column in known.items()
            if (_share_unknown(column[:half], column[half:]) or 0) < 0.5
        }


def _share_unknown(known: pd.Series, new: pd.Series) -> float | None:
    """Of rows beyond the known range or levels, if they are many, and more than chance makes."""
    values = known.dropna()
    if isinstance(known.dtype, pd.CategoricalDtype):
        unknown = new.notna() & ~new.isin(values.unique())
        alone = int((values.value_counts() == 1).sum())  # each would be unknown to the others
    else:
        unknown, alone = (new < values.min()) | (new > values.max()), min(2, len(values))
    share = float(unknown.mean())
    if share - alone / len(known) <= _MOST_UNKNOWN:
        return None
    move = of_shares(alone, len(known), int(unknown.sum()), len(new), FALSE_ALARMS)
    return share if move.beyond_chance else None


def _moved_columns(dataset: Dataset) -> tuple[Array, Array]:
    """For the labelled rows and for the others: which band of each moved column a row is in.

    A model that is well calibrated over all rows may not be in the part that the rows moved to.
    """
    before, now = (dataset.row_sets[part].compared for part in ("labelled", "unlabelled"))
    assert before is not None and now is not None
    # A column that is filled in with the label is still blank, or alike in every row.
    names = [name for name in before if len(before) and now[name].nunique() > 1]
    shifts = [column_shift(name, before[name], now[name], FALSE_ALARMS) for name in names]
    moved = sorted((own for own in shifts if own.beyond_chance), key=lambda own: -own.distance)
    blocks = [np.zeros((len(before) + len(now), 0), bool)]
    for found in moved[:_MOST_MOVED]:
        both = pd.concat([before[found.column], now[found.column]])
        codes = bands(both if both.dtype.kind == "f" else both.astype("category"))[0]
        blocks.append(codes[:, None] == np.argsort(-np.bincount(codes))[:_COMMONEST_BANDS])
    context = np.hstack(blocks)
    return context[: len(before)], context[len(before) :]


def _in_context(predictions: Predictions, dataset: Dataset) -> Predictions:
    """With their weights and prices. A row that has no weight yet is left out."""
    context = taken(dataset.row_sets["unlabelled"].context, predictions.rows)
    predictions = replace(predictions, context=context)
    return predictions if predictions.weights is None else predictions.take(predictions.weights > 0)
