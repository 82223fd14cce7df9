"""A Dataset whose splits respect a column that the user did not name, or its copies of rows."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.sparse import coo_array, csgraph

from evalcore.core.arrays import Array
from evalcore.core.dataset import Dataset
from evalcore.core.messages import Message, say
from evalcore.structure.times import as_times
from evalcore.tables.cells.arrays import spell
from evalcore.tables.columns.conform import Conform


def by_subject(dataset: Dataset, name: str, as_feature: bool) -> Dataset:
    """A row that names no subject is one of its own."""
    codes, levels = pd.factorize(_column(dataset, name))
    groups = np.array([*map(spell, levels.tolist()), ""], object)[codes]
    groups[codes < 0] = [f"(row {row})" for row in dataset.rows[codes < 0]]
    if frame := dataset.raw.user_frame:
        dataset = dataset.with_user_frame(replace(frame, groups=groups))
    dataset = dataset.with_roles(groups=groups, group_column=name)
    dataset = _not_compared(with_copies(dataset, dataset.roles.copies), name)
    return dataset if as_feature else without(dataset, [name], say("the group column"))


def by_time(dataset: Dataset, name: str, as_feature: bool) -> Dataset:
    """A row with no time counts as the earliest, so it is never tested."""
    column = _column(dataset, name)
    times, clock = as_times(column), None
    if column.dtype.kind == "M":
        clock = np.full(dataset.rows[-1] + 1, np.nan)
        clock[dataset.rows] = as_times(column.dt.tz_localize(None))
    dataset = _not_compared(dataset, name).with_roles(
        times=np.nan_to_num(times, nan=np.nanmin(times)),
        clock=clock if clock is None else np.nan_to_num(clock, nan=np.nanmin(clock)),
        time_column=name,
        copies=None,
    )
    return dataset if as_feature else without(dataset, [name], say("the time column"))


def with_copies(dataset: Dataset, original: Array | None) -> Dataset:
    """Subjects that share a row move together, unless that would leave few to split."""
    if original is not None and dataset.roles.groups is not None:
        subject, named = pd.factorize(dataset.roles.groups)
        links = coo_array((np.ones(len(subject)), (subject, subject[original])), (len(named),) * 2)
        parts, joined = csgraph.connected_components(links, directed=False)
        original = joined[subject] if len(named) / 2 <= parts < len(named) else None
    return dataset.with_roles(copies=original)


def without(dataset: Dataset, names: Sequence[str], why: Message) -> Dataset:
    types = {name: type_ for name, type_ in dataset.types.items() if name not in names}
    if not types:  # a series may have nothing but its dates
        return dataset
    conform, user_frame = dataset.raw.conform, dataset.raw.user_frame
    assert isinstance(conform, Conform)
    if user_frame:
        kept = [at for at, name in enumerate(user_frame.names) if name not in names]
        own = tuple(user_frame.names[at] for at in kept)
        user_frame = replace(user_frame, features=user_frame.features.iloc[:, kept], names=own)
    conform = replace(conform, rules={name: conform.rules[name] for name in types})
    raw = replace(dataset.raw, conform=conform, user_frame=user_frame)
    dataset = dataset.with_notes(dropped={**dataset.notes.dropped, **dict.fromkeys(names, why)})
    return replace(dataset, features=dataset.features[list(types)], types=types, raw=raw)


def _not_compared(dataset: Dataset, name: str) -> Dataset:
    """New subjects and later times are no drift."""
    row_sets = {
        part: replace(rows, compared=rows.compared.drop(columns=name, errors="ignore"))
        for part, rows in dataset.row_sets.items()
        if rows.compared is not None
    }
    return replace(dataset, row_sets={**dataset.row_sets, **row_sets})


def _column(dataset: Dataset, name: str) -> pd.Series:
    return dataset.features[name] if name in dataset.types else dataset.roles.spare_columns[name]
