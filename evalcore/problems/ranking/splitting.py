"""Queries are the Dataset's groups, so every method keeps them whole."""

from collections.abc import Sequence

import numpy as np

from evalcore.core.arrays import Array
from evalcore.core.dataset import Dataset
from evalcore.core.messages import Message, say
from evalcore.core.seam.registry import problem_named
from evalcore.core.seam.splitting import Leak, Splitting
from evalcore.resampling.units import quantile_strata, unit_means


class RankingSplitting(Splitting):
    def strata(self, y: Array, unit_of_row: Array, parts: int) -> Array:
        return quantile_strata(unit_means(y, unit_of_row), parts)

    def why_untrainable(self, y: Array) -> Message | None:
        return None if np.ptp(y) else say("The training rows all have one grade. Add more queries.")

    def leaks(self, dataset: Dataset) -> Sequence[Leak] | None:
        return problem_named("regression").splitting.leaks(dataset)
