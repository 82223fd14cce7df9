"""Settings that mean a column by its position or its name, and so need the columns unmoved."""

import re
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer

from evalcore.models.anatomy import LIBRARIES, parts_of, settings_in
from evalcore.models.boosters import booster_of

# Of scikit-learn, LightGBM (with its aliases), XGBoost and CatBoost.
_ONE_FOR_EACH = {
    *("monotonic_cst", "monotone_constraints", "monotone_constraint", "mc"),
    *("feature_contri", "feature_contrib", "fc", "fp", "feature_penalty", "max_bin_by_feature"),
    *("cegb_penalty_feature_lazy", "cegb_penalty_feature_coupled"),
    *("feature_weights", "feature_types"),
    *("first_feature_use_penalties", "per_object_feature_penalties"),
}
_CATEGORIES = {
    *("categorical_features", "categorical_feature", "cat_feature", "cat_column"),
    *("cat_features", "text_features"),
}
_SOME = {"interaction_cst", "interaction_constraints", "ignored_features", *_CATEGORIES}
_NO_COLUMN = ("auto", "from_dtype", "pairwise", "no_interactions", "")
_ALL = sys.maxsize  # the reach of a position that counts from the end


@dataclass(frozen=True)
class ColumnSetting:
    key: str
    reach: int = 0  # how many of the first columns it counts on; 0 if it goes by name
    names: tuple[str, ...] = ()
    one_for_each: bool = False

    @property
    def lists_categories(self) -> bool:
        return self.key in _CATEGORIES


def column_settings(estimator: Any, grid: Mapping[str, Any]) -> list[ColumnSetting]:
    """Those that mean the columns which the estimator itself is given."""
    parts = [*parts_of(estimator)]
    behind = {id(part) for part in parts_of([*map(_behind_a_choice_of_columns, parts)])}
    facing = [part for part in parts if id(part) not in behind]
    found = []
    for part in facing:
        if isinstance(part, ColumnTransformer):
            found += [_selection(entry[2]) for entry in part.transformers if not callable(entry[2])]
    known = [part for part in facing if not _is_own(part)]
    settings = [pair for part in known for pair in settings_in(part.get_params(deep=False))]
    settings += settings_in({"param_grid": dict(grid)})
    accepted = {key for part in known for key in part.get_params(deep=False)}
    takes_any = any(booster_of(part) for part in facing)
    return found + [
        _setting(key, value)
        for key, value in settings
        if key in _ONE_FOR_EACH | _SOME and (takes_any or key in accepted) and _is_set(value)
    ]


def _is_own(part: Any) -> bool:
    """A class of the user's may mean anything by a name such as `fp`."""
    bases = (kind for kind in type(part).__mro__ if kind.__module__ != "sklearn.base")
    modules = {kind.__module__ for kind in bases if not kind.__module__.startswith("sklearn.utils")}
    return not any(module.partition(".")[0] in LIBRARIES for module in modules)


def _behind_a_choice_of_columns(part: Any) -> list[Any]:
    """What follows or lies in a column transformer, or follows the user's code, counts its own."""
    if isinstance(part, ColumnTransformer):
        return [entry[1] for entry in part.transformers]
    for at, (_, step) in enumerate(part.steps if isinstance(part, Pipeline) else ()):
        rearranges = (ColumnTransformer, FunctionTransformer)
        if any(isinstance(inner, rearranges) or _is_own(inner) for inner in parts_of(step)):
            return part.steps[at + 1 :]
    return []


def _is_set(value: Any) -> bool:
    return value not in _NO_COLUMN if isinstance(value, str) else bool([*_items(value)])


def _items(value: Any) -> Iterator[Any]:
    if isinstance(value, dict | list | tuple | set | range) or np.ndim(value):
        for item in value:
            yield from _items(item)
    elif value is not None:
        yield value


def _setting(key: str, value: Any) -> ColumnSetting:
    by_key = isinstance(value, dict) or (isinstance(value, str) and ":" in value)
    if isinstance(value, str):  # "(0,1,-1)", "[[0,1],[2]]", or CatBoost's "2:1,age:-1"
        words = re.findall(r"[^\s,:()\[\]\"']+", re.sub(r":[-+\d.]+", "", value))
        value = [int(word) if word.isdecimal() else word for word in words]
    items = [*_items(value)]
    if key in _ONE_FOR_EACH and not by_key:
        return ColumnSetting(key, len(items), one_for_each=True)
    return _naming(key, items)


def _selection(columns: Any) -> ColumnSetting:
    if isinstance(columns, slice):
        ends = [end for end in (columns.start, columns.stop) if end is not None]
        if any(isinstance(end, str) for end in ends):
            return _naming("ColumnTransformer", ends)
        return ColumnSetting(
            "ColumnTransformer", max((e if e >= 0 else _ALL for e in ends), default=0)
        )
    return _naming("ColumnTransformer", [*_items(columns)])


def _naming(key: str, items: list[Any]) -> ColumnSetting:
    if items and all(isinstance(item, bool | np.bool_) for item in items):
        return ColumnSetting(key, len(items), one_for_each=True)
    places = [int(item) for item in items if isinstance(item, int | np.integer)]
    reach = max((place + 1 if place >= 0 else _ALL for place in places), default=0)
    return ColumnSetting(key, reach, tuple(item for item in items if isinstance(item, str)))
