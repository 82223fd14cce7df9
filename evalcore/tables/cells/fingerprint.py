"""A fingerprint of a table's cells, before a spec has picked, typed or repaired any."""

import hashlib

import pyarrow as pa

from evalcore.core.arrays import digest
from evalcore.tables.cells.table import Table


def cells_fingerprint(table: Table) -> str:
    """Equal fingerprints mean equal cells. Equal cells from another kind of file may differ."""
    return digest(*((name, [*map(_chunk, cells.chunks)]) for name, cells in table.columns.items()))


def _chunk(chunk: pa.Array) -> object:
    if pa.types.is_dictionary(chunk.type):
        return _chunk(chunk.indices), _chunk(chunk.dictionary)
    buffers = [None if part is None else hashlib.sha256(part).digest() for part in chunk.buffers()]
    return str(chunk.type), chunk.offset, len(chunk), buffers
