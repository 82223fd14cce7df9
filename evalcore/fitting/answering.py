"""Asking a model that was fitted elsewhere about a table's rows, and reading its labels."""

import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from pandas._libs.parsers import STR_NA_VALUES

from evalcore.fitting.fitted import Fitted, for_every_class
from evalcore.fitting.opening import own_target
from evalcore.fitting.results import FoldResult
from evalcore.fitting.saved import SavedModel
from evalcore.models.anatomy import library_of, parts_of
from evalcore.models.building import Model
from evalcore.records import Array, Dataset, Original, Part, Predictions, Target
from evalcore.tables.as_given import OwnColumns
from evalcore.tables.cells import spell
from evalcore.tables.frames import in_container
from evalcore.tables.levels import matcher
from evalcore.tables.table import match_name
from evalcore.wording import count, quoted

_FEATURE_NAMES = ("feature_names_in_", "feature_names_", "feature_names", "feature_name")
_MADE_UP_NAME = re.compile(r"(Column_|f)?\d+")  # what boosters call the columns of an array


def answer(dataset: Dataset, model: Model) -> FoldResult:
    answers: dict[Part, Predictions] = {}
    result = FoldResult(answers=answers)
    for part, rows in dataset.parts.items():
        assert rows.columns
        if not len(rows):
            answers[part] = replace(dataset.outcomes(), prediction=dataset.y)
            continue
        try:
            said, seen = _ask(model, rows.columns, dataset)
        except ValueError as error:
            raise (
                ValueError(f"{error} (in `reference_data`)") if part == "reference" else error
            ) from None
        answers[part] = _in_classes_of(dataset, said)
        if part == "labelled":
            answers[part], result = (
                dataset.outcomes().saying(answers[part]),
                replace(result, seen=seen),
            )
    return result


def _ask(model: Model, columns: Original, dataset: Dataset) -> tuple[Predictions, Array | None]:
    """In its own classes; and which of the rows it was trained on, if it knows."""
    estimator = model.estimator
    if isinstance(estimator, SavedModel):
        reads_text = not isinstance(estimator._conform, OwnColumns)
        frame = estimator._conform(columns.features if reads_text else _as_pandas_reads(columns))
        seen = estimator._seen.among(frame) if estimator._seen else None
        return estimator._fitted.predict_frame(frame), seen
    inputs, target = _inputs(estimator, columns, dataset), own_target(estimator)
    if "xgboost" in library_of(estimator) and hasattr(estimator, "inplace_predict"):
        return _from_bare_output(estimator.inplace_predict(inputs), dataset.target), None
    if target is None and not (dataset.target.classes and hasattr(estimator, "predict_proba")):
        return _from_bare_output(estimator.predict(inputs), dataset.target), None
    target = target or dataset.target
    present = np.arange(len(target.classes))
    fitted = Fitted(target, None, estimator, present, written=True, config=model.config)
    return fitted.predict_inputs(inputs, len(columns.features)), None


def _as_pandas_reads(columns: Original) -> pd.DataFrame:
    """A model that learnt from `read_csv` met a gap for NA or None, and 1234 for 01234."""
    frame = columns.features.copy(deep=False)
    for name in columns.untyped.intersection(frame.select_dtypes("str")):
        frame[name] = frame[name].mask(frame[name].isin(STR_NA_VALUES))
        with suppress(ValueError):
            frame[name] = pd.to_numeric(frame[name].astype(object))
    return frame


def _inputs(estimator: Any, columns: Original, dataset: Dataset) -> Any:
    frame, names = _as_pandas_reads(columns), _feature_names(estimator)
    known = dict(zip(columns.names, range(frame.shape[1]), strict=True))
    wanted = names or _unnamed_features(estimator, dataset)
    spaced = {name.replace(" ", "_"): name for name in known}  # as LightGBM writes them
    found = [match_name(name, known) or spaced.get(name) for name in wanted]
    if lacking := [name for name, twin in zip(wanted, found, strict=True) if twin is None]:
        raise ValueError(f"it needs {quoted(lacking)}, which the table lacks")
    if dataset.target.name in found:
        raise ValueError(f"it takes the target '{dataset.target.name}' as a feature")
    frame = frame.iloc[:, [known[str(twin)] for twin in found]]
    frame = frame.set_axis(names, axis=1) if names else frame
    if library_of(estimator) & {"lightgbm", "xgboost"}:
        frame = frame.astype(dict.fromkeys(frame.select_dtypes(["str", object]), "category"))
    if (
        not names
        and frame.shape[1] == 1
        and any(hasattr(part, "build_analyzer") for part in parts_of([estimator]))
    ):
        return frame.iloc[:, 0]  # a vectoriser takes the texts themselves
    return in_container(frame, columns.container)


def _feature_names(estimator: Any) -> list[str]:
    if hasattr(estimator, "metadata") and "mlflow" in library_of(estimator):
        schema = estimator.metadata.get_input_schema()
        return schema.input_names() if schema and schema.has_input_names() else []
    for key in _FEATURE_NAMES:
        names = getattr(estimator, key, None)
        if (names := names() if callable(names) else names) is not None:
            made_up = all(_MADE_UP_NAME.fullmatch(str(name)) for name in names)
            is_booster = library_of(estimator) & {"lightgbm", "xgboost", "catboost"}
            return [] if made_up and is_booster else [*map(str, names)]
    return []


def _unnamed_features(estimator: Any, dataset: Dataset) -> list[str]:
    """Every column that is offered, in order; or those without identifiers and constants."""
    wanted = getattr(estimator, "n_features_in_", None) or len(dataset.offered)
    for names in (dataset.offered, dataset.kinds):
        if len(names) == wanted:
            return list(names)
    raise ValueError(
        f"it was fitted on {count(wanted, 'column')} without names, and the table offers "
        f"{len(dataset.offered):,}. Leave the others out with `drop`."
    )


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
