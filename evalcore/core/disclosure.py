"""What may be said of a table in a report that is mailed: nothing that rests on a few rows."""

import math
import re
from collections.abc import Collection

import numpy as np
from numpy.typing import ArrayLike

from evalcore.core.arrays import Array

FEWEST_TO_SHOW = 5  # rows that must share a value before it is named, or a score before it is shown
_STEPS = 100
_FEW_LEVELS, _FEWEST_AMONG_MANY = 10, 30
MASK = "…"
# As libraries write a cell in an error.
_QUOTED = re.compile(r"""(?<!\w)(['"])(.+?)\1(?!\w)""")
_NUMPY_VALUE = re.compile(r"np\.(float|int|datetime)\d+\([^()]*\)?")
_REST_OF_LIST = re.compile(rf"'{MASK}'(, '[^']*')*(, '[^'()]*)?")  # which may have been cut short


def may_name(rows: float, levels: int) -> bool:
    """Among many levels, one of a few rows may be a person who came several times."""
    return rows >= (FEWEST_TO_SHOW if levels <= _FEW_LEVELS else _FEWEST_AMONG_MANY)


def quoted_in(text: str) -> set[str]:
    return {found[2] for found in _QUOTED.finditer(text)}


def without_quoted(text: str, cells: Collection[str]) -> str:
    text = _QUOTED.sub(lambda found: f"'{MASK}'" if found[2] in cells else found[0], text)
    return _REST_OF_LIST.sub(f"'{MASK}'", _NUMPY_VALUE.sub(MASK, text))


def coarse(values: ArrayLike) -> Array:
    """On a grid of round numbers, 100 to 250 steps across them: enough to draw, but no cell."""
    numbers = np.asarray(values, float)
    if not len(numbers) or not (width := float(np.ptp(numbers))):
        return numbers
    return on_grid(numbers, round_step(width / _STEPS))


def round_step(most: float) -> float:
    """The largest of 1, 2 or 5 times a power of ten that is not over `most`."""
    power = 10.0 ** math.floor(math.log10(max(most, 1e-300)))
    return power * next(factor for factor in (5, 2, 1) if factor * power <= most or factor == 1)


def on_grid(values: Array, step: float) -> Array:
    return np.round(np.round(values / step) * step, -math.floor(math.log10(step))) + 0.0
