"""The forms of the truth and of a model's outputs. The truth is rows x (duration, event seen)."""

from typing import NamedTuple

import numpy as np

from evalcore.core.arrays import Array
from evalcore.core.predictions import PREDICTIONS, SCORES, Outputs, Predictions

SURVIVAL = "survival"  # rows x times: the chance of no event by then; NaN where it is not known
FIT = "fit"  # a number that the risks of one fit share. Other fits' may be on another scale.


class FollowUp(NamedTuple):
    """A Target's `own`."""

    event: str  # the column
    label: str | None  # that means the event, where it is no plain yes
    times: tuple[float, ...]
    longest: float  # of the durations
    times_matter: bool = False  # whether the spec names them, or a metric that depends on them
    coarse: bool = False  # whether many rows are censored just when others have the event
    unit: str | None = None  # of the durations, by `duration_unit` or by the target's name


def split_truth(y: Array) -> tuple[Array, Array]:
    """The durations, and whether each ended in the event."""
    return y[:, 0], y[:, 1] > 0


def risk_outputs(risk: Array, survival: Array | None = None, fit: Array | None = None) -> Outputs:
    """A higher risk means an earlier event. It is the prediction, and a score on any scale."""
    named = {PREDICTIONS: risk, SCORES: risk, SURVIVAL: survival, FIT: fit}
    return {name: values for name, values in named.items() if values is not None}


def fits_of(predictions: Predictions) -> Array:
    """A code from 0 for each row. Only risks that share one may be compared."""
    fits = predictions.outputs.get(FIT, np.zeros(len(predictions), int))
    return np.unique(fits, return_inverse=True)[1]


def at_times(survival: Array, known: tuple[float, ...], wanted: tuple[float, ...]) -> Array:
    """The columns for the wanted times, and NaN for one that it lacks."""
    place = {time: at for at, time in enumerate(known)}
    padded = np.column_stack([survival, np.full(len(survival), np.nan)])
    return padded[:, [place.get(time, -1) for time in wanted]]


def written(time: float) -> str:
    return f"{time:.12g}"
