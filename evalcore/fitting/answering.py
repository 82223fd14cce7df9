"""Asking a model that was fitted elsewhere about a table's rows, and reading its labels."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import sklearn

from evalcore.fitting import served
from evalcore.fitting.fitted import Fitted, for_every_class
from evalcore.fitting.opening import own_target
from evalcore.fitting.own_inputs import as_pandas_reads, question_for
from evalcore.fitting.results import FoldResult
from evalcore.fitting.saved import SavedModel
from evalcore.fitting.unfamiliar import Unfamiliar, summed
from evalcore.models.anatomy import library_of
from evalcore.models.building import Model
from evalcore.records import Array, Dataset, Original, Part, Predictions, Target
from evalcore.tables.as_given import OwnColumns
from evalcore.tables.cells import spell
from evalcore.tables.levels import matcher
from evalcore.wording import quoted


@dataclass(frozen=True, eq=False)
class _Answer:
    said: Predictions  # in the model's own classes
    unfamiliar: Sequence[Unfamiliar]
    seen: Array | None = None  # which of the rows it was trained on, if it knows


def answer(dataset: Dataset, model: Model) -> FoldResult:
    given = model.estimator
    loading = given.loaded() if isinstance(given, served.MlflowModel) else nullcontext(given)
    with loading as estimator, sklearn.config_context(**model.config):
        return _answer_each_part(estimator, dataset)


def _answer_each_part(estimator: Any, dataset: Dataset) -> FoldResult:
    answers: dict[Part, Predictions] = {}
    unfamiliar: list[Unfamiliar] = []
    seen = None
    for part, rows in dataset.parts.items():
        assert rows.columns
        if not len(rows):
            answers[part] = replace(dataset.outcomes(), prediction=dataset.y)
            continue
        try:
            own = _ask(estimator, rows.columns, dataset)
        except ValueError as error:
            raise (
                ValueError(f"{error} (in `reference_data`)") if part == "reference" else error
            ) from None
        answers[part] = _in_classes_of(dataset, own.said)
        if part == "labelled":
            answers[part], seen = dataset.outcomes().saying(answers[part]), own.seen
        if part != "reference":
            unfamiliar += own.unfamiliar
    asked = sum(len(rows) for part, rows in dataset.parts.items() if part != "reference")
    return FoldResult(answers=answers, seen=seen, unfamiliar=summed(unfamiliar, asked))


def trained_on(model: Any, columns: Original) -> Array | None:
    """Which of the rows it was trained on, if it knows."""
    if not (isinstance(model, SavedModel) and model._seen):
        return None
    return model._seen.among(model._conform(_rows_for(model, columns)))


def _rows_for(model: SavedModel, columns: Original) -> pd.DataFrame:
    reads_text = not isinstance(model._conform, OwnColumns)
    return columns.features if reads_text else as_pandas_reads(columns)


def _ask(model: Any, columns: Original, dataset: Dataset) -> _Answer:
    if isinstance(model, SavedModel):
        frame, unfamiliar = model._read(_rows_for(model, columns))
        seen = model._seen.among(frame) if model._seen else None
        return _Answer(model._fitted.predict_frame(frame), unfamiliar, seen)
    question = question_for(model, columns, dataset)
    said = _predict(question.estimator, question.inputs, len(columns.features), dataset.target)
    return _Answer(said, question.unfamiliar)


def _predict(estimator: Any, inputs: Any, rows: int, wanted: Target) -> Predictions:
    if served.is_pyfunc(estimator):
        return _from_bare_output(served.predict_signed(estimator, inputs), wanted)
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
    said = np.asarray(output)
    said = said[:, 0] if said.ndim == 2 and said.shape[1] == 1 else said
    rows, blank = np.arange(len(said)), np.zeros(len(said), int)
    if said.dtype.kind == "f" and not np.isfinite(said).all():
        raise ValueError("the model predicted NaN or infinity")
    if not target.classes:
        return Predictions(target, rows, blank, said.astype(float).reshape(len(rows)))
    if said.ndim == 1 and (said.dtype.kind != "f" or not (said % 1).any()):
        codes, labels = pd.factorize(said, sort=True)
        own = Target("", "multiclass", tuple(str(spell(label)) for label in labels.tolist()))
        return Predictions(own, rows, blank, codes)
    scores = (np.column_stack([1 - said, said]) if said.ndim == 1 else said).astype(float)
    if scores.min() < 0 or np.abs(scores.sum(axis=1) - 1).max() > 1e-3:
        raise ValueError("it predicts numbers, and the target has classes. Set `problem`.")
    own = Target("", "multiclass", tuple(map(str, range(scores.shape[1]))))
    return Predictions(own, rows, blank, scores.argmax(axis=1), scores, probabilistic=True)


def _in_classes_of(dataset: Dataset, said: Predictions) -> Predictions:
    target, own = dataset.target, said.target.classes
    if bool(own) != bool(target.classes):
        raise ValueError(f"it predicts {'classes' if own else 'numbers'}, unlike the target")
    if not own:
        return replace(said, target=target)
    places, scores = _places(own, dataset), None
    if said.scores is not None:
        scores = for_every_class(said.scores, places, target, said.probabilistic)
    return replace(said, target=target, prediction=places[said.prediction], scores=scores)


def _places(own: tuple[str, ...], dataset: Dataset) -> Array:
    """Which class each of its labels means. That 1 is the positive class is never guessed."""
    target = dataset.target
    found = [*map(matcher(target.classes), own)]
    if None not in found and len(set(found)) == len(found):
        return np.array(found)
    numbered = [*map(matcher(("0", "1")), own)]
    if target.positive is None or None in numbered:
        remedy = "Wrap it so that it predicts the labels as the table writes them."
    elif dataset.positive_was_named:
        return np.array([1 - target.positive, target.positive])[np.array(numbered)]
    else:
        remedy = "Name the class that it calls 1 in `positive`."
    raise ValueError(
        f"it predicts {quoted(own)}, and '{target.name}' holds {quoted(target.classes)}. {remedy}"
    )
