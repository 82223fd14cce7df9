"""Who beats whom in one held-out set, and by how much at most."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from evalcore.formats.scores import Comparison
from evalcore.metrics.metric import Metric
from evalcore.statistics.classical import dunnett
from evalcore.statistics.comparisons import compare_all
from evalcore.statistics.estimates import Estimate
from evalcore.statistics.held_out import HeldOutSet

ALPHA = 0.05

Estimates = Mapping[str, Mapping[str, Estimate]]  # model -> metric -> estimate


@dataclass(frozen=True, eq=False)
class PairwiseTests:
    """The models of one held-out set on one metric."""

    metric: Metric
    values: Mapping[str, float | None]
    comparisons: Sequence[Comparison]

    @staticmethod
    def of(
        held_out: HeldOutSet,
        estimates: Estimates,
        metric: Metric,
        order: Sequence[str],
        margin: float | None = None,
    ) -> "PairwiseTests":
        ranked = {name: found[metric.name] for name, found in estimates.items()}
        values = {name: found.value for name, found in ranked.items()}
        return PairwiseTests(
            metric, values, compare_all(held_out, ranked, order, margin) if order else []
        )

    def pair(self, a: str, b: str) -> Comparison:
        return next(pair for pair in self.comparisons if {pair.a, pair.b} == {a, b})

    def gain(self, a: str, b: str) -> float | None:
        """How much better `a` scores than `b`."""
        ours, theirs = self.values[a], self.values[b]
        return None if ours is None or theirs is None else self.metric.sign * (ours - theirs)

    def beats(self, a: str, b: str, *, adjusted: bool = True) -> bool:
        if (self.gain(a, b) or 0) <= 0:
            return False
        pair = self.pair(a, b)
        p_value = pair.p_adjusted if adjusted else pair.p_value
        return p_value is not None and p_value < ALPHA

    def surely_beats(self, a: str, b: str, tried: int) -> bool:
        """Where `a` is one of several that were tried against `b`."""
        p_value = self.pair(a, b).p_value
        return (self.gain(a, b) or 0) > 0 and p_value is not None and p_value < ALPHA / tried

    def lead(self, a: str, b: str) -> tuple[float, float] | None:
        """The 95% interval of the gain."""
        pair = self.pair(a, b)
        if pair.low is None or pair.high is None:
            return None
        sign = self.metric.sign * (1 if pair.a == a else -1)
        return min(sign * pair.low, sign * pair.high), max(sign * pair.low, sign * pair.high)

    def max_regret(self, chosen: str, rivals: Sequence[str]) -> float | None:
        """The most, at 95%, by which any of the rivals may truly beat the chosen model."""
        worst = 0.0
        for rival in rivals:
            pair, gain = self.pair(rival, chosen), self.gain(rival, chosen)
            if gain is None or pair.se is None:
                return None
            worst = max(worst, gain + dunnett(len(rivals), pair.freedom or math.inf) * pair.se)
        return min(worst, self.metric.bounds[1] - self.metric.bounds[0])
