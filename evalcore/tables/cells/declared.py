"""A column takes on the categories that a file declares, or that a model was trained with."""

from collections import Counter
from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from evalcore.core.arrays import Array
from evalcore.tables.cells.arrays import SPACES, spell
from evalcore.tables.cells.levels import as_number, as_written


def with_categories(column: pd.Series, dtype: pd.CategoricalDtype) -> pd.Series:
    """Each known level keeps its code, and new ones follow them."""
    codes, values = pd.factorize(column)
    places = _places(values.tolist(), dtype.categories.tolist())
    if (new := places < 0).any():
        places[new] = len(dtype.categories) + np.arange(new.sum())
        levels = dtype.categories.append(pd.Index(np.asarray(values)[new]))
        dtype = pd.CategoricalDtype(levels, dtype.ordered)
    return _like(column, np.append(places, -1)[codes], dtype)


def with_only_categories(column: pd.Series, dtype: pd.CategoricalDtype) -> pd.Series:
    """A new level is missing."""
    codes, values = pd.factorize(column)
    places = _places(values.tolist(), dtype.categories.tolist())
    return _like(column, np.append(places, -1)[codes], dtype)


def _like(column: pd.Series, codes: Array, dtype: pd.CategoricalDtype) -> pd.Series:
    return pd.Series(pd.Categorical.from_codes(codes, dtype=dtype), column.index, name=column.name)


def _places(values: list[Any], levels: list[Any]) -> Array:
    """A file does not keep 7 apart from '7' or '007'. Another case is another level."""
    exact = {level: at for at, level in enumerate(levels)}
    if all(value in exact for value in values):
        return np.array([exact[value] for value in values], int)
    as_text, as_numbers = _unique([*map(_text, levels)]), _unique([*map(_number, levels)])
    words = any(isinstance(level, str) for level in levels)

    def place(value: Any) -> int:
        found = exact.get(value, as_text.get(_text(value), -1))
        both_words = words and isinstance(value, str)
        return found if found >= 0 or both_words else as_numbers.get(_number(value), -1)

    return np.array([*map(place, values)], int)


def _text(value: Any) -> str:
    return as_written(str(spell(value)).strip(SPACES))


def _number(value: Any) -> float | None:
    return as_number(_text(value))


def _unique(keys: list[Hashable]) -> dict[Hashable, int]:
    counts = Counter(keys)
    return {key: at for at, key in enumerate(keys) if key is not None and counts[key] == 1}
