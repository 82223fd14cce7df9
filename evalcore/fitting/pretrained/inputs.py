"""What a model fitted elsewhere gets: its own columns, in its order, typed as it knew them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import pandas as pd
from pandas._libs.parsers import STR_NA_VALUES

from evalcore.core.dataset import Dataset, UserFrame
from evalcore.core.messages import say
from evalcore.core.wording import n_columns, quoted
from evalcore.fitting.pretrained import mlflow_models
from evalcore.fitting.pretrained.categories import is_booster, with_own_categories
from evalcore.fitting.unfamiliar import Unfamiliar, encoded_levels, new_levels
from evalcore.models.anatomy import last_step, library_of, parts_of, runs_own_code
from evalcore.tables.cells.frames import in_container
from evalcore.tables.cells.table import match_name

_FEATURE_NAMES = ("feature_names_in_", "feature_names_", "feature_names", "feature_name")
_MADE_UP_NAME = re.compile(r"(Column_|f)?\d+")  # what boosters call the columns of an array
_PIPELINES = ("sklearn.pipeline", "imblearn.pipeline")


@dataclass(frozen=True, eq=False)
class Question:
    estimator: Any  # the model; or its booster, where the steps before that have run
    inputs: Any
    unfamiliar: Sequence[Unfamiliar] = ()


def as_pandas_reads(columns: UserFrame) -> pd.DataFrame:
    """A model that learnt from `read_csv` met a gap for NA or None, and 1234 for 01234."""
    frame = columns.features.copy(deep=False)
    for name in columns.untyped.intersection(frame.select_dtypes("str")):
        frame[name] = frame[name].mask(frame[name].isin(STR_NA_VALUES))
        with suppress(ValueError):
            frame[name] = pd.to_numeric(frame[name].astype(object))
    return frame


def question_for(model: Any, columns: UserFrame, dataset: Dataset) -> Question:
    signed = mlflow_models.signed_columns(model) if mlflow_models.is_pyfunc(model) else []
    estimator = mlflow_models.unwrapped(model) if mlflow_models.is_pyfunc(model) else model
    specs = {s.name: s for s in signed if s.required or match_name(str(s.name), columns.names)}
    names = feature_names(estimator) or list(specs)
    places = _places(names or _unnamed_features(estimator, dataset), columns, dataset)
    frame = as_pandas_reads(columns).iloc[:, places]
    frame = frame.set_axis(names, axis=1) if names else frame
    for at, name in enumerate(names):
        # A signature has no categories, and a model inside its wrapper may need them.
        if name in specs and (estimator is model or frame[name].dtype != "category"):
            written = columns.features.iloc[:, places[at]]
            frame[name] = mlflow_models.as_signed(frame[name], written, specs[name])
    reads_text = any(hasattr(part, "build_analyzer") for part in parts_of([estimator]))
    if reads_text and frame.shape[1] == 1 and not feature_names(estimator):
        return Question(estimator, frame.iloc[:, 0])  # a vectoriser takes the texts themselves
    unfamiliar = [*new_levels(encoded_levels(estimator), frame)]
    inputs, prepared = in_container(frame, columns.container), runs_own_code(estimator)
    if columns.container == "pandas":
        estimator, inputs = _up_to_booster(estimator, frame)
        frame = inputs
    booster = _facing_booster(estimator)
    if booster is not None and isinstance(frame, pd.DataFrame):
        typed = with_own_categories(booster, frame, prepared)
        lost = (typed.isna().sum() - frame.isna().sum()).items()
        unfamiliar += [
            Unfamiliar(str(n), "new_level", int(k), len(frame)) for n, k in lost if k > 0
        ]
        inputs = in_container(typed, columns.container)
    return Question(estimator, inputs, unfamiliar)


def _places(wanted: Sequence[Any], columns: UserFrame, dataset: Dataset) -> list[int]:
    known = {name: at for at, name in enumerate(columns.names)}
    spaced = {name.replace(" ", "_"): name for name in known}  # as LightGBM writes them
    found = [match_name(str(name), known) or spaced.get(name) for name in wanted]
    if lacking := [name for name, twin in zip(wanted, found, strict=True) if twin is None]:
        raise ValueError(say("it needs {columns}, which the table lacks", columns=quoted(lacking)))
    for name in (name for name in dataset.target.columns or [dataset.target.name] if name in found):
        raise ValueError(say("it takes the target '{target}' as a feature", target=name))
    return [known[str(twin)] for twin in found]


def _up_to_booster(estimator: Any, frame: pd.DataFrame) -> tuple[Any, Any]:
    """Steps may change the columns, so a booster's categories are set on what they give."""
    chosen, inputs = getattr(estimator, "best_estimator_", estimator), frame
    if _facing_booster(last_step(chosen)) is None:
        return estimator, frame
    while type(chosen).__module__ in _PIPELINES:
        for _, step in chosen.steps[:-1]:
            if step not in (None, "passthrough") and not hasattr(step, "fit_resample"):
                inputs = step.transform(inputs)
        chosen = chosen.steps[-1][1]
    return chosen, inputs


def _facing_booster(estimator: Any) -> Any:
    """Itself, or one to which a wrapper of scikit-learn hands the columns unchanged."""
    if is_booster(estimator):
        return estimator
    if "sklearn" not in library_of(estimator) or hasattr(estimator, "estimators_features_"):
        return None
    own = vars(estimator)
    inner = [own.get(key) for key in ("best_estimator_", "estimator_", "regressor_")]
    inner += [member.estimator for member in own.get("calibrated_classifiers_", ())]
    inner += [own["estimator"]] if type(estimator).__name__ == "FrozenEstimator" else []
    inner += own["estimators_"] if "named_estimators_" in own else []
    if "support_" in own or "estimator_weights_" in own:  # it chooses columns, or boosts again
        return None
    return next((found for one in inner if (found := _facing_booster(one)) is not None), None)


def feature_names(estimator: Any) -> list[Any]:
    for key in _FEATURE_NAMES:
        names = getattr(estimator, key, None)
        if (names := names() if callable(names) else names) is not None:
            made_up = all(_MADE_UP_NAME.fullmatch(str(name)) for name in names)
            return [] if made_up and is_booster(estimator) else [*map(str, names)]
    return []


def _unnamed_features(estimator: Any, dataset: Dataset) -> list[str]:
    """Every column that is offered, in order; or those without identifiers and constants."""
    if dataset.is_sparse:
        return list(dataset.types)
    wanted = getattr(estimator, "n_features_in_", None) or len(dataset.notes.offered)
    for names in (dataset.notes.offered, dataset.types):
        if len(names) == wanted:
            return list(names)
    raise ValueError(
        say(
            "it was fitted on {columns} without names, and the table offers {offered:,}. Leave "
            "the others out with `drop`.",
            columns=n_columns(wanted),
            offered=len(dataset.notes.offered),
        )
    )
