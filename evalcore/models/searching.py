"""A grid becomes the settings to try."""

import math
import sys
from typing import Any

import numpy as np
from sklearn.model_selection import ParameterGrid, ParameterSampler

from evalcore.core.errors import InputError
from evalcore.core.messages import say
from evalcore.models.options import Range

MAX_CANDIDATES = 1_000
_DRAWN = 30

Grid = dict[str, Any]


def has_ranges(grid: Grid) -> bool:
    return not all(isinstance(values, list) for values in grid.values())


def candidates(grid: Grid, budget: int | None, seed: int, free: str | None) -> list[dict[str, Any]]:
    """Beside ranges, every listed value of `free` is tried with each draw: they share a fit."""
    if not grid:
        return []
    crosses = free and isinstance(grid[free], list) and has_ranges(grid)
    crossed = {str(free): grid[str(free)]} if crosses else {}
    if has_ranges(grid):
        size, tried = math.inf, (budget or _DRAWN) * len(ParameterGrid(crossed))
    else:
        size = math.prod(len(values) for values in grid.values())
        tried = min(size, budget or size)
    if tried > MAX_CANDIDATES:
        raise InputError(
            say(
                "it would try {tried:,} settings in each fold, and the limit is {most:,}. "
                "Set `budget: 50` for a random search.",
                tried=tried,
                most=MAX_CANDIDATES,
            )
        )
    if size < sys.maxsize:  # beyond, scikit-learn cannot number them
        whole = tried == size
        return list(
            ParameterGrid(grid) if whole else ParameterSampler(grid, tried, random_state=seed)
        )
    random = np.random.default_rng(seed)
    drawn = {k: _draw(v, budget or _DRAWN, random) for k, v in grid.items() if k not in crossed}
    rows = {_identity(row): row for row in zip(*drawn.values(), strict=True)}
    return [
        dict(zip(drawn, row, strict=True)) | more
        for row in rows.values()
        for more in ParameterGrid(crossed)
    ]


def all_but(setting: dict[str, Any], key: str | None) -> tuple[Any, ...]:
    """Equal for settings that differ in that key alone."""
    return _identity(tuple(value for own, value in sorted(setting.items()) if own != key))


def _identity(values: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple(repr(v) if np.isscalar(v) else id(v) for v in values)


def _draw(values: Any, count: int, random: np.random.Generator) -> list[Any]:
    """A Latin hypercube: one value from each of `count` equal stretches."""
    if hasattr(values, "rvs"):
        return [np.asarray(values.rvs(random_state=random)).tolist() for _ in range(count)]
    shares = (random.permutation(count) + random.random(count)) / count
    if not isinstance(values, Range):
        return [values[int(share * len(values))] for share in shares]
    low, high = values.low, values.high
    whole = isinstance(low, int) and isinstance(high, int) and (low, high) != (0, 1)
    top = high + whole
    points = low * (top / low) ** shares if values.log else low + (top - low) * shares
    return [min(max(int(p // 1) if whole else float(f"{p:.4g}"), low), high) for p in points]
