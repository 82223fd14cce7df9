"""The columns that say how much a row matters, and whom it is about."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from evalcore.core.arrays import Array
from evalcore.core.errors import InputError
from evalcore.core.messages import Message, say
from evalcore.core.predictions import WEIGHTS, Context
from evalcore.core.wording import sentences
from evalcore.tables.assembly.draft import Draft
from evalcore.tables.cells.arrays import filled, is_date
from evalcore.tables.cells.limits import MAX_SEGMENT_LEVELS
from evalcore.tables.columns.features import ColumnRequest, read_feature
from evalcore.tables.columns.source import Source, as_numbers


@dataclass(frozen=True)
class _Segment:
    """The key of a segment's column among a draft's arrays."""

    column: str


def read_weights(draft: Draft) -> None:
    if not draft.options.weight:
        return
    name = draft.take_for("weight", draft.options.weight)
    weights = checked_amounts(draft.source(name), say("The weight '{name}'", name=name))
    draft.add_context({WEIGHTS: weights})
    draft.leave_out(weights == 0, "zero_weight", name, say("a weight of 0"))


def weights_so_far(draft: Draft) -> Context:
    """Of rows with no label, which may lack a weight too."""
    name = draft.options.weight
    return {WEIGHTS: amounts(draft.source(draft.table.find(name)))} if name else {}


def read_segments(draft: Draft) -> None:
    for name in map(draft.table.find, draft.options.segment_columns):
        draft.arrays[_Segment(name)] = _segment(draft.source(name).quietly())


def segments_of(draft: Draft) -> dict[str, pd.Series]:
    return {k.column: pd.Series(v) for k, v in draft.arrays.items() if isinstance(k, _Segment)}


def amounts(source: Source) -> Array:
    """NaN for a cell that is missing, negative or no number."""
    if not (len(source.rows) and (numbers := as_numbers(source, insist=True))):
        return np.full(len(source.rows), np.nan)
    return np.where(np.isfinite(numbers.values) & (numbers.values >= 0), numbers.values, np.nan)


def checked_amounts(source: Source, column: Message) -> Array:
    """`column` names it at the start of a sentence."""
    if not (wrong := np.isnan(found := amounts(source))).any():
        return found
    remedy = say("Give every row a number from 0 up, or take those rows out.")
    if source.is_nested or is_date(source.cells):
        raise InputError(sentences(say("{column} holds no numbers.", column=column), remedy))
    if (written := wrong & filled(source.text)).any():
        raise source.refusal(
            written,
            lambda cells: sentences(
                say("{column} is {cells}.", column=column, cells=cells), remedy
            ),
        )
    where = source.table.where(source.rows[wrong])
    raise InputError(
        sentences(say("{column} is missing at {where}.", column=column, where=where), remedy)
    )


def _segment(source: Source) -> Any:
    if not len(source.rows):
        return np.empty(0)
    name = source.name
    feature = read_feature(source, ColumnRequest(source.table.types.get(name), listed=True))
    if not isinstance(feature, Message) and feature.rule.kind == "text":
        feature = read_feature(source, ColumnRequest("categorical", listed=True))
    if isinstance(feature, Message):
        raise InputError(
            say(
                "The segment '{name}' cannot be used ({why}). Leave it out.", name=name, why=feature
            )
        )
    if (levels := len(getattr(feature.values, "categories", ()))) > MAX_SEGMENT_LEVELS:
        raise InputError(
            say(
                "The segment '{name}' has {levels:,} levels, and the limit is {limit}. Merge them "
                "into fewer.",
                name=name,
                levels=levels,
                limit=MAX_SEGMENT_LEVELS,
            )
        )
    return feature.values
