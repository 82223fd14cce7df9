"""Runs one job. This is all that a worker process does."""

import os
import random
import time
import warnings
from dataclasses import replace

import cloudpickle
import numpy as np
from sklearn.exceptions import ConvergenceWarning

from evalcore.fitting.fitted import Fitted, Training, fit
from evalcore.fitting.jobs import FitJob
from evalcore.fitting.results import FitWarning, FoldResult
from evalcore.fitting.saved import SavedModel
from evalcore.fitting.tuning import as_json, choose
from evalcore.models.building import IGNORED
from evalcore.records import Array, Dataset, Predictions, digest

TRAINING_ROWS_SCORED = 10_000
_PERMUTED_ROWS = 2_000

_last_training: dict[str, Training] = {}


def run_job(dataset: Dataset, job: FitJob) -> FoldResult:
    started = time.perf_counter()
    # For estimators that draw from the global generators, having no random_state.
    random.seed(job.seed)
    np.random.seed(job.seed)  # noqa: NPY002
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("ignore")
        warnings.simplefilter("always", ConvergenceWarning)
        try:
            result = _fit_and_predict(dataset, job)
        except (Exception, SystemExit) as error:  # noqa: BLE001 - reported as the model's failure
            result = FoldResult(error=f"{type(error).__name__}: {error}"[:1000])
    unconverged = sorted({str(warning.message).partition("\n")[0] for warning in caught})
    return replace(
        result,
        warnings=(*result.warnings, *(FitWarning("convergence", text) for text in unconverged)),
        seconds=time.perf_counter() - started,
        process=os.getpid(),
    )


def _fit_and_predict(dataset: Dataset, job: FitJob) -> FoldResult:
    choice = choose(dataset, job)
    rows = job.split.train
    training = _training(dataset, rows, job)
    fitted = replace(fit(job.model, choice.params, training), threshold=choice.threshold)
    test, scored = job.split.test, _some(rows, TRAINING_ROWS_SCORED, job.seed)
    result = FoldResult(
        test=fitted.predict_rows(training, test) if len(test) else None,
        train=fitted.predict_rows(training, scored) if job.score_training else None,
        probe=None if job.probe is None else fitted.predict_frame(job.probe),
        chosen=as_json(choice.params) if job.searches else {},
        trials=choice.trials,
        threshold=choice.threshold,
        warnings=choice.warnings,
    )
    if job.permute:
        result = _with_permuted(result, dataset, fitted, job)
    if job.keep_model:
        assert dataset.conform is not None
        saved = SavedModel(dataset.conform, fitted)
        result = replace(result, pickled_model=cloudpickle.dumps(saved))
    return result


def _training(dataset: Dataset, rows: Array, job: FitJob) -> Training:
    """The models of a fold arrive one after another, so the last preprocessing is kept."""
    if job.model.preprocess in ("none", IGNORED):
        return Training.prepare(dataset, rows, job.model.preprocess, job.seed)
    key = digest(dataset.fingerprint, dataset.target, rows, job.model.preprocess, job.seed)
    if (training := _last_training.get(key)) is None:
        _last_training.clear()
        training = Training.prepare(dataset, rows, job.model.preprocess, job.seed)
        _last_training[key] = training
    return training


def _some(rows: Array, most: int, seed: int) -> Array:
    if len(rows) <= most:
        return rows
    return np.sort(np.random.default_rng(seed).choice(rows, most, replace=False))


def _with_permuted(result: FoldResult, dataset: Dataset, fitted: Fitted, job: FitJob) -> FoldResult:
    rows = _some(job.split.test, _PERMUTED_ROWS, job.seed)
    frame, generator = dataset.features.take(rows), np.random.default_rng(job.seed)

    def predict(shuffle: str | None) -> Predictions:
        variant = frame.copy(deep=False)
        if shuffle is not None:
            variant[shuffle] = frame[shuffle].array.take(generator.permutation(len(rows)))
        return replace(fitted.predict_frame(variant), rows=rows, truth=dataset.y[rows])

    return replace(result, unpermuted=predict(None), permuted={n: predict(n) for n in frame})
