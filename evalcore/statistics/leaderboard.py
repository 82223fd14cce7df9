"""Held-out predictions become scores, comparisons and a decision."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from evalcore.core.choice import choice_of, focus_of
from evalcore.core.predictions import BASELINE
from evalcore.formats.scores import Comparison, Score
from evalcore.metrics.metric import Metric
from evalcore.statistics.baseline import BaselineTests, compare_with_baseline, with_exact_scores
from evalcore.statistics.comparisons import default_margin
from evalcore.statistics.estimates import Estimate, estimate
from evalcore.statistics.held_out import HeldOutSet
from evalcore.statistics.intervals import to_score
from evalcore.statistics.pairwise import ALPHA, PairwiseTests
from evalcore.statistics.selection import optimism

# Stopping at the first p below 0.05 would give luck three tries at naming a winner.
_EARLY_ALPHA = 0.01
# Beside its near copy even a trifling lead is significant, and a blend is dearer to run.
_BLEND_MUST_GAIN = 0.1  # of the margin

_Estimates = Mapping[str, Mapping[str, Estimate]]  # by model, then by metric


@dataclass(frozen=True, eq=False)
class Leaderboard:
    metric: Metric
    order: Sequence[str]  # best first, on the rows that models are chosen on
    scores: Mapping[str, Mapping[str, Score]]
    choosing: PairwiseTests
    reported: PairwiseTests  # the final test where there is one, and else the same as `choosing`
    against_baseline: BaselineTests  # on the reported rows
    best: str | None
    recommended: str | None  # the baseline, where no model is shown to beat it
    clear: bool
    regret: float | None  # by the noise alone, which may reach past a perfect score
    margin: float
    corrected: float | None
    complexity: Mapping[str, float]
    champion: str | None = None  # where it has a score
    blends: Collection[str] = ()

    @property
    def choice(self) -> str | None:
        return choice_of(self.recommended)

    @property
    def focus(self) -> str | None:
        return focus_of(self.recommended, self.champion, self.order)

    @property
    def rivals(self) -> list[str]:
        """Of the focus: the other models that have a score."""
        others = (name for name in self.order if name not in (self.focus, BASELINE))
        return [name for name in others if self.reported.values[name] is not None]

    @property
    def max_regret(self) -> float | None:
        """No rival can be better by more than the way to a perfect score."""
        value = self.reported.values.get(self.recommended or "")
        if self.regret is None or value is None:
            return self.regret
        return min(self.regret, abs(self.metric.perfect - value))

    @property
    def comparisons(self) -> list[Comparison]:
        """No model can lead an exact score by more than the way from it to the metric's end."""
        return [*map(self._within_range, self.reported.comparisons)]

    def _within_range(self, pair: Comparison) -> Comparison:
        for name, sign in ((pair.a, -1), (pair.b, 1)):
            score = self.scores[name][self.metric.name]
            if score.exact and pair.low is not None and pair.high is not None:
                least, most = sorted(sign * (np.array(self.metric.bounds) - (score.value or 0)))
                ends = {"low": max(pair.low, least), "high": min(pair.high, most)}
                return pair.model_copy(update=ends)
        return pair

    @property
    def settled(self) -> bool:
        """Whether more fits could not change the choice by enough to matter."""
        if self.regret is None or self.against_baseline.useless:
            return True
        if self.clear:
            best = str(self.best)
            rivals = (name for name in self.order if name not in (best, BASELINE))
            return all((self.reported.pair(best, n).p_value or 0) < _EARLY_ALPHA for n in rivals)
        return bool(self.choice) and self.regret <= self.margin


def rank_models(
    choosing: HeldOutSet,
    final: HeldOutSet | None,
    metrics: Sequence[Metric],
    rankings: Sequence[Metric],
    complexity: Mapping[str, float],
    margin: float | None = None,
    champion: str | None = None,
) -> Leaderboard:
    """`rankings` are the metrics that may rank; the first that most models have does."""
    chosen_on = {name: estimate(choosing, name, metrics) for name in choosing.models}
    metric = max(
        rankings, key=lambda m: sum(found[m.name].value is not None for found in chosen_on.values())
    )
    order = _order(
        metric, {n: found[metric.name].value for n, found in chosen_on.items()}, complexity
    )
    first = PairwiseTests.of(choosing, chosen_on, metric, order, margin)
    held_out, estimates, reported = choosing, chosen_on, first
    if final:
        held_out, estimates = final, {name: estimate(final, name, metrics) for name in final.models}
        reported = PairwiseTests.of(final, estimates, metric, order, margin)
    scored = [name for name in order if first.values[name] is not None]
    best = scored[0] if scored else None
    models = [name for name in scored if name != BASELINE]
    against = chosen_against = compare_with_baseline(choosing, chosen_on, first)
    entrants: Sequence[str] = models
    if final:
        against = compare_with_baseline(final, estimates, reported)
        # Validation picks one model, or one challenger; the test rows must play no part in that.
        entrants = _leader(first, [n for n in models if n != champion], choosing.blends, margin)
    shown = {*chosen_against.shown, *against.shown}
    useful = [name for name in entrants if name in shown]
    if champion := champion if champion in models else None:
        better = _in_its_place(reported, champion, useful, 1 if final else len(models) - 1, margin)
        useful = better or ([champion] if champion in shown else useful)
    recommended = best and _recommend(first, useful, complexity, margin, choosing.blends)
    rivals = [n for n in models if n != recommended and reported.values[n] is not None]
    return Leaderboard(
        metric,
        order,
        _scores(held_out, metrics, {n: estimates[n] for n in order}, chosen_on if final else None),
        first,
        reported,
        against,
        best,
        recommended,
        clear=best in against.shown and _beats_all(reported, str(best), order, choosing.blends),
        regret=reported.max_regret(recommended, rivals) if recommended and models else None,
        margin=margin or default_margin(estimates[order[0]][metric.name]),
        corrected=None if final else _corrected(choosing, first, scored),
        complexity=complexity,
        champion=champion,
        blends=choosing.blends,
    )


def _scores(
    held_out: HeldOutSet,
    metrics: Sequence[Metric],
    estimates: _Estimates,
    validation: _Estimates | None,
) -> dict[str, Mapping[str, Score]]:
    scores: dict[str, Mapping[str, Score]] = {
        name: {
            key: to_score(held_out, name, found).model_copy(
                update={"validation": validation[name][key].value} if validation else {}
            )
            for key, found in own.items()
        }
        for name, own in estimates.items()
    }
    if BASELINE in scores:
        scores[BASELINE] = with_exact_scores(held_out, metrics, scores[BASELINE])
    return scores


def _beats_all(
    tests: PairwiseTests, best: str, order: Sequence[str], blends: Collection[str]
) -> bool:
    """That the leader beats each rival is one claim, so its p-values need no adjustment."""
    rivals = (name for name in order if name not in (best, BASELINE, *blends))
    return all(tests.beats(best, name, adjusted=False) for name in rivals)


def _in_its_place(
    tests: PairwiseTests, champion: str, useful: Sequence[str], tried: int, margin: float | None
) -> list[str]:
    """The challengers that are shown to be better, and by more than a margin that the user set."""
    return [
        name
        for name in useful
        if name != champion and tests.surely_beats(name, champion, tried)
        if (tests.gain(name, champion) or 0) > (margin or 0)
    ]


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
    tests: PairwiseTests,
    useful: Sequence[str],
    complexity: Mapping[str, float],
    margin: float | None,
    blends: Collection[str],
) -> str:
    """The simplest model that beats the baseline, and is as good as the leader for all we know."""
    if not useful:
        return BASELINE
    if (best := _leader(tests, useful, blends, margin)[0]) in blends:
        return best
    # A model must hold its own against a leading blend too.
    ahead = {best, useful[0]}
    equals = [
        name
        for name in useful
        if all(name == other or _good_enough(tests, name, other, margin, blends) for other in ahead)
    ]
    return min([best, *equals], key=lambda name: complexity[name])


def _leader(
    tests: PairwiseTests, order: Sequence[str], blends: Collection[str], margin: float | None
) -> Sequence[str]:
    """The first, if any. A blend leads only where the best single model is not as good."""
    single = [name for name in order if name not in blends][:1]
    if single and order[0] in blends and _good_enough(tests, single[0], order[0], margin, blends):
        return single
    return order[:1]


def _good_enough(
    tests: PairwiseTests, name: str, best: str, margin: float | None, blends: Collection[str]
) -> bool:
    pair = tests.pair(best, name)
    if pair.p_value is None or pair.difference is None:
        return best in blends
    if best in blends and abs(pair.difference) <= _BLEND_MUST_GAIN * (pair.margin or 0):
        return True
    if pair.p_value < ALPHA:
        return margin is not None and (pair.p_negligible or 0) >= 1 - ALPHA
    # On few rows even a large gap is not significant, and that is no reason to accept it.
    return abs(pair.difference) <= (margin or 2 * (pair.margin or 0))


def _corrected(held_out: HeldOutSet, tests: PairwiseTests, scored: Sequence[str]) -> float | None:
    rivals = [name for name in scored if name != BASELINE]
    if len(rivals) < 2 or scored[0] == BASELINE:
        return None
    metric, value = tests.metric, tests.values[rivals[0]]
    luck = optimism(held_out, metric, rivals)
    if value is None or luck is None:
        return None
    return float(np.clip(value - metric.sign * luck, *metric.bounds))
