"""The ordinary way to fit: each row of the table is an example that an estimator learns from."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import pandas as pd

from evalcore.core.arrays import Array, digest, evenly
from evalcore.core.dataset import Dataset
from evalcore.core.memory import MANY_ROWS, trim_heap
from evalcore.core.messages import Message, say
from evalcore.core.predictions import BASELINE, Predictions, in_whole_lists
from evalcore.core.wording import quoted
from evalcore.fitting.calibrating import held_out_inside, with_bounds
from evalcore.fitting.effects import mean_outputs
from evalcore.fitting.inputs import columns_of, takes_counts
from evalcore.fitting.jobs import FitJob
from evalcore.fitting.permuting import some, with_permuted
from evalcore.fitting.predictor import Predictor
from evalcore.fitting.results import FoldResult
from evalcore.fitting.saved import SavedModel
from evalcore.fitting.seen import Seen
from evalcore.fitting.training import Training, fit
from evalcore.fitting.unfamiliar import usual_in
from evalcore.metrics.metric import Metric
from evalcore.models.anatomy import dropped_columns
from evalcore.models.model import Model, TrainedModel
from evalcore.models.rounds import keep_first
from evalcore.tables.columns.as_given import (
    OwnColumns,
    PlainlyTyped,
    column_names,
    feature_rows,
    row_reader,
)

Reader = Callable[[pd.DataFrame], pd.DataFrame]

_FORMS = {
    "raw": say("the table as given"),
    "none": say("typed columns, not encoded"),
    "scaled": say("columns filled in, encoded and scaled"),
    "unscaled": say("columns filled in and encoded"),
}
_TRAINING_ROWS_SCORED = 10_000
_SCORED_IN_A_TRIAL = 500

_last_training: dict[str, Training] = {}


class Fitting:
    """A kind that makes its examples itself overrides all of it. See `Learning.fitting`."""

    has_learning_curves = True

    def fit(self, dataset: Dataset, job: FitJob) -> tuple[FoldResult, Predictor]:
        training, threshold = _training(dataset, job.split.train, job), job.tuning.threshold
        assert not isinstance(threshold, Metric)
        predictor = replace(fit(job.model, job.params, training), threshold=threshold)
        test, scored = job.split.test, some(training.rows, _TRAINING_ROWS_SCORED, job.seed)
        if job.role == "trial":
            scored = training.rows[evenly(len(training.rows), _SCORED_IN_A_TRIAL)]
        scored = in_whole_lists(dataset.context, training.rows, scored)

        def fold_result(trees: int | None = None) -> FoldResult:
            if trees:
                keep_first(predictor.estimator, trees)
            return FoldResult(
                test=training.predict(predictor, test) if len(test) else None,
                train=training.predict(predictor, scored) if job.score_training else None,
            )

        result = replace(
            fold_result(),
            shorter=[fold_result(trees) for trees in job.fewer_rounds],
            probe=None if job.probe is None else predictor.predict_frame(job.probe),
            threshold=threshold,
            rounds=predictor.rounds,
            unused=dropped_columns(predictor.estimator)
            if job.model.inputs.preprocess in ("raw", "none")
            else (),
        )
        if job.permute:
            result = with_permuted(result, training, predictor, job)
            if result.test and dataset.target.kind.learning.responses(result.test):
                result = replace(result, effects=mean_outputs(training, predictor, job))
        return result, predictor

    def inner(self, dataset: Dataset, job: FitJob) -> Predictions | None:
        """From further fits inside the job's training rows. Their errors size its intervals."""
        return held_out_inside(dataset, job)

    def bounded(self, dataset: Dataset, model: Model, result: FoldResult) -> tuple[FoldResult, Any]:
        """From its `inner`: the result with intervals, and the `bounds` of its Predictor."""
        return with_bounds(dataset, model, result)

    def given(self, model: TrainedModel, dataset: Dataset) -> Message:
        """What the model gets, in words."""
        form, names = _FORMS[model.inputs.preprocess], columns_of(model, dataset)
        if dataset.is_sparse and not model.raw:
            form = say("a small dense form of the sparse matrix, made in each fold")
        if model.raw and not dataset.raw.user_frame:
            form = say("the kept columns in pandas' own types, not filled in or encoded")
        if model.options.features:
            return say("{inputs}: only {columns}", inputs=form, columns=quoted(names))
        if left_out := [name for name in column_names(dataset, model.raw) if name not in names]:
            form = say("{inputs}, without {columns}", inputs=form, columns=quoted(left_out))
        if more := [name for name in names if name not in dataset.types]:
            form = say("{inputs}, including {columns}", inputs=form, columns=quoted(more))
        return form

    def saved(self, dataset: Dataset, rows: Array, model: Model, fitted: Predictor) -> SavedModel:
        columns = columns_of(model, dataset)
        frame = feature_rows(dataset, rows, columns, model.raw)
        seen = Seen.of(frame).with_subjects(dataset.roles)
        return SavedModel(row_reader(dataset, columns, model.raw), fitted, seen, usual_in(frame))

    def picker(self, dataset: Dataset, blend: Model, member: Model, own: Reader) -> Reader | None:
        """From the rows as a saved blend has read them, to what the member's `own` would give."""
        columns = tuple(columns_of(member, dataset))
        if (member.raw, columns) == (blend.raw, blend.inputs.columns):
            return None
        if blend.raw:
            return own
        picked: Any = OwnColumns(columns)
        return PlainlyTyped(picked, dataset.raw.plain_dtypes) if member.raw else picked


def _training(dataset: Dataset, rows: Array, job: FitJob) -> Training:
    """The models or settings of a fold arrive one after another, so the last one is kept."""
    model = job.model
    is_shared = not (model.stops_early or model.inputs.preprocess in ("none", "raw"))
    if model.name == BASELINE or not (is_shared or job.role == "trial"):
        return Training.prepare(dataset, rows, job)
    form = model.inputs.preprocess, model.inputs.columns, model.inputs.coding, takes_counts(model)
    key = digest(rows, form, job.seed, is_shared or (model.name, model.fingerprint))
    if (training := _last_training.get(key)) is None or training.dataset is not dataset:
        forget_rows()
        training = _last_training[key] = Training.prepare(dataset, rows, job)
        if len(rows) >= MANY_ROWS:
            trim_heap()
    return training


def forget_rows() -> None:
    were_many = any(len(training.rows) >= MANY_ROWS for training in _last_training.values())
    _last_training.clear()
    if were_many:
        trim_heap()
