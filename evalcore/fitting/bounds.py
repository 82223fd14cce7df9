"""Conformal intervals around any model, from its errors inside its own training rows."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from evalcore.core.arrays import Array
from evalcore.core.dataset import Dataset
from evalcore.core.predictions import PREDICTIONS, Predictions
from evalcore.fitting.spread import Banded, Factor, banded_columns, fit_factors
from evalcore.metrics.conformal import conformal_quantile, fewest_errors, offsets, with_ends
from evalcore.resampling.units import Units

_PARTS = 5
_MISSES_IN_A_BAND, _MOST_BANDS = 15, 10


@dataclass(frozen=True, eq=False)
class Bounds:
    """An end is the prediction plus the row's spread times a reach. Saved models hold this."""

    factors: tuple[Factor, ...]  # of the spread
    knots: Array  # predictions, and at each of them ...
    reaches: Array  # ... how far below and how far above
    margin: float = 0.0  # added to both, so that the coverage comes out right
    floor: bool = False  # whether no truth was below 0
    zero_up_to: float = -np.inf  # up to this prediction, 0 is too common a truth to leave out

    def around(self, predictions: Predictions, frame: pd.DataFrame) -> Predictions:
        prediction = predictions.outputs[PREDICTIONS]
        spread = np.ones(len(prediction))
        for factor in self.factors:
            spread *= factor.at(factor.column.read(frame) if factor.column else prediction)
        below, above = spread * np.maximum(self.reach(prediction) + self.margin, 0)
        may_be_zero = prediction <= self.zero_up_to
        below = np.where(may_be_zero, np.maximum(below, prediction), below)
        above = np.where(may_be_zero, np.maximum(above, -prediction), above)
        return replace(
            predictions, outputs=with_ends(predictions.outputs, -below, above, self.floor)
        )

    def reach(self, prediction: Array) -> Array:
        return np.array([np.interp(prediction, self.knots, side) for side in self.reaches.T])


def fit_bounds(dataset: Dataset, held_out: Predictions, frame: pd.DataFrame) -> Bounds | None:
    """None of too few rows. `frame` has them as the model takes them.

    The margin is conformal: each row is measured against a shape that was fitted without it.
    """
    coverage, weights = dataset.target.coverage, held_out.weights
    assert coverage
    if len(held_out) < max(fewest_errors(coverage), 2):
        return None
    prediction = held_out.outputs[PREDICTIONS]
    errors = held_out.truth - prediction
    columns = [Banded.of(None, prediction), *([] if dataset.is_sparse else banded_columns(frame))]
    unit_of = Units.among(dataset, held_out.rows).of_row
    groups = None if dataset.roles.together is None else unit_of
    zero_up_to = _zero_up_to(held_out, coverage)

    def shape(rows: Array) -> tuple[Bounds, Array]:
        factors, spread = fit_factors(columns, np.abs(errors), rows, groups)
        count = int(np.clip(len(rows) * (1 - coverage) / _MISSES_IN_A_BAND, 1, _MOST_BANDS))
        cuts = np.quantile(prediction[rows], np.arange(1, count) / count)
        band_of = np.searchsorted(cuts, prediction[rows])
        bands = [rows[band_of == band] for band in np.unique(band_of)]
        knots, reaches = np.array([np.median(prediction[own]) for own in bands]), []
        for own, knot in zip(bands, knots, strict=True):
            scaled, counts = errors[own] / spread[own], None if weights is None else weights[own]
            below, above = offsets(scaled, coverage, counts)
            if knot <= zero_up_to:  # nothing lies below, so all of the misses may lie above
                above = max(conformal_quantile(scaled, coverage, counts), 0.0)
            reaches.append((below, above))
        return Bounds(factors, knots, np.abs(reaches)), spread

    part_of = (unit_of if unit_of.any() else np.arange(len(errors))) % _PARTS
    beyond = np.empty(len(errors))
    whole, spread = shape(np.arange(len(errors)))
    for part in np.unique(part_of):
        inside = part_of == part
        # A shape that is one number has nothing to overfit: the margin alone settles it.
        is_plain = not whole.factors and whole.reaches.min() == whole.reaches.max()
        other, scale = (whole, spread) if is_plain else shape(np.flatnonzero(~inside))
        below, above = other.reach(prediction[inside])
        scaled = errors[inside] / scale[inside]
        under = np.where(prediction[inside] <= zero_up_to, -np.inf, -scaled - below)
        beyond[inside] = np.maximum(under, scaled - above)
    margin = conformal_quantile(beyond, coverage, weights, groups)
    # Where errors tie, as those of a tree on whole numbers do, rounding must not decide.
    slack = 1e-9 * float(whole.reaches.max())
    floor = bool(held_out.truth.min() >= 0)
    return replace(whole, margin=margin + slack, floor=floor, zero_up_to=zero_up_to)


def _zero_up_to(held_out: Predictions, coverage: float) -> float:
    """Where many amounts are 0, as claims are, an end just above 0 would miss them all at once."""
    prediction, allowed = held_out.outputs[PREDICTIONS], (1 - coverage) / 2
    order = np.argsort(prediction)
    excess = ((held_out.truth[order] == 0) - allowed).cumsum()
    if held_out.truth.min() < 0 or excess[-1] <= 0:
        return -np.inf
    last = int(excess.argmax())
    return np.inf if (len(order) - last) * allowed < 1 else float(prediction[order[last]])
