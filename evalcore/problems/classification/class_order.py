"""Whether the classes have an order: by `class_order`, by the user's frame, or as numbers."""

from collections.abc import Callable, Sequence

import pandas as pd

from evalcore.core.errors import InputError
from evalcore.core.messages import say
from evalcore.core.seam.reading import Clues
from evalcore.core.wording import quoted
from evalcore.problems.classification.keys import MulticlassKeys
from evalcore.tables.assembly.draft import Draft
from evalcore.tables.cells.arrays import spell
from evalcore.tables.cells.levels import as_number, matcher
from evalcore.tables.cells.notes import excerpt

Values = tuple[float | None, ...]


def class_values(draft: Draft, clues: Clues, classes: Sequence[str]) -> Values | None:
    """A number for each class, whose differences say how far apart they are.

    A label that only a model gives, such as "unsure", may have none.
    """
    true = {*draft.truth.categories} or {*classes}

    def complete(value_of: Callable[[str], float | None]) -> Values | None:
        values = {c: float(v) for c in classes if (v := value_of(c)) is not None and abs(v) < 1e15}
        suffice = len(values) > 2 and true & {*classes} <= values.keys()
        return tuple(map(values.get, classes)) if suffice else None

    if given := MulticlassKeys.of(draft.options).class_order:
        if len(set(given)) < len(given) or not (places := complete(matcher(given))):
            raise InputError(
                say(
                    "`class_order` must list each class of '{name}' once, from the lowest up. "
                    "They are {classes}.",
                    name=draft.target,
                    classes=quoted(map(excerpt, classes), most=20),
                )
            )
        return places
    dtype = getattr(clues.in_frame, "dtype", None)
    levels = dtype.categories if isinstance(dtype, pd.CategoricalDtype) and dtype.ordered else ()
    declared = [str(spell(level)) for level in levels]
    return complete(as_number) or complete(matcher(declared))
