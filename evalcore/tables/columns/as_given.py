"""The table as a user's own pipeline expects it."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from evalcore.core.arrays import Array
from evalcore.core.dataset import Container, Dataset
from evalcore.core.marked import are_marked, with_marks_back
from evalcore.core.sparse_rows import packed_width
from evalcore.tables.cells.declared import with_categories
from evalcore.tables.cells.frames import in_container, matrix_rows, new_rows
from evalcore.tables.columns.conform import Conform, NumberRule, lacking_columns
from evalcore.tables.columns.usual import Usual

_BOOLEANS = {"True": True, "TRUE": True, "true": True}
_BOOLEANS |= {"False": False, "FALSE": False, "false": False}
_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,99}")  # int() refuses thousands of digits


def column_names(dataset: Dataset, raw: bool) -> Sequence[str]:
    return dataset.raw.user_frame.names if raw and dataset.raw.user_frame else list(dataset.types)


def feature_rows(dataset: Dataset, rows: Array, names: Sequence[str], raw: bool) -> pd.DataFrame:
    """Typed as foldwise reads them; or, if `raw`, as they were given."""
    frame = dataset.raw.user_frame.features if raw and dataset.raw.user_frame else dataset.features
    if len(names) < frame.shape[1]:
        frame = frame.iloc[:, pd.Index(column_names(dataset, raw)).get_indexer(names)]
    frame = frame.take(rows)
    return (
        _plainly_typed(frame, dataset.raw.plain_dtypes)
        if raw and not dataset.raw.user_frame
        else frame
    )


def row_reader(dataset: Dataset, names: Sequence[str], raw: bool) -> Callable[[Any], pd.DataFrame]:
    """What turns new rows into the like of `feature_rows`."""
    if dataset.is_sparse:
        return MatrixRows(packed_width(dataset.features))
    if raw and dataset.raw.user_frame:
        dtypes = feature_rows(dataset, np.arange(0), names, raw).dtypes
        categories = (
            (label, dtype)
            for label, dtype in dtypes.items()
            if isinstance(dtype, pd.CategoricalDtype)
        )
        return OwnColumns(tuple(dtypes.index), tuple(categories))
    assert isinstance(dataset.raw.conform, Conform)
    rules = {name: dataset.raw.conform.rules[name] for name in names}
    for name, rule in rules.items():
        if isinstance(rule, NumberRule):
            rules[name] = replace(rule, usual=Usual.of(dataset.features[name]))
    conform = replace(dataset.raw.conform, rules=rules)
    return PlainlyTyped(conform, dataset.raw.plain_dtypes) if raw else conform


def plain_values(texts: Sequence[str]) -> list[Any]:
    """Labels or names from a file, as pandas would read them."""
    if are_whole(texts):
        return [int(text) for text in texts]
    return [_BOOLEANS[text] for text in texts] if are_booleans(texts) else list(texts)


def are_whole(texts: Sequence[str]) -> bool:
    return all(map(_WHOLE.fullmatch, texts))


def are_booleans(texts: Sequence[str]) -> bool:
    return len(texts) == 2 and {_BOOLEANS.get(text) for text in texts} == {True, False}


def groups_given(dataset: Dataset) -> Array | None:
    """scikit-learn sorts groups, and 10 sorts before 9 as text."""
    if dataset.raw.user_frame:
        return dataset.raw.user_frame.groups
    if dataset.roles.groups is None:
        return None
    codes, names = pd.factorize(dataset.roles.groups)
    return pd.Series(plain_values(names)).to_numpy()[codes]


@dataclass(frozen=True)
class InContainer:
    """In the place of a Recipe, for a table that was no pandas frame."""

    container: Container

    def transform(self, frame: pd.DataFrame) -> Any:
        return in_container(frame, self.container)


@dataclass(frozen=True)
class OwnColumns:
    labels: tuple[Any, ...]
    categories: tuple[tuple[Any, pd.CategoricalDtype], ...] = ()  # as training had them

    def __call__(self, rows: Any) -> pd.DataFrame:
        frame = new_rows(rows)
        if isinstance(frame.columns, pd.RangeIndex) and len(frame.columns) == len(self.labels):
            frame = frame if 0 in self.labels else frame.set_axis(list(self.labels), axis=1)
        if lacking := [label for label in self.labels if label not in frame.columns]:
            raise lacking_columns(lacking)
        frame = frame.loc[:, list(self.labels)]
        for label, dtype in self.categories:
            frame[label] = with_categories(frame[label], dtype)
        return frame


@dataclass(frozen=True)
class MatrixRows:
    width: int

    def __call__(self, rows: Any) -> pd.DataFrame:
        return matrix_rows(rows, self.width)


@dataclass(frozen=True)
class PlainlyTyped:
    conform: Conform
    dtypes: Mapping[str, Any]

    def __call__(self, rows: pd.DataFrame) -> pd.DataFrame:
        return _plainly_typed(self.conform(rows), self.dtypes)


def _plainly_typed(frame: pd.DataFrame, dtypes: Mapping[str, Any]) -> pd.DataFrame:
    frame = frame.copy(deep=False)
    numbers = frame.select_dtypes("float64")
    for name in numbers.columns[are_marked(numbers.to_numpy(float)).any(axis=0)]:
        frame[name] = with_marks_back(numbers[name].to_numpy())  # -999, as their script reads it
    for name in frame.columns.intersection(list(dtypes)):
        column, dtype = frame[name], dtypes[name]
        if isinstance(dtype, pd.CategoricalDtype):
            frame[name] = with_categories(column, dtype)
        elif dtype == "bool":
            frame[name] = column.astype(object).map(_BOOLEANS)
        elif not pd.api.types.is_integer_dtype(dtype) or _fits_in(column, dtype):
            frame[name] = column.astype(dtype)
    return frame


def _fits_in(column: pd.Series, integers: str) -> bool:
    """New rows may have gaps, fractions or larger numbers."""
    bounds = np.iinfo(integers)
    return bool(((column % 1 == 0) & column.between(bounds.min, bounds.max)).all())
