"""How large a row's error is likely to be: a product of factors, one for each telling column.

It is a few arrays and no estimator, as one is fitted six times for each fit of each model.
"""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from evalcore.core.arrays import Array

_MOST_FACTORS = 6
_MOST_BANDS, _MOST_LEVELS = 20, 30
_FEWEST_ROWS = 15  # of a level, and about as many of a band
_CHANCE = 0.05  # that any column of noise gets a factor
_SMALLEST = 0.1  # of a factor, where a band happens to have next to no error


@dataclass(frozen=True, eq=False)
class Column:
    """Of a model's frame, as numbers."""

    place: int
    levels: tuple[str, ...] | None = None  # the common ones, if it holds no numbers

    def read(self, frame: pd.DataFrame) -> Array:
        cells = frame.iloc[:, self.place]
        if self.levels is None:
            values = pd.to_numeric(cells, errors="coerce").to_numpy(float, na_value=np.nan)
            return np.where(np.isfinite(values), values, np.nan)
        codes, found = pd.factorize(cells)
        places = np.append(pd.Index(self.levels).get_indexer([*map(str, found)]), -1)[codes]
        return np.where(places < 0, np.nan, places)


@dataclass(frozen=True, eq=False)
class Factor:
    column: Column | None  # None for the prediction itself
    knots: Array
    values: Array  # at each knot, and last for a gap or a rare level

    def at(self, cells: Array) -> Array:
        between = np.interp(cells, self.knots, self.values[:-1])
        return np.where(np.isnan(cells), self.values[-1], between)


@dataclass(frozen=True, eq=False)
class Banded:
    """A column of the held-out rows."""

    column: Column | None
    cells: Array
    band_of: Array  # a place in a Factor's values
    knots: Array

    @staticmethod
    def of(column: Column | None, cells: Array) -> "Banded":
        known = ~np.isnan(cells)
        starts = np.unique(cells[known])
        bands = int(np.clip(np.sqrt(known.sum()) / 4, 2, _MOST_BANDS))
        if len(starts) > bands and not (column and column.levels):
            cuts = np.quantile(cells[known], np.arange(bands) / bands, method="lower")
            cuts, times = np.unique(cuts, return_counts=True)
            # A value that fills a band, as zero often does, gets one of its own.
            after = np.searchsorted(starts, cuts[times > 1], "right")
            starts = np.union1d(cuts, starts[after[after < len(starts)]])
        band_of = np.where(known, np.searchsorted(starts, cells, "right") - 1, len(starts))
        knots = [np.median(cells[band_of == band]) for band in range(len(starts))]
        return Banded(column, cells, band_of, np.array(knots))


def banded_columns(frame: pd.DataFrame) -> list[Banded]:
    """Dates are left out, as the rows to come lie beyond them all."""
    found = []
    for place, dtype in enumerate(frame.dtypes):
        with suppress(TypeError, ValueError):  # such as lists in cells
            column = Column(place)
            if dtype.kind not in "biuf":
                counts = frame.iloc[:, place].value_counts().head(_MOST_LEVELS)
                common = counts.index[counts.to_numpy() >= _FEWEST_ROWS]
                column = Column(place, tuple(sorted({*map(str, common)})))
            if dtype.kind != "M" and not np.isnan(cells := column.read(frame)).all():
                found.append(Banded.of(column, cells))
    return found


def fit_factors(
    columns: list[Banded], sizes: Array, rows: Array, groups: Array | None
) -> tuple[tuple[Factor, ...], Array]:
    """From the sizes of these rows' errors; with the product of the factors for every row."""
    factors, spread, left = list[Factor](), np.ones(len(sizes)), list(columns)
    bands = {own: own.band_of[rows] for own in columns}
    groups = None if groups is None else groups[rows]
    while left and len(factors) < _MOST_FACTORS and sizes[rows].any():
        ratios = sizes[rows] / spread[rows]
        ratios = np.minimum(ratios / ratios.mean(), 10)  # one wild error must not make a factor
        ratios /= ratios.mean()
        tried = {own: _by_band(bands[own], len(own.knots) + 1, ratios, groups) for own in left}
        best = max(left, key=lambda own: tried[own][0])
        if tried[best][0] < -special.ndtri(_CHANCE / len(columns)):
            break
        left.remove(best)
        factors.append(Factor(best.column, best.knots, tried[best][1]))
        spread *= factors[-1].at(best.cells)
    return tuple(factors), spread


def _by_band(
    band_of: Array, bands: int, ratios: Array, groups: Array | None
) -> tuple[float, Array]:
    """How surely the bands differ, as a normal deviate; and their means, shrunk towards 1."""
    counts, excess = np.bincount(band_of, minlength=bands), np.bincount(band_of, ratios - 1, bands)
    between, freedom = (excess**2 / np.maximum(counts, 1)).sum(), np.count_nonzero(counts) - 1
    within = (((ratios - 1) ** 2).sum() - between) / max(len(ratios) - freedom - 1, 1)
    if groups is not None:  # rows of one group and band stray together
        sums = np.bincount(groups * bands + band_of, ratios - 1)
        together = sums**2 / np.maximum(counts, 1)[np.arange(len(sums)) % bands]
        within = max(within, together.sum() / (freedom + 1))
    if freedom < 1 or within <= 0 or between <= freedom * within:
        return -np.inf, np.ones(bands)
    f = between / freedom / within
    prior_rows = len(ratios) / (freedom + 1) / (f - 1)
    sureness = (np.cbrt(f) - 1 + 2 / (9 * freedom)) / np.sqrt(2 / (9 * freedom))  # Wilson-Hilferty
    return float(sureness), np.maximum(1 + excess / (counts + prior_rows), _SMALLEST)
