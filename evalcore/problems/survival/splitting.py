"""Folds keep the share of rows with an event, and a model needs an event to learn from."""

from collections.abc import Sequence

import numpy as np

from evalcore.core.arrays import Array
from evalcore.core.dataset import Dataset
from evalcore.core.messages import Message, say
from evalcore.core.seam.registry import problem_named
from evalcore.core.seam.splitting import Leak, Signal, Splitting
from evalcore.problems.survival.cutoff import cut_off
from evalcore.problems.survival.kaplan_meier import surprise
from evalcore.problems.survival.outcomes import split_truth


class SurvivalSplitting(Splitting):
    stratifies = True

    def strata(self, y: Array, unit_of_row: Array, parts: int) -> Array:
        return problem_named("binary").splitting.strata(y[:, 1].astype(int), unit_of_row, parts)

    def why_untrainable(self, y: Array) -> Message | None:
        if y[:, 1].any():
            return None
        return say("No training row has the event. Use another method, or more rows that have it.")

    def as_of(self, dataset: Dataset, moment: float) -> Dataset:
        return cut_off(dataset, moment)

    def suffices_to_test(self, y: Array, counts: Array, fewest: float) -> bool:
        return bool(counts @ y[:, 1] > fewest)

    def most_folds(self, y: Array, groups: Array) -> int:
        """Concordance needs an event in a fold."""
        return max(3, len(set(groups[split_truth(y)[1]])))

    def signal(self, y: Array) -> Signal:
        return Signal(surprise(y)[:, None], np.ones(len(y)))

    def leaks(self, dataset: Dataset) -> Sequence[Leak]:
        from evalcore.problems.survival.leaks import find_leaks  # late: workers split too

        return find_leaks(dataset)
