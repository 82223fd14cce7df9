"""The target's cells become grades of relevance."""

import numpy as np

from evalcore.core.arrays import Array
from evalcore.core.messages import say
from evalcore.tables.assembly.target_column import target_cells
from evalcore.tables.cells.arrays import filled
from evalcore.tables.cells.levels import NO, YES, as_number, level_key, read_levels
from evalcore.tables.columns.source import Source, as_numbers, report_numbers


def read_grades(source: Source) -> Array:
    """Numbers from 0 up, or NaN. Yes and no count as 1 and 0."""
    source = target_cells(source)
    if not filled(source.text).any():
        return np.full(len(source.cells), np.nan)
    numbers = as_numbers(source, insist=True)
    if not numbers or numbers.mostly_dirty:
        return _yes_or_no(source)
    report_numbers(source, numbers)
    grades = numbers.finite()
    if (grades < 0).any():
        raise source.refusal(
            grades < 0,
            lambda cells: say(
                "Grades start at 0, but '{name}' holds {cells}. Write 0 for a row of no use, or "
                "list marks for unjudged rows in --na-values.",
                name=source.name,
                cells=cells,
            ),
        )
    return grades


def grade_of(label: str) -> float:
    """NaN for a word that is neither yes nor no."""
    if (key := level_key(label)) in YES | NO:
        return float(key in YES)
    return np.nan if (number := as_number(label)) is None else number


def _yes_or_no(source: Source) -> Array:
    labels = read_levels(source.name, source.cells, source.conventions, source.notes, False)
    if not np.isnan(grades := [*map(grade_of, labels.categories)]).any():
        return np.array([*grades, np.nan])[labels.codes]
    raise source.refusal(
        filled(source.cells),
        lambda cells: say(
            "A ranking needs grades, but '{name}' holds {cells}. Write them as numbers from 0 up, "
            "the higher the more relevant.",
            name=source.name,
            cells=cells,
        ),
    )
