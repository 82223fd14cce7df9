"""A fit gets its intervals from further fits inside its training rows, and is itself unchanged."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from evalcore.core.arrays import evenly
from evalcore.core.dataset import Dataset
from evalcore.core.errors import InputError
from evalcore.core.messages import Message, say
from evalcore.core.predictions import Predictions
from evalcore.core.splits import Split
from evalcore.fitting.bounds import Bounds, fit_bounds
from evalcore.fitting.inputs import columns_of
from evalcore.fitting.jobs import FitJob
from evalcore.fitting.results import FitWarning, FoldResult
from evalcore.fitting.training import Training, fit
from evalcore.metrics.conformal import fewest_errors
from evalcore.models.model import Model
from evalcore.resampling.folds import inner_splits
from evalcore.resampling.units import Units
from evalcore.tables.columns.as_given import feature_rows

_ENOUGH_MISSES = 500  # with more, the ends would hardly move


def check_enough_rows(dataset: Dataset, splits: Sequence[Split]) -> None:
    if not (coverage := dataset.target.coverage):
        return
    rows = min(len(np.unique(split.train)) for split in splits[:100])
    if rows < (fewest := fewest_errors(coverage)):
        raise InputError(
            say(
                "A `coverage` of {coverage:g} needs at least {fewest:,} training rows, and a split "
                "has {rows:,}. Lower `coverage`, or train on more rows.",
                coverage=coverage,
                fewest=fewest,
                rows=rows,
            )
        )


def unbounded(result: FoldResult, why: Message) -> FoldResult:
    """The predictions stand without intervals."""
    return replace(result, warnings=(*result.warnings, FitWarning("no_intervals", why)))


def with_bounds(
    dataset: Dataset, model: Model, result: FoldResult
) -> tuple[FoldResult, Bounds | None]:
    if not (inner := result.inner):
        return result, None
    columns = columns_of(model, dataset)
    bounds = fit_bounds(dataset, inner, feature_rows(dataset, inner.rows, columns, model.raw))
    if not bounds:
        why = say("only {rows:,} training rows could be held out to size them.", rows=len(inner))
        return unbounded(result, why), None

    def bounded(own: Predictions) -> Predictions:
        return bounds.around(own, feature_rows(dataset, own.rows, columns, model.raw))

    return replace(
        result,
        test=result.test and bounded(result.test),
        train=result.train and bounded(result.train),
        unpermuted=result.unpermuted and bounded(result.unpermuted),
        permuted={name: bounded(own) for name, own in result.permuted.items()},
    ), bounds


def held_out_inside(dataset: Dataset, job: FitJob) -> Predictions:
    """Under the rules of the outer splits, and the same rows for every model."""
    coverage, tuning = dataset.target.coverage, job.tuning
    assert coverage
    enough, parts = round(_ENOUGH_MISSES / (1 - coverage)), list[Predictions]()
    if tuning.gap is None and len(Units.among(dataset, job.split.train)) < 2:
        raise InputError(say("a training fold has one group, so none can be held out."))
    # Not the folds that settings were tuned on, whose errors would be too kind.
    splits = inner_splits(dataset, job.split.train, tuning.folds, job.seed ^ 1, tuning.gap)
    for split in reversed(splits):
        held = np.concatenate([own.rows for own in parts]) if parts else np.empty(0, int)
        # In time, the earliest fits know far less than the model does.
        is_early = tuning.gap is not None and len(parts) > len(splits) / 2
        if is_early and len(held) >= 2 * fewest_errors(coverage):
            break
        if parts and tuning.gap is None and len(Units.among(dataset, held)) >= enough:
            break
        training, rows = Training.prepare(dataset, split.train, job), np.unique(split.test)
        predictor = fit(job.model, job.params, training)
        parts.append(training.predict(predictor, rows[evenly(len(rows), enough)]))
    return Predictions.join(parts)
