"""All that a model is given: copies of what came up to an origin, and nothing later."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from evalcore.core.arrays import Array
from evalcore.core.dataset import Dataset
from evalcore.problems.forecasting.settings import SERIES, STEP, Settings


@dataclass(frozen=True, eq=False)
class Past:
    """Every array is series x steps, with NaN for what is not known, and ends at the origin."""

    values: Array
    columns: Mapping[str, Array]  # a category is its place in `levels`
    levels: Mapping[str, tuple[str, ...]]
    weights: Array | None = None
    first: int = 0  # the step that it starts at

    @staticmethod
    def of(dataset: Dataset, origin: int, names: Sequence[str]) -> "Past":
        series, steps = dataset.context[SERIES], dataset.context[STEP]
        rows, values = np.flatnonzero(steps <= origin), dataset.own[:, : origin + 1].copy()

        def laid_out(cells: Array) -> Array:
            table = np.full(values.shape, np.nan)
            table[series[rows], steps[rows]] = cells[rows]
            return table

        features, weights = dataset.features, dataset.weights
        return Past(
            values,
            {name: laid_out(as_numbers(features[name])) for name in names},
            {n: tuple(features[n].cat.categories) for n in names if features[n].dtype != float},
            laid_out(weights)
            if weights is not None and Settings.of(dataset.target).origins
            else None,
        )

    @property
    def origin(self) -> int:
        return self.first + self.values.shape[1] - 1

    def with_columns(self, names: Iterable[str]) -> "Past":
        return replace(self, columns={name: self.columns[name] for name in names})

    def between(self, first: int, origin: int, series: Array | slice = slice(None)) -> "Past":
        first = max(first, self.first)
        kept = series, slice(first - self.first, origin - self.first + 1)
        return replace(
            self,
            values=self.values[kept],
            columns={name: own[kept] for name, own in self.columns.items()},
            weights=None if self.weights is None else self.weights[kept],
            first=first,
        )


@dataclass(frozen=True, eq=False)
class Wanted:
    """The forecasts that are asked for. Each array has an entry for each."""

    series: Array
    ahead: Array  # steps after the origin
    known: Mapping[str, Array]  # as `Past.columns` holds them


def as_numbers(column: pd.Series) -> Array:
    if not isinstance(column.dtype, pd.CategoricalDtype):
        return column.to_numpy(float)
    return np.where(column.cat.codes < 0, np.nan, column.cat.codes)
