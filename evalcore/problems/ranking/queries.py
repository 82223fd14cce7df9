"""Each query's score. Tied rows give the mean over all their orders, in closed form."""

from functools import cached_property

import numpy as np

from evalcore.core.arrays import Array
from evalcore.core.predictions import PREDICTIONS, Predictions
from evalcore.metrics.lists import Ordered, list_of_each


class Queries:
    """Its methods give a value for each query. One with nothing relevant gets 0, as in trec_eval.

    `level` is the lowest relevant grade, and `k` how many places count; None is all.
    """

    def __init__(self, predictions: Predictions) -> None:
        self.of_row = list_of_each(predictions)
        self.ranked = Ordered.of(self.of_row, predictions.outputs[PREDICTIONS].astype(float))
        self._grades = predictions.truth[self.ranked.order].astype(float)
        self._known_ties: dict[float, tuple[Array, Array, Array, Array]] = {}

    @staticmethod
    def of(predictions: Predictions) -> "Queries":
        if Queries not in predictions.derived:
            predictions.derived[Queries] = Queries(predictions)
        return predictions.derived[Queries]

    def ndcg(self, k: int | None) -> Array:
        ranked = self.ranked
        discounts = 1 / np.log2(np.arange(ranked.sizes.max()) + 2.0)
        discounts[len(discounts) if k is None else k :] = 0
        gained, best = (ranked.by_list(own * discounts[ranked.above]) for own in self._gains)
        return _share(gained, best)

    def precision(self, level: float, k: int) -> Array:
        return self._hits(level, k) / k

    def recall(self, level: float, k: int) -> Array:
        return _share(self._hits(level, k), self.ranked.by_list(1.0 * (self._grades >= level)))

    def average_precision(self, level: float) -> Array:
        """McSherry and Najork (2008): the precision that a relevant row expects at each place."""
        size, relevant, before, passed = self._ties(level)
        found = before + 1 + passed * (relevant - 1) / np.maximum(size - 1, 1)
        precisions = relevant / size * found / (self.ranked.above + 1)
        return _share(*map(self.ranked.by_list, (precisions, 1.0 * (self._grades >= level))))

    def reciprocal_rank(self, level: float) -> Array:
        """In the first tie with a relevant row, each place has its chance to hold the first."""
        size, relevant, before, passed = ties = self._ties(level)
        may = np.flatnonzero((before == 0) & (relevant > 0) & (passed <= size - relevant))
        size, relevant, _, passed = (own[may] for own in ties)
        logs = np.log(np.arange(size.max(initial=0) + 1).clip(1)).cumsum()  # of factorials
        others = size - relevant
        none_yet = np.exp(logs[others] - logs[others - passed] + logs[size - passed] - logs[size])
        worth = none_yet * relevant / (size - passed) / (self.ranked.above[may] + 1)
        return np.bincount(self.ranked.lists[may], worth, len(self.ranked.sizes)).astype(float)

    @cached_property
    def _gains(self) -> tuple[Array, Array]:
        """At each place: as the model ranks the rows, and at best."""
        falling = np.unique(-self._grades)
        keys = self.ranked.lists * len(falling) + np.searchsorted(falling, -self._grades)
        return self._shared(self._grades), -falling[np.sort(keys) % len(falling)]

    def _shared(self, values: Array) -> Array:
        """Each place has the mean of its tie."""
        if len(sizes := self.ranked.tie_sizes) == len(values):
            return values
        return (self.ranked.by_tie(values) / sizes).repeat(sizes)

    def _hits(self, level: float, k: int) -> Array:
        chances = self._shared(1.0 * (self._grades >= level))
        return self.ranked.by_list(chances * (self.ranked.above < k))

    def _ties(self, level: float) -> tuple[Array, Array, Array, Array]:
        """For each place's tie: its rows, its relevant ones, those above it, and places passed."""
        if level in self._known_ties:
            return self._known_ties[level]
        ranked = self.ranked
        relevant, sizes = ranked.by_tie((self._grades >= level).astype(int)), ranked.tie_sizes
        passed = np.arange(len(ranked.lists)) - ranked.tie_starts.repeat(sizes)
        before = ranked.before_each_tie(relevant)
        ties = sizes.repeat(sizes), relevant.repeat(sizes), before.repeat(sizes), passed
        return self._known_ties.setdefault(level, ties)


def _share(part: Array, whole: Array) -> Array:
    return part / np.where(whole > 0, whole, 1)
