"""Columns that no model gets, and that may still say how the rows must be split.

Leaving a patient's number out of the features does not stop a model from recognising the patient.
"""

from collections.abc import Collection
from contextlib import suppress

import numpy as np
import pandas as pd

from evalcore.core.errors import InputError
from evalcore.core.seam.registry import offered_columns
from evalcore.tables.assembly.draft import Draft
from evalcore.tables.cells.arrays import Cells
from evalcore.tables.cells.numbers import Conventions, count_different, plain_numbers
from evalcore.tables.columns.features import ColumnRequest, Feature, read_feature
from evalcore.tables.columns.names import may_steer_splits, names_a_time

_MOST = 10


class SpareColumns:
    """Made before the features are read, since that frees their cells."""

    def __init__(self, draft: Draft, taken: Collection[str | None]) -> None:
        offered = offered_columns(draft.notes.findings)
        free = (name for name in draft.table.columns if name not in taken)
        names = [name for name in free if may_steer_splits(name) or name in offered]
        self._whole = draft.aside()
        self._whole.table.columns = {name: draft.table.columns[name] for name in names[:_MOST]}

    def read(self, draft: Draft) -> dict[str, pd.Series]:
        if not len(draft.rows):
            return {}
        columns, own = {}, self._whole.aside(draft.rows)
        for name in (name for name in own.table.columns if name not in draft.features):
            source = own.source(name)
            if source.is_nested or not (names_a_time(name) or _repeats(source.cells)):
                continue
            with suppress(InputError):  # the user did not ask for it, so it must not stop the run
                if isinstance(read := read_feature(source, ColumnRequest(listed=True)), Feature):
                    columns[name] = pd.Series(read.values, name=name)
        return columns


def _repeats(cells: Cells) -> bool:
    most = 0.95 * len(cells)
    numbers = plain_numbers(cells, Conventions())  # texts differ at least where their numbers do
    if numbers and count_different(numbers.values[~np.isnan(numbers.values)]) > most:
        return False
    return len(cells.unique()) <= most
