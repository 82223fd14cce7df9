"""A blend's fits, made from those of its members. Later steps take them as any other model's."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np

from evalcore.core.arrays import Array
from evalcore.core.dataset import Dataset
from evalcore.core.messages import say
from evalcore.core.predictions import BASELINE, Predictions, Threshold
from evalcore.core.wording import listing
from evalcore.fitting.blend_weights import blended, fit_weights
from evalcore.fitting.inputs import columns_of
from evalcore.fitting.plan import Plan
from evalcore.fitting.results import Fit, FoldResult, ModelFits, predictions_of
from evalcore.metrics.metric import Metric
from evalcore.models.model import Blend, Inputs

_BLENDED_ROLES = ("fold", "whole", "learning", "bias_variance")


def blend_fits(plan: Plan, blend: Blend, finished: Mapping[str, ModelFits]) -> ModelFits:
    """With no fits and an error, where fewer than two models can be averaged."""
    blending = plan.dataset.target.kind.learning.blending
    assert blending
    members = [
        fits
        for name, fits in finished.items()
        if name != BASELINE and not isinstance(fits.model, Blend)
        if all(blending.output in own.outputs for own in predictions_of(fits.of("fold"), "test"))
    ]
    if len(members) < 2:
        return ModelFits(replace(blend, error=blending.too_few), ())
    held_out = [Predictions.join(predictions_of(own.of("fold"), "test")) for own in members]
    if len(plan.design.all_splits) == 1:  # it is scored with equal weights, so those are saved
        held_out = [own.first() for own in held_out]
    alike = _side_by_side(members)
    splits = [plan.whole_job(blend).split, *(fits[0].job.split for fits in alike)]
    metric = next(
        (metric for metric in plan.measures.rankings[:1] if metric.name in blending.metrics),
        plan.measures.named(blending.metrics[0]),
    )
    overall, *by_split = fit_weights(held_out, splits, metric)
    blend = _made_of(blend, members, overall, plan.dataset)
    fits = [_fit(plan.dataset, blend, *own) for own in zip(alike, by_split, strict=True)]
    return ModelFits(blend, fits)


def blended_threshold(
    asked: Threshold | Metric | None,
    members: Sequence[FoldResult],
    weights: Sequence[float] | Array,
) -> Threshold | None:
    """The members tuned theirs inside the training rows, so their mean has seen no test row."""
    if not isinstance(asked, Metric):
        return asked
    tuned: list[Any] = [own.threshold for own in members]
    if isinstance(tuned[0], dict):
        return {name: float(np.dot(weights, [own[name] for own in tuned])) for name in tuned[0]}
    return float(np.dot(weights, tuned))


def blended_inner(
    members: Sequence[FoldResult], weights: Sequence[float] | Array
) -> Predictions | None:
    shared = _on_shared_rows([own.inner for own in members])
    return blended(shared, weights) if shared else None


def _side_by_side(members: Sequence[ModelFits]) -> list[list[Fit]]:
    """The members' fits of each job in which all succeeded."""
    keyed = [
        {
            (fit.job.role, fit.job.index, fit.job.point): fit
            for fit in own.fits
            if fit.job.role in _BLENDED_ROLES and not fit.result.error
        }
        for own in members
    ]
    return [[own[key] for own in keyed] for key in keyed[0] if all(key in own for own in keyed)]


def _made_of(blend: Blend, members: Sequence[ModelFits], weights: Array, dataset: Dataset) -> Blend:
    models = [own.model for own in members]
    shares = dict(sorted(zip(models, weights.tolist(), strict=True), key=lambda pair: -pair[1]))
    used = {column for model in models for column in columns_of(model, dataset)}
    raw = bool(dataset.raw.user_frame) and any(model.raw for model in models)
    blend = replace(blend, inputs=Inputs("raw" if raw else "none"))
    parts = [
        say("{model} ({share:.0%})", model=model.name, share=share)
        for model, share in shares.items()
        if share
    ]
    return replace(
        blend,
        description=say("the weighted mean of {models}", models=listing(parts, most=50)),
        inputs=replace(
            blend.inputs, columns=tuple(name for name in columns_of(blend, dataset) if name in used)
        ),
        weights=shares,
    )


def _fit(dataset: Dataset, blend: Blend, members: Sequence[Fit], weights: Array) -> Fit:
    job, results = members[0].job, [fit.result for fit in members]
    threshold = blended_threshold(job.tuning.threshold, results, weights)

    def mean(parts: Sequence[Predictions | None]) -> Predictions | None:
        if not (shared := _on_shared_rows(parts)):
            return None
        predictions = blended(shared, weights)
        return predictions if threshold is None else predictions.at_threshold(threshold)

    # Only members that have the same columns shuffle each of them alike.
    permute = job.permute and len({tuple(own.permuted) for own in results}) == 1
    columns = results[0].permuted if permute else ()
    permuted = {column: mean([own.permuted[column] for own in results]) for column in columns}
    result = FoldResult(
        test=mean([own.test for own in results]),
        train=mean([own.train for own in results]),
        probe=mean([own.probe for own in results]),
        unpermuted=mean([own.unpermuted for own in results]) if permute else None,
        permuted={column: own for column, own in permuted.items() if own},
        inner=blended_inner(results, weights),
        effects={
            column: blended([own.effects[column] for own in results], weights)
            for column in columns
            if all(column in own.effects for own in results)
        },
        threshold=threshold,
    )
    if result.inner:
        result, _ = dataset.target.kind.learning.fitting.bounded(dataset, blend, result)
    return Fit(replace(job, model=blend, permute=permute), result)


def _on_shared_rows(parts: Sequence[Predictions | None]) -> list[Predictions]:
    """A member that stops early is scored on other training rows than the rest."""
    if len(given := [own for own in parts if own]) < len(parts):
        return []
    if all(np.array_equal(own.rows, given[0].rows) for own in given):
        return given
    rows = reduce(np.intersect1d, (own.rows for own in given))
    places = (np.intersect1d(own.rows, rows, return_indices=True)[1] for own in given)
    return [own.take(at) for own, at in zip(given, places, strict=True)] if len(rows) else []
