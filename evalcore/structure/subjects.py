"""Subjects: things with several rows each, which a model could recognise and not understand."""

from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np
import pandas as pd

from evalcore.core.arrays import Array
from evalcore.core.dataset import Dataset
from evalcore.structure import probe
from evalcore.structure.probe import Probe
from evalcore.structure.shapes import Column, Shapes
from evalcore.tables.columns import names

_FEWEST = 5
_MANY = 20  # with fewer, a model may well be meant for these alone
_MOST_PROBED = 3
_SURE = 3  # marks


@dataclass(frozen=True)
class Subjects:
    key: ClassVar[Literal["group"]] = "group"
    column: str
    count: int
    sure: bool  # that a model will meet new ones
    individuals: bool  # by their name


def find_subjects(dataset: Dataset, shapes: Shapes) -> Subjects | None:
    """The column's shape makes it a suspect, and what memorising it buys confirms that."""
    suspects = [(marks, own) for own in shapes.columns if (marks := _marks(own, shapes))]
    suspects.sort(key=lambda suspect: (-suspect[0], -suspect[1].levels))
    found = []
    for marks, column in suspects[:_MOST_PROBED]:
        codes = pd.factorize(column.whole)[0]
        count, known = int(codes.max()) + 1, int((codes >= 0).sum())
        if count < _FEWEST or known < max(1.05 * count, len(codes) / 2):
            continue
        rows = _whole_subjects(codes)
        if Probe.of(dataset, rows, column.whole).gain_by_subject(codes[rows]):
            individuals = names.names_an_individual(column.name)
            sure = individuals or (marks >= _SURE and count >= _MANY)
            found.append(Subjects(column.name, count, sure, individuals))
            if sure:
                return found[-1]
    return next(iter(found), None)


def _marks(column: Column, shapes: Shapes) -> int:
    """How much it looks like a subject: one mark is enough to ask about it."""
    name, rows = column.name, len(column.codes)
    if not column.could_be_codes or column.levels < 2:
        return 0
    if names.names_an_individual(name):
        return 9
    if names.names_a_time(name) or names.names_a_measure(name):
        return 0
    if column.is_number and np.mean(column.values == 0) > 0.5:  # a count, such as of hospitals
        return 0
    setting, category = names.names_a_setting(name), names.names_a_category(name)
    named = setting or (names.names_a_code(name) and not category)
    if not named and not _FEWEST <= column.levels <= rows / 1.5:
        return 0
    followed = any(
        names.names_a_time(other.name) or other.is_date or column.levels >= max(_MANY, other.levels)
        for [other] in shapes.crossed_with(column)
    )
    in_runs = column.in_runs and column.levels >= 10
    if followed:
        return _SURE + 1 + named + in_runs
    fixed = min(len(shapes.fixed_within(column)), _SURE) if column.levels >= _MANY else 0
    if column.is_number and not named:  # a measurement, unless it counts its levels off
        dense = column.values.max() - column.values.min() < 3 * column.levels
        marks = in_runs + fixed
        return 0 if marks < 2 - (dense and in_runs) else marks if dense and not category else 1
    marks = named + in_runs + fixed + 2 * (named and rows <= 20 * column.levels)
    return min(marks, 1) if setting or category else marks


def _whole_subjects(codes: Array) -> Array:
    """A sample that keeps several rows of each subject in it."""
    random, sizes = np.random.default_rng(0), np.bincount(codes[codes >= 0])
    if sizes.sum() <= probe.ROWS:
        return np.flatnonzero(codes >= 0)
    order = random.permutation(len(sizes))
    most = max(10, probe.ROWS // min(len(sizes), 150))
    chosen = order[np.cumsum(np.minimum(sizes[order], most)) <= probe.ROWS]
    rows = np.flatnonzero(np.isin(codes, chosen))
    return rows[random.random(len(rows)) * sizes[codes[rows]] < most]
