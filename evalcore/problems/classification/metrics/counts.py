"""The sums that the metrics of classes share: by class, by outcome and by rank."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import TypeVar

import numpy as np

from evalcore.core.arrays import Array
from evalcore.metrics.sample import Sample, ratio

T = TypeVar("T")
_FEW_ROWS = 500


class Counts(Sample):
    @property
    def positive(self) -> int | None:
        return self.predictions.target.positive

    @property
    def classes(self) -> int:
        return len(self.predictions.target.classes)

    @cached_property
    def _wrong(self) -> Array:
        return np.asarray(self.truth != self.predictions.prediction)

    @cached_property
    def confusion(self) -> Array:
        """weightings x truth x prediction: too large for resamples, with many classes."""
        cells = self.truth * self.classes + self.predictions.prediction
        counts = _sum_by(cells, self.weights, self.classes**2)
        return counts.reshape(-1, self.classes, self.classes)

    @cached_property
    def support(self) -> Array:
        return _sum_by(self.truth, self.weights, self.classes)

    @cached_property
    def _by_outcome(self) -> Array:
        """weightings x right or wrong x the true class."""
        keys = self.truth + self.classes * self._wrong
        return _sum_by(keys, self.weights, 2 * self.classes).reshape(-1, 2, self.classes)

    @property
    def tp(self) -> Array:
        return self._by_outcome[:, 0]

    @property
    def fn(self) -> Array:
        return self._by_outcome[:, 1]

    @cached_property
    def fp(self) -> Array:
        if self.classes == 2:
            return self.fn[:, ::-1]
        called = np.where(self._wrong, np.asarray(self.predictions.prediction), self.classes)
        return _sum_by(called, self.weights, self.classes + 1)[:, :-1]

    @cached_property
    def tn(self) -> Array:
        rest = self.total[:, None] - self.tp - self.fp - self.fn
        return np.where(rest > 1e-13 * self.total[:, None], rest, 0)  # less is left by rounding

    def ranks(self, label: int) -> Array:
        """0 for the class's highest score. Sorted once, since it costs more than all the rest."""
        known, key = self.predictions.derived, ("ranks", label)
        if key not in known:
            known[key] = np.unique(-self.scores[:, label], return_inverse=True)[1]
        return known[key]

    def by_rank(self, label: int, *, own: bool) -> Array:
        """weightings x ranks: the weight of the class's own rows, or of all rows, at each."""
        ranks = self.ranks(label)
        rows = np.flatnonzero(self.truth == label) if own else slice(None)
        return _sum_by(ranks[rows], self.weights[:, rows], ranks.max() + 1)

    def wins(self, label: int) -> Array:
        """For each other class, the pairs that this class's score ranks rightly. Ties are half."""
        own = self.by_rank(label, own=True)
        above = (own.cumsum(axis=1) - own / 2).take(self.ranks(label), axis=1)
        wins = _sum_by(self.truth, above * self.weights, self.classes)
        wins[:, label] = 0
        return wins

    @cached_property
    def aucs(self) -> tuple[Array, Array]:
        """Each class's against the rest; and the mean over every pair of classes."""
        against_rest, sums, pairs = [], 0, 0
        for label, own in enumerate(self.support.T):
            wins, rest = self.wins(label), self.support.sum(axis=1) - own
            against_rest.append(ratio(wins.sum(axis=1), own * rest))
            each = np.delete(ratio(wins, own[:, None] * self.support), label, axis=1)
            sums, pairs = sums + np.nansum(each, axis=1), pairs + np.isfinite(each).sum(axis=1)
        return np.stack(against_rest, axis=1), ratio(np.asarray(sums), np.asarray(pairs))


def of_counts(function: Callable[[Counts], T]) -> Callable[[Sample], T]:
    return partial(_on_counts, function)


def _on_counts(function: Callable[[Counts], T], sample: Sample) -> T:
    return function(sample.viewed_as(Counts))


def _sum_by(keys: Array, weights: Array, size: int) -> Array:
    if len(keys) < _FEW_ROWS:  # one call for all weightings; the sums are the very same
        cells = keys + size * np.arange(len(weights))[:, None]
        sums = np.bincount(cells.ravel(), weights.ravel(), minlength=size * len(weights))
    else:
        sums = np.stack([np.bincount(keys, row, minlength=size) for row in weights])
    return sums.reshape(len(weights), size).astype(float, copy=False)
