"""Predictions under many weightings at once.

A metric is computed for every row of `draws` in one pass. That one form serves a plain score,
a bootstrap, a jackknife and the out-of-bag average. Undefined results are NaN here, and get their
reason from the metric before they reach a user.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evalcore.core.arrays import Array
from evalcore.core.predictions import Predictions


def ratio(top: Array, bottom: Array) -> Array:
    """top / bottom, and NaN where the bottom is zero."""
    return top / np.where(bottom > 0, bottom, np.nan)


def mean_of_defined(values: Array) -> Array:
    """The mean over the last axis, leaving out NaN."""
    return ratio(np.nansum(values, axis=-1), np.isfinite(values).sum(axis=-1))


@dataclass(frozen=True, eq=False)
class Sample:
    predictions: Predictions
    draws: Array  # weightings x predictions: how often each counts

    @staticmethod
    def whole(predictions: Predictions) -> "Sample":
        return Sample(predictions, np.ones((1, len(predictions))))

    @cached_property
    def weights(self) -> Array:
        """The draws times the user's weights."""
        predictions = self.predictions
        return (
            self.draws * predictions.relative_weights if predictions.target.weight else self.draws
        )

    @property
    def truth(self) -> Array:
        return self.predictions.truth

    @property
    def scores(self) -> Array:
        assert self.predictions.scores is not None
        return self.predictions.scores

    @property
    def positive(self) -> int | None:
        return self.predictions.target.positive

    @property
    def classes(self) -> int:
        return len(self.predictions.target.classes)

    @cached_property
    def total(self) -> Array:
        return self.weights.sum(axis=1)

    def mean(self, values: Array) -> Array:
        # einsum, unlike BLAS, adds in one order however many threads there are.
        return ratio(np.einsum("bn,n->b", self.weights, values), self.total)

    @cached_property
    def residuals(self) -> Array:
        return self.truth - self.predictions.prediction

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
        keys = self.truth + self.classes * (self.residuals != 0)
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
        called = np.where(
            self.residuals != 0, np.asarray(self.predictions.prediction), self.classes
        )
        return _sum_by(called, self.weights, self.classes + 1)[:, :-1]

    @cached_property
    def tn(self) -> Array:
        rest = self.total[:, None] - self.tp - self.fp - self.fn
        return np.where(rest > 1e-13 * self.total[:, None], rest, 0)  # less is left by rounding

    def ranks(self, label: int) -> Array:
        """0 for the class's highest score. Sorted once, since it costs more than all the rest."""
        known = self.predictions.ranks
        if label not in known:
            known[label] = np.unique(-self.scores[:, label], return_inverse=True)[1]
        return known[label]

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


def _sum_by(keys: Array, weights: Array, size: int) -> Array:
    return np.stack([np.bincount(keys, row, minlength=size) for row in weights]).astype(
        float, copy=False
    )
