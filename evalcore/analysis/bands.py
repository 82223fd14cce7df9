"""A column's rows in a few named sets: its levels, or bands of its values."""

from typing import Any

import numpy as np
import pandas as pd

from evalcore.records import Array

MISSING = "(missing)"
_VALUES_KEPT_APART = 8
_BANDS = 5


def bands(column: pd.Series) -> tuple[Array, list[str]]:
    """A code for each row, and the name of each code. Code 0 is missing."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        names = [*map(cell_text, levels := column.cat.categories)]
        names = names if len(set(names)) == len(names) else [*map(str, levels)]  # cut too short
        return column.cat.codes.to_numpy(int) + 1, [MISSING, *names]
    if column.dtype.kind not in "fM":  # free text
        return column.notna().to_numpy(int), [MISSING, "(present)"]
    values, known = column.to_numpy(), column.notna().to_numpy()
    ordered = np.sort(values[known])
    starts = np.unique(ordered)
    if len(starts) > _VALUES_KEPT_APART:
        fifths, times = np.unique(
            ordered[np.arange(_BANDS) * len(ordered) // _BANDS], return_counts=True
        )
        # A value that fills a band, as zero often does, gets one of its own.
        after = np.searchsorted(starts, fifths[times > 1], "right")
        starts = np.union1d(fifths, starts[after[after < len(starts)]])
    ends = ordered[np.append(np.searchsorted(ordered, starts[1:]), len(ordered))[: len(starts)] - 1]
    names = [
        cell_text(a) if a == b else f"{cell_text(a)} to {cell_text(b)}"
        for a, b in zip(starts, ends, strict=True)
    ]
    return np.where(known, np.searchsorted(starts, values, "right"), 0), [MISSING, *names]


def cell_text(value: Any) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, np.datetime64 | pd.Timestamp):
        return str(pd.Timestamp(value)).removesuffix(" 00:00:00")
    if isinstance(value, float):
        return f"{value:,.0f}" if 9_999_999 < abs(value) < 1e15 else f"{value:.7g}"
    return str(value)[:60]
