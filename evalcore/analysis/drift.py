"""How far the columns and the predictions have moved from `reference_data`."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import special

from evalcore.analysis.distances import Move
from evalcore.analysis.experiment import Experiment
from evalcore.analysis.moves import FALSE_ALARMS, column_shift, largest, moves_of, share_move, went
from evalcore.analysis.periods import calendar
from evalcore.core.arrays import Array
from evalcore.core.dataset import RowSetName
from evalcore.core.predictions import Predictions
from evalcore.core.wording import count
from evalcore.formats.result import ColumnShift

_FEWEST_NEW_ROWS = 50
_GONE = Move(1.0, 0.0, 0.0, "the column is gone (if that is meant, take it out of the reference)")


@dataclass(frozen=True, eq=False)
class _Window:
    """Some rows of the table, as a mask over each part."""

    which: str
    masks: Mapping[RowSetName, Array]

    def __len__(self) -> int:
        return sum(int(mask.sum()) for mask in self.masks.values())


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


def _windows(experiment: Experiment) -> list[_Window]:
    """With `by`, the latest period. Then the rows with no label; or all, if those are few."""
    when = calendar(experiment.spec, experiment.dataset)
    periods: dict[RowSetName, Array] = {"labelled": when.labelled, "unlabelled": when.unlabelled}
    periods = {part: own for part, own in periods.items() if len(own)}
    whole = {part: np.ones(len(own), bool) for part, own in periods.items()}
    wider = _Window("of the whole table", whole)
    if len(when.unlabelled) >= _FEWEST_NEW_ROWS:
        wider = _Window("with no label", {"unlabelled": whole["unlabelled"]})
    if experiment.spec.by is None or not when.names:
        return [wider]
    for first in reversed(range(len(when.names))):
        masks = {part: own >= first for part, own in periods.items()}
        latest = _Window(f"in {when.name(first, len(when.names) - 1)}", masks)
        if len(latest) >= _FEWEST_NEW_ROWS:
            break
    return [latest, wider] if len(wider) > len(latest) else [latest]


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
    rows = {"rows": f"the {count(len(window), 'row')} {window.which}"}
    for name in before:
        if name in now:
            yield column_shift(name, before[name], now[name], alarms).model_copy(update=rows)
        elif experiment.fits or parts["labelled"].logged:  # a fitted model fails if it needs it
            yield largest(name, [_GONE]).model_copy(update=rows)
    for model, predictions in models.items():
        known = [
            own.take(mask[own.rows])
            for part, mask in window.masks.items()
            if (own := predictions.get(part)) and mask[own.rows].any()
        ]
        old = predictions["reference"]
        gaps = len(before) - len(old), len(before), len(now) - sum(map(len, known)), len(now)
        lost = share_move("rows with no usable prediction", *gaps, alarms / 2)
        moves = [lost] if gaps[2] * gaps[1] > gaps[0] * gaps[3] else []
        if known:
            fitted = model in experiment.models
            moves.append(_of_predictions(old, Predictions.join(known), fitted, alarms / 2))
        yield largest(f"predictions of {model}", moves).model_copy(update=rows)


def _of_predictions(before: Predictions, now: Predictions, fitted: bool, alarms: float) -> Move:
    target = now.target
    if not target.classes:
        return _of_numbers(before.prediction, now.prediction, alarms)
    # A fitted model is surer of its training rows, which would move the spread of its scores.
    if not fitted and target.positive is not None and now.scores is not None:
        old, new = (np.asarray(own.scores)[:, target.positive] for own in (before, now))
        return _of_numbers(old, new, alarms)
    old, new = _chances(before), _chances(now)
    changes = np.abs(new.mean(axis=0) - old.mean(axis=0))
    at = int(changes.argmax()) if target.positive is None else target.positive
    old, new = old[:, at], new[:, at]
    looks = len(target.classes) if target.positive is None else 1
    # Chances vary less than labels with the same mean, so the bound for labels holds for them.
    counts = round(old.sum()), len(old), round(new.sum()), len(new)
    move = share_move("", *counts, alarms / looks)
    if noise := np.append(old, new).std() * np.sqrt(1 / len(old) + 1 / len(new)):
        move = replace(move, p_value=float(2 * special.ndtr(-changes[at] / noise)))
    message = went(f"rows expected to be '{target.classes[at]}'", old.mean(), new.mean())
    return replace(move, distance=float(changes[at]), message=message).one_of(looks)


def _of_numbers(before: Array | None, now: Array | None, alarms: float) -> Move:
    [move] = moves_of(pd.Series(before), pd.Series(now), alarms)
    return move


def _chances(predictions: Predictions) -> Array:
    if predictions.probabilistic:
        return np.asarray(predictions.scores)
    return np.eye(len(predictions.target.classes))[predictions.prediction]
