"""Rows that are one record several times over, and not merely alike by chance."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from evalcore.core.arrays import Array
from evalcore.core.dataset import Dataset
from evalcore.structure.shapes import Shapes, joined
from evalcore.tables.columns import names

_FEWEST = 3
_SHARE = 0.02  # of the rows, or of a stratum such as a class: fewer move no score
_AGREEMENT = 0.75
_CLOSE_AGREEMENT = 0.95  # of rows that differ in a column which may be a true feature
_FEWEST_NEAR, _SHARE_NEAR = 10, 0.05  # of such rows: measurements have a few by chance
_FINE = 30  # levels
_COLUMNS = 60  # among which a stamp with no telling name is sought


@dataclass(frozen=True, eq=False)
class Copies:
    original: Array  # for each row, the first that it is a copy of; or itself
    apart_from: tuple[str, ...]  # the columns in which copies differ

    @property
    def repeats(self) -> int:
        return int((self.original != np.arange(len(self.original))).sum())


def find_copies(dataset: Dataset, shapes: Shapes) -> Copies | None:
    levels = {column.name: column.levels for column in shapes.columns}
    features = sorted(dataset.types, key=lambda name: -levels.get(name, 0))
    stamps = [
        name
        for name in features
        if dataset.types[name] == "datetime" or names.names_a_code(name) or _is_a_moment(name)
    ]
    rest = [name for name in features if name not in stamps][:_COLUMNS]
    fine = [name for name in rest if levels.get(name, 0) >= _FINE]
    tried = [stamps, []] if stamps else [stamps]
    if len(fine) >= 2 and (odd := _odd_one_out(dataset, rest)) and len({*fine} - {odd}) >= 2:
        tried.insert(0, [*stamps, odd])
    for ignored in tried:
        columns = [dataset.features[name] for name in features if name not in ignored]
        if columns and _are_copies(original := _first_alike(columns), columns, dataset):
            rows = np.flatnonzero(original != np.arange(len(original)))
            differ = (
                n for n in ignored if _differs(dataset.features[n], rows, original[rows]).any()
            )
            return Copies(original, tuple(differ))
    return None


def truth_codes(dataset: Dataset) -> Array:
    """Equal for rows whose truth is equal, in all of its columns."""
    return joined(*(pd.factorize(own)[0] for own in dataset.y.reshape(len(dataset), -1).T))


def _is_a_moment(name: str) -> bool:
    return names.names_the_rows_time(name) or name.casefold().endswith(("_at", "_on", "stamp"))


def _odd_one_out(dataset: Dataset, features: Sequence[str]) -> str | None:
    """The one column in which many rows differ from a twin, as the number of a batch does.

    Such twins are equal in one half of the columns, whichever that column is.
    """
    frame, twins = dataset.features, dict[str, tuple[Array, Array]]()
    for half, others in ((features[::2], features[1::2]), (features[1::2], features[::2])):
        original = _first_alike([frame[name] for name in half])
        rows = np.flatnonzero(original != np.arange(len(original)))
        differs = np.array([_differs(frame[name], rows, original[rows]) for name in others])
        for name, alone in zip(others, differs & (differs.sum(axis=0) == 1), strict=True):
            twins[name] = rows[alone], original[rows[alone]]
    name = max(twins, key=lambda name: len(twins[name][0]))
    if len(twins[name][0]) < max(_FEWEST_NEAR, _SHARE_NEAR * len(dataset)):
        return None
    y = truth_codes(dataset)
    later, first = (y[rows] for rows in twins[name])
    return name if _agree(later == first, y, _CLOSE_AGREEMENT) else None


def _agree(equal: Array, y: Array, needed: float) -> bool:
    """Whether twins share their truth, by so much of the way from chance to always."""
    blind = float((pd.Series(y).value_counts(normalize=True) ** 2).sum())
    return bool(equal.mean() - blind >= needed * (1 - blind))


def _differs(column: pd.Series, rows: Array, others: Array) -> Array:
    codes = pd.factorize(column.take(np.append(rows, others)))[0]
    return codes[: len(rows)] != codes[len(rows) :]


def _first_alike(
    columns: Sequence[pd.Series], pick: Callable[[Array], Array] = lambda rows: rows
) -> Array:
    """Only rows that are still tied are compared on the next column."""
    rows = np.arange(len(columns[0]))
    original, keys = rows.copy(), np.zeros(len(rows), int)
    for column in columns:
        if not len(rows):
            return original
        keys = joined(keys, pd.factorize(column.take(pick(rows)), use_na_sentinel=False)[0])
        tied = np.bincount(keys)[keys] > 1
        rows, keys = rows[tied], keys[tied]
    _, first, place = np.unique(keys, return_index=True, return_inverse=True)
    original[rows] = rows[first][place]
    return original


def _are_copies(original: Array, columns: list[pd.Series], dataset: Dataset) -> bool:
    """A table of a few coarse columns repeats itself too, but its twins differ in the target."""
    y, later = truth_codes(dataset), original != np.arange(len(original))
    splitting, strata = dataset.target.kind.splitting, np.zeros(len(y), int)
    if splitting.stratifies:
        strata = splitting.strata(dataset.y, np.arange(len(y)), 2)
    of_stratum = np.bincount(strata, later) / np.maximum(np.bincount(strata), 1)
    if later.sum() < _FEWEST or of_stratum.max() < _SHARE:
        return False
    agree = y[later] == y[original[later]]
    distinct = len(y) - later.sum()
    if _agree(agree, y, _AGREEMENT):
        # A text or a matrix is many columns in one, which shuffling would not take apart.
        is_rich = len(columns) == 1 and dataset.types[columns[0].name] in ("text", "sparse")
        if is_rich and distinct >= max(_FINE, len(y) / 10):
            return True
        return _beyond_chance(int(agree.sum()), [*columns, pd.Series(y)])
    columns = [columns[0], *(own for own in columns[1:] if not _restates(own, columns[0]))]
    measured = sum(column.nunique() >= distinct / 2 for column in columns[:2]) == 2
    return measured and distinct >= 30 and _beyond_chance(int(later.sum()), columns)


def _restates(column: pd.Series, other: pd.Series) -> bool:
    """As a logarithm or another unit does. Rows that are alike in one are so in both."""
    if not {column.dtype.kind, other.dtype.kind} <= {*"iuf"}:
        return False
    ordered = column.take(np.argsort(other.to_numpy(float, na_value=np.nan))).dropna()
    return ordered.is_monotonic_increasing or ordered.is_monotonic_decreasing


def _beyond_chance(copies: int, columns: list[pd.Series]) -> bool:
    """Against the same table with each column shuffled on its own."""
    random, total = np.random.default_rng(0), len(columns[0])
    shuffled = _first_alike(columns, lambda rows: random.permutation(total)[rows])
    return copies > 3 * int((shuffled != np.arange(total)).sum()) + 2
