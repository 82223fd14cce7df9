"""Folds keep the share of every label, and each label is searched for leaks."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.random import RandomState

from evalcore.core.arrays import Array
from evalcore.core.dataset import Dataset
from evalcore.core.messages import Message, say
from evalcore.core.seam.registry import problem_named
from evalcore.core.seam.splitting import Leak, Signal, Splitting
from evalcore.core.target import Target
from evalcore.resampling.units import unit_means

_LABELS_IN_A_SIGNAL = 8


class MultilabelSplitting(Splitting):
    stratifies = True

    def strata(self, y: Array, unit_of_row: Array, parts: int) -> Array:
        """Each label in turn, the rarest first, halves the strata that have enough of each side."""
        marks = _marks(y, unit_of_row)
        codes = np.zeros(len(marks), int)
        for marked in marks.T:
            with_it, units = np.bincount(codes, marked), np.bincount(codes)
            halved = np.minimum(with_it, units - with_it) >= 2 * parts
            codes = np.unique(2 * codes + (marked & halved[codes]), return_inverse=True)[1]
        return codes

    def dealt(self, y: Array, unit_of_row: Array, folds: int, random: RandomState) -> Array:
        """The rarest label goes first, to the folds with fewest of it (Sechidis et al., 2011)."""
        marks = _marks(y, unit_of_row)
        # Like units are dealt in a row, which spreads their other labels too.
        order = np.lexsort([random.permutation(len(marks)), *marks.T[::-1]])
        marks, fold_of = marks[order], np.full(len(marks), -1)
        for marked in (*marks.T, np.ones(len(marks), bool)):
            waiting = fold_of < 0
            sizes = np.bincount(fold_of[~waiting], minlength=folds)
            held = np.bincount(fold_of[marked & ~waiting], minlength=folds)
            first = np.lexsort([random.permutation(folds), sizes])
            turns = _turns(held[first], int((marked & waiting).sum()))
            fold_of[marked & waiting] = first[turns]
        return fold_of[np.argsort(order)]

    def why_untrainable(self, y: Array) -> Message | None:
        if learnable(y).any():
            return None
        return say(
            "No label has two training rows with it and two without. Use another method, or more "
            "rows."
        )

    def suffices_to_test(self, y: Array, counts: Array, fewest: float) -> bool:
        return bool((np.minimum(counts @ y, counts @ (1 - y)) > fewest).any())

    def copies_fitted(self, y: Array) -> int:
        return int(y.shape[1])

    def signal(self, y: Array) -> Signal:
        """The labels that divide the rows most evenly."""
        evenest = np.argsort(np.abs(y.mean(axis=0) - 0.5), kind="stable")[:_LABELS_IN_A_SIGNAL]
        return Signal(y[:, evenest].astype(float), np.ones(len(y)))

    def leaks(self, dataset: Dataset) -> Sequence[Leak]:
        search, found = problem_named("binary").splitting.leaks, list[Leak]()
        for at in np.flatnonzero(learnable(dataset.y)):
            name, y = dataset.target.classes[at], dataset.y[:, at].astype(int)
            target = Target(name, "binary", ("0", "1"), 1, weight=dataset.target.weight)
            found += search(replace(dataset, target=target, y=y)) or ()
        return found


def learnable(y: Array) -> Array:
    """Which labels have two rows on each side. Many estimators refuse fewer."""
    rows = y.sum(axis=0)
    return np.minimum(rows, len(y) - rows) >= 2


def _marks(y: Array, unit_of_row: Array) -> Array:
    """units x labels, the rarest first: whether a unit is on a label's rarer side.

    A group is on the side of the label if it has more than its share.
    """
    means = np.column_stack([unit_means(own, unit_of_row) for own in y.T])
    marks = means > means.mean(axis=0)
    marks ^= marks.mean(axis=0) > 0.5
    return marks[:, np.argsort(marks.sum(axis=0), kind="stable")]


def _turns(held: Array, count: int) -> Array:
    """The fold of each of so many more units. Each goes where there are fewest, or to the first."""
    low, high = int(held.min()), int(held.max()) + count
    while low < high:  # the highest level to which every fold can be filled
        level = (low + high + 1) // 2
        low, high = (level, high) if (level - held).clip(0).sum() <= count else (low, level - 1)
    more = (low - held).clip(0)
    more[np.flatnonzero(held <= low)[: count - more.sum()]] += 1
    when = np.concatenate([(np.arange(own) + 0.5) / max(own, 1) for own in more])
    return np.repeat(np.arange(len(held)), more)[np.argsort(when, kind="stable")]
