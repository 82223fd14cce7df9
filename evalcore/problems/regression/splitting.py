"""Any rows can be trained on, and folds follow the target's quantiles only if asked to."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from evalcore.core.arrays import Array
from evalcore.core.dataset import Dataset
from evalcore.core.seam.splitting import Leak, Signal, Splitting
from evalcore.resampling.units import quantile_strata, unit_means


class RegressionSplitting(Splitting):
    # Folds matched on a numeric target agree more than fresh samples do, and overstate certainty.
    stratifies = False

    def strata(self, y: Array, unit_of_row: Array, parts: int) -> Array:
        return quantile_strata(unit_means(y, unit_of_row), parts)

    def why_untrainable(self, y: Array) -> None:
        return None

    def signal(self, y: Array) -> Signal:
        """Ranks, or a few huge values would decide."""
        return Signal(pd.DataFrame(y).rank().to_numpy(copy=True), np.ones(len(y)))

    def leaks(self, dataset: Dataset) -> Sequence[Leak]:
        from evalcore.problems.regression.leaks import find_leaks  # late: workers split too

        return find_leaks(dataset)
