"""The baseline of a forecast: what the target was some steps of time earlier."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from evalcore.core.arrays import Array
from evalcore.core.dataset import Dataset
from evalcore.core.errors import InputError
from evalcore.core.messages import Message, say
from evalcore.core.predictions import BASELINE, Predictions
from evalcore.tables.assembly.draft import Draft
from evalcore.tables.cells.calendar_steps import Steps, steps_in_time
from evalcore.tables.cells.table import match_name
from evalcore.tables.columns.roles import read_names
from evalcore.tables.options import RoleOptions


def lag_baseline(
    whole: Draft, times: Array | None, dataset: Dataset
) -> tuple[Predictions, Message | None]:
    """With a sentence on what the lag counts. A row with no label shifts no other."""
    options = whole.options
    names = {name: read_names(whole.source(whole.table.find(name))) for name in _apart(options)}
    series = _series(pd.DataFrame(names, range(len(whole.rows))))
    return _lagged(dataset, series, times, options, whole.table.where)


def along_found_time(dataset: Dataset, options: RoleOptions) -> Dataset:
    """Its lag followed the file's order, as no column of time was known when it was read."""
    if not (options.baseline and options.baseline.lag and dataset.roles.times is not None):
        return dataset
    columns = {**dataset.roles.spare_columns, **dict(dataset.features.items())}
    names = [match_name(name, columns) for name in _apart(options) or dataset.roles.series]
    if None in names:
        raise InputError(
            say(
                "The baseline's lag needs the order in time. Set `time: {time_column}`.",
                time_column=dataset.roles.time_column,
            )
        )
    places = range(dataset.rows[-1] + 1)
    cells = pd.DataFrame({n: columns[n].to_numpy() for n in names if n}, dataset.rows).reindex(
        places
    )
    times = pd.Series(dataset.roles.times, dataset.rows).reindex(places).to_numpy()
    predictions, steps = _lagged(
        dataset,
        _series(cells),
        times,
        options,
        lambda rows: say("row {at}", at=f"{rows[0] + 1:,}"),
    )
    labelled = dataset.row_sets["labelled"]
    labelled = replace(labelled, logged={**labelled.logged, BASELINE: predictions})
    decisions = (*dataset.notes.decisions, *filter(None, [steps]))
    return replace(dataset, row_sets={**dataset.row_sets, "labelled": labelled}).with_notes(
        decisions=decisions
    )


def _lagged(
    dataset: Dataset,
    series: Array,
    times: Array | None,
    options: RoleOptions,
    where: Callable[[Array], Message],
) -> tuple[Predictions, Message | None]:
    """`series` and `times` have an entry for every row of the table."""
    assert options.baseline and options.baseline.lag
    lag = options.baseline.lag
    when = np.arange(len(series)) if times is None else times
    placed = (series >= 0) & np.isfinite(when)
    rows = np.flatnonzero(placed[dataset.rows])
    places = dataset.rows[rows]
    if (twins := pd.MultiIndex.from_arrays([series[places], when[places]]).duplicated()).any():
        place = where(places[twins][:1])
        raise InputError(
            say(
                "Rows share a time, as at {place}, so the baseline has no one earlier value. Name "
                "the columns that tell the series apart in `series`.",
                place=place,
            )
        )
    turn = np.unique(when[places], return_inverse=True)[1]  # as `gap` counts times
    when = when if dataset.roles.clock is None else dataset.roles.clock
    moments, moment_of = np.unique(np.c_[series, when][placed], axis=0, return_inverse=True)
    steps = Steps(np.arange(len(moments)))
    if times is not None:
        steps = steps_in_time(moments[:, 1], moments[:, 0], dataset.roles.dated, lag)
    own = steps.numbers[moment_of[placed.cumsum()[places] - 1]]
    known = pd.Series(np.arange(len(rows)), [series[places], own])
    known = known[~known.index.duplicated()]  # as when the clocks go back
    sought = pd.MultiIndex.from_arrays([series[places], np.round(own - lag, 2)])
    earlier = known.index.get_indexer(sought)
    answered, repeated = earlier >= 0, known.to_numpy()[earlier[earlier >= 0]]
    _check_gap(lag, turn[answered] - turn[repeated], getattr(options, "gap", None) or 0)
    predictions = dataset.truths(rows[answered]).with_prediction(dataset.y[rows[repeated]])
    return predictions, steps.meaning


def _check_gap(lag: int, times_back: Array, gap: int) -> None:
    """A week's lag reaches back only five times where weekends have no row."""
    if gap and (nearest := int(times_back.min(initial=gap + 1))) <= gap:
        setting = f"baseline: {{lag: {(gap // max(nearest, 1) + 1) * lag}}}"
        raise InputError(
            say(
                "With a lag of {lag}, the baseline would read the target inside the gap of {gap}, "
                "which no model may see. Set {setting}.",
                lag=lag,
                gap=gap,
                setting=setting,
            )
        )


def _apart(options: RoleOptions) -> list[str]:
    """The columns that tell the series apart."""
    within = options.baseline and options.baseline.within
    return [within] if within else options.series or [*filter(None, [options.group])]


def _series(cells: pd.DataFrame) -> Array:
    """Each row's, or -1 where one of its cells is blank."""
    if not cells.shape[1]:
        return np.zeros(len(cells), int)
    return cells.groupby(list(cells), sort=False).ngroup().fillna(-1).to_numpy(int)
