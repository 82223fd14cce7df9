"""How a table's columns lie to each other, on stretches of its rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd

from evalcore.core.arrays import Array
from evalcore.core.dataset import Dataset
from evalcore.tables.columns.names import may_steer_splits

_STRETCHES, _STRETCH = 20, 1_000  # rows drawn one by one would thin each subject out
_COLUMNS = 60


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    whole: pd.Series  # of every row
    values: pd.Series  # of the sample, as is all below

    @cached_property
    def codes(self) -> Array:
        """In the order of the values. Missing is a value too."""
        return pd.factorize(self.values, sort=True, use_na_sentinel=False)[0]

    @cached_property
    def sizes(self) -> Array:
        return np.bincount(self.codes)

    @property
    def levels(self) -> int:
        return len(self.sizes)

    @property
    def is_date(self) -> bool:
        return self.values.dtype.kind == "M"

    @property
    def is_number(self) -> bool:
        return self.values.dtype.kind == "f"

    @cached_property
    def could_be_codes(self) -> bool:
        return bool((self.values.dropna() % 1 == 0).all()) if self.is_number else not self.is_date

    @property
    def in_runs(self) -> bool:
        """Whether the rows of a level follow each other in the file."""
        runs = np.count_nonzero(np.diff(self.codes)) + 1
        return bool(runs <= min(1.1 * self.levels, 0.75 * len(self.codes)))

    @property
    def in_order(self) -> bool:
        steps = np.diff(self.codes)
        return min((steps < 0).sum(), (steps > 0).sum()) <= 0.02 * np.count_nonzero(steps)


class Shapes:
    def __init__(self, dataset: Dataset) -> None:
        starts = np.linspace(0, max(0, len(dataset) - _STRETCH), _STRETCHES).astype(int)
        self.rows = np.arange(len(dataset))
        if len(dataset) > _STRETCHES * _STRETCH:
            self.rows = (starts[:, None] + np.arange(_STRETCH)).ravel()
        names = sorted(dataset.types, key=lambda name: not may_steer_splits(name))[:_COLUMNS]
        names = [name for name in names if dataset.types[name] != "sparse"]
        whole = {name: dataset.features[name] for name in dataset.types if name in names}
        self.columns = [
            Column(name, column, column.take(self.rows))
            for name, column in {**whole, **dataset.roles.spare_columns}.items()
        ]

    def others(self, column: Column) -> list[Column]:
        return [other for other in self.columns if other is not column and other.levels > 1]

    def fixed_within(self, subject: Column) -> list[Column]:
        """Columns that never vary within a level, as sex does not within a patient.

        Those that merely restate it do not count: another name for it, or bands of its values.
        """
        one_row = np.zeros(subject.levels, int)
        one_row[subject.codes] = np.arange(len(subject.codes))
        fixed = []
        for other in self.others(subject):
            by_level = other.codes[one_row]
            bands = np.count_nonzero(np.diff(by_level)) < other.levels
            common = other.sizes.max() >= 0.9 * len(other.codes)
            if not (bands or common) and np.mean(by_level[subject.codes] == other.codes) >= 0.99:
                fixed.append(other)
        return fixed

    def crossed_with(self, column: Column, pairs: bool = False) -> Iterator[tuple[Column, ...]]:
        """Columns with which it names each row once, as a year does with a country."""
        if column.levels > 0.75 * len(column.codes):
            return
        few = [other for other in self.others(column) if other.levels <= 0.6 * len(other.codes)]
        keys: list[tuple[Column, ...]] = [(other,) for other in few]
        keys += combinations([c for c in few if c.could_be_codes][:8], 2) if pairs else []
        for key in keys:
            codes = joined(*(other.codes for other in key))
            by_chance = _pairs(codes) * _pairs(column.codes) / _pairs(np.zeros(len(codes), int))
            if by_chance >= 8 and _pairs(joined(codes, column.codes)) <= 0.02 * by_chance:
                yield key


def joined(first: Array, *others: Array) -> Array:
    """One code for each combination of codes."""
    for codes in others:
        first = pd.factorize(first * (int(codes.max()) + 1) + codes)[0]
    return first


def _pairs(codes: Array) -> float:
    sizes = np.bincount(codes).astype(float)
    return float((sizes * (sizes - 1)).sum() / 2)
