"""The baseline's answer, and whether a model is shown to do better than it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from evalcore.core.arrays import Array
from evalcore.core.errors import InputError
from evalcore.core.messages import Message, say
from evalcore.core.predictions import BASELINE, LOW, Predictions
from evalcore.core.splits import Split
from evalcore.formats.scores import Score
from evalcore.metrics.conformal import of_one_width
from evalcore.metrics.metric import Metric
from evalcore.metrics.scoring import by_split, measure
from evalcore.statistics.classical import below
from evalcore.statistics.held_out import HeldOutSet, SplitPredictions
from evalcore.statistics.pairwise import ALPHA, Estimates, PairwiseTests

_GROUPS_TO_RESAMPLE = 10
_MOST_GROUPS_ONE_BY_ONE = 30
_EXACT = {
    "exact": True,
    "low": None,
    "high": None,
    "next_low": None,
    "next_high": None,
    "reason": say("a constant answer scores this on any rows, so it has no interval"),
}


@dataclass(frozen=True)
class BaselineTests:
    """The models of one held-out set, against its baseline."""

    shown: list[str]  # to be better
    only_in_their_groups: list[str]  # among those: the groups are too few to speak for others
    useless: bool  # every model is shown to gain next to nothing
    only_alone: Sequence[str] = ()  # where none is shown: those that would be, with no rivals
    second_test: Mapping[str, Message] = field(default_factory=dict)  # where only that showed it
    # Those that lose to another plain answer, with its words and its score.
    outdone: Mapping[str, tuple[Message, float]] = field(default_factory=dict)


def with_baseline(held_out: HeldOutSet, metric: Metric) -> HeldOutSet:
    """Its baseline is the user's own, or the best that knowing nothing can do on the metric."""
    if own := held_out.dataset.own_baseline:
        return replace(held_out, models={**held_out.models, BASELINE: _own(held_out, own, metric)})
    if not len(held_out.rows):
        return held_out
    outcomes, fitted = held_out.dataset.truths, held_out.models.get(BASELINE)
    in_any_order = len(held_out.splits) > 1 and not held_out.chronological
    tested = outcomes(np.unique(held_out.rows)) if in_any_order else None
    baseline = held_out.dataset.target.kind.scoring.baseline(metric, tested)

    def answer(known: Array, test: Predictions) -> Predictions:
        dataset = held_out.dataset.as_of(held_out.dataset.moment_of(Split(test.rows, known)))
        train = dataset.truths(known if len(known) else test.rows)  # none, if made elsewhere
        outputs = baseline(train, test)
        # Errors on its training rows say nothing of a prediction that looks ahead.
        if (
            test.target.coverage
            and LOW not in outputs
            and not test.target.kind.splitting.spans(test)
        ):
            outputs = of_one_width(outputs, replace(train, outputs=baseline(train, train)))
        return replace(test, outputs=outputs)

    parts = [answer(split.train, held_out.dataset.tested(split)) for split in held_out.splits]
    apparent = (
        fitted and fitted.apparent and answer(outcomes().rows, outcomes(fitted.apparent.rows))
    )
    return replace(
        held_out, models={**held_out.models, BASELINE: SplitPredictions(parts, apparent or None)}
    )


def _own(held_out: HeldOutSet, logged: Predictions, metric: Metric) -> SplitPredictions:
    predictions = logged.target.kind.scoring.completed_baseline(logged)
    own = SplitPredictions.of(predictions, held_out.splits)
    if predictions.target.coverage:
        pairs = zip(own.parts, held_out.splits, strict=True)
        own = replace(own, parts=[_with_intervals(predictions, *pair) for pair in pairs])
    if why := metric.lacks(own.pooled if len(held_out.rows) else predictions):
        raise InputError(
            say(
                "The baseline has no {metric}: {why}. Choose another --metric.",
                metric=metric.label,
                why=why,
            )
        )
    return own


def _with_intervals(every: Predictions, tested: Predictions, split: Split) -> Predictions:
    known = every.take(np.isin(every.rows, split.train)) or tested
    return replace(tested, outputs=of_one_width(tested.outputs, known))


def with_exact_scores(
    held_out: HeldOutSet, metrics: Sequence[Metric], scores: Mapping[str, Score]
) -> dict[str, Score]:
    """A constant answer has the same AUC or recall on any rows, so an interval would mislead."""
    shares = [m for m in metrics if m.shape in ("rank", "proportion") and LOW not in m.needs]
    shares = [m for m in shares if scores[m.name].value is not None and not m.amounts]
    if held_out.dataset.own_baseline or held_out.blocks or not shares:
        return dict(scores)
    pooled = held_out.models[BASELINE].pooled
    # Whole weights that are never 0, so that no rare class drops out of a draw.
    weights = np.random.default_rng(0).integers(1, 5, (6, held_out.units))[:, held_out.unit_of]
    drawn = measure(shares, pooled.with_outputs_of(pooled.first()), [weights.astype(float)])
    return dict(scores) | {
        metric.name: scores[metric.name].model_copy(update=_EXACT)
        for metric, values in zip(shares, drawn, strict=True)
        if np.allclose(values, scores[metric.name].value or 0, rtol=0, atol=1e-12)
        # Else a right or wrong answer on every one of these rows would pass for a law.
        if metric.shape == "rank" or (held_out.units > 1 and 0 < values[0] < 1)
    }


def guess_proof(metric: Metric, held_out: HeldOutSet) -> Metric | None:
    """A second metric that must agree, where ignorance can beat our baseline on the first."""
    dataset = held_out.dataset
    return None if dataset.own_baseline else dataset.target.kind.scoring.guess_proof(metric)


def compare_with_baseline(
    held_out: HeldOutSet, estimates: Estimates, tests: PairwiseTests
) -> BaselineTests:
    """`estimates` must hold the guess-proof metric too."""
    models = [name for name in estimates if name != BASELINE and tests.values[name] is not None]
    own = tests.values.get(BASELINE)
    by_metric = [] if own is None or own == tests.metric.perfect else [tests]
    if models and (second := guess_proof(tests.metric, held_out)) not in (None, tests.metric):
        assert second
        by_metric.append(PairwiseTests.of(held_out, estimates, second, list(estimates)))
    if not by_metric or not models:
        return BaselineTests([], [], useless=False)

    def passes(name: str, tried: int, adjusted: bool = True) -> tuple[bool, bool, Message | None]:
        """Whether it does; whether only in the groups that it was tested on; and by what test."""
        level = ALPHA / 2 / tried  # one-sided, and shared among the models
        doubted = [own for own in by_metric if not own.beats(name, BASELINE, adjusted=adjusted)]
        worst = max((_chance(held_out, own, estimates, name) for own in doubted), default=0.0)
        if worst < level:
            return True, False, _second_test(held_out, worst, level) if tests in doubted else None
        wins = all(_wins_in_each_group(held_out, own.metric, name, level) for own in doubted)
        return wins, wins, say("it wins in every group") if wins and tests in doubted else None

    # A blend raises no bar but its own.
    passed = {name: passes(name, len({*models} - (held_out.blends - {name}))) for name in models}
    behind = _outdone(held_out, tests.metric, models)
    ahead = [name for name in models if name not in behind]
    shown, narrowly = ([name for name in ahead if passed[name][at]] for at in (0, 1))
    useless = not shown and all(any(_gains_little(t, name) for t in by_metric) for name in models)
    singles = [name for name in models if name not in held_out.blends]
    crowded = singles if len(singles) > 1 and not shown else []
    alone = [name for name in crowded if name in ahead and passes(name, 1, adjusted=False)[0]]
    second_test = {name: test for name in shown if (test := passed[name][2])}
    return BaselineTests(shown, narrowly, useless, alone, second_test, behind)


def _outdone(
    held_out: HeldOutSet, metric: Metric, models: Sequence[str]
) -> dict[str, tuple[Message, float]]:
    outdone = {}
    first = held_out.models[models[0]].pooled
    for words, outputs in first.target.kind.scoring.other_baselines(first).items():
        if metric.lacks(other := replace(first, outputs=outputs)):
            continue
        theirs = float(measure([metric], other)[0, 0])
        for name in models:
            ours = measure([metric], held_out.models[name].pooled)[0, 0]
            if metric.sign * (theirs - ours) > 1e-9 * abs(theirs):
                outdone[name] = words, theirs
    return outdone


def _second_test(held_out: HeldOutSet, p_value: float, level: float) -> Message:
    values = {"p": f"{p_value:.4f}" if p_value >= 1e-4 else "< 0.0001", "level": f"{level:.4f}"}
    if held_out.blocks or held_out.periods:
        return say("a one-sided t test over the periods (p-value {p}, limit {level})", **values)
    return say("a one-sided bootstrap of the held-out rows (p-value {p}, limit {level})", **values)


def _chance(
    held_out: HeldOutSet, on_metric: PairwiseTests, estimates: Estimates, model: str
) -> float:
    """A one-sided p-value that does not lose its power when the splits are few."""
    metric, ours, theirs = on_metric.metric, on_metric.values[model], on_metric.values[BASELINE]
    if ours is None or theirs is None or metric.sign * (ours - theirs) <= 0 or held_out.unsound:
        return 1.0
    # Rows that are close in time are not independent, but periods nearly are.
    if (blocks := held_out.blocks) or held_out.periods:
        scores = [
            blocks.scores(metric, own.pooled) if blocks else by_split([metric], own.parts)[0]
            for own in (held_out.models[model], held_out.models[BASELINE])
        ]
        if metric.shape == "loss":
            scores = [-metric.sign * np.log(np.abs(s - metric.perfect) + 1e-300) for s in scores]
        gains = (metric.sign * (scores[0] - scores[1]))[np.isfinite(scores[0] - scores[1])]
        if len(gains) < 3 or not gains.std():
            return 1.0
        se, freedom = gains.std(ddof=1) / np.sqrt(len(gains)), len(gains) - 1.0
        if blocks:
            se, freedom = blocks.error(scores[0] - scores[1])
        return below(-gains.mean() / se, freedom) if se > 0 else 1.0
    if held_out.one_test_set or held_out.units < _GROUPS_TO_RESAMPLE:
        return 1.0  # one test set has had its own test, row by row
    counted_rows = estimates[model][metric.name].counted_rows
    pooled = held_out.models[model].pooled, _level_baseline(held_out, metric)
    return _resampled_chance(held_out, metric, *pooled, min(counted_rows, held_out.units))


def _resampled_chance(
    held_out: HeldOutSet,
    metric: Metric,
    ours: Predictions,
    theirs: Predictions,
    counted_rows: float,
) -> float:
    def gains(weights: Array | None) -> Array:
        blocks = None if weights is None else [weights]
        return (
            metric.sign * (measure([metric], ours, blocks) - measure([metric], theirs, blocks))[0]
        )

    drawn = np.concatenate([gains(weights) for weights in held_out.draws(300, budget=3e6)])
    # Each fold is predicted from the others, which doubles the variance when there is no signal.
    se = held_out.sampling_error(drawn) * np.sqrt(2 if len(held_out.splits) > 1 else 1)
    if metric.bounded and metric.shape != "loss":
        se = max(se, 1.5 * metric.dearest_mistake / counted_rows)
    return below(-gains(None)[0] / se, max(2, counted_rows - 1)) if se > 0 else 1.0


def _wins_in_each_group(held_out: HeldOutSet, metric: Metric, model: str, level: float) -> bool:
    """And by telling their rows apart, not by a lucky guess at each group's level."""
    if (
        held_out.dataset.roles.groups is None
        or held_out.units > _MOST_GROUPS_ONE_BY_ONE
        or held_out.unsound
    ):
        return False
    ours, each = (
        held_out.models[model].pooled,
        [1.0 * (held_out.unit_of == np.c_[: held_out.units])],
    )
    theirs = _level_baseline(held_out, metric)
    gains = metric.sign * (measure([metric], ours, each) - measure([metric], theirs, each))[0]
    if (gains <= 0).any() or (gains > 0).sum() < held_out.units / 2:
        return False
    split_of = np.repeat(
        np.arange(len(held_out.splits)), [len(split.test) for split in held_out.splits]
    )
    blocks = pd.factorize(split_of * held_out.units + held_out.unit_of)[0]
    shuffled = np.empty(len(blocks), int)
    luck = np.random.default_rng(held_out.seed).random(len(blocks))
    shuffled[np.argsort(blocks, kind="stable")] = np.lexsort((luck, blocks))
    blind = ours.with_outputs_of(ours.take(shuffled))
    by_row = replace(held_out, dataset=held_out.dataset.with_roles(groups=None, times=None))
    return _resampled_chance(by_row, metric, ours, blind, by_row.units) < level


def _level_baseline(held_out: HeldOutSet, metric: Metric) -> Predictions:
    """Pooled, constants that differ between splits would seem to rank the rows."""
    pooled = held_out.models[BASELINE].pooled
    if metric.shape != "rank" or held_out.dataset.own_baseline:
        return pooled
    return pooled.with_outputs_of(pooled.first())


def _gains_little(on_metric: PairwiseTests, model: str) -> bool:
    """At the very most: a tenth of the way to a perfect score, or 2% of the baseline's loss."""
    metric, chance = on_metric.metric, on_metric.values[BASELINE]
    ends = on_metric.lead(model, BASELINE)
    if ends is None or chance is None:
        return False
    room = abs(metric.perfect - chance) if np.isfinite(metric.perfect) else abs(chance)
    return ends[1] <= room * (0.1 if metric.bounded and metric.shape != "loss" else 0.02)
