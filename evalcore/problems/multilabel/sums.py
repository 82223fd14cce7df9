"""The sums that the metrics of several labels share: by label, by rank, and within a row."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np

from evalcore.core.arrays import Array
from evalcore.metrics.sample import Sample, ratio

T = TypeVar("T")


class Tally(NamedTuple):
    """Each is weightings x labels."""

    tp: Array
    fp: Array
    fn: Array
    tn: Array

    @property
    def support(self) -> Array:
        return self.tp + self.fn

    @property
    def pooled(self) -> Tally:
        """As if all were one label."""
        return Tally(*(own.sum(axis=1, keepdims=True) for own in self))


class Ranked(NamedTuple):
    roc_auc: Array
    average_precision: Array


class Sums(Sample):
    def by_label(self, cells: Array) -> Array:
        # einsum, unlike BLAS, adds in one order however many threads there are.
        return np.einsum("bn,ln->bl", self.weights, np.ascontiguousarray(cells.T, float))

    @cached_property
    def support(self) -> Array:
        return self.by_label(self.truth)

    @cached_property
    def others(self) -> Array:
        return self.by_label(1 - self.truth)

    @property
    def called(self) -> Array:
        return np.asarray(self.predictions.prediction)

    @cached_property
    def tally(self) -> Tally:
        tp, fp = self.by_label(self.truth & self.called), self.by_label(self.called > self.truth)
        return Tally(tp, fp, self.support - tp, self.others - fp)

    @cached_property
    def each_ranked(self) -> Ranked:
        """weightings x labels."""
        each = [self._ranked(slice(at, at + 1)) for at in range(self.truth.shape[1])]
        return Ranked(*(np.column_stack(own) for own in zip(*each, strict=True)))

    @cached_property
    def all_ranked(self) -> Ranked:
        return self._ranked(slice(0, self.truth.shape[1]))

    def _ranked(self, labels: slice) -> Ranked:
        truth, scores = self.truth[:, labels], self.scores[:, labels]
        places = self._kept((labels.start, labels.stop), lambda: _places(truth, scores))
        sums = places @ self._by_row
        true, false = np.split(sums, [len(sums) // 3])
        passed, tied, found = false.cumsum(axis=0)[1::2], false[1::2], true.sum(axis=0)
        pairs = found * false.sum(axis=0)
        caught = true.cumsum(axis=0)
        precision = caught / np.maximum(caught + passed, 1e-300)
        return Ranked(
            1 - ratio((true * (passed - tied / 2)).sum(axis=0), pairs),
            np.where(pairs > 0, ratio((true * precision).sum(axis=0), found), np.nan),
        )

    @cached_property
    def _by_row(self) -> Array:
        return np.ascontiguousarray(self.weights.T)

    @property
    def ranks_in_row(self) -> tuple[Array, Array]:
        """Of each true label among all of its row's, and among the true ones. Ties go last."""

        def ranks() -> tuple[Array, Array]:
            import pandas as pd  # late, as --help loads the metrics

            true = self.truth == 1
            frames = map(pd.DataFrame, (self.scores, np.where(true, self.scores, np.nan)))
            of_all, of_true = (f.rank(axis=1, method="max", ascending=False) for f in frames)
            return np.where(true, of_all, 0), np.where(true, of_true, 0)

        return self._kept("in row", ranks)

    def _kept(self, key: Any, make: Callable[[], T]) -> T:
        known = cast(dict[Any, Any], self.predictions.derived)
        if key not in known:
            known[key] = make()
        return cast(T, known[key])


def _places(truth: Array, scores: Array) -> Any:
    """What adds up rows' weights by their place among the scores of the true cells, highest first.

    It has a line for the true cells at each such score; then, for the false cells, lines for those
    above each and those tied with it in turn, and a last line for those below all.
    """
    from scipy import sparse  # late, as --help loads the metrics

    (rows, width), true, falling = truth.shape, truth.ravel() == 1, -scores.ravel()
    cuts = np.unique(falling[true])
    above = np.searchsorted(cuts, falling)
    lines = np.where(true, above, len(cuts) + above + np.searchsorted(cuts, falling, "right"))
    cells = np.ones(len(lines)), lines, np.arange(rows + 1) * width
    return sparse.csc_array(cells, shape=(3 * len(cuts) + 1, rows))


def of_sums(function: Callable[[Sums], T]) -> Callable[[Sample], T]:
    return partial(_on_sums, function)


def _on_sums(function: Callable[[Sums], T], sample: Sample) -> T:
    return function(sample.viewed_as(Sums))
