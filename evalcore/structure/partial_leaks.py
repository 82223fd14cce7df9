"""Columns that give the target away in some of the rows, as a reason for leaving does."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from evalcore.core.arrays import Array
from evalcore.core.dataset import Dataset
from evalcore.core.wording import percent

_ROWS = 20_000
_COLUMNS = 200
_COVERED = 0.25  # of the rows with that outcome
_COVERED_BY_A_LEVEL = 0.5
_EXPECTED = 20  # rows of other outcomes that chance would put there
_STRAY = 0.01  # of those


def partial_leaks(dataset: Dataset) -> dict[str, str]:
    """The evidence against each such column, in a sentence."""
    rows = np.arange(len(dataset))
    if len(rows) > _ROWS:
        rows = np.sort(np.random.default_rng(0).choice(rows, _ROWS, replace=False))
    y, target = dataset.y[rows], dataset.target.name
    outcomes, found = _outcomes(dataset, y), {}
    for name in list(dataset.types)[:_COLUMNS]:
        column = dataset.features[name].take(rows)
        for state, inside, least in _states(column, two_outcomes=len(outcomes) == 2):
            for outcome, has in outcomes.items():
                covered, expected = inside[has].mean(), inside[has].mean() * (~has).sum()
                enough = min(inside[has].sum(), expected) >= _EXPECTED and covered >= least
                if enough and inside[~has].sum() <= _STRAY * min(expected, inside.sum()):
                    found[name] = (
                        f"'{name}' is {state} only where '{target}' is {outcome}, and in "
                        f"{percent(covered)} of those rows."
                    )
        if not dataset.target.classes and (share := _restates(column, y)):
            found[name] = (
                f"'{name}' restates '{target}' in the {percent(share)} of rows that have it."
            )
    return found


def _outcomes(dataset: Dataset, y: Array) -> dict[str, Array]:
    """The classes; or for an amount that is often 0, whether it is."""
    if classes := dataset.target.classes:
        return {f"'{classes[k]}'": y == k for k in np.unique(y)[:50]}
    return {"0": y == 0, "not 0": y != 0} if 0.1 <= np.mean(y == 0) < 1 else {}


def _states(column: pd.Series, two_outcomes: bool) -> Iterator[tuple[str, Array, float]]:
    """Honest measurements often have a range of one class. A blank, or a zero, is no range."""
    blank = column.isna().to_numpy()
    if blank.any():
        yield "filled in", ~blank, _COVERED
        yield "blank", blank, _COVERED
    if not two_outcomes:  # among many classes, one often has a trait to itself
        return
    if column.dtype.kind == "f" and np.mean(column == 0) >= 0.3:
        yield "other than 0", ~blank & (column != 0).to_numpy(), _COVERED
    elif isinstance(column.dtype, pd.CategoricalDtype):
        counts, codes = column.value_counts(), column.cat.codes.to_numpy()
        usual = codes == column.cat.categories.get_loc(counts.index[0])
        if usual.mean() >= 0.3:
            yield f"other than '{counts.index[0]}'", ~blank & ~usual, _COVERED_BY_A_LEVEL
        for level in counts.index[:10]:
            yield f"'{level}'", (column == level).to_numpy(), _COVERED_BY_A_LEVEL


def _restates(column: pd.Series, y: Array) -> float:
    """The share of rows in which it is filled, if it is the target there but for scale."""
    filled = (column.notna() & (column != 0)).to_numpy() if column.dtype.kind == "f" else None
    if filled is None or not (filled.sum() >= 30 and 0.1 <= filled.mean() < 0.97):
        return 0.0
    x, y = column.to_numpy()[filled], y[filled]
    if len(np.unique(y)) < 10 or not np.ptp(x):
        return 0.0
    ranks = [pd.Series(own).rank() for own in (x, y)]
    return float(filled.mean()) if abs(ranks[0].corr(ranks[1])) >= 0.999 else 0.0
