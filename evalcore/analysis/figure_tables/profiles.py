"""Compact summaries of columns, and how far a column has moved from one."""

import numpy as np
import pandas as pd

from evalcore.documents.details import ColumnProfile, SplitShares
from evalcore.records import Array, Dataset
from evalcore.resampling.design import Design

_COLUMNS = 200
_ROWS = 50_000
_SPLITS_SHOWN = 30


def columns_of(dataset: Dataset, rows: Array | None = None) -> dict[str, pd.Series]:
    """The target and the columns whose distribution can be compared. Dates always move on."""
    rows = np.arange(len(dataset)) if rows is None else rows
    if len(rows) > _ROWS:
        rows = np.sort(np.random.default_rng(0).choice(rows, _ROWS, replace=False))
    y, classes = dataset.y[rows], dataset.target.classes
    target = pd.Series(pd.Categorical.from_codes(y, list(classes)) if classes else y)
    names = [name for name, kind in dataset.kinds.items() if kind in ("numeric", "categorical")]
    features = {name: dataset.features[name].take(rows) for name in names[:_COLUMNS]}
    return {dataset.target.name: target} | features


def profile(column: pd.Series) -> ColumnProfile:
    missing = float(column.isna().mean())
    if isinstance(column.dtype, pd.CategoricalDtype):
        counts = column.value_counts().head(20)
        shares = (counts / len(column)).tolist()
        return ColumnProfile(missing=missing, levels=list(counts.index), shares=shares)
    ordered = np.sort(column.dropna().to_numpy())
    cuts = np.unique(ordered[np.arange(1, 20) * len(ordered) // 20]) if len(ordered) else ordered
    return ColumnProfile(missing=missing, cuts=cuts.tolist(), shares=_below(ordered, cuts).tolist())


def shift(before: ColumnProfile, column: pd.Series) -> tuple[float, str]:
    """The largest change in any share of the rows, from 0 to 1, and that change in words."""
    changes = [("missing", before.missing, float(column.isna().mean()))]
    if isinstance(column.dtype, pd.CategoricalDtype):
        if before.cuts:
            return 1.0, "it held numbers, and now holds categories"
        shares = column.value_counts() / len(column)
        now = [float(shares.get(level, 0.0)) for level in before.levels]
        changes += zip((f"'{level}'" for level in before.levels), before.shares, now, strict=True)
        rest = 1 - before.missing - sum(before.shares), 1 - changes[0][2] - sum(now)
        changes.append(("of other levels", abs(rest[0]), abs(rest[1])))
    elif before.levels:
        return 1.0, "it held categories, and now holds numbers"
    elif column.notna().any():
        now = _below(np.sort(column.dropna().to_numpy()), np.array(before.cuts)).tolist()
        changes += zip(
            (f"at or below {cut:.5g}" for cut in before.cuts), before.shares, now, strict=True
        )
    what, old, new = max(changes, key=lambda change: abs(change[2] - change[1]))
    return abs(new - old), f"rows {what} went from {old:.0%} to {new:.0%}"


def chance_shift(rows: int, other_rows: int) -> float:
    """What two samples of one population pass about once in a thousand times (Kolmogorov)."""
    return 1.95 * float(np.sqrt(1 / min(rows, _ROWS) + 1 / min(other_rows, _ROWS)))


def split_shares(dataset: Dataset, design: Design) -> list[SplitShares]:
    def shares(rows: Array) -> list[float]:
        y, classes = dataset.y[rows], len(dataset.target.classes)
        return (
            (np.bincount(y, minlength=classes) / len(y)).tolist() if classes else [float(y.mean())]
        )

    shown = dict(enumerate(design.splits[:_SPLITS_SHOWN]))
    shown |= {len(design.splits): design.final} if design.final else {}
    return [
        SplitShares(
            split=index,
            part="validation" if design.final and split is not design.final else "test",
            train_rows=len(split.train),
            test_rows=len(split.test),
            train=shares(split.train),
            test=shares(split.test),
        )
        for index, split in shown.items()
        if len(split.train)
    ]


def _below(ordered: Array, cuts: Array) -> Array:
    return np.searchsorted(ordered, cuts, "right") / max(len(ordered), 1)
