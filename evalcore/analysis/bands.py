"""A column's rows in a few named sets: its levels, or bands of its values."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from evalcore.core.arrays import Array
from evalcore.core.disclosure import FEWEST_TO_SHOW, on_grid, round_step
from evalcore.core.messages import Message, say, verbatim

MISSING, PRESENT = say("(missing)"), say("(present)")
_VALUES_KEPT_APART = 8
_BANDS = 5
_DATE_UNITS = {"Y": 1_100, "M": 62, "D": 2, "m": 0.002, "us": 0}  # for bands of so many days


def bands(column: pd.Series) -> tuple[Array, list[Message]]:
    """A code for each row, and the name of each code. Code 0 is missing."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        names = [*map(cell_text, levels := column.cat.categories)]
        names = names if len(set(names)) == len(names) else [*map(str, levels)]  # cut too short
        return column.cat.codes.to_numpy(int) + 1, [MISSING, *map(verbatim, names)]
    if column.dtype.kind not in "fM":  # free text
        return column.notna().to_numpy(int), [MISSING, PRESENT]
    if isinstance(column.dtype, pd.DatetimeTZDtype):
        column = column.dt.tz_localize(None)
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
    codes = np.where(known, np.searchsorted(starts, values, "right"), 0)
    return codes, [MISSING, *_names(starts, ends, ordered)]


def _names(starts: Array, ends: Array, ordered: Array) -> Iterator[Message]:
    """A band's end is some row's cell, so it is named exactly only where many rows share it."""

    def is_common(value: Any) -> bool:
        return bool((ordered == value).sum() >= FEWEST_TO_SHOW)

    cuts, last = _rounded(starts), len(starts) - 1
    for at, (start, end) in enumerate(zip(starts, ends, strict=True)):
        if start == end:
            yield verbatim(cell_text(start))  # a band of a few rows is never shown at all
        elif is_common(start) and is_common(end):
            yield say("{low} to {high}", low=cell_text(start), high=cell_text(end))
        elif not last:
            yield PRESENT
        elif at == 0:
            yield say("up to about {high}", high=cuts[1])
        elif at == last:
            yield say("from about {low}", low=cuts[at])
        else:
            yield say("about {low} to {high}", low=cuts[at], high=cuts[at + 1])


def _rounded(starts: Array) -> list[str]:
    """As far as they can be, and still tell the bands apart."""
    if len(starts) < 2:
        return []
    narrowest = np.diff(starts).min()
    if starts.dtype.kind == "f":
        return [*map(cell_text, on_grid(starts, round_step(narrowest / 10)).tolist())]
    days = narrowest / np.timedelta64(1, "D")
    unit = next(unit for unit, least in _DATE_UNITS.items() if days >= least)
    return [text.replace("T", " ") for text in starts.astype(f"datetime64[{unit}]").astype(str)]


def cell_text(value: Any) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, np.datetime64 | pd.Timestamp):
        return str(pd.Timestamp(value)).removesuffix(" 00:00:00")
    if isinstance(value, float):
        return f"{value:,.0f}" if 9_999_999 < abs(value) < 1e15 else f"{value:.7g}"
    return str(value)[:60]
