"""Held-out predictions become scores, comparisons and a decision."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from evalcore.documents.result import Score
from evalcore.inference.estimates import estimate
from evalcore.inference.intervals import to_score
from evalcore.inference.selection import optimism
from evalcore.inference.stage import Stage
from evalcore.inference.standing import ALPHA, Standing, beating_baseline
from evalcore.metrics.metric import Metric
from evalcore.records import BASELINE


@dataclass(frozen=True, eq=False)
class Appraisal:
    metric: Metric
    order: Sequence[str]  # best first, by the stage that models are chosen on
    scores: Mapping[str, Mapping[str, Score]]
    choosing: Standing
    reported: Standing  # the final test where there is one, and else the same as `choosing`
    beat_baseline: Sequence[str]  # in the reported stage
    best: str | None
    recommended: str | None
    clear: bool
    corrected: float | None
    complexity: Mapping[str, float]

    @property
    def simplest(self) -> bool:
        """Whether no model but the baseline is simpler than the best."""
        own = self.complexity[str(self.best)]
        return all(own <= self.complexity[name] for name in self.order if name != BASELINE)

    @property
    def focus(self) -> str | None:
        """The model that is looked at closely: the recommended one, or else the leading one."""
        names = (self.recommended, *self.order)
        return next((name for name in names if name not in (None, BASELINE)), None)


def appraise(
    choosing: Stage,
    final: Stage | None,
    metrics: Sequence[Metric],
    rankings: Sequence[Metric],
    complexity: Mapping[str, float],
    margin: float | None = None,
) -> Appraisal:
    """`rankings` are the metrics that may rank; the first that most models have does."""
    chosen_on = {name: estimate(choosing, name, metrics) for name in choosing.models}
    metric = max(
        rankings, key=lambda m: sum(found[m.name].value is not None for found in chosen_on.values())
    )
    order = _order(
        metric, {n: found[metric.name].value for n, found in chosen_on.items()}, complexity
    )
    first = Standing.of(choosing, chosen_on, metric, order, margin)
    stage, estimates, reported = choosing, chosen_on, first
    if final:
        stage, estimates = final, {name: estimate(final, name, metrics) for name in final.models}
        reported = Standing.of(final, estimates, metric, order, margin)
    scores = {
        name: {
            key: to_score(stage, name, found).model_copy(
                update={"validation": chosen_on[name][key].value} if final else {}
            )
            for key, found in estimates[name].items()
        }
        for name in order
    }
    scored = [name for name in order if first.values[name] is not None]
    best = scored[0] if scored else None
    useful = beating_baseline(choosing, chosen_on, first)
    beat_baseline = beating_baseline(final, estimates, reported) if final else useful
    rivals = [name for name in order if name not in (best, BASELINE)]
    clear = best in beat_baseline and all(reported.beats(str(best), rival) for rival in rivals)
    if final:
        # Validation picks its leader; the test rows must play no part in that.
        recommended = best and (best if useful or beat_baseline else BASELINE)
    else:
        recommended = best and _recommend(
            first, best, [n for n in scored if n in useful], complexity, margin
        )
    corrected = None if final else _corrected(choosing, first, scored)
    return Appraisal(
        metric,
        order,
        scores,
        first,
        reported,
        beat_baseline,
        best,
        recommended,
        clear,
        corrected,
        complexity,
    )


def _order(
    metric: Metric, values: Mapping[str, float | None], complexity: Mapping[str, float]
) -> list[str]:
    def sort_key(name: str) -> tuple[float, float, str]:
        value = values[name]
        # Rounded, so that the order of additions cannot decide a tie.
        score = np.inf if value is None else -metric.sign * float(f"{value:.12g}")
        return score, complexity[name], name

    return sorted(values, key=sort_key)


def _recommend(
    standing: Standing,
    best: str,
    useful: Sequence[str],
    complexity: Mapping[str, float],
    margin: float | None,
) -> str:
    """The simplest model that beats the baseline, and is as good as the leader for all we know."""
    if not useful:
        return BASELINE

    def good_enough(name: str) -> bool:
        pair = standing.pair(best, name)
        if pair.p_value is None or pair.difference is None:
            return False
        if pair.p_value < ALPHA:
            return margin is not None and (pair.p_negligible or 0) >= 1 - ALPHA
        # On few rows even a large gap is not significant, and that is no reason to accept it.
        return abs(pair.difference) <= (margin or 2 * (pair.margin or 0))

    others = [name for name in useful if name != best]
    return min([best, *filter(good_enough, others)], key=lambda name: complexity[name])


def _corrected(stage: Stage, standing: Standing, scored: Sequence[str]) -> float | None:
    rivals = [name for name in scored if name != BASELINE]
    if len(rivals) < 2 or scored[0] == BASELINE:
        return None
    metric, value = standing.metric, standing.values[rivals[0]]
    luck = optimism(stage, metric, rivals)
    if value is None or luck is None:
        return None
    return float(np.clip(value - metric.sign * luck, *metric.bounds))
