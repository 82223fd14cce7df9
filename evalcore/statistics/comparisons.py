"""Paired differences between models on the same splits."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np

from evalcore.formats.result import Comparison
from evalcore.metrics.scoring import defined
from evalcore.problems.regression.squared_errors import heavy_tailed
from evalcore.statistics.classical import below, delong_se, holm, mcnemar, quantile
from evalcore.statistics.estimates import Estimate, positives_and_scores, uses_delong
from evalcore.statistics.held_out import HeldOutSet
from evalcore.statistics.intervals import too_few

_DEFAULT_MARGIN = 0.01


def compare_all(
    held_out: HeldOutSet,
    estimates: Mapping[str, Estimate],
    order: Sequence[str],
    margin: float | None,
) -> list[Comparison]:
    margin = margin or default_margin(estimates[order[0]])
    pairs = [compare(held_out, estimates, a, b, margin) for a, b in combinations(order, 2)]
    adjusted = iter(holm([pair.p_value for pair in pairs if pair.p_value is not None]))
    return [
        pair if pair.p_value is None else pair.model_copy(update={"p_adjusted": next(adjusted)})
        for pair in pairs
    ]


def compare(
    held_out: HeldOutSet, estimates: Mapping[str, Estimate], a: str, b: str, margin: float = 0.0
) -> Comparison:
    first, second = estimates[a], estimates[b]
    metric = first.metric
    if first.value is None or second.value is None:
        lacking = a if first.value is None else b
        reason = f"{metric.label} is undefined for {lacking}: {estimates[lacking].note}"
        return Comparison(a=a, b=b, difference=None, test="none", reason=reason)
    difference = first.value - second.value
    test, se, freedom, p_value = _test(held_out, a, b, first, second)
    if (few := too_few(held_out)) or not np.isfinite(se):
        reason = few or "too few rows of a class, or too few splits, to measure the spread"
        return Comparison(a=a, b=b, difference=difference, test=test, reason=reason)
    width = metric.bounds[1] - metric.bounds[0]
    if se < 1e-14 * max(abs(first.value), abs(second.value)) or se == 0:
        # Splits that agree exactly prove no more than a sample of this size can.
        scale = metric.dearest_mistake if metric.bounded else abs(difference)
        se = 1.5 * scale / min(first.counted_rows, held_out.units)
    if p_value is None:
        p_value = 2 * below(-abs(difference) / se, freedom) if difference else 1.0
    reach = quantile(freedom) * se
    within = 1.0
    if se:
        within = below((margin - difference) / se, freedom) - below(
            (-margin - difference) / se, freedom
        )
    fragile = metric.tail_sensitive and any(heavy_tailed(held_out.models[m].pooled) for m in (a, b))
    return Comparison(
        a=a,
        b=b,
        difference=difference,
        low=max(difference - reach, -width),
        high=min(difference + reach, width),
        p_value=p_value,
        test=test,
        se=se,
        freedom=defined(freedom),
        margin=margin,
        p_negligible=within,
        reason="a few huge errors make this test rough; MAE is steadier" if fragile else None,
    )


def _test(
    held_out: HeldOutSet, a: str, b: str, first: Estimate, second: Estimate
) -> tuple[str, float, float, float | None]:
    """The test's name, its standard error and freedom, and a p-value if it has its own."""
    one, other = held_out.models[a].pooled, held_out.models[b].pooled
    if uses_delong(held_out, first.metric):
        se = delong_se(*positives_and_scores(one), positives_and_scores(other)[1])
        return "delong", se, np.inf, None
    if held_out.one_test_set and first.metric.name in ("accuracy", "error_rate"):
        right, other_right = (np.asarray(p.prediction == p.truth) for p in (one, other))
        only_a, only_b = int((right & ~other_right).sum()), int((other_right & ~right).sum())
        # Agresti and Min's half a row in each cell keeps the interval from collapsing.
        rows = len(one) + 2
        se = np.sqrt(only_a + only_b + 1 - (only_a - only_b) ** 2 / rows) / rows
        return "mcnemar", float(se), np.inf, mcnemar(only_a, only_b)
    se, freedom = held_out.standard_error(first.replicates - second.replicates)
    # However many splits there are, five positives are still five observations.
    freedom = float(
        np.fmin(freedom, np.maximum(2, max(first.counted_rows, second.counted_rows) - 1))
    )
    return "paired_bootstrap" if held_out.family == "rows" else "corrected_t", se, freedom, None


def default_margin(leader: Estimate) -> float:
    """One point of a score that has a fixed scale, and else 1% of the leader's."""
    metric = leader.metric
    if not metric.prices and (metric.perfect == 1 or metric.bounds == (0, 1)):
        return _DEFAULT_MARGIN
    return _DEFAULT_MARGIN * abs(leader.value or 0.0)
