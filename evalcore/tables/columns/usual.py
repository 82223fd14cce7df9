"""What a column held in training, by which a saved model judges new rows."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from evalcore.core.arrays import Array

_SAMPLE = 101
_LEEWAY = 2  # as a factor: another unit is a dozen times off, or more
_FEWEST_ODD = 5


@dataclass(frozen=True, eq=False)
class Usual:
    missing: float  # the share of its cells
    sample: Array  # evenly through its numbers, from the least to the greatest; or empty
    sizes: tuple[float, float] = (0.0, np.inf)  # between which nine in ten lie, but for zeros

    @classmethod
    def of(cls, column: pd.Series) -> Self:
        missing, numbers = float(column.isna().mean()), np.sort(numbers_in(column))
        if not len(sizes := _sizes(numbers)):
            return cls(missing, numbers[:1])
        places = np.linspace(0, len(numbers) - 1, min(len(numbers), _SAMPLE)).round().astype(int)
        low, high = np.quantile(sizes, [0.05, 0.95]).tolist()
        return cls(missing, numbers[places], (low, high))

    def spans(self, number: float) -> bool:
        return bool(len(self.sample) and self.sample[0] <= number <= self.sample[-1])

    def off_scale(self, numbers: Array) -> int:
        sizes, (low, high) = _sizes(numbers), self.sizes
        return int(((sizes < low / _LEEWAY) | (sizes > high * _LEEWAY)).sum())

    def is_rescaled(self, numbers: Array) -> bool:
        if len(numbers) and not np.ptp(numbers) and self.spans(numbers[0]):
            return False  # someone asks what would happen if every row held that value
        return self.off_scale(numbers) >= max(_FEWEST_ODD, len(_sizes(numbers)) / 2)

    def is_emptied(self, missing: int, rows: int) -> bool:
        expected = self.missing * rows
        return bool(
            missing - expected > max(rows / 4, 4 * np.sqrt(expected * (1 - self.missing) + 1))
        )


def numbers_in(column: pd.Series) -> Array:
    """The finite ones; none in a column of another type."""
    if column.dtype.kind not in "iuf":
        return np.empty(0)
    numbers = column.to_numpy(float, na_value=np.nan)
    return numbers[np.isfinite(numbers)]


def _sizes(numbers: Array) -> Array:
    return np.abs(numbers[np.isfinite(numbers) & (numbers != 0)])
