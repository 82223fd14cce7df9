"""The run's own table as pandas gives it, on which a pipeline is checked."""

import io
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd
import pyarrow as pa

from evalcore.core.dataset import Dataset
from evalcore.handover.export.top_rows import MOST_ROWS, TopRows
from evalcore.tables.cells.arrays import as_text


@dataclass(frozen=True, eq=False)
class OwnRows:
    table: pd.DataFrame
    written: pd.DataFrame  # the same cells, before pandas typed them
    source: bytes = b""  # delimited text
    read_csv: dict[str, Any] = field(default_factory=dict)

    def read_with(self, **keywords: Any) -> "OwnRows":
        keywords = self.read_csv | keywords
        return replace(self, table=_read(self.source, keywords), read_csv=keywords)


def own_rows(dataset: Dataset) -> OwnRows:
    if dataset.raw.user_frame:
        table = dataset.raw.user_frame.features.head(MOST_ROWS).reset_index(drop=True)
        return OwnRows(table, table)
    top: TopRows = dataset.raw.top_rows
    if isinstance(top.content, bytes):
        rules = getattr(dataset.raw.conform, "rules", {}).values()
        commas = any(rule.conventions.decimal == "," for rule in rules if rule.kind == "numeric")
        return _of_text(top.content, top.read_csv | ({"decimal": ","} if commas else {}))
    if isinstance(top.content, pa.Table):
        table = top.content.to_pandas()
        table = table.reset_index(drop=not all(table.index.names))
        return OwnRows(table, table)
    # As it would be if it were saved as CSV.
    texts = {n: as_text(cells, ()) for n, cells in top.content.items() if n in dataset.types}
    return _of_text(pa.table(texts).to_pandas().to_csv(index=False).encode(), {})


def _of_text(source: bytes, keywords: dict[str, Any]) -> OwnRows:
    # A separator at the end of each row would make an index of the first column.
    table = _read(source, keywords)
    if table.iloc[:, -1].isna().all():
        table = _read(source, keywords := keywords | {"index_col": False})
    written = _read(source, keywords | {"dtype": "str", "keep_default_na": False})
    return OwnRows(table, written, source, keywords)


def _read(source: bytes, keywords: dict[str, Any]) -> pd.DataFrame:
    return pd.read_csv(io.BytesIO(source), **keywords).reset_index(drop=True)
