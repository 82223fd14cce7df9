"""A target of numbers."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from evalcore.core.arrays import Array
from evalcore.core.errors import InputError
from evalcore.core.messages import say
from evalcore.core.seam.reading import Claim, Clues, GivenColumns, Logged, Reading, Truth
from evalcore.core.target import Target
from evalcore.tables.assembly.draft import Draft
from evalcore.tables.assembly.logged import LoggedNumbers, column_of_a_model
from evalcore.tables.assembly.target_column import nothing_to_predict, target_cells
from evalcore.tables.cells import limits
from evalcore.tables.cells.arrays import loose_key, spell
from evalcore.tables.cells.numbers import are_whole
from evalcore.tables.columns.source import as_numbers, report_numbers

_CLASS_NAME = re.compile(r".*(class|label|category|cluster|digit|type|类别|标签|分类)(e?s|.?id)?")
_FEW_LEVELS = 10


class RegressionReading(Reading):
    def claim(self, draft: Draft, clues: Clues) -> Claim | None:
        if any(given.holds == "probabilities" for given in clues.logged.values()):
            return None
        if not draft.source(draft.target).is_nested and (
            name := _column_of_fractions(draft, clues)
        ):
            return Claim(
                say(
                    "'{name}' holds fractions, so the problem is regression. "
                    "Override with --problem.",
                    name=name,
                )
            )
        # Tonight's few labels, or none, do not show what kind of problem this is.
        reference = None if clues.trains else clues.labelled_reference
        if draft.table.types.get(draft.target) == "numeric" or (reference and _measures(reference)):
            return Claim()
        if not _measures(draft, however_few=bool(draft.options.coverage)):
            return None
        return Claim(
            say(
                "'{name}' holds numbers, so the problem is regression. Override with --problem.",
                name=draft.target,
            )
        )

    def truth(self, draft: Draft, clues: Clues) -> Array:
        source = target_cells(draft.source(draft.target))
        if source.text.null_count == len(source.cells):
            return np.full(len(source.cells), np.nan)
        numbers = as_numbers(source, insist=True)
        assert numbers
        if numbers.mostly_dirty:
            raise source.refusal(
                numbers.dirty,
                lambda cells: say(
                    "Regression needs numbers, but '{name}' holds {cells}. "
                    "Leave out --problem, or choose another target.",
                    name=source.name,
                    cells=cells,
                ),
            )
        report_numbers(source, numbers)
        return numbers.finite()

    def logged(self, draft: Draft, given: GivenColumns) -> Mapping[str, Logged]:
        if given.holds not in (None, "predictions") or given.names[1:]:
            raise InputError(
                say("Scores and probabilities need classes. For numbers, use --predictions.")
            )
        name = column_of_a_model(draft, given.names[0])
        return {name: LoggedNumbers((name,))}

    def target(self, draft: Draft, clues: Clues, logged: Mapping[str, Logged]) -> Truth:
        if len(y := draft.truth) and np.ptp(y) == 0:
            raise nothing_to_predict(draft.target, spell(float(y[0])))
        return Truth(Target(draft.target, "regression"), y)


def _measures(draft: Draft, however_few: bool = False) -> bool:
    """Whether its target holds measurements, and not a few whole numbers that stand for classes."""
    name, table = draft.target, draft.table
    if name in table.types or name in table.categorical or draft.source(name).is_nested:
        return False
    if not (numbers := as_numbers(target_cells(draft.source(name).quietly()))):
        return False
    values = numbers.values[np.isfinite(numbers.values)]
    levels = len(pd.unique(values))
    few = limits.MAX_CLASSES if _CLASS_NAME.fullmatch(loose_key(name)) else _FEW_LEVELS
    like_classes = are_whole(values) and levels <= min(few, len(values) / 2)
    return levels > 2 and (however_few or not like_classes)


def _column_of_fractions(draft: Draft, clues: Clues) -> str | None:
    """Ratings of 1 to 5 look like classes, until the predictions turn out to be 3.7."""
    columns = [given.names[0] for given in clues.logged.values() if given.holds == "predictions"]
    truth = as_numbers(draft.source(draft.target).quietly()) if columns else None
    if truth and len(pd.unique(truth.values[~np.isnan(truth.values)])) > 2:
        for name in map(draft.table.find, columns):
            numbers = as_numbers(draft.source(name).quietly())
            if numbers and not are_whole(numbers.values):
                return name
    return None
