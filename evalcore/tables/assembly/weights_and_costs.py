"""The columns that say how much a row matters, and whom it is about: weights, costs, segments."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from evalcore.core.arrays import Array
from evalcore.core.dataset import ColumnType
from evalcore.core.errors import InputError
from evalcore.core.predictions import PRICES, WEIGHTS, Context
from evalcore.tables.assembly.draft import Draft
from evalcore.tables.cells.arrays import filled, is_date
from evalcore.tables.cells.limits import MAX_SEGMENT_LEVELS
from evalcore.tables.columns.features import ColumnRequest, read_feature
from evalcore.tables.columns.source import Source, as_numbers


@dataclass(frozen=True)
class _Segment:
    """The key of a segment's column among a draft's arrays."""

    column: str


def read_weights_and_costs(draft: Draft, types: Mapping[str, ColumnType]) -> None:
    """Into the draft's arrays."""
    options = draft.options
    if options.weight:
        if (name := draft.table.find(options.weight)) == draft.target:
            raise InputError(f"'{name}' cannot be both the target and the weight column.")
        draft.arrays[WEIGHTS] = weights = _checked(draft.source(name), "weight")
        draft.leave_out(weights == 0, "zero_weight", name, "a weight of 0")
        draft.notes.dropped[name] = "the weight column"
    if (prices := _prices(draft, lambda source: _checked(source, "cost"))) is not None:
        draft.arrays[PRICES] = prices
    for name in map(draft.table.find, options.segment_columns):
        draft.arrays[_Segment(name)] = _segment(draft.source(name).quietly(), types.get(name))


def segments_of(draft: Draft) -> dict[str, pd.Series]:
    return {k.column: pd.Series(v) for k, v in draft.arrays.items() if isinstance(k, _Segment)}


def context_so_far(draft: Draft) -> Context:
    """The weights and prices of rows with no label, which may lack those too."""
    name = draft.options.weight and draft.table.find(draft.options.weight)
    found = {
        WEIGHTS: _amounts(draft.source(name)) if name else None,
        PRICES: _prices(draft, _amounts),
    }
    return {key: values for key, values in found.items() if values is not None}


def _prices(draft: Draft, read: Callable[[Source], Array]) -> Array | None:
    if not ((costs := draft.options.costs) and costs.columns):
        return None
    return np.column_stack(
        [
            read(draft.source(draft.table.find(price)))
            if isinstance(price, str)
            else np.full(len(draft.rows), price)
            for price in (costs.fp, costs.fn)
        ]
    )


def _amounts(source: Source) -> Array:
    """NaN for a cell that is missing, negative or no number."""
    if not (len(source.rows) and (numbers := as_numbers(source, insist=True))):
        return np.full(len(source.rows), np.nan)
    return np.where(np.isfinite(numbers.values) & (numbers.values >= 0), numbers.values, np.nan)


def _checked(source: Source, noun: str) -> Array:
    column = f"The {noun} '{source.name}'"
    remedy = "Give every row a number from 0 up, or take those rows out."
    if (wrong := np.isnan(amounts := _amounts(source))).any():
        if source.is_nested or is_date(source.cells):
            raise InputError(f"{column} holds no numbers. {remedy}")
        if (written := wrong & filled(source.text)).any():
            raise source.refusal(written, lambda cells: f"{column} is {cells}. {remedy}")
        raise InputError(
            f"{column} is missing at {source.table.where(source.rows[wrong])}. {remedy}"
        )
    return amounts


def _segment(source: Source, kind: ColumnType | None) -> Any:
    feature = read_feature(source, ColumnRequest(kind, listed=True)) if len(source.rows) else ""
    if not isinstance(feature, str) and feature.rule.kind == "text":
        feature = read_feature(source, ColumnRequest("categorical", listed=True))
    if isinstance(feature, str):
        if not len(source.rows):
            return np.empty(0)
        raise InputError(f"The segment '{source.name}' cannot be used ({feature}). Leave it out.")
    if (levels := len(getattr(feature.values, "categories", ()))) > MAX_SEGMENT_LEVELS:
        raise InputError(
            f"The segment '{source.name}' has {levels:,} levels, and the limit is "
            f"{MAX_SEGMENT_LEVELS}. Merge them into fewer."
        )
    return feature.values
