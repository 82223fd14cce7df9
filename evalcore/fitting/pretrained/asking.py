"""Asking a model that was fitted elsewhere about a table's rows, and reading its labels."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import sklearn

from evalcore.core.arrays import Array
from evalcore.core.dataset import Dataset, RowSetName, UserFrame
from evalcore.core.predictions import Predictions, outputs_of
from evalcore.core.target import Target
from evalcore.core.wording import quoted
from evalcore.fitting.fitted import Fitted, for_every_class
from evalcore.fitting.pretrained import mlflow_models
from evalcore.fitting.pretrained.inputs import as_pandas_reads, question_for
from evalcore.fitting.pretrained.opening import own_target
from evalcore.fitting.results import FoldResult
from evalcore.fitting.saved import SavedModel
from evalcore.fitting.unfamiliar import Unfamiliar, summed
from evalcore.models.anatomy import library_of
from evalcore.models.building import Model
from evalcore.tables.cells.arrays import spell
from evalcore.tables.cells.levels import matcher
from evalcore.tables.columns.as_given import OwnColumns


@dataclass(frozen=True, eq=False)
class _Answer:
    predictions: Predictions  # in the model's own classes
    unfamiliar: Sequence[Unfamiliar]
    seen: Array | None = None  # which of the rows it was trained on, if it knows


def answer(dataset: Dataset, model: Model) -> FoldResult:
    given = model.estimator
    loading = given.loaded() if isinstance(given, mlflow_models.MlflowModel) else nullcontext(given)
    with loading as estimator, sklearn.config_context(**model.config):
        return _answer_each_part(estimator, dataset)


def _answer_each_part(estimator: Any, dataset: Dataset) -> FoldResult:
    answers: dict[RowSetName, Predictions] = {}
    unfamiliar: list[Unfamiliar] = []
    seen = None
    for part, rows in dataset.row_sets.items():
        assert rows.columns
        if not len(rows):
            answers[part] = dataset.outcomes().with_prediction(dataset.y)
            continue
        try:
            own = _ask(estimator, rows.columns, dataset)
        except ValueError as error:
            raise (
                ValueError(f"{error} (in `reference_data`)") if part == "reference" else error
            ) from None
        answers[part] = _in_classes_of(dataset, own.predictions)
        if part == "labelled":
            answers[part], seen = dataset.outcomes().with_outputs_of(answers[part]), own.seen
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
        return _Answer(model._fitted.predict_frame(frame), unfamiliar, seen)
    question = question_for(model, columns, dataset)
    predictions = _predict(
        question.estimator, question.inputs, len(columns.features), dataset.target
    )
    return _Answer(predictions, question.unfamiliar)


def _predict(estimator: Any, inputs: Any, rows: int, wanted: Target) -> Predictions:
    if mlflow_models.is_pyfunc(estimator):
        return _from_bare_output(mlflow_models.predict_signed(estimator, inputs), wanted)
    if "xgboost" in library_of(estimator) and hasattr(estimator, "inplace_predict"):
        return _from_bare_output(estimator.inplace_predict(inputs), wanted)
    target = own_target(estimator)
    if target is None and not (wanted.classes and hasattr(estimator, "predict_proba")):
        return _from_bare_output(estimator.predict(inputs), wanted)
    target = target or wanted
    fitted = Fitted(target, None, estimator, np.arange(len(target.classes)), written=True)
    return fitted.predict_inputs(inputs, rows)


def _from_bare_output(output: Any, target: Target) -> Predictions:
    """Numbers, labels or probabilities, from a model that does not say which."""
    predictions = np.asarray(output)
    predictions = (
        predictions[:, 0] if predictions.ndim == 2 and predictions.shape[1] == 1 else predictions
    )
    rows, blank = np.arange(len(predictions)), np.zeros(len(predictions), int)
    if predictions.dtype.kind == "f" and not np.isfinite(predictions).all():
        raise ValueError("the model predicted NaN or infinity")
    if not target.classes:
        return Predictions(
            target, rows, blank, outputs_of(predictions.astype(float).reshape(len(rows)))
        )
    if predictions.ndim == 1 and (predictions.dtype.kind != "f" or not (predictions % 1).any()):
        codes, labels = pd.factorize(predictions, sort=True)
        own = Target("", "multiclass", tuple(str(spell(label)) for label in labels.tolist()))
        return Predictions(own, rows, blank, outputs_of(codes))
    scores = (
        np.column_stack([1 - predictions, predictions]) if predictions.ndim == 1 else predictions
    ).astype(float)
    if scores.min() < 0 or np.abs(scores.sum(axis=1) - 1).max() > 1e-3:
        raise ValueError("it predicts numbers, and the target has classes. Set `problem`.")
    own = Target("", "multiclass", tuple(map(str, range(scores.shape[1]))))
    return Predictions(
        own, rows, blank, outputs_of(scores.argmax(axis=1), scores, probabilistic=True)
    )


def _in_classes_of(dataset: Dataset, predictions: Predictions) -> Predictions:
    target, own = dataset.target, predictions.target.classes
    if bool(own) != bool(target.classes):
        raise ValueError(f"it predicts {'classes' if own else 'numbers'}, unlike the target")
    if not own:
        return replace(predictions, target=target)
    places, scores = _places(own, dataset), None
    if predictions.scores is not None:
        scores = for_every_class(predictions.scores, places, target, predictions.probabilistic)
    return replace(
        predictions,
        target=target,
        outputs=outputs_of(places[predictions.prediction], scores, predictions.probabilistic),
    )


def _places(own: tuple[str, ...], dataset: Dataset) -> Array:
    """Which class each of its labels means. That 1 is the positive class is never guessed."""
    target = dataset.target
    found = [*map(matcher(target.classes), own)]
    if None not in found and len(set(found)) == len(found):
        return np.array(found)
    numbered = [*map(matcher(("0", "1")), own)]
    if target.positive is None or None in numbered:
        remedy = "Wrap it so that it predicts the labels as the table writes them."
    elif dataset.notes.positive_was_named:
        return np.array([1 - target.positive, target.positive])[np.array(numbered)]
    else:
        remedy = "Name the class that it calls 1 in `positive`."
    raise ValueError(
        f"it predicts {quoted(own)}, and '{target.name}' holds {quoted(target.classes)}. {remedy}"
    )
