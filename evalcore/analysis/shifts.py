"""Compact summaries of columns, and how far a column has moved from one."""

import numpy as np
import pandas as pd

from evalcore.analysis.distances import Move, of_cuts
from evalcore.analysis.moves import (
    FALSE_ALARMS,
    FILLED_CELLS,
    ROWS,
    ROWS_MISSING,
    largest,
    of_level,
    share_move,
    shown_cut,
    up_to,
    went,
)
from evalcore.core.arrays import Array
from evalcore.core.dataset import Dataset
from evalcore.core.disclosure import may_name
from evalcore.core.messages import Message, say
from evalcore.formats.changes import ColumnShift
from evalcore.formats.details import ColumnProfile

_COLUMNS = 200
_ROWS = 50_000


def comparable_columns(dataset: Dataset, rows: Array | None = None) -> dict[str, pd.Series]:
    """The target and the columns whose distribution can be compared. Dates always move on."""
    rows = np.arange(len(dataset)) if rows is None else rows
    if len(rows) > _ROWS:
        rows = np.sort(np.random.default_rng(0).choice(rows, _ROWS, replace=False))
    names = [name for name, held in dataset.types.items() if held in ("numeric", "categorical")]
    features = {name: dataset.features[name].take(rows) for name in names[:_COLUMNS]}
    if not (examining := dataset.target.kind.examining).truth_drifts:
        return features
    return {dataset.target.name: examining.readable(dataset.target, dataset.y[rows])} | features


def profile(column: pd.Series) -> ColumnProfile:
    missing = float(column.isna().mean())
    if isinstance(column.dtype, pd.CategoricalDtype):
        counts = column.value_counts().head(20)
        levels = column.nunique()
        counts = counts.loc[[may_name(rows, levels) for rows in counts]]
        shares = (counts / len(column)).tolist()
        return ColumnProfile(missing=missing, levels=list(counts.index), shares=shares)
    ordered = np.sort(column.dropna().to_numpy(float))
    cuts = np.unique(ordered[np.arange(1, 20) * len(ordered) // 20]) if len(ordered) else ordered
    cuts = np.unique([shown_cut(ordered, cut) for cut in cuts])
    # Rows can leave a common value for a lower one, and still be at or below it.
    under = np.nextafter(cuts, -np.inf)
    cuts = np.union1d(cuts, under[_below(ordered, cuts) - _below(ordered, under) > 0.02])
    return ColumnProfile(missing=missing, cuts=cuts.tolist(), shares=_below(ordered, cuts).tolist())


def shift_since(name: str, before: ColumnProfile, rows: int, column: pd.Series) -> ColumnShift:
    """From the profile of a column of so many rows, which knows only its commonest levels."""
    rows, values = min(rows, _ROWS), column.dropna()
    filled = round(rows * (1 - before.missing))
    gaps = rows - filled, rows, len(column) - len(values), len(column)
    moves = [share_move(ROWS_MISSING, *gaps, FALSE_ALARMS)] if gaps[0] or gaps[2] else []
    if filled and len(values):
        what = FILLED_CELLS if moves else ROWS
        if isinstance(column.dtype, pd.CategoricalDtype):
            moves.append(_of_levels(what, before, rows, filled, values))
        else:
            moves.append(_of_numbers(what, before, filled, values))
    return largest(name, moves)


def _of_levels(
    what: Message, before: ColumnProfile, rows: int, filled: int, values: pd.Series
) -> Move:
    if before.cuts:
        return Move(1.0, 0.0, 0.0, say("it held numbers, and now holds categories"))
    old = np.rint(np.array(before.shares) * rows).astype(int)
    new = values.value_counts().reindex(before.levels, fill_value=0).to_numpy()
    old, new = np.append(old, filled - old.sum()), np.append(new, len(values) - new.sum())
    at = int(np.abs(new / len(values) - old / filled).argmax())
    others = say("{rows} of other levels", rows=what)
    which = of_level(what, before.levels[at]) if at < len(before.levels) else others
    sizes = old[at], filled, new[at], len(values)
    return share_move(which, *sizes, FALSE_ALARMS / len(old)).one_of(len(old))


def _of_numbers(what: Message, before: ColumnProfile, filled: int, values: pd.Series) -> Move:
    if not before.cuts:
        return Move(1.0, 0.0, 0.0, say("it held categories, and now holds numbers"))
    new = _below(np.sort(values.to_numpy(float)), np.array(before.cuts))
    at = int(np.abs(new - before.shares).argmax())
    cut, above = [*before.cuts, np.inf][at : at + 2]
    which = up_to(what, f"{cut:.5g}")
    if above == np.nextafter(cut, np.inf):
        which = say("{rows} below {cut}", rows=what, cut=f"{above:.5g}")
    move = of_cuts(abs(new[at] - before.shares[at]), filled, len(values), FALSE_ALARMS)
    return move.saying(went(which, before.shares[at], new[at]))


def _below(ordered: Array, cuts: Array) -> Array:
    return np.searchsorted(ordered, cuts, "right") / max(len(ordered), 1)
