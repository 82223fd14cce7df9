"""The rows and the subjects that a model was trained on, as hashes."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from evalcore.core.arrays import Array
from evalcore.core.dataset import Roles

_NO_SUBJECT = r"\(row \d+\)"  # the group of a row that names none


@dataclass(frozen=True, eq=False)
class Seen:
    hashes: Array
    chance: float  # that a new row equals one of them, as rows of a few coarse columns do
    in_order: Array | None = None  # kept where rows repeat
    group_column: str | None = None
    subjects: Array | None = None

    @staticmethod
    def of(frame: pd.DataFrame) -> "Seen":
        in_order = row_hashes(frame)
        hashes, copies = np.unique(in_order, return_counts=True)
        chance = 1 - float((copies == 1).sum()) / len(frame)  # Good and Turing
        return Seen(hashes, chance, in_order if chance else None)

    def among(self, frame: pd.DataFrame) -> Array:
        """Which rows it was trained on. Those that equal one by chance alone are new."""
        hashes = row_hashes(frame)
        equal, whole = np.isin(hashes, self.hashes), self._whole_table_in(hashes)
        others = int((~whole).sum())
        expected = self.chance * others
        # Both counts vary: that of the training rows which gave the chance, and this one.
        spread = np.sqrt(expected * (1 - self.chance) * (1 + max(1, others / len(self.hashes))))
        return equal if equal[~whole].sum() > expected + 4 * spread else whole

    def with_subjects(self, roles: Roles) -> "Seen":
        if roles.groups is None:
            return self
        named = roles.groups[~pd.Series(roles.groups).astype("str").str.fullmatch(_NO_SUBJECT)]
        subjects = np.unique(cell_hashes(pd.Series(named)))
        return replace(self, group_column=roles.group_column, subjects=subjects)

    def of_known_subjects(self, roles: Roles, rows: Array) -> Array:
        """Which rows are of a subject that it was trained on. `rows` are those that it has seen."""
        subjects = cell_hashes(pd.Series(roles.groups))
        known = np.isin(subjects, subjects[rows])
        if self.subjects is None or self.group_column != roles.group_column:
            return known
        return known | np.isin(subjects, self.subjects)

    def _whole_table_in(self, hashes: Array) -> Array:
        """A table that has grown still holds the training rows, one after another."""
        inside = np.zeros(len(hashes), bool)
        if self.in_order is not None:
            start, misaligned = divmod(hashes.tobytes().find(self.in_order.tobytes()), 8)
            inside[start : start + len(self.in_order)] = start >= 0 and not misaligned
        return inside


def row_hashes(frame: pd.DataFrame) -> Array:
    return joint_hashes((column for _, column in frame.items()), len(frame))


def joint_hashes(columns: Iterable[pd.Series], rows: int) -> Array:
    hashes = np.zeros(rows, np.uint64)
    for column in columns:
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
