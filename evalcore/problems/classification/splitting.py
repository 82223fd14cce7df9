"""Folds keep the shares of the classes, and a model needs two classes to learn from."""

from collections.abc import Sequence

import numpy as np

from evalcore.core.arrays import Array
from evalcore.core.dataset import Dataset
from evalcore.core.messages import Message, say
from evalcore.core.seam.splitting import Leak, Signal, Splitting
from evalcore.resampling.units import quantile_strata, unit_means

_CLASSES_IN_A_SIGNAL = 8


class MulticlassSplitting(Splitting):
    stratifies = True

    def strata(self, y: Array, unit_of_row: Array, parts: int) -> Array:
        """Each unit's class; or where units hold several classes, a quantile of their mix."""
        means = unit_means(y, unit_of_row)
        pure = np.array_equal(means[unit_of_row], y)
        return means.astype(int) if pure else quantile_strata(means, parts)

    def why_untrainable(self, y: Array) -> Message | None:
        if y.min() < y.max():
            return None
        return say(
            "The training rows are all of one class. Use another method, or more rows of the "
            "rarer class."
        )

    def suffices_to_test(self, y: Array, counts: Array, fewest: float) -> bool:
        return bool((np.bincount(y, counts) > fewest).sum() > 1)

    def signal(self, y: Array) -> Signal:
        """A column for each of the commonest classes, under weights that make them count alike."""
        counts = np.bincount(y)
        commonest = np.argsort(-counts, kind="stable")[:_CLASSES_IN_A_SIGNAL]
        return Signal((y[:, None] == commonest).astype(float), 1 / np.maximum(counts[y], 20))

    def leaks(self, dataset: Dataset) -> Sequence[Leak]:
        from evalcore.problems.classification.leaks import find_leaks  # late: workers split too

        return find_leaks(dataset)


class BinarySplitting(MulticlassSplitting):
    def most_folds(self, y: Array, groups: Array) -> int:
        """AUC needs both classes in a fold."""
        return max(3, min(len(set(groups[y == label])) for label in (0, 1)))
