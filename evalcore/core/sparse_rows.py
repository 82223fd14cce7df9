"""A sparse matrix as one column of a table, with a whole row in each cell.

So it is split, stacked, hashed and sent to workers as any column is, and is never made dense.
"""

import hashlib
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

MATRIX = "matrix"  # the column's name


@dataclass(frozen=True, slots=True)
class SparseRow:
    places: bytes  # of int32
    values: bytes
    dtype: str
    width: int

    def __str__(self) -> str:
        """What reading and fingerprints go by."""
        content = f"{self.dtype} {self.width} ".encode() + self.places + self.values
        return hashlib.sha256(content).hexdigest()[:32]


def packed(matrix: Any) -> pd.DataFrame:
    matrix = sparse.csr_matrix(matrix)
    if not matrix.has_canonical_format:
        matrix = matrix.copy()
        matrix.sum_duplicates()
    places, values = matrix.indices.astype(np.int32, copy=False), matrix.data
    form = values.dtype.str, int(matrix.shape[1])
    rows = [
        SparseRow(places[start:end].tobytes(), values[start:end].tobytes(), *form)
        for start, end in pairwise(matrix.indptr.tolist())
    ]
    return pd.DataFrame({MATRIX: pd.Series(rows, dtype=object)})


def unpacked(column: pd.Series) -> Any:
    rows = column.tolist()
    # A run of one dtype at a time, since the rows of `test_data` may have another.
    runs = groupby(rows, lambda row: row.dtype)
    values = np.concatenate([np.frombuffer(b"".join(r.values for r in run), t) for t, run in runs])
    places = np.frombuffer(bytearray().join(row.places for row in rows), np.int32)
    starts = np.cumsum([0, *(len(row.places) // 4 for row in rows)])
    return sparse.csr_matrix((values, places, starts), (len(rows), rows[0].width))


def packed_width(frame: Any) -> int:
    """Of the matrix that the frame holds; 0 if it holds none."""
    has_cell = isinstance(frame, pd.DataFrame) and MATRIX in frame.columns and len(frame)
    cell = frame[MATRIX].iloc[0] if has_cell else None
    return cell.width if isinstance(cell, SparseRow) else 0
