"""Runs one job. This is all that a worker process does."""

import os
import pickle
import random
import time
import warnings
from contextlib import nullcontext
from dataclasses import replace

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from evalcore.core.arrays import Array, digest, evenly
from evalcore.core.dataset import Dataset
from evalcore.core.memory import MANY_ROWS, trim_heap
from evalcore.core.messages import verbatim
from evalcore.core.predictions import BASELINE, in_whole_lists
from evalcore.fitting.calibrating import calibrated
from evalcore.fitting.effects import mean_outputs
from evalcore.fitting.inputs import columns_of, explained, takes_counts
from evalcore.fitting.jobs import AskJob, FitJob, Job
from evalcore.fitting.permuting import some, with_permuted
from evalcore.fitting.predictor import Predictor
from evalcore.fitting.pretrained.asking import answer
from evalcore.fitting.results import FitWarning, FoldResult
from evalcore.fitting.saved import SavedModel
from evalcore.fitting.training import Training, fit
from evalcore.fitting.tuning import fit_tuned
from evalcore.metrics.metric import Metric
from evalcore.models.anatomy import dropped_columns
from evalcore.models.rounds import keep_first
from evalcore.usercode.imports import importing_from

TRAINING_ROWS_SCORED = 10_000
_SCORED_IN_A_TRIAL = 500

_last_training: dict[str, Training] = {}


def run_job(dataset: Dataset, job: Job) -> FoldResult:
    started = time.perf_counter()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("ignore")
        warnings.simplefilter("always", ConvergenceWarning)
        try:
            folders = [*job.model.runtime.folders]
            with importing_from(folders) if folders else nullcontext():
                result = (
                    answer(dataset, job.model)
                    if isinstance(job, AskJob)
                    else _attempt(dataset, job)
                )
        except (Exception, SystemExit) as error:  # noqa: BLE001 - reported as the model's failure
            result = FoldResult(error=explained(job.model, error))
    unconverged = sorted({str(warning.message).partition("\n")[0] for warning in caught})
    return replace(
        result,
        warnings=(
            *result.warnings,
            *(FitWarning("convergence", verbatim(text)) for text in unconverged),
        ),
        seconds=time.perf_counter() - started,
        process=os.getpid(),
    )


def _attempt(dataset: Dataset, job: FitJob) -> FoldResult:
    model = job.model
    if job.tuned_for:
        return fit_tuned(dataset, job, lambda jobs: [run_job(dataset, own) for own in jobs])
    dataset = dataset.as_of(job.as_of)
    try:
        result, predictor = _fit_and_predict(dataset, job)
    except Exception as error:
        if not model.inputs.coding.written:
            raise
        # It may need numbers, as a step that averages the target does.
        inputs = replace(model.inputs, coding=replace(model.inputs.coding, written=False))
        numbered = replace(job, model=replace(model, inputs=inputs))
        try:
            result, predictor = _fit_and_predict(dataset, numbered)
        except Exception:  # noqa: BLE001 - the first error is the one that the user would see
            raise error from None
    if not job.keep_model:
        return result
    saved = SavedModel.of(
        dataset, job.split.train, columns_of(model, dataset), model.raw, predictor
    )
    return replace(result, pickled_model=pickle.dumps(saved))


def _fit_and_predict(dataset: Dataset, job: FitJob) -> tuple[FoldResult, Predictor]:
    # For estimators that draw from the global generators, having no random_state.
    random.seed(job.seed)
    np.random.seed(job.seed)  # noqa: NPY002
    if own := dataset.target.kind.learning.own_fitting:
        return own.fit(dataset, job)
    training, threshold = _training(dataset, job.split.train, job), job.tuning.threshold
    assert not isinstance(threshold, Metric)
    predictor = replace(fit(job.model, job.params, training), threshold=threshold)
    test, scored = job.split.test, some(training.rows, TRAINING_ROWS_SCORED, job.seed)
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
    if not job.is_bounded:
        return result, predictor
    result, bounds = calibrated(dataset, job, result)
    return result, replace(predictor, bounds=bounds)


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
