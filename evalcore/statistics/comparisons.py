"""Paired differences between models on the same splits."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np

from evalcore.core.messages import say
from evalcore.formats.scores import Comparison
from evalcore.metrics.scoring import defined
from evalcore.statistics.blocks import BLOCKED_T
from evalcore.statistics.classical import below, holm, quantile
from evalcore.statistics.estimates import Estimate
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
    tested = {(pair.a, pair.b): pair.p_value for pair in pairs if pair.p_value is not None}
    # A blend's pairs are adjusted for all pairs, and the others as if there were no blend.
    plain = {names: p for names, p in tested.items() if held_out.blends.isdisjoint(names)}
    adjusted = {
        names: p
        for family in (tested, plain)
        for names, p in zip(family, holm([*family.values()]), strict=True)
    }
    return [p.model_copy(update={"p_adjusted": adjusted.get((p.a, p.b))}) for p in pairs]


def compare(
    held_out: HeldOutSet, estimates: Mapping[str, Estimate], a: str, b: str, margin: float = 0.0
) -> Comparison:
    first, second = estimates[a], estimates[b]
    metric = first.metric
    if first.value is None or second.value is None:
        lacking = a if first.value is None else b
        reason = say(
            "{metric} is undefined for {model}: {why}",
            metric=metric.label,
            model=lacking,
            why=estimates[lacking].note,
        )
        return Comparison(a=a, b=b, difference=None, test="none", reason=reason)
    difference = first.value - second.value
    if abs(difference) < 1e-14 * abs(first.value):  # only the order of additions differs
        difference = 0.0
    test, se, freedom, p_value = _test(held_out, a, b, first, second)
    if (few := too_few(held_out)) or not np.isfinite(se):
        reason = few or say("it is defined in too few splits or resamples to measure the spread")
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
    rough = None
    if (tails := metric.tails) and any(tails.are_heavy(held_out.models[m].pooled) for m in (a, b)):
        rough = say(
            "a few huge errors make this test rough; {metric} is steadier", metric=tails.steadier
        )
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
        reason=rough,
    )


def _test(
    held_out: HeldOutSet, a: str, b: str, first: Estimate, second: Estimate
) -> tuple[str, float, float, float | None]:
    """The test's name, its standard error and freedom, and a p-value if it has its own."""
    if held_out.one_test_set and (own_test := first.metric.own_test):
        test = own_test(held_out.models[a].pooled, held_out.models[b].pooled)
        return test.name, test.se, np.inf, test.p_value
    se, freedom = held_out.standard_error(first.replicates - second.replicates)
    # However many splits there are, five positives are still five observations.
    freedom = float(
        np.fmin(freedom, np.maximum(2, max(first.counted_rows, second.counted_rows) - 1))
    )
    if held_out.blocks:
        return BLOCKED_T, se, freedom, None
    of_rows = "paired_t" if first.metric.mean_of_lists else "paired_bootstrap"
    return of_rows if held_out.family == "rows" else "corrected_t", se, freedom, None


def default_margin(leader: Estimate) -> float:
    """One point of a score that has a fixed scale, and else 1% of the leader's."""
    metric = leader.metric
    is_share = metric.bounds == (0, 1) and metric.shape != "loss"
    if not metric.prices and (metric.perfect == 1 or is_share):
        return _DEFAULT_MARGIN
    return _DEFAULT_MARGIN * abs(leader.value or 0.0)
