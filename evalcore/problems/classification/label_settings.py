"""How an estimator sees the classes, and the settings that name one."""

import inspect
from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import get_scorer, get_scorer_names

from evalcore.core.arrays import Array
from evalcore.core.messages import say
from evalcore.core.seam.learning import Coding, Grid
from evalcore.core.target import Target
from evalcore.models.anatomy import GRIDS, library_of, parts_of, settings_in

_BY_CLASS = ("class_weight", "class_weights", "sampling_strategy")
_ONE_CLASS = ("pos_label", "constant")


def label_array(target: Target) -> Array:
    """The labels as written, in the dtype that pandas would give them."""
    return pd.Series(target.labels).to_numpy()


@dataclass(frozen=True)
class ClassCoding(Coding):
    """Unless written, classes are numbered from 0 without gaps, as some libraries demand."""

    positive_last: bool = False  # in place of the sorted order

    def present(self, target: Target, y: Array) -> Array:
        """The classes among the rows, in the order in which the estimator numbers them."""
        return np.unique(y)[:: -1 if self.positive_last and target.positive == 0 else 1]

    def known(self, y: Array, present: Array) -> Array:
        return np.isin(y, present)

    def for_fit(self, target: Target, y: Array, present: Array) -> Array:
        return label_array(target)[y] if self.written else pd.Index(present).get_indexer(y)

    def for_encoder(self, y: Array, present: Array) -> tuple[Array, str]:
        return np.searchsorted(np.sort(present), y), "binary" if len(present) == 2 else "multiclass"

    def adapt(self, estimator: Any, target: Target, present: Array) -> None:
        numbered = enumerate(present.tolist())
        seen_as = {k: target.labels[k] if self.written else n for n, k in numbered}
        _translate_settings(estimator, target, seen_as)

    def depends_on(self, target: Target, chooses: bool) -> object:
        """The positive class changes a fit only through a threshold, a metric or its labels."""
        positive = target.positive if chooses or self.positive_last else None
        return target.problem, target.classes, target.labels, positive, chooses and target.own


def choose_coding(estimator: Any, grid: Grid, target: Target, raw: bool) -> ClassCoding:
    parts = list(parts_of((estimator, grid)))
    if any(isinstance(part, FrozenEstimator) for part in parts):
        return ClassCoding(written=True)
    settings = [pair for part in parts for pair in settings_in(part.get_params(deep=False))]
    settings += settings_in({"param_grid": dict(grid)})
    if target.positive is not None and any(_means_one(*pair, target) for pair in settings):
        return ClassCoding(written=False, positive_last=True)
    if any("xgboost" in library_of(part) for part in parts):
        return ClassCoding(written=False)  # it refuses any other labels
    return ClassCoding(written=raw or any(_names_a_class(part, target) for part in parts))


def _translate_settings(estimator: Any, target: Target, seen_as: Mapping[int, Any]) -> None:
    """Users name a class by its label. `seen_as` has what the estimator calls each class."""
    positions = {label: at for at, label in enumerate(target.labels)}
    positions |= {text: at for at, text in enumerate(target.classes)}

    def position(label: Any) -> int | None:
        return positions.get(str(label), positions.get(label))

    def translated(key: str, value: Any) -> Any:
        name = key.rpartition("__")[2]
        if name in GRIDS and isinstance(value, list):
            return [translated(key, grid) for grid in value]
        if name in GRIDS and isinstance(value, dict):
            lists = {k: v for k, v in value.items() if isinstance(v, list | tuple)}
            return value | {k: [translated(k, item) for item in v] for k, v in lists.items()}
        if name in _BY_CLASS and isinstance(value, dict):
            by_class = {position(label): item for label, item in value.items()}
            if unknown := [label for label in value if position(label) is None]:
                raise ValueError(
                    say(
                        "{setting} names {unknown}; the classes are {classes}",
                        setting=name,
                        unknown=unknown,
                        classes=target.classes,
                    )
                )
            if name == "sampling_strategy":
                return {seen: by_class[at] for at, seen in seen_as.items() if at in by_class}
            return {seen: by_class.get(at, 1.0) for at, seen in seen_as.items()}
        if name in _ONE_CLASS and isinstance(value, str | int | float):
            return seen_as.get(-1 if (at := position(value)) is None else at, value)
        if name == "scoring" and "pos_label" in getattr(value, "_kwargs", ()):
            value = copy(value)
            value._kwargs = {k: translated(k, v) for k, v in value._kwargs.items()}
        return value

    for part in parts_of(estimator):
        for key, value in part.get_params(deep=False).items():
            if (new := translated(key, value)) is not value:
                part.set_params(**{key: new})


def positive_label(scorer: Any) -> Any:
    """The class that a scorer of scikit-learn counts as positive; None if it needs none."""
    declared = inspect.signature(scorer._score_func).parameters.get("pos_label")
    averaged = scorer._kwargs.get("average", "binary") != "binary"
    return scorer._kwargs.get("pos_label", declared.default if declared and not averaged else None)


def _means_one(key: str, value: Any, target: Target) -> bool:
    """Whether a setting is about "the positive class", and expects it to be called 1."""
    if key == "scale_pos_weight":
        return value is not None
    if key == "scoring" and isinstance(value, str) and value in get_scorer_names():
        value = get_scorer(value)
    if key == "scoring" and hasattr(value, "_score_func"):
        return positive_label(value) == 1 and 1 not in target.labels
    return False


def _names_a_class(part: Any, target: Target) -> bool:
    """A setting of the user's own estimator, whose name tells nothing."""
    values = part.get_params(deep=False).values()
    is_theirs = type(part).__module__.partition(".")[0] not in ("sklearn", "lightgbm", "catboost")
    named = (label for v in values for label in (v if isinstance(v, dict | list | tuple) else [v]))
    return is_theirs and any(isinstance(label, str) and label in target.labels for label in named)
