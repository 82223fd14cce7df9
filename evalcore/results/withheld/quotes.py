"""A library's error may quote the cell that it could not take."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from typing import Any

import pandas as pd

from evalcore.core.dataset import Dataset
from evalcore.core.disclosure import may_name
from evalcore.core.notes import Finding, Repair
from evalcore.formats.result import Result

_FROM_LIBRARIES = ("curve_failed", "preprocessed", "refit_failed", "setting_failed")  # findings
_QUOTED = re.compile(r"""(?<!\w)(['"])(.+?)\1(?!\w)""")
_NUMPY_VALUE = re.compile(r"np\.(float|int|datetime)\d+\([^()]*\)?")
_REST_OF_LIST = re.compile(r"'…'(, '[^']*')*(, '[^'()]*)?")  # which may have been cut short


def without_quoted_cells(
    result: Result, cells_among: Callable[[set[str]], set[str]], notes: Collection[str] = ()
) -> Result:
    """`notes` are the codes of more findings and repairs that may quote one."""
    data, codes = result.data, {*_FROM_LIBRARIES, *notes}
    remarks: list[Finding | Repair] = [*result.findings, *data.repairs]
    quoting = [own.message for own in remarks if own.code in codes]
    quoting += [model.error for model in result.models.values() if model.error]
    ours = {data.target, *data.classes, *data.features, *data.dropped, *result.models}
    cells = cells_among({found[2] for text in quoting for found in _QUOTED.finditer(text)} - ours)

    def masked(text: str) -> str:
        text = _QUOTED.sub(lambda found: "'…'" if found[2] in cells else found[0], text)
        return _REST_OF_LIST.sub("'…'", _NUMPY_VALUE.sub("…", text))

    def reworded(note: Any) -> Any:
        return replace(note, message=masked(note.message)) if note.code in codes else note

    def changed(stored: Any, key: str) -> Any:
        text = getattr(stored, key)
        return stored.model_copy(update={key: masked(text)}) if text else stored

    return result.model_copy(
        update={
            "data": data.model_copy(update={"repairs": [*map(reworded, data.repairs)]}),
            "findings": [*map(reworded, result.findings)],
            "models": {name: changed(model, "error") for name, model in result.models.items()},
            "gates": [changed(gate, "message") for gate in result.gates],
            "verdict": changed(result.verdict, "text"),
        }
    )


def rare_cells(dataset: Dataset, texts: set[str]) -> set[str]:
    """Those of the texts that some column holds, in too few rows to be named."""
    return {
        text
        for column in (_text_columns(dataset) if texts else ())
        for text, rows in Counter(column[column.isin(texts)]).items()
        if not may_name(rows, column.astype(str).nunique())
    }


def _text_columns(dataset: Dataset) -> Iterator[pd.Series]:
    given = (dataset.raw.user_frame, *(rows.columns for rows in dataset.row_sets.values()))
    for frame in (dataset.features, *(own.features for own in given if own)):
        yield from (column for _, column in frame.items() if column.dtype.kind in "OU")
