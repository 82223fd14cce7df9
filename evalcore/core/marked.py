"""A missing cell that remembers its mark, such as -999.

It is a NaN whose spare bits hold the mark, as R's haven keeps Stata's missing codes. So it is
missing to everything that does not ask, and goes wherever its row goes.
"""

from collections.abc import Iterable

import numpy as np

from evalcore.core.arrays import Array

_TAGGED_NAN = 0x7FFC << 48  # quiet, with one more bit that a plain NaN lacks
_ZERO = 1 << 47  # marks are counted in hundredths from here
LARGEST_MARK = 10.0**12


def holding(values: Array, mark: float) -> Array:
    """A fraction may have been stored with 32 bits."""
    return (values == mark) | (values == (float(np.float32(mark)) if mark % 1 else mark))


def as_missing(values: Array, marks: Iterable[float]) -> Array:
    values = np.array(values, float)
    for mark in marks:
        values.view(np.int64)[holding(values, mark)] = _TAGGED_NAN + _ZERO + round(mark * 100)
    return values


def marks_of(values: Array) -> Array:
    """The mark that each missing cell had; NaN for every other cell."""
    bits = values.view(np.int64)
    return np.where(are_marked(values), (bits - _TAGGED_NAN - _ZERO) / 100, np.nan)


def with_marks_back(values: Array) -> Array:
    marked = are_marked(values)
    return np.where(marked, marks_of(values), values) if marked.any() else values


def are_marked(values: Array) -> Array:
    return values.view(np.int64) >> 48 == _TAGGED_NAN >> 48
