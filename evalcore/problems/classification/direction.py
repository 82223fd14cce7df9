"""Which class a column of scores is for, where the positive class was only our guess."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from evalcore.core.arrays import Array
from evalcore.tables.cells.levels import NO, YES, level_key

_SURE = 2.5  # standard errors; noise runs that far the wrong way once in 160 tables
_PAIRS = (("0", "1"), ("false", "true"), ("no", "yes"), ("negative", "positive"), ("否", "是"))


def is_guess(classes: Sequence[str]) -> bool:
    """Whether no label says that it is the positive one. Beside 2, 1 does not say so."""
    keys = {level_key(label) for label in classes}
    affirming = keys & YES
    return len(affirming) != 1 or (affirming == {"1"} and not keys & {*NO, "-1"})


def other_class(label: str, is_positive: bool) -> tuple[str, ...]:
    """The one that a table of a single class lacks, if that can be told."""
    for pair in _PAIRS:
        if (key := level_key(label)) in pair:
            other = pair[1 - pair.index(key)]
            return (
                other.upper() if label.isupper() else other.title() if label.istitle() else other,
            )
    return (f"not {label}",) if is_positive else ()


def favoured_class(scores: Mapping[str, Array], y: Array) -> int | None:
    """The class, 0 or 1, that higher scores go with; None if none shows it, or two disagree."""
    favoured = {int(z > 0) for own in scores.values() if abs(z := _rank_sum_z(own, y)) > _SURE}
    return favoured.pop() if len(favoured) == 1 else None


def earliest(times: Array) -> Array:
    """A third of the rows: a model that goes bad was good at first."""
    return times <= np.quantile(times, 1 / 3)


def _rank_sum_z(scores: Array, y: Array) -> float:
    known = ~np.isnan(scores) & (y >= 0)
    ranks, y = pd.Series(scores[known]).rank().to_numpy(), y[known]
    if not (len(y) and np.ptp(ranks) and np.ptp(y)):
        return 0.0
    return float(np.corrcoef(ranks, y)[0, 1] * np.sqrt(len(y) - 1))
