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

    def around(self, predictions: Predictions, frame: pd.DataFrame) -> Predictions:
        prediction = predictions.outputs[PREDICTIONS]
        spread = np.ones(len(prediction))
        for factor in self.factors:
            spread *= factor.at(factor.column.read(frame) if factor.column else prediction)
        below, above = spread * np.maximum(self.reach(prediction) + self.margin, 0)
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

    def shape(rows: Array) -> tuple[Bounds, Array]:
        factors, spread = fit_factors(columns, np.abs(errors), rows, groups)
        count = int(np.clip(len(rows) * (1 - coverage) / _MISSES_IN_A_BAND, 1, _MOST_BANDS))
        cuts = np.quantile(prediction[rows], np.arange(1, count) / count)
        band_of = np.searchsorted(cuts, prediction[rows])
        bands = [rows[band_of == band] for band in np.unique(band_of)]
        reaches = [
            offsets(errors[own] / spread[own], coverage, None if weights is None else weights[own])
            for own in bands
        ]
        knots = np.array([np.median(prediction[own]) for own in bands])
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
        beyond[inside] = np.maximum(-scaled - below, scaled - above)
    margin = conformal_quantile(beyond, coverage, weights, groups)
    # Where errors tie, as those of a tree on whole numbers do, rounding must not decide.
    slack = 1e-9 * float(whole.reaches.max())
    return replace(whole, margin=margin + slack, floor=bool(held_out.truth.min() >= 0))
