"""A column of numbers that a model gave."""

import numpy as np

from evalcore.core.errors import InputError
from evalcore.core.messages import say
from evalcore.core.wording import sentences
from evalcore.tables.cells.arrays import filled
from evalcore.tables.cells.numbers import Numbers
from evalcore.tables.columns.source import Source, as_numbers, report_numbers


def given_numbers(source: Source) -> Numbers:
    if not source.is_nested and not filled(source.text).any():
        return Numbers(np.full(len(source.rows), np.nan), np.zeros(len(source.rows), bool))
    numbers = None if source.is_nested else as_numbers(source, insist=True)
    if not numbers or numbers.mostly_dirty:
        raise _no_numbers(source)
    report_numbers(source, numbers)
    return numbers


def _no_numbers(source: Source) -> InputError:
    name, remedy = source.name, say("Labels go in --predictions, and need a truth of labels.")
    if source.is_nested:
        return InputError(
            sentences(say("'{name}' should hold numbers, but holds lists.", name=name), remedy)
        )
    return source.refusal(
        filled(source.cells),
        lambda cells: sentences(
            say("'{name}' should hold numbers, but holds {cells}.", name=name, cells=cells), remedy
        ),
    )
