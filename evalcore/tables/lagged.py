"""The baseline of a forecast: what the target was some steps of time earlier."""

from dataclasses import replace

import numpy as np
import pandas as pd

from evalcore.errors import InputError
from evalcore.records import Array, Dataset, Predictions
from evalcore.tables.draft import Draft
from evalcore.tables.roles import read_clock, read_names
from evalcore.tables.steps import Steps, steps_in_time


def lagged(whole: Draft, times: Array | None, dataset: Dataset) -> Predictions:
    return lag_baseline(whole, times, dataset)[0]


def lag_baseline(
    whole: Draft, times: Array | None, dataset: Dataset
) -> tuple[Predictions, str | None]:
    """With a sentence on what the lag counts. A row with no label shifts no other."""
    options = whole.options.baseline
    assert options and options.lag
    lag = options.lag
    _check_gap(lag, getattr(whole.options, "gap", None) or 0)
    series = _series(whole, options.within)
    when = np.arange(len(series)) if times is None else times
    placed = (series >= 0) & np.isfinite(when)
    rows = np.flatnonzero(placed[dataset.rows])
    places = dataset.rows[rows]
    if (twins := pd.MultiIndex.from_arrays([series[places], when[places]]).duplicated()).any():
        raise InputError(
            f"Rows share a time, as at {whole.table.where(places[twins][:1])}, so the baseline has "
            "no one earlier value. Name the columns that tell the series apart in `series`."
        )
    if dataset.dated and whole.options.time:
        when = np.asarray(read_clock(whole.source(whole.table.find(whole.options.time))))
    moments, moment_of = np.unique(np.c_[series, when][placed], axis=0, return_inverse=True)
    steps = Steps(np.arange(len(moments)))
    if times is not None:
        steps = steps_in_time(moments[:, 1], moments[:, 0], dataset.dated, lag)
    own = steps.numbers[moment_of[placed.cumsum()[places] - 1]]
    known = pd.Series(dataset.y[rows], [series[places], own])
    sought = pd.MultiIndex.from_arrays([series[places], np.round(own - lag, 2)])
    known = known[~known.index.duplicated()]
    earlier = known.index.get_indexer(sought)
    said = known.to_numpy()[earlier[earlier >= 0]]
    return replace(dataset.outcomes(rows[earlier >= 0]), prediction=said), steps.meaning


def _check_gap(lag: int, gap: int) -> None:
    if lag <= gap:
        raise InputError(
            f"With a lag of {lag}, the baseline would read the target inside the gap of {gap}, "
            f"which no model may see. Set baseline: {{lag: {(gap // lag + 1) * lag}}}."
        )


def _series(whole: Draft, within: str | None) -> Array:
    """Each row's, or -1 where a cell that tells them apart is blank."""
    options = whole.options
    columns = [within] if within else options.series or [*filter(None, [options.group])]
    if not columns:
        return np.zeros(len(whole.rows), int)
    names = pd.DataFrame({c: read_names(whole.source(whole.table.find(c))) for c in columns})
    return names.groupby(list(names), sort=False).ngroup().fillna(-1).to_numpy(int)
