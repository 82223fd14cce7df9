"""How far the columns and the predictions have moved from `reference_data`."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from evalcore.analysis.distances import Move
from evalcore.analysis.experiment import Experiment
from evalcore.analysis.moves import FALSE_ALARMS, column_shift, largest, moves_of, share_move
from evalcore.analysis.periods import calendar
from evalcore.core.arrays import Array
from evalcore.core.dataset import Dataset, RowSetName
from evalcore.core.messages import Message, say
from evalcore.core.predictions import Predictions
from evalcore.core.wording import n_rows
from evalcore.formats.changes import ColumnShift

_FEWEST_NEW_ROWS = 50
_FEWEST_TO_COMPARE = 20  # with fewer, half of a column's values can move within chance
_GONE = Move(
    1.0, 0.0, 0.0, say("the column is gone (if that is meant, take it out of the reference)")
)

_Masks = Mapping[RowSetName, Array]


@dataclass(frozen=True, eq=False)
class _Window:
    """Some rows of the table, as a mask over each of its row sets."""

    name: Message
    masks: _Masks


def measure_drift(experiment: Experiment) -> list[ColumnShift]:
    """Of the latest rows. More rows speak only of a drift that those are too few to show."""
    if "reference" not in experiment.dataset.row_sets:
        return []
    windows = _windows(experiment)
    measured = [list(_shifts(experiment, own, FALSE_ALARMS / len(windows))) for own in windows]
    shifts = [
        wider
        if wider.beyond_chance
        and not latest.beyond_chance
        and wider.distance <= latest.distance + (latest.chance or 0)
        else latest
        for latest, wider in zip(measured[0], measured[-1], strict=True)
    ]
    return sorted(shifts, key=lambda found: -found.distance)


def too_few_for_drift(dataset: Dataset) -> bool:
    """In the table, or in its reference."""
    rows = {name: len(own) for name, own in dataset.row_sets.items()}
    reference = rows.pop("reference", 0)
    return min(reference, sum(rows.values())) < _FEWEST_TO_COMPARE


def _windows(experiment: Experiment) -> list[_Window]:
    """With `by`, the latest period. Then the rows with no label; or all, if those are few."""
    when = calendar(experiment.spec, experiment.dataset)
    periods: dict[RowSetName, Array] = {"labelled": when.labelled, "unlabelled": when.unlabelled}
    periods = {part: own for part, own in periods.items() if len(own)}
    whole = {part: np.ones(len(own), bool) for part, own in periods.items()}
    rows = n_rows(_size(whole))
    wider = _Window(say("the {rows} of the whole table", rows=rows), whole)
    if len(when.unlabelled) >= _FEWEST_NEW_ROWS:
        name = say("the {rows} with no label", rows=n_rows(len(when.unlabelled)))
        wider = _Window(name, {"unlabelled": whole["unlabelled"]})
    if experiment.spec.by is None or not when.names:
        return [wider]
    for first in reversed(range(len(when.names))):
        masks = {part: own >= first for part, own in periods.items()}
        if _size(masks) >= _FEWEST_NEW_ROWS:
            break
    rows, period = n_rows(_size(masks)), when.name(first, len(when.names) - 1)
    latest = _Window(say("the {rows} in {period}", rows=rows, period=period), masks)
    return [latest, wider] if _size(wider.masks) > _size(masks) else [latest]


def _size(masks: _Masks) -> int:
    return sum(int(mask.sum()) for mask in masks.values())


def _shifts(experiment: Experiment, window: _Window, alarms: float) -> Iterator[ColumnShift]:
    parts = experiment.dataset.row_sets
    before = parts["reference"].compared
    assert before is not None
    now = pd.concat(
        own[mask]
        for part, mask in window.masks.items()
        if (own := parts[part].compared) is not None
    )
    models = {
        name: predictions
        for name, predictions in experiment.answers.items()
        if predictions.get("reference")
    }
    alarms /= max(1, before.shape[1] + len(models))
    rows = {"rows": window.name}
    for name in before:
        if name in now:
            yield column_shift(name, before[name], now[name], alarms).model_copy(update=rows)
        elif experiment.fits or parts["labelled"].logged:  # a fitted model fails if it needs it
            yield largest(name, [_GONE]).model_copy(update=rows)
    for model, predictions in models.items():
        known = [
            replace(own, truth=own.rows).take(mask[own.rows])  # only some have a truth to join
            for part, mask in window.masks.items()
            if (own := predictions.get(part)) and mask[own.rows].any()
        ]
        old = predictions["reference"]
        gaps = len(before) - len(old), len(before), len(now) - sum(map(len, known)), len(now)
        lost = share_move(say("rows with no usable prediction"), *gaps, alarms / 2)
        moves = [lost] if gaps[2] * gaps[1] > gaps[0] * gaps[3] else []
        if known:
            fitted = model in experiment.models
            moves.append(_of_predictions(old, Predictions.join(known), fitted, alarms / 2))
        shift = largest(say("predictions of {model}", model=model), moves)
        yield shift.model_copy(update=rows | {"model": model})


def _of_predictions(before: Predictions, now: Predictions, fitted: bool, alarms: float) -> Move:
    examining = now.target.kind.examining
    if move := examining.prediction_move(before, now, fitted, alarms):
        return move
    old, new = (examining.readable(own.target, np.asarray(own.prediction)) for own in (before, now))
    return max(moves_of(old, new, alarms), key=lambda move: (move.beyond_chance, move.distance))
