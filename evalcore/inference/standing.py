"""Who beats whom in one stage, and by how much at most."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from evalcore.documents.result import Comparison
from evalcore.inference.classical import dunnett
from evalcore.inference.comparisons import compare_all
from evalcore.inference.estimates import Estimate
from evalcore.inference.stage import Stage
from evalcore.metrics.metric import Metric

ALPHA = 0.05

Estimates = Mapping[str, Mapping[str, Estimate]]  # model -> metric -> estimate


@dataclass(frozen=True, eq=False)
class Standing:
    """The models of one stage on one metric."""

    metric: Metric
    values: Mapping[str, float | None]
    comparisons: Sequence[Comparison]

    @staticmethod
    def of(
        stage: Stage,
        estimates: Estimates,
        metric: Metric,
        order: Sequence[str],
        margin: float | None = None,
    ) -> "Standing":
        ranked = {name: found[metric.name] for name, found in estimates.items()}
        values = {name: found.value for name, found in ranked.items()}
        return Standing(metric, values, compare_all(stage, ranked, order, margin) if order else [])

    def pair(self, a: str, b: str) -> Comparison:
        return next(pair for pair in self.comparisons if {pair.a, pair.b} == {a, b})

    def beats(self, a: str, b: str, *, adjusted: bool = True) -> bool:
        if a == b:
            return False
        pair = self.pair(a, b)
        p_value = pair.p_adjusted if adjusted else pair.p_value
        if p_value is None or pair.difference is None:
            return False
        ahead = self.metric.sign * pair.difference * (1 if pair.a == a else -1) > 0
        return ahead and p_value < ALPHA

    def lead(self, a: str, b: str) -> tuple[float, float] | None:
        """The 95% interval of how much better `a` is than `b`."""
        pair = self.pair(a, b)
        if pair.low is None or pair.high is None:
            return None
        sign = self.metric.sign * (1 if pair.a == a else -1)
        return min(sign * pair.low, sign * pair.high), max(sign * pair.low, sign * pair.high)

    def max_regret(self, chosen: str, rivals: Sequence[str]) -> float | None:
        """The most, at 95%, by which any of the rivals may truly beat the chosen model."""
        worst = 0.0
        for rival in rivals:
            pair = self.pair(rival, chosen)
            if pair.difference is None or pair.se is None:
                return None
            ahead = self.metric.sign * pair.difference * (1 if pair.a == rival else -1)
            worst = max(worst, ahead + dunnett(len(rivals), pair.freedom or math.inf) * pair.se)
        return min(worst, self.metric.bounds[1] - self.metric.bounds[0])
