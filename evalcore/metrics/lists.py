"""Rows that are judged by their order within a list, such as a query's or a day's."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evalcore.core.arrays import Array
from evalcore.core.predictions import LISTS, Predictions


def list_of_each(predictions: Predictions) -> Array:
    """Codes from 0. A list that was predicted twice is two lists; with none, a test set is one."""
    import pandas as pd  # late, as --help loads the metrics

    if (lists := predictions.context.get(LISTS)) is None:
        sets = predictions.test_sets
        return np.zeros(len(predictions), int) if sets is None else pd.factorize(sets)[0]
    codes, rows = pd.factorize(lists)[0], predictions.rows
    if np.bincount(rows).max(initial=0) <= 1:
        return codes
    turn = pd.Series(rows).groupby(rows).cumcount().to_numpy()
    return pd.factorize(turn * (codes.max() + 1) + codes)[0]


@dataclass(frozen=True, eq=False)
class Ordered:
    """List after list, each from its highest score down. A tie is a run of equal scores."""

    order: Array  # of the predictions
    lists: Array  # at each place
    scores: Array

    @staticmethod
    def of(lists: Array, scores: Array) -> "Ordered":
        falling, count = np.argsort(-scores), max(len(lists), 1)
        # One sort of plain numbers takes a third of the time of `lexsort`.
        keys = np.sort(lists[falling] * np.int64(count) + np.arange(len(lists)))
        order = falling[keys % count]
        return Ordered(order, keys // count, scores[order])

    @cached_property
    def sizes(self) -> Array:
        return np.bincount(self.lists)

    @cached_property
    def starts(self) -> Array:
        return self.sizes.cumsum() - self.sizes

    @cached_property
    def above(self) -> Array:
        """How many rows of its list come before each place."""
        return np.arange(len(self.lists)) - self.starts[self.lists]

    @cached_property
    def tie_starts(self) -> Array:
        return np.flatnonzero((self.above == 0) | (self.scores != np.roll(self.scores, 1)))

    @cached_property
    def tie_sizes(self) -> Array:
        return np.diff(self.tie_starts, append=len(self.lists))

    def by_list(self, values: Array) -> Array:
        """Sums, over the last axis, of values that are in this order."""
        return np.add.reduceat(values, self.starts, axis=-1)

    def by_tie(self, values: Array) -> Array:
        return np.add.reduceat(values, self.tie_starts, axis=-1)

    def before_each_tie(self, sums: Array) -> Array:
        """From a sum for each tie, the total of the ties above it in its list."""
        before = sums.cumsum(axis=-1) - sums
        first = np.searchsorted(self.tie_starts, self.starts)[self.lists[self.tie_starts]]
        return before - before[..., first]
