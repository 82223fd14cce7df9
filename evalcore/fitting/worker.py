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

from evalcore.core.dataset import Dataset
from evalcore.core.messages import verbatim
from evalcore.fitting.by_rows import Fitting  # so a worker has it before its first job
from evalcore.fitting.calibrating import unbounded
from evalcore.fitting.inputs import explained
from evalcore.fitting.jobs import AskJob, FitJob, Job
from evalcore.fitting.predictor import Predictor
from evalcore.fitting.pretrained.asking import answer
from evalcore.fitting.results import FitWarning, FoldResult, with_its_type
from evalcore.fitting.tuning import fit_tuned
from evalcore.usercode.imports import importing_from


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
    saved = dataset.target.kind.learning.fitting.saved(dataset, job.split.train, model, predictor)
    return replace(result, pickled_model=pickle.dumps(saved))


def _fit_and_predict(dataset: Dataset, job: FitJob) -> tuple[FoldResult, Predictor]:
    # For estimators that draw from the global generators, having no random_state.
    random.seed(job.seed)
    np.random.seed(job.seed)  # noqa: NPY002
    fitting: Fitting = dataset.target.kind.learning.fitting
    result, predictor = fitting.fit(dataset, job)
    if not job.is_bounded:
        return result, predictor
    try:
        result = replace(result, inner=fitting.inner(dataset, job))
    except Exception as error:  # noqa: BLE001 - a user's estimator may raise anything
        return unbounded(result, with_its_type(error)), predictor
    result, bounds = fitting.bounded(dataset, job.model, result)
    return result, replace(predictor, bounds=bounds)
