"""A fingerprint of a table's cells, before a spec has picked, typed or repaired any."""

import hashlib
from concurrent.futures import Future, ThreadPoolExecutor

import pyarrow as pa

from evalcore.core.arrays import digest
from evalcore.tables.cells.arrays import Cells
from evalcore.tables.cells.table import Table


def cells_fingerprint(table: Table) -> Future[str]:
    """Equal fingerprints mean equal cells. Equal cells from another kind of file may differ.

    It is taken on another core, while the columns are typed.
    """
    thread = ThreadPoolExecutor(1)
    fingerprint = thread.submit(_of_columns, dict(table.columns))
    thread.shutdown(wait=False)
    return fingerprint


def _of_columns(columns: dict[str, Cells]) -> str:
    return digest(*[(name, [*map(_chunk, columns.pop(name).chunks)]) for name in list(columns)])


def _chunk(chunk: pa.Array) -> object:
    if pa.types.is_dictionary(chunk.type):
        return _chunk(chunk.indices), _chunk(chunk.dictionary)
    buffers = [None if part is None else hashlib.sha256(part).digest() for part in chunk.buffers()]
    return str(chunk.type), chunk.offset, len(chunk), buffers
