"""A model's error may quote the cell that it could not take."""

from collections import Counter
from collections.abc import Iterator

import pandas as pd

from evalcore.core.dataset import Dataset
from evalcore.core.disclosure import MASK, may_name, quoted_in, without_quoted
from evalcore.core.messages import Message
from evalcore.formats.result import Result
from evalcore.results.withheld.rewording import reworded

_WITH_ERRORS = ("curve_failed", "no_intervals", "refit_failed", "setting_failed")  # findings


def without_quoted_cells(result: Result, dataset: Dataset) -> Result:
    errors = [own.message for own in result.findings if own.code in _WITH_ERRORS]
    errors += [model.error for model in result.models.values() if model.error]
    if not errors:
        return result
    texts = {text for error in errors for text in _texts_in(error)}
    cells = _rare_cells(dataset, texts.union(*map(quoted_in, texts)) - result.names)

    def masked(text: str) -> str:
        return MASK if text in cells else without_quoted(text, cells)

    return reworded(result, lambda message: message.with_texts(masked))


def _texts_in(message: Message) -> list[str]:
    texts: list[str] = []

    def noted(text: str) -> str:
        texts.append(text)
        return text

    message.with_texts(noted)
    return texts


def _rare_cells(dataset: Dataset, texts: set[str]) -> set[str]:
    """Those of the texts that some column holds, in too few rows to be named."""
    return {
        text
        for column in _text_columns(dataset)
        for text, rows in Counter(column[column.isin(texts)]).items()
        if not may_name(rows, column.astype(str).nunique())
    }


def _text_columns(dataset: Dataset) -> Iterator[pd.Series]:
    given = (dataset.raw.user_frame, *(rows.columns for rows in dataset.row_sets.values()))
    for frame in (dataset.features, *(own.features for own in given if own)):
        yield from (column for _, column in frame.items() if column.dtype.kind in "OU")
