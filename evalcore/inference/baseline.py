"""The baseline's answer, and whether a model is shown to do better than it."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from evalcore.errors import InputError
from evalcore.inference.classical import below
from evalcore.inference.stage import HeldOut, Stage
from evalcore.inference.standing import ALPHA, Estimates, Standing
from evalcore.metrics.constants import best_constant
from evalcore.metrics.metric import Metric
from evalcore.metrics.registry import METRICS
from evalcore.metrics.scoring import by_split, measure
from evalcore.records import BASELINE, Array, Predictions

_GROUPS_TO_RESAMPLE = 10
_MOST_GROUPS_ONE_BY_ONE = 30


@dataclass(frozen=True)
class Against:
    """The models of one stage, against its baseline."""

    shown: list[str]  # to be better
    only_in_their_groups: list[str]  # among those: the groups are too few to speak for others
    useless: bool  # every model is shown to gain next to nothing


def with_baseline(stage: Stage, metric: Metric) -> Stage:
    """Its baseline is the user's own, or gives the best constant for the metric."""
    if own := stage.dataset.own_baseline:
        return replace(stage, models={**stage.models, BASELINE: _own(stage, own, metric)})
    if not len(stage.rows):
        return stage
    outcomes, fitted = stage.dataset.outcomes, stage.models.get(BASELINE)
    # Holding out rows of one class makes another the commonest in training. A baseline that
    # followed each split would then always be wrong, and noise would beat it.
    is_steady = len(stage.splits) > 1 and not stage.chronological and not metric.best_number
    steady = best_constant(metric, outcomes(np.unique(stage.rows))) if is_steady else None

    def answer(known: Array, rows: Array) -> Predictions:
        known = known if len(known) else rows  # predictions made elsewhere, for one test set
        if steady and (not steady.target.classes or metric.whole_weights):
            return outcomes(rows).saying(steady)
        own = best_constant(METRICS["log_loss"] if steady else metric, outcomes(known))
        return outcomes(rows).saying(replace(own, prediction=(steady or own).prediction))

    parts = [answer(split.train, split.test) for split in stage.splits]
    apparent = fitted and fitted.apparent and answer(outcomes().rows, fitted.apparent.rows)
    return replace(stage, models={**stage.models, BASELINE: HeldOut(parts, apparent or None)})


def _own(stage: Stage, said: Predictions, metric: Metric) -> HeldOut:
    if said.target.classes and said.scores is None:  # a label ranks its class above the others
        said = replace(said, scores=np.eye(len(said.target.classes))[said.prediction])
    if lacking := metric.lacks(said):
        raise InputError(f"The baseline has no {metric.label}: {lacking}. Choose another --metric.")
    return HeldOut.of(said, stage.splits)


def guess_proof(metric: Metric, stage: Stage) -> Metric | None:
    """A second metric that must agree, where ignorance can win on the first.

    Random guesses beat the commonest class on recall, and a constant answer has no MCC. On small
    folds, random scores have a higher average precision than constant ones.
    """
    if not stage.dataset.target.classes or stage.dataset.own_baseline:
        return None
    if metric.needs == "predictions":
        return METRICS["balanced_accuracy"]
    return METRICS["roc_auc"] if metric.shape != "loss" and "auc" not in metric.name else None


def against_baseline(stage: Stage, estimates: Estimates, standing: Standing) -> Against:
    """`estimates` must hold the guess-proof metric too."""
    models = [name for name in estimates if name != BASELINE and standing.values[name] is not None]
    own = standing.values.get(BASELINE)
    trials = [] if own is None or own == standing.metric.perfect else [standing]
    if models and (second := guess_proof(standing.metric, stage)) not in (None, standing.metric):
        assert second
        trials.append(Standing.of(stage, estimates, second, list(estimates)))
    if not trials or not models:
        return Against([], [], useless=False)
    level = ALPHA / 2 / len(models)  # one-sided, and shared among the models
    shown, narrowly = [], []
    for name in models:
        doubted = [trial for trial in trials if not trial.beats(name, BASELINE)]
        if all(_chance(stage, trial, estimates, name) < level for trial in doubted):
            shown.append(name)
        elif all(_wins_in_each_group(stage, trial.metric, name, level) for trial in doubted):
            shown.append(name)
            narrowly.append(name)
    useless = not shown and all(any(_gains_little(t, name) for t in trials) for name in models)
    return Against(shown, narrowly, useless)


def _chance(stage: Stage, trial: Standing, estimates: Estimates, model: str) -> float:
    """A one-sided p-value that does not lose its power when the splits are few."""
    metric, ours, theirs = trial.metric, trial.values[model], trial.values[BASELINE]
    if ours is None or theirs is None or metric.sign * (ours - theirs) <= 0 or stage.unsound:
        return 1.0
    if stage.periods:  # rows that are close in time are not independent, but periods nearly are
        scores = [by_split([metric], stage.models[name].parts)[0] for name in (model, BASELINE)]
        if metric.shape == "loss":
            scores = [-metric.sign * np.log(np.abs(s - metric.perfect) + 1e-300) for s in scores]
        gains = (metric.sign * (scores[0] - scores[1]))[np.isfinite(scores[0] - scores[1])]
        if len(gains) < 3 or not gains.std():
            return 1.0
        return below(-gains.mean() / gains.std(ddof=1) * np.sqrt(len(gains)), len(gains) - 1)
    if stage.one_test_set or stage.units < _GROUPS_TO_RESAMPLE:
        return 1.0  # one test set has had its own test, row by row
    evidence = estimates[model][metric.name].evidence
    pooled = stage.models[model].pooled, _level_baseline(stage, metric)
    return _resampled_chance(stage, metric, *pooled, min(evidence, stage.units))


def _resampled_chance(
    stage: Stage, metric: Metric, ours: Predictions, theirs: Predictions, evidence: float
) -> float:
    def gains(weights: Array | None) -> Array:
        blocks = None if weights is None else [weights]
        return (
            metric.sign * (measure([metric], ours, blocks) - measure([metric], theirs, blocks))[0]
        )

    drawn = np.concatenate([gains(weights) for weights in stage.draws(300, budget=3e6)])
    # Each fold is predicted from the others, which doubles the variance when there is no signal.
    se = stage.sampling_error(drawn) * np.sqrt(2 if len(stage.splits) > 1 else 1)
    if metric.bounded and metric.shape != "loss":
        se = max(se, 1.5 * metric.dearest_mistake / evidence)
    return below(-gains(None)[0] / se, max(2, evidence - 1)) if se > 0 else 1.0


def _wins_in_each_group(stage: Stage, metric: Metric, model: str, level: float) -> bool:
    """And by telling their rows apart, not by a lucky guess at each group's level."""
    if stage.dataset.groups is None or stage.units > _MOST_GROUPS_ONE_BY_ONE or stage.unsound:
        return False
    ours, each = stage.models[model].pooled, [1.0 * (stage.unit_of == np.c_[: stage.units])]
    theirs = _level_baseline(stage, metric)
    gains = metric.sign * (measure([metric], ours, each) - measure([metric], theirs, each))[0]
    if (gains <= 0).any() or (gains > 0).sum() < stage.units / 2:
        return False
    split_of = np.repeat(np.arange(len(stage.splits)), [len(split.test) for split in stage.splits])
    blocks = pd.factorize(split_of * stage.units + stage.unit_of)[0]
    shuffled = np.empty(len(blocks), int)
    luck = np.random.default_rng(stage.seed).random(len(blocks))
    shuffled[np.argsort(blocks, kind="stable")] = np.lexsort((luck, blocks))
    blind = ours.saying(ours.take(shuffled))
    by_row = replace(stage, dataset=replace(stage.dataset, groups=None, times=None))
    return _resampled_chance(by_row, metric, ours, blind, by_row.units) < level


def _level_baseline(stage: Stage, metric: Metric) -> Predictions:
    """Pooled, constants that differ between splits would seem to rank the rows."""
    pooled = stage.models[BASELINE].pooled
    if metric.shape != "rank" or stage.dataset.own_baseline:
        return pooled
    return pooled.saying(pooled.first())


def _gains_little(trial: Standing, model: str) -> bool:
    """At the very most: a tenth of the way to a perfect score, or 2% of the baseline's loss."""
    metric, chance = trial.metric, trial.values[BASELINE]
    ends = trial.lead(model, BASELINE)
    if ends is None or chance is None:
        return False
    room = abs(metric.perfect - chance) if np.isfinite(metric.perfect) else abs(chance)
    return ends[1] <= room * (0.1 if metric.bounded and metric.shape != "loss" else 0.02)
