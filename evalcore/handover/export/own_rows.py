"""The run's own table as pandas gives it, on which a pipeline is checked."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from evalcore.core.dataset import Dataset
from evalcore.core.errors import FoldwiseError
from evalcore.core.messages import say
from evalcore.spec.model import Spec
from evalcore.tables.cells.arrays import as_text
from evalcore.tables.files.blocks import Blocks, in_blocks

MOST_ROWS = 100_000
_MOST_CELLS = 5_000_000


@dataclass(frozen=True, eq=False)
class OwnRows:
    table: pd.DataFrame
    written: pd.DataFrame  # the same cells, before pandas typed them
    source: Path | bytes | None = None  # delimited text
    read_csv: dict[str, Any] = field(default_factory=dict)
    encoding: str | None = None

    def read_with(self, **keywords: Any) -> "OwnRows":
        keywords = self.read_csv | keywords
        table = _read(self.source, len(self.written), keywords)
        return replace(self, table=table, read_csv=keywords)


@contextmanager
def own_rows(spec: Spec, dataset: Dataset) -> Iterator[OwnRows]:
    if dataset.raw.user_frame:
        table = dataset.raw.user_frame.features.head(MOST_ROWS).reset_index(drop=True)
        yield OwnRows(table, table)
        return
    path = Path(spec.data)
    if not ("://" in spec.data or path.is_file() or path.is_dir()):
        # Unchecked, pandas might read the codes 07 and 7 as one, and nobody would be told.
        raise FoldwiseError(say("the table cannot be read again to check one, so give a file"))
    with in_blocks(spec, spec.targets[0]) as blocks:
        most = min(MOST_ROWS, max(1_000, _MOST_CELLS // len(blocks.names)))
        if blocks.text:
            file, keywords = blocks.text[0], _keywords(blocks, dataset)
            yield _of_text(file.path, most, keywords, file.encoding)
        elif blocks.parquet:
            from pyarrow import dataset as parts

            table = parts.dataset(blocks.parquet, partitioning="hive").head(most).to_pandas()
            table = table.reset_index(drop=not all(table.index.names))
            yield OwnRows(table, table)
        else:  # as it would be if it were saved as CSV
            texts = (
                pa.table({name: as_text(cells, ()) for name, cells in block.items()}).to_pandas()
                for block in blocks.read([n for n in blocks.names if n in dataset.types])
            )
            yield _of_text(pd.concat(texts).head(most).to_csv(index=False).encode(), most, {}, None)


def _of_text(
    source: Path | bytes, most: int, keywords: dict[str, Any], encoding: str | None
) -> OwnRows:
    # A separator at the end of each row would make an index of the first column.
    table = _read(source, most, keywords)
    if table.iloc[:, -1].isna().all():
        table = _read(source, most, keywords := keywords | {"index_col": False})
    written = _read(source, most, keywords | {"dtype": "str", "keep_default_na": False})
    return OwnRows(table, written, source, keywords, encoding)


def _read(source: Any, most: int, keywords: dict[str, Any]) -> pd.DataFrame:
    file = io.BytesIO(source) if isinstance(source, bytes) else source
    return pd.read_csv(file, nrows=most, compression=None, **keywords).reset_index(drop=True)


def _keywords(blocks: Blocks, dataset: Dataset) -> dict[str, Any]:
    """Those that pandas needs, beyond its defaults."""
    assert blocks.text
    file, separator, layout = blocks.text
    header = layout.header.line - 1 if layout.header else None
    skipped = [line for line in range(layout.first_line - 1) if line != header]
    rules = getattr(dataset.raw.conform, "rules", {}).values()
    has_commas = any(rule.conventions.decimal == "," for rule in rules if rule.kind == "numeric")
    keywords = {
        "sep": separator != "," and (r"\s+" if separator == " " else separator),
        "encoding": file.encoding not in ("utf-8-sig", "ascii") and file.encoding,
        "skiprows": skipped,
        "skipinitialspace": f'{separator} "' in "".join(file.head),
        "decimal": has_commas and ",",
    }
    keywords = {key: value for key, value in keywords.items() if value}
    return keywords | ({} if layout.header else {"header": None})
