"""The things that move together when rows are split: subjects, copies, or single rows."""

from dataclasses import dataclass

import numpy as np

from evalcore.core.arrays import Array
from evalcore.core.dataset import Dataset


@dataclass(frozen=True, eq=False)
class Units:
    rows: Array  # positions in the Dataset
    of_row: Array  # each row's unit, from 0
    noun: str

    @staticmethod
    def among(dataset: Dataset, rows: Array | None = None) -> "Units":
        """Copies of a row, as in a bootstrap sample, are one unit."""
        import pandas as pd

        rows = np.arange(len(dataset)) if rows is None else rows
        shared = rows if dataset.roles.together is None else dataset.roles.together[rows]
        noun = "row" if dataset.roles.groups is None else "group"
        return Units(rows, pd.factorize(shared, sort=True)[0], noun)

    def __len__(self) -> int:
        return int(self.of_row.max()) + 1

    def rows_of(self, units: Array | list[int]) -> Array:
        return self.rows[np.isin(self.of_row, units)]

    def strata(self, dataset: Dataset, parts: int, stratify: bool) -> Array:
        """Each unit's class, or its quantile of the target when a class does not describe it."""
        if not stratify:
            return np.zeros(len(self), int)
        y = dataset.y[self.rows]
        level = np.bincount(self.of_row, y) / np.bincount(self.of_row)
        if dataset.target.classes and np.array_equal(level[self.of_row], y):
            return level.astype(int)
        bins = np.clip(len(self) // (2 * parts), 1, 10)
        return np.searchsorted(np.quantile(level, np.arange(1, bins) / bins), level)


def shuffled_by_stratum(strata: Array, random: np.random.RandomState) -> Array:
    """Units in random order within each stratum: any even spread over it keeps their shares."""
    order = random.permutation(len(strata))
    return order[np.argsort(strata[order], kind="stable")]
