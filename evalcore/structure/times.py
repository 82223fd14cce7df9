"""An order in time, under which shuffled folds would let a model learn from the future."""

from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np
import pandas as pd

from evalcore.core.arrays import Array
from evalcore.core.dataset import Dataset
from evalcore.structure import probe
from evalcore.structure.probe import Probe
from evalcore.structure.shapes import Column, Shapes, joined
from evalcore.tables.columns import names

_FEWEST = 4
_LONG = 20  # times that make a series
_MOST_PROBED = 2
_RUNS = 30


@dataclass(frozen=True)
class Timeline:
    key: ClassVar[Literal["time"]] = "time"
    column: str
    steps: int
    sure: bool  # that a model will predict later rows
    dated: bool
    series: tuple[str, ...] = ()  # with which it names each row once


def find_time(dataset: Dataset, shapes: Shapes) -> Timeline | None:
    suspects = [column for column in shapes.columns if _could_be_time(column)]
    suspects.sort(key=lambda c: (not c.is_date, not names.names_the_rows_time(c.name), -c.levels))
    found = [own for c in suspects[:_MOST_PROBED] if (own := _timeline(c, dataset, shapes))]
    return max(found, key=lambda timeline: timeline.sure, default=None)


def as_times(column: pd.Series) -> Array:
    """As a given `time` is read: dates count seconds since 1970."""
    zoned = isinstance(column.dtype, pd.DatetimeTZDtype)
    values = (column.dt.tz_convert(None) if zoned else column).to_numpy()
    if values.dtype.kind == "M":
        return (values - np.datetime64(0, "s")) / np.timedelta64(1, "s")
    return values


def follows_the_file(dataset: Dataset, shapes: Shapes) -> bool:
    """Whether neighbouring rows are alike, as in a series whose dates were left out."""
    target = _as_number(dataset)[shapes.rows]
    features = [c for c in shapes.columns if c.is_number and c.levels > 10 and not c.in_order]
    memories = [_memory(column.codes[:-1], column.codes[1:]) for column in features]
    turns = np.count_nonzero(np.diff(np.sign(np.diff(target)[np.diff(target) != 0])))
    if len(memories) < 2 or np.median(memories) < 0.6 or turns < 10:  # few: sorted by its target
        return False
    if _memory(target[:-1], target[1:]) < 0.5:
        return False
    rows = _runs(np.arange(len(dataset)))
    return bool(Probe.of(dataset, rows).gain_by_subject(rows * 12 // len(dataset)))


def _could_be_time(column: Column) -> bool:
    if column.levels < _FEWEST or names.names_another_time(column.name):
        return False
    return column.is_date or (column.is_number and names.names_a_time(column.name))


def _timeline(column: Column, dataset: Dataset, shapes: Shapes) -> Timeline | None:
    times = as_times(column.values)
    steps = np.unique(times[~np.isnan(times)])
    if len(steps) < _FEWEST:
        return None
    calendar = column.is_date or any(
        low <= steps[0] and steps[-1] <= high
        for low, high in ((1700, 2100), (170_001, 210_012), (17e6, 21e6), (5e8, 4e9), (5e11, 4e12))
    )
    gaps = np.diff(steps)
    even = np.mean(gaps <= 1.15 * np.median(gaps)) >= 0.7 and np.median(gaps) <= 1.15 * gaps.min()
    single = len(steps) >= 0.98 * len(times)
    key = next(shapes.crossed_with(column, pairs=True), ()) if even else ()
    series = joined(*(own.codes for own in key)) if key else np.zeros(len(times), int)
    long = len(steps) >= _LONG and len(steps) > series.max()
    stepwise = even and (
        calendar or column.in_order if single else bool(key) and (calendar or long)
    )
    own_name = names.names_the_rows_time(column.name)
    if not (stepwise or column.is_date or column.in_order or (calendar and own_name)):
        return None
    target = _as_number(dataset)[shapes.rows]
    if abs(_memory(target, column.codes)) > 0.9 and not calendar and not stepwise:
        return None  # a measurement, by which the file is sorted
    if not ((stepwise and _remembers(target, times, series)) or _gains(dataset, column.whole)):
        return None
    exact = column.is_date or (calendar and len(steps) >= 100)
    sure = stepwise or (exact and (own_name or column.in_order))
    sure |= own_name and column.in_order and len(steps) >= 100 and not column.could_be_codes
    sure &= not column.whole.isna().any()
    return Timeline(column.name, len(steps), sure, column.is_date, tuple(c.name for c in key))


def _gains(dataset: Dataset, column: pd.Series) -> float:
    times = as_times(column)
    rows = _runs(np.argsort(times, kind="stable")[: np.isfinite(times).sum()])
    return Probe.of(dataset, rows, column).gain_by_time(times[rows])


def _runs(order: Array) -> Array:
    """A sample in which rows keep their neighbours."""
    if len(order) <= probe.ROWS:
        return order
    length = probe.ROWS // _RUNS
    starts = np.linspace(0, len(order) - length, _RUNS).astype(int)
    return order[(starts[:, None] + np.arange(length)).ravel()]


def _remembers(target: Array, times: Array, series: Array) -> bool:
    """Whether a series' target is like its last one, or that of a week or a year before."""
    order = np.lexsort((times, series))
    target, series = target[order], series[order]
    target = target - pd.Series(target).groupby(series).transform("mean").to_numpy()
    for lag in (1, 7, 12):
        same = series[lag:] == series[:-lag]
        memory = _memory(target[lag:][same], target[:-lag][same])
        if same.sum() >= 15 and memory > max(0.1, 3.2 / np.sqrt(same.sum())):
            return True
    return False


def _memory(a: Array, b: Array) -> float:
    return float(np.corrcoef(a, b)[0, 1]) if len(a) > 2 and np.ptp(a) and np.ptp(b) else 0.0


def _as_number(dataset: Dataset) -> Array:
    return probe.signal_of(dataset, slice(None)).values[:, 0]
