"""One model's value on each metric, with the replicates that measure its uncertainty."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from evalcore.core.arrays import Array
from evalcore.core.messages import Message, say
from evalcore.core.predictions import LOW, Predictions
from evalcore.core.wording import clauses
from evalcore.metrics.metric import Metric
from evalcore.metrics.sample import Sample
from evalcore.metrics.scoring import Scored, defined, measure, score_splits
from evalcore.statistics.bootstrap632 import e632, e632_plus, no_information
from evalcore.statistics.held_out import HeldOutSet, SplitPredictions, corrected_se


@dataclass(frozen=True, eq=False)
class Estimate:
    metric: Metric
    value: float | None
    replicates: Array  # one for each split, or each resample of rows; they pair across models
    note: Message | None = None
    se: float = np.nan
    freedom: float = np.inf
    counted_rows: float = np.nan  # the rows that the value rests on
    oob: float | None = None
    e632: float | None = None


def estimate(held_out: HeldOutSet, model: str, metrics: Sequence[Metric]) -> dict[str, Estimate]:
    held = held_out.models[model]
    if not len(held_out.rows):
        unlabelled = say("no row has a label yet")
        return {m.name: Estimate(m, None, np.empty(0), unlabelled) for m in metrics}
    by_splits = held_out.family != "rows" and not held_out.blocks
    scored = score_splits(metrics, held.parts, held_out.repeats, spread=by_splits)
    replicates = scored.splits
    if held_out.blocks:
        replicates = held_out.blocks.replicates(metrics, held.pooled)
    elif held_out.family == "rows":
        replicates = _resampled(held_out, held.pooled, metrics, held_out.most_draws)
    by_rows = _errors_by_rows(held_out, held, metrics, replicates) if held_out.many_rows else {}
    floors = _sampling_floors(held_out, held, [m for m in metrics if m.name not in by_rows])
    sample = Sample(held.pooled, held_out.once[None])
    estimates = []
    for index, metric in enumerate(metrics):
        value = defined(scored.values[index])
        if value is None:
            unsplit = metric.undefined_unsplit if len(held.parts) == 1 else None
            why = metric.lacks(held.pooled) or metric.caveat(sample) or unsplit or metric.undefined
            estimates.append(Estimate(metric, None, replicates[index], why))
            continue
        if metric.ceiling:
            most = max(metric.ceiling(held.pooled), value)
            metric = replace(metric, bounds=(metric.bounds[0], most))
        se, freedom = by_rows.get(metric.name) or held_out.standard_error(replicates[index])
        if held_out.blocks:
            se, freedom = held_out.blocks.error(replicates[index], paired=False)
        counted_rows = metric.effective_rows(sample)
        freedom = min(freedom, max(2, counted_rows - 1)) if held_out.weighted else freedom
        if held_out.one_test_set and metric.own_se:
            se, freedom = metric.own_se(held.pooled), np.inf
        elif held_out.one_test_set and metric.binomial:
            se, freedom = np.sqrt(value * (1 - value) / counted_rows), np.inf
        se = max(se, floors.get(metric.name, 0.0))
        note = _caveat(held_out, metric, sample, scored, index)
        estimates.append(
            Estimate(metric, value, replicates[index], note, se, freedom, counted_rows)
        )
    if held_out.family == "bootstrap":
        estimates = _with_632(held_out, held, estimates)
    return {found.metric.name: found for found in estimates}


def _resampled(
    held_out: HeldOutSet,
    predictions: Predictions,
    metrics: Sequence[Metric],
    most: int,
    budget: float = 2e7,
) -> Array:
    """metrics x draws. NaN for one whose own formulas give both its error and its test."""
    found = {
        m.name: _by_unit(held_out, *m.mean_of_lists(predictions))
        for m in metrics
        if m.mean_of_lists and not m.lacks(predictions)
    }
    others = (m for m in metrics if m.name not in found)
    if needed := [m for m in others if not (held_out.one_test_set and m.own_se and m.own_test)]:
        drawn = measure(needed, predictions, held_out.draws(most, budget))
        found |= {metric.name: own for metric, own in zip(needed, drawn, strict=True)}
    replicates = np.full((len(metrics), max(map(len, found.values()), default=0)), np.nan)
    for line, metric in zip(replicates, metrics, strict=True):
        own = found.get(metric.name, ())
        line[: len(own)] = own
    return replicates


def _by_unit(held_out: HeldOutSet, values: Array, weights: Array) -> Array:
    """A replicate for each unit. Their spread is exactly that of endless resampling of the mean."""
    pulls = held_out.pulls(values, weights)
    return np.average(values, weights=weights) + pulls * np.sqrt(held_out.units - 1)


def _errors_by_rows(
    held_out: HeldOutSet, held: SplitPredictions, metrics: Sequence[Metric], replicates: Array
) -> dict[str, tuple[float, float]]:
    """Many rows measure a score's error better than ten folds do, unless the fits are erratic."""
    folds = held_out.repeats.count(held_out.repeats[0])
    first = replace(held_out, splits=held_out.splits[:folds])
    drawn = _resampled(first, Predictions.join(held.parts[:folds]), metrics, 200, budget=1e6)
    errors = {}
    for metric, draws, splits in zip(metrics, drawn, replicates, strict=True):
        se, known = first.sampling_error(draws), splits[np.isfinite(splits)]
        if se > 0 and len(known) > 1:
            erratic = special.chdtri(len(known) - 1, 0.025) / (len(known) - 1) * folds * se**2
            if known.var(ddof=1) <= erratic:
                # What the corrected t comes to after five repeats, beyond which it barely moves.
                # Lists differ far more than fits do, so for them its very limit is enough.
                fits = np.inf if metric.mean_of_lists else 5 * folds
                widened = corrected_se(se * np.sqrt(folds), fits, held_out.test_to_train)
                errors[metric.name] = widened, min(len(draws), held_out.units) - 1.0
    return errors


def _sampling_floors(
    held_out: HeldOutSet, held: SplitPredictions, metrics: Sequence[Metric]
) -> dict[str, float]:
    """Stratified or few splits can agree by luck; a score is never surer than its units allow.

    A share of independent rows needs no such floor: its interval counts those rows.
    """
    floored = [metric for metric in metrics if held_out.grouped or metric.shape == "loss"]
    if held_out.family == "rows" or held_out.blocks or not floored:
        return {}
    drawn = measure(floored, held.pooled, held_out.draws(200, budget=2e6))
    errors = (held_out.sampling_error(row) for row in drawn)
    return {
        metric.name: float(np.nan_to_num(se)) for metric, se in zip(floored, errors, strict=True)
    }


def _caveat(
    held_out: HeldOutSet, metric: Metric, sample: Sample, scored: Scored, index: int
) -> Message | None:
    notes = [metric.caveat(sample)]
    used, of = scored.used[index], scored.of[index]
    if used < of and metric.shape == "rank":
        notes.append(
            say(
                "averaged over the {used:,} of {of:,} splits in which it is defined",
                used=used,
                of=of,
            )
        )
    elif used < of and held_out.family != "bootstrap":
        notes.append(
            say(
                "averaged over the {used:,} of {of:,} repeats in which it is defined",
                used=used,
                of=of,
            )
        )
    if len(held_out.splits) > 1:
        notes.append(metric.caveat_of_splits(sample, of))
    return clauses(*notes) or None


def _with_632(
    held_out: HeldOutSet, held: SplitPredictions, estimates: list[Estimate]
) -> list[Estimate]:
    assert held.apparent is not None
    metrics = [found.metric for found in estimates]
    apparent = measure(metrics, held.apparent)[:, 0]
    chance = no_information(metrics, held.apparent, held_out.seed)
    by_row = [m for m in metrics if m.shape != "rank" and not m.whole_weights]
    pooled = measure(by_row, held.pooled, [held_out.once[None]])[:, 0]
    oob_of = {metric.name: defined(value) for metric, value in zip(by_row, pooled, strict=True)}
    updated = []
    for found, app, gamma in zip(estimates, apparent, chance, strict=True):
        metric, sign = found.metric, -found.metric.sign
        oob = oob_of.get(metric.name, found.value)
        if LOW in metric.needs:  # intervals are sized for new rows, and hold too many of their own
            updated.append(replace(found, value=oob, oob=oob))
            continue
        if oob is None or found.value is None or not np.isfinite(app + gamma):
            why = metric.lacks(held.pooled) or metric.undefined
            if oob is not None and not np.isfinite(app + gamma):
                why = say(
                    "the .632+ estimate also needs the fit on all rows, and there {why}", why=why
                )
            updated.append(replace(found, value=None, note=why, oob=oob))
            continue
        plus = float(
            np.clip(sign * e632_plus(sign * app, sign * oob, sign * gamma), *metric.bounds)
        )
        updated.append(replace(found, value=plus, oob=oob, e632=e632(float(app), oob)))
    return updated
