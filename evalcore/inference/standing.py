"""Who beats whom in one stage, and who beats the baseline."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from evalcore.documents.result import Comparison
from evalcore.inference.comparisons import compare_all
from evalcore.inference.estimates import Estimate
from evalcore.inference.stage import Stage
from evalcore.metrics.metric import Metric
from evalcore.metrics.registry import METRICS
from evalcore.records import BASELINE

ALPHA = 0.05
# Guessing at random beats the commonest class on F1 or recall, and a constant answer has no MCC.
# Neither kind of ignorance can win on this.
GUESS_PROOF = METRICS["balanced_accuracy"]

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


def beating_baseline(stage: Stage, estimates: Estimates, standing: Standing) -> list[str]:
    """A metric of labels also needs `GUESS_PROOF` among the estimates."""
    if BASELINE not in estimates:
        return []
    trials = [] if standing.values[BASELINE] is None else [standing]
    if stage.dataset.target.classes and standing.metric.needs == "predictions":
        trials.append(Standing.of(stage, estimates, GUESS_PROOF, list(estimates)))
    return [n for n in estimates if trials and all(trial.beats(n, BASELINE) for trial in trials)]
