"""Where a person has several rows, it is people that must be many before a level is named."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from evalcore.analysis.bands import bands
from evalcore.core.arrays import Array
from evalcore.core.dataset import Dataset
from evalcore.core.disclosure import FEWEST_TO_SHOW
from evalcore.tables.columns import names

_FEW_SORTS = 10  # `device` or `member` with no more levels than this holds sorts, not individuals


@dataclass(frozen=True, eq=False)
class People:
    dataset: Dataset
    codes: Mapping[str, Array]  # of each column that names individuals; -1 where it is blank

    @classmethod
    def of(cls, dataset: Dataset) -> Self:
        roles = dataset.roles
        named = {
            name: dataset.features[name]
            for name in dataset.types
            if names.names_an_individual(name)
        }
        named |= {
            name: own for name, own in roles.segments.items() if names.names_an_individual(name)
        }
        codes = {name: pd.factorize(column)[0] for name, column in named.items()}
        codes = {name: own for name, own in codes.items() if own.max(initial=0) >= _FEW_SORTS}
        if roles.groups is not None and _may_be_people(group := roles.group_column or ""):
            subjects, levels = pd.factorize(roles.groups)
            codes |= {group: subjects} if len(levels) >= FEWEST_TO_SHOW else {}
        return cls(dataset, codes)

    def __bool__(self) -> bool:
        return bool(self.codes)

    def too_few_in(self, column: str) -> set[str]:
        """Its levels or bands whose rows are those of a few people."""
        values = self.dataset.roles.segments.get(column, self.dataset.features.get(column))
        if values is None or not self:
            return set()
        codes, levels = bands(values)
        few = np.zeros(len(levels), bool)
        for person in self.codes.values():
            # A row that names nobody counts as a person.
            person = np.where(person < 0, -1 - np.arange(len(person)), person)
            heads = pd.Series(person).groupby(codes).nunique()
            few[heads.index[heads < FEWEST_TO_SHOW]] = True
        return {levels[at] for at in np.flatnonzero(few)}

    def names_in(self, column: str) -> set[str]:
        """Those of `reference_data` too, if it names individuals."""
        if column not in self.codes:
            return set()
        sets = (rows.compared for rows in self.dataset.row_sets.values())
        frames = (self.dataset.features, *(frame for frame in sets if frame is not None))
        held = {str(name) for own in frames if column in own for name in own[column].unique()}
        return held | self.too_few_in(column)


def _may_be_people(group: str) -> bool:
    places = names.names_a_setting(group) or names.names_a_category(group)
    return names.names_an_individual(group) or not (places or names.names_a_time(group))
