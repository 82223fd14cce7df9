"""Whether the classes have an order: by `class_order`, by the user's frame, or as numbers."""

from collections.abc import Sequence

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


def class_values(draft: Draft, clues: Clues, classes: Sequence[str]) -> tuple[float, ...] | None:
    """A number for each class, whose differences say how far apart they are."""
    if given := MulticlassKeys.of(draft.options).class_order:
        places = [*map(matcher(given), classes)]
        if len(set(given)) < len(given) or None in places:
            raise InputError(
                say(
                    "`class_order` must list each class of '{name}' once, from the lowest up. "
                    "They are {classes}.",
                    name=draft.target,
                    classes=quoted(map(excerpt, classes), most=20),
                )
            )
        return _complete(places)
    dtype = getattr(clues.in_frame, "dtype", None)
    levels = dtype.categories if isinstance(dtype, pd.CategoricalDtype) and dtype.ordered else ()
    declared = [str(spell(level)) for level in levels]
    return _complete([*map(as_number, classes)]) or _complete([*map(matcher(declared), classes)])


def _complete(values: Sequence[float | None]) -> tuple[float, ...] | None:
    known = tuple(float(value) for value in values if value is not None and abs(value) < 1e15)
    return known if len(known) == len(values) else None
