"""A Dataset whose splits respect a column that the user did not name, or its copies of rows."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.sparse import coo_array, csgraph

from evalcore.records import Array, Dataset
from evalcore.structure.times import as_times
from evalcore.tables.cells import spell
from evalcore.tables.conform import Conform


def by_subject(dataset: Dataset, name: str, as_feature: bool) -> Dataset:
    """A row that names no subject is one of its own."""
    codes, levels = pd.factorize(_column(dataset, name))
    groups = np.array([*map(spell, levels.tolist()), ""], object)[codes]
    groups[codes < 0] = [f"(row {row})" for row in dataset.rows[codes < 0]]
    original = dataset.original and replace(dataset.original, groups=groups)
    dataset = replace(dataset, groups=groups, group_column=name, original=original)
    dataset = with_copies(dataset, dataset.copies)
    return dataset if as_feature else without(dataset, [name], "the group column")


def by_time(dataset: Dataset, name: str, as_feature: bool) -> Dataset:
    """A row with no time counts as the earliest, so it is never tested."""
    column = _column(dataset, name)
    times, clock = as_times(column), None
    if dated := column.dtype.kind == "M":
        clock = np.full(dataset.rows[-1] + 1, np.nan)
        clock[dataset.rows] = as_times(column.dt.tz_localize(None))
    dataset = replace(
        dataset,
        times=np.nan_to_num(times, nan=np.nanmin(times)),
        dated=dated,
        clock=clock if clock is None else np.nan_to_num(clock, nan=np.nanmin(clock)),
        time_column=name,
        copies=None,
    )
    return dataset if as_feature else without(dataset, [name], "the time column")


def with_copies(dataset: Dataset, original: Array | None) -> Dataset:
    """Subjects that share a row move together, unless that would leave few to split."""
    if original is not None and dataset.groups is not None:
        subject, named = pd.factorize(dataset.groups)
        links = coo_array((np.ones(len(subject)), (subject, subject[original])), (len(named),) * 2)
        count, joined = csgraph.connected_components(links, directed=False)
        original = joined[subject] if len(named) / 2 <= count < len(named) else None
    return replace(dataset, copies=original)


def without(dataset: Dataset, names: Sequence[str], why: str) -> Dataset:
    kinds = {name: kind for name, kind in dataset.kinds.items() if name not in names}
    if not kinds:  # a series may have nothing but its dates
        return dataset
    conform, original = dataset.conform, dataset.original
    assert isinstance(conform, Conform)
    if original:
        kept = [at for at, name in enumerate(original.names) if name not in names]
        own = tuple(original.names[at] for at in kept)
        original = replace(original, features=original.features.iloc[:, kept], names=own)
    return replace(
        dataset,
        features=dataset.features[list(kinds)],
        kinds=kinds,
        dropped={**dataset.dropped, **dict.fromkeys(names, why)},
        conform=replace(conform, rules={name: conform.rules[name] for name in kinds}),
        original=original,
    )


def _column(dataset: Dataset, name: str) -> pd.Series:
    return dataset.features[name] if name in dataset.kinds else dataset.spare_columns[name]
