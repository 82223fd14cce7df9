"""Asking a model that was fitted elsewhere about a table's rows."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import sklearn

from evalcore.core.arrays import Array
from evalcore.core.dataset import Dataset, RowSetName, UserFrame
from evalcore.core.errors import message_of
from evalcore.core.messages import say
from evalcore.core.predictions import Outputs, Predictions
from evalcore.core.seam.learning import Elsewhere
from evalcore.core.target import Target
from evalcore.fitting.predictor import Predictor
from evalcore.fitting.pretrained import mlflow_models
from evalcore.fitting.pretrained.inputs import as_pandas_reads, question_for
from evalcore.fitting.pretrained.opening import own_target
from evalcore.fitting.results import FoldResult
from evalcore.fitting.saved import SavedModel
from evalcore.fitting.unfamiliar import Unfamiliar, summed
from evalcore.models.anatomy import library_of
from evalcore.models.model import FittedModel
from evalcore.tables.columns.as_given import OwnColumns


@dataclass(frozen=True, eq=False)
class _Answer:
    target: Target  # the model's own
    outputs: Outputs
    unfamiliar: Sequence[Unfamiliar]
    seen: Array | None = None  # which of the rows it was trained on, if it knows


def answer(dataset: Dataset, model: FittedModel) -> FoldResult:
    given = model.estimator
    loading = given.loaded() if isinstance(given, mlflow_models.MlflowModel) else nullcontext(given)
    with loading as estimator, sklearn.config_context(**model.runtime.config):
        return _answer_each_set(estimator, dataset)


def _answer_each_set(estimator: Any, dataset: Dataset) -> FoldResult:
    answers: dict[RowSetName, Predictions] = {}
    unfamiliar: list[Unfamiliar] = []
    seen = None
    for part, rows in dataset.row_sets.items():
        assert rows.columns
        if not len(rows):
            answers[part] = dataset.truths().with_prediction(dataset.y)
            continue
        try:
            own = _ask(estimator, rows.columns, dataset)
        except ValueError as error:
            if part != "reference":
                raise
            located = say("{error} (in `reference_data`)", error=message_of(error))
            raise ValueError(located) from None
        outputs = _elsewhere(dataset.target).in_terms_of(dataset, own.target, own.outputs)
        places = np.arange(len(rows))
        answers[part] = Predictions(dataset.target, places, np.zeros_like(places), outputs)
        if part == "labelled":
            answers[part], seen = dataset.truths().with_outputs_of(answers[part]), own.seen
        if part != "reference":
            unfamiliar += own.unfamiliar
    asked = sum(len(rows) for part, rows in dataset.row_sets.items() if part != "reference")
    return FoldResult(answers=answers, seen=seen, unfamiliar=summed(unfamiliar, asked))


def trained_on(model: Any, columns: UserFrame) -> Array | None:
    """Which of the rows it was trained on, if it knows."""
    if not (isinstance(model, SavedModel) and model._seen):
        return None
    return model._seen.among(model._conform(_rows_for(model, columns)))


def _rows_for(model: SavedModel, columns: UserFrame) -> pd.DataFrame:
    reads_text = not isinstance(model._conform, OwnColumns)
    return columns.features if reads_text else as_pandas_reads(columns)


def _ask(model: Any, columns: UserFrame, dataset: Dataset) -> _Answer:
    if isinstance(model, SavedModel):
        frame, unfamiliar = model._read(_rows_for(model, columns))
        seen = model._seen.among(frame) if model._seen else None
        predictions = model._fitted.predict_frame(frame)
        return _Answer(predictions.target, predictions.outputs, unfamiliar, seen)
    question = question_for(model, columns, dataset)
    own, outputs = _predict(
        question.estimator, question.inputs, len(columns.features), dataset.target
    )
    return _Answer(own, outputs, question.unfamiliar)


def _predict(estimator: Any, inputs: Any, rows: int, wanted: Target) -> tuple[Target, Outputs]:
    if mlflow_models.is_pyfunc(estimator):
        return _from_bare_output(mlflow_models.predict_signed(estimator, inputs), wanted)
    if "xgboost" in library_of(estimator) and hasattr(estimator, "inplace_predict"):
        return _from_bare_output(estimator.inplace_predict(inputs), wanted)
    target = _elsewhere(wanted).taken_to_predict(own_target(estimator), wanted)
    if target is None and not hasattr(estimator, "predict_proba"):
        return _from_bare_output(estimator.predict(inputs), wanted)
    target = target or wanted
    fitted = Predictor(target, None, estimator, np.empty(0, int), written=True)
    return target, fitted.predict_inputs(inputs, rows).outputs


def _from_bare_output(output: Any, target: Target) -> tuple[Target, Outputs]:
    """Of a model that does not say what it predicts."""
    values = np.asarray(output)
    values = values[:, 0] if values.ndim == 2 and values.shape[1] == 1 else values
    if values.dtype.kind == "f" and not np.isfinite(values).all():
        raise ValueError(say("the model predicted NaN or infinity"))
    return _elsewhere(target).from_bare_output(values, target)


def _elsewhere(target: Target) -> Elsewhere:
    if not (elsewhere := target.kind.learning.elsewhere):
        raise ValueError(
            say("this kind of problem takes no fitted model. Score its logged predictions instead.")
        )
    return elsewhere
