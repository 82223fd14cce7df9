"""The rows that a model was trained on, as hashes. Saved models name this class."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from evalcore.records import Array


@dataclass(frozen=True, eq=False)
class Seen:
    hashes: Array
    chance: float  # that a new row equals one of them, as rows of a few coarse columns do

    @staticmethod
    def of(frame: pd.DataFrame) -> "Seen":
        hashes, copies = np.unique(row_hashes(frame), return_counts=True)
        return Seen(hashes, 1 - float((copies == 1).sum()) / len(frame))  # Good and Turing

    def among(self, frame: pd.DataFrame) -> Array:
        return np.isin(row_hashes(frame), self.hashes)


def row_hashes(frame: pd.DataFrame) -> Array:
    hashes = np.zeros(len(frame), np.uint64)
    for _, column in frame.items():
        hashes = hashes * np.uint64(1_000_003) + cell_hashes(column)
    return hashes


def cell_hashes(column: pd.Series) -> Array:
    """Alike for a value's dtypes, and for a number that has been through a text file."""
    if column.dtype.kind in "iuf":
        numbers = column.to_numpy(float, na_value=np.nan)
        with np.errstate(all="ignore"):
            fractions = np.where(numbers % 1 == 0, numbers, numbers.astype(np.float32))
        return pd.util.hash_array(np.where(np.isnan(numbers), np.nan, fractions + 0.0))
    if column.dtype.kind == "M":
        return pd.util.hash_array(column.dt.as_unit("us").to_numpy("datetime64[us]"))
    if not isinstance(column.dtype, pd.CategoricalDtype):
        column = column.astype("str").astype("category")
    levels = pd.util.hash_array(column.cat.categories.astype("str").to_numpy(object))
    return np.append(levels, np.uint64(0))[column.cat.codes]
