"""The baseline of a forecast: what the target was some times earlier."""

from dataclasses import replace

import numpy as np
import pandas as pd

from evalcore.errors import InputError
from evalcore.records import Array, Dataset, Predictions
from evalcore.tables.draft import Draft
from evalcore.tables.roles import read_names


def lagged(whole: Draft, times: Array | None, dataset: Dataset) -> Predictions:
    """Times are counted over the whole table, so that a row with no label shifts no other."""
    options = whole.options.baseline
    assert options and options.lag
    within = options.within or whole.options.group
    series = np.zeros(len(whole.rows), int)
    if within:
        series = pd.factorize(read_names(whole.source(whole.table.find(within))))[0]
    if times is None:
        steps = pd.Series(series).groupby(series).cumcount().to_numpy()
    else:
        steps = np.unique(times, return_inverse=True)[1]
    series, steps = series[dataset.rows], steps[dataset.rows]
    known = pd.MultiIndex.from_arrays([series, steps])
    if not known.is_unique:
        raise InputError(
            f"Rows share a time, as at {whole.table.where(dataset.rows[known.duplicated()][:1])}, "
            "so the baseline has no one earlier value. Name the column that tells the series "
            f"apart: baseline: {{lag: {options.lag}, within: COLUMN}}."
        )
    earlier = known.get_indexer(pd.MultiIndex.from_arrays([series, steps - options.lag]))
    rows = np.flatnonzero((earlier >= 0) & (series >= 0))
    return replace(dataset.outcomes(rows), prediction=dataset.y[earlier[rows]])
