"""The target's column, before any kind of problem has read it."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalcore.core.errors import InputError
from evalcore.core.marked import holding
from evalcore.core.messages import say
from evalcore.tables.cells.arrays import is_date
from evalcore.tables.cells.notes import excerpt
from evalcore.tables.columns.marking import target_marks
from evalcore.tables.columns.source import Source, as_numbers


def is_declared_categorical(source: Source) -> bool:
    table = source.table
    return table.types.get(source.name) == "categorical" or source.name in table.categorical


def target_cells(source: Source) -> Source:
    """With blanks in place of marks such as -999."""
    if source.is_nested or is_date(source.cells):
        raise InputError(
            say(
                "The target '{name}' holds neither labels nor numbers. Choose another.",
                name=source.name,
            )
        )
    if is_declared_categorical(source) or not (marks := target_marks(source)):
        return source
    numbers = as_numbers(source.quietly())
    assert numbers
    marked = pa.array(np.any([holding(numbers.values, mark) for mark in marks], axis=0))
    return replace(source, cells=pc.if_else(marked, None, source.cells))


def nothing_to_predict(name: str, value: str | None) -> InputError:
    return InputError(
        say(
            "The target '{name}' has only one class or value, '{value}', so there is nothing to "
            "predict. Choose another target, or add rows with other outcomes.",
            name=name,
            value=excerpt(value or ""),
        )
    )
