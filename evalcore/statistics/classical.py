"""Published tests, as functions of plain numbers."""

from functools import cache

import numpy as np
from scipy import optimize, special, stats

from evalcore.core.arrays import Array


def quantile(freedom: float) -> float:
    """The multiplier of a 95% interval."""
    return float(special.stdtrit(freedom, 0.975) if np.isfinite(freedom) else special.ndtri(0.975))


def below(value: float, freedom: float) -> float:
    """Student's distribution function, or the normal one with infinite freedom."""
    return float(special.stdtr(freedom, value) if np.isfinite(freedom) else special.ndtr(value))


def dunnett(rivals: int, freedom: float) -> float:
    """The multiplier of a one-sided 95% bound on the differences of several rivals from one."""
    level = special.ndtr(_normal_dunnett(rivals))
    return float(special.stdtrit(freedom, level) if np.isfinite(freedom) else special.ndtri(level))


@cache
def _normal_dunnett(rivals: int) -> float:
    shared, weights = special.roots_hermitenorm(60)

    def all_below(c: float) -> float:
        return float(np.average(special.ndtr(c * np.sqrt(2) + shared) ** rivals, weights=weights))

    return float(optimize.brentq(lambda c: all_below(c) - 0.95, 1, 5))


def wilson(share: float, rows: float, z: float) -> tuple[float, float]:
    centre = share + z**2 / (2 * rows)
    half = z * np.sqrt(max(0.0, share * (1 - share)) / rows + z**2 / (4 * rows**2))
    scale = 1 + z**2 / rows
    return float((centre - half) / scale), float((centre + half) / scale)


def wilson_of_mean(
    values: Array, weights: Array, possible: Array, rows: float, z: float
) -> tuple[float, float]:
    """The means that Pearson's test does not reject. With two values, this is Wilson's interval.

    A `possible` value may take some of the weight, though no row has it.
    """

    def highest(values: Array, top: float) -> float:
        span = top - values.min()
        if not span:
            return top
        gaps = (top - values) / span

        # By Cauchy and Schwarz each `lift` gives an upper bound, and the least is attained.
        def bound(log_lift: float) -> float:
            lift = np.exp(log_lift)
            root = np.average(np.sqrt(gaps + lift), weights=weights)
            return lift - root**2 / (1 + z**2 / rows)

        least = optimize.minimize_scalar(bound, bounds=(-60, 20), options={"xatol": 1e-6})
        return float(top + span * min(least.fun, 0))

    values, of_row = np.unique(values, return_inverse=True)
    weights, every = np.bincount(of_row, weights), np.append(values, possible)
    return -highest(-values, -float(every.min())), highest(values, float(every.max()))


def placements(scores: Array, positive: Array) -> tuple[Array, Array]:
    """DeLong's components: for each positive and each negative, its share of pairs ranked right."""
    ranks = stats.rankdata(scores)
    among_positives = ranks[positive] - stats.rankdata(scores[positive])
    among_negatives = ranks[~positive] - stats.rankdata(scores[~positive])
    return among_positives / len(among_negatives), 1 - among_negatives / len(among_positives)


def delong_se(positive: Array, scores: Array, minus: Array | None = None) -> float:
    """Of one AUC, or of the difference between two on the same rows."""
    if min(positive.sum(), (~positive).sum()) < 2:
        return np.nan
    parts = placements(scores, positive)
    if minus is not None:
        other = placements(minus, positive)
        parts = parts[0] - other[0], parts[1] - other[1]
    return float(np.sqrt(sum(part.var(ddof=1) / len(part) for part in parts)))


def mcnemar(only_a: int, only_b: int) -> float:
    """Two-sided p from the rows that just one model got right; exact when those are few."""
    disagreements = only_a + only_b
    if only_a == only_b:
        return 1.0
    if disagreements < 25:
        return float(stats.binomtest(only_a, disagreements).pvalue)
    return float(stats.chi2.sf((abs(only_a - only_b) - 1) ** 2 / disagreements, 1))


def holm(p_values: list[float]) -> list[float]:
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    scaled = np.array(p_values)[order] * np.arange(len(order), 0, -1)
    adjusted[order] = np.minimum(1, np.maximum.accumulate(scaled))
    return adjusted.tolist()
