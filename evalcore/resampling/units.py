"""The things that move together when rows are split: subjects, copies, or single rows."""

from dataclasses import dataclass

import numpy as np

from evalcore.core.arrays import Array
from evalcore.core.dataset import Dataset
from evalcore.core.messages import Message
from evalcore.core.wording import n_groups, n_rows


@dataclass(frozen=True, eq=False)
class Units:
    rows: Array  # positions in the Dataset
    of_row: Array  # each row's unit, from 0
    grouped: bool  # whether the user knows them as groups, and not as rows

    @staticmethod
    def among(dataset: Dataset, rows: Array | None = None) -> "Units":
        """Copies of a row, as in a bootstrap sample, are one unit."""
        import pandas as pd

        rows = np.arange(len(dataset)) if rows is None else rows
        shared = rows if dataset.roles.together is None else dataset.roles.together[rows]
        return Units(rows, pd.factorize(shared, sort=True)[0], dataset.roles.groups is not None)

    def __len__(self) -> int:
        return int(self.of_row.max()) + 1

    @property
    def counted(self) -> Message:
        return n_groups(len(self)) if self.grouped else n_rows(len(self))

    def rows_of(self, units: Array | list[int]) -> Array:
        return self.rows[np.isin(self.of_row, units)]

    def strata(self, dataset: Dataset, parts: int, stratify: bool) -> Array:
        if not stratify:
            return np.zeros(len(self), int)
        return dataset.target.kind.splitting.strata(dataset.y[self.rows], self.of_row, parts)


def unit_means(values: Array, unit_of_row: Array) -> Array:
    return np.bincount(unit_of_row, values) / np.bincount(unit_of_row)


def quantile_strata(values: Array, parts: int) -> Array:
    """Up to ten, each with two units or more for every part."""
    bins = np.clip(len(values) // (2 * parts), 1, 10)
    return np.searchsorted(np.quantile(values, np.arange(1, bins) / bins), values)


def shuffled_by_stratum(strata: Array, random: np.random.RandomState) -> Array:
    """Units in random order within each stratum: any even spread over it keeps their shares."""
    order = random.permutation(len(strata))
    return order[np.argsort(strata[order], kind="stable")]
