"""A target of classes. Whether it has two is known only once the rows that are used are."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from evalcore.core.arrays import Array
from evalcore.core.dataset import Dataset
from evalcore.core.messages import say
from evalcore.core.predictions import PRICES, Context
from evalcore.core.seam.reading import Claim, Clues, GivenColumns, Logged, Reading, Truth
from evalcore.problems.classification.classes import make_truth
from evalcore.problems.classification.direction import check_direction
from evalcore.problems.classification.labels import read_truth
from evalcore.problems.classification.logged_columns import find_logged
from evalcore.tables.assembly.draft import Draft
from evalcore.tables.assembly.weights_and_segments import amounts, checked_amounts

if TYPE_CHECKING:
    from evalcore.core.seam.reading import EarlierRuns


class MulticlassReading(Reading):
    def claim(self, draft: Draft, clues: Clues) -> Claim:
        return Claim(last_resort=True)  # any cells can be labels

    def truth(self, draft: Draft, clues: Clues) -> pd.Categorical:
        return read_truth(draft, clues)

    def context(self, draft: Draft, labelled: bool) -> Context:
        if not ((costs := draft.options.costs) and costs.columns):
            return {}
        return {PRICES: np.column_stack([_price(draft, p, labelled) for p in (costs.fp, costs.fn)])}

    def logged(self, draft: Draft, given: GivenColumns) -> Mapping[str, Logged]:
        return find_logged(draft, given)

    def target(self, draft: Draft, clues: Clues, logged: Mapping[str, Logged]) -> Truth:
        return make_truth(draft, clues, logged)


class BinaryReading(MulticlassReading):
    def check_earlier_runs(self, dataset: Dataset, name: str, earlier: EarlierRuns) -> None:
        check_direction(dataset, name, earlier)


def _price(draft: Draft, price: float | str, labelled: bool) -> Array:
    if not isinstance(price, str):
        return np.full(len(draft.rows), price)
    source = draft.source(draft.table.find(price))
    if not labelled:
        return amounts(source)
    return checked_amounts(source, say("The cost '{name}'", name=source.name))
