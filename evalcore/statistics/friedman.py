"""Several models on several tables, compared by rank (Demšar 2006, JMLR 7)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats

from evalcore.core.arrays import Array
from evalcore.core.messages import Message, say

# With fewer tables the F distribution is too bold: two tables that agree would give p = 0.
_TABLES_FOR_F = 10
_PERMUTATIONS = 9_999


@dataclass(frozen=True)
class Friedman:
    chi2: float  # with no correction for ties
    f: float | None  # Iman and Davenport's; None when every table gives the same strict order
    p_value: float
    test: Message


def rank_models(scores: Array) -> Array:
    """Tables x models, higher is better. Rank 1 is the best, and ties share their mean rank."""
    return stats.rankdata(-scores, axis=1)


def friedman(ranks: Array) -> Friedman:
    """Whether any of the models tends to rank differently from the others."""
    tables, models = ranks.shape
    chi2 = float(_chi2(ranks.mean(axis=0), tables))
    most = tables * (models - 1)
    f = None if math.isclose(chi2, most) else (tables - 1) * chi2 / (most - chi2)
    if f is not None and tables >= _TABLES_FOR_F:
        p_value = stats.f.sf(f, models - 1, (models - 1) * (tables - 1))
        test = say("Friedman's test with Iman and Davenport's F")
        return Friedman(chi2, f, float(p_value), test)
    shuffled = stats.permutation_test(
        tuple(ranks.T),
        lambda *columns, axis: _chi2(np.stack(columns).mean(axis=axis), tables),
        permutation_type="samples",
        vectorized=True,
        n_resamples=_PERMUTATIONS,
        batch=1_000,
        alternative="greater",
        rng=0,
    )
    return Friedman(chi2, f, float(shuffled.pvalue), say("Friedman's test by permutation"))


def critical_difference(tables: int, models: int, alpha: float = 0.05) -> float:
    """The gap between two mean ranks that Nemenyi's test takes as real."""
    return float(stats.studentized_range.isf(alpha, models, np.inf)) * _unit(tables, models)


def nemenyi_p(difference: float, tables: int, models: int) -> float:
    scaled = abs(difference) / _unit(tables, models)
    return float(stats.studentized_range.sf(scaled, models, np.inf))


def close_groups(mean_ranks: Sequence[float], critical: float) -> list[range]:
    """The longest runs of two or more sorted ranks that lie within the critical difference."""
    groups: list[range] = []
    for start, rank in enumerate(mean_ranks):
        stop = sum(other - rank < critical for other in mean_ranks)
        if stop - start > 1 and (not groups or stop > groups[-1].stop):
            groups.append(range(start, stop))
    return groups


def _chi2(mean_ranks: Array, tables: int) -> Array:
    models = len(mean_ranks)
    spread = ((mean_ranks - (models + 1) / 2) ** 2).sum(axis=0)
    return 12 * tables / (models * (models + 1)) * spread


def _unit(tables: int, models: int) -> float:
    return math.sqrt(models * (models + 1) / (12 * tables))
