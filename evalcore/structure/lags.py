"""Columns that are made from earlier values of the target: a lag, a moving mean, a difference."""

from collections.abc import Mapping

import numpy as np

from evalcore.core.arrays import Array, evenly

_ROWS, _FEWEST_ROWS = 3_000, 12
_USUAL_LAGS, _MOST_LAGS = 31, 400
_EXACT = 0.02  # of a column's spread, what rounding may leave unexplained


def lagged_columns(
    y: Array, series: Array, steps: Array, columns: Mapping[str, Array], reach: int = 0
) -> dict[str, int]:
    """Each with the nearest lag that it reads, which is 0 for the row's own target.

    A series has one row at most for each whole step. Lags are tried up to `reach` at least.
    """
    if not columns or len(y) < _FEWEST_ROWS:
        return {}
    most = min(max(_USUAL_LAGS, reach), _MOST_LAGS, int(np.ptp(steps)) // 2)
    keys = series.astype(int) * (np.ptp(steps) + most + 1) + steps
    order, rows = np.argsort(keys), evenly(len(y), _ROWS)
    sought = keys[rows, None] - np.arange(most + 1)
    found = order[np.searchsorted(keys[order], sought)]
    lags = np.where(keys[found] == sought, y[found], np.nan)
    nearest = {name: _copied(own[rows], lags) for name, own in columns.items()}
    for name in (name for name, lag in nearest.items() if lag is None):
        # With absent times, few rows have every lag of a long window.
        tried = (_summed(columns[name][rows], lags[:, :n], series[rows]) for n in (most + 1, 9))
        nearest[name] = next((lag for lag in tried if lag is not None), None)
    return {name: lag for name, lag in nearest.items() if lag is not None}


def _copied(column: Array, lags: Array) -> int | None:
    """Its commonest value is not counted, or any two columns of mostly zeros would agree."""
    values, counts = np.unique(column, return_counts=True)
    telling = np.isfinite(column) & (column != values[counts.argmax()])
    compared = np.isfinite(lags[telling]).sum(axis=0)
    equal = np.isclose(lags[telling], column[telling, None], rtol=1e-6, atol=0).sum(axis=0)
    shares = np.where(compared >= _FEWEST_ROWS, equal / np.maximum(compared, 1), 0)
    best = int(shares.argmax())
    return best if shares[best] > (1 + np.median(shares)) / 2 else None


def _summed(column: Array, lags: Array, series: Array) -> int | None:
    whole = np.isfinite(column) & np.isfinite(lags).all(axis=1)
    if whole.sum() < lags.shape[1] + _FEWEST_ROWS:
        return None
    both, series = np.c_[column, lags][whole], np.unique(series[whole], return_inverse=True)[1]
    # Within each series, or their differing sizes would explain any column that grows with them.
    sums = np.column_stack([np.bincount(series, own) for own in both.T])
    centred = both - (sums / np.bincount(series)[:, None])[series]
    column, lags = centred[:, 0], centred[:, 1:]
    weights, _, rank, _ = np.linalg.lstsq(lags, column, rcond=1e-8)
    unexplained = (column - lags @ weights).std()
    varies = column.std() > 1e-9 * np.abs(both[:, 0]).max()
    if not varies or rank < lags.shape[1] or unexplained >= _EXACT * column.std():
        return None
    # A smooth column, such as the day's number, may follow a smooth target without reading it.
    if np.diff(column, 2).std() < 10 * unexplained:
        return None
    return int((np.abs(weights) > 0.1 * np.abs(weights).max()).argmax())
