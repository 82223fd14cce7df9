"""Columns that are not typed for training, for a fitted model."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from evalcore.core.dataset import ColumnType
from evalcore.core.errors import InputError
from evalcore.tables.assembly.draft import Draft
from evalcore.tables.cells.arrays import is_date, is_text
from evalcore.tables.cells.declared import with_categories
from evalcore.tables.columns.features import ColumnRequest, Feature, read_feature
from evalcore.tables.columns.source import Source, as_numbers

_FEW_LEVELS = 20


def every_column(whole: Draft, types: Mapping[str, ColumnType]) -> pd.DataFrame:
    """Bare numbers and dates are read. All else stays as it is written, for the model to read."""
    return pd.DataFrame(
        {name: _plain(whole.source(name), types.get(name)) for name in whole.table.columns}
    )


def feature_or_none(source: Source, request: ColumnRequest) -> Feature | None:
    with suppress(InputError):
        if isinstance(feature := read_feature(source, request), Feature):
            return feature
    return None


def _is_read(source: Source, feature: Feature, told: bool) -> bool:
    """These rows may hold '36 months' alone, where those of its training had 'lifetime' too."""
    if feature.lost_offsets:
        return False
    if told or is_date(source.cells):
        return feature.rule.kind in ("numeric", "datetime")
    if feature.rule.kind not in ("numeric", "datetime"):
        return False
    if not (numbers := as_numbers(source)):
        return True
    few_levels = numbers.dirty.any() and len(pd.unique(numbers.values)) <= _FEW_LEVELS
    return feature.rule.kind == "numeric" and not (numbers.unit or few_levels)


def _plain(source: Source, told: ColumnType | None) -> Any:
    if not source.is_nested and source.text.null_count == len(source.cells):
        return np.full(len(source.cells), np.nan)
    feature = feature_or_none(source, ColumnRequest(told, listed=True))
    if feature and _is_read(source, feature, told=bool(told)):
        return feature.values.astype(feature.plain_dtype or feature.values.dtype)
    column = source.cells.to_pandas()
    if is_text(source.cells):
        if feature and feature.plain_dtype == "bool":
            return column.str.strip().str.lower() == "true"
        column = column.mask(column.isin(["", *source.conventions.na_values]))
    if (declared := source.table.levels.get(source.name)) is not None:
        return with_categories(column, declared)
    return column.astype("category") if source.name in source.table.categorical else column
