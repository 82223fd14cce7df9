"""Looking inside an estimator, which may hold others at any depth."""

from collections.abc import Iterator, Mapping
from copy import deepcopy
from typing import Any

import pandas as pd
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import get_tags
from sklearn.utils.validation import check_is_fitted

LIBRARIES = {"sklearn", "lightgbm", "xgboost", "catboost"}  # whose ways are known here
GRIDS = ("param_grid", "param_distributions", "search_spaces")  # settings of a search


def parts_of(value: Any, fitted: bool = False) -> Iterator[Any]:
    """It and every estimator among its settings; or, if `fitted`, among its attributes."""
    waiting, seen = [value], set()
    while waiting:
        value = waiting.pop()
        if isinstance(value, dict | list | tuple):
            items = value.values() if isinstance(value, dict) else value
            waiting += reversed([item for item in items if not isinstance(item, str | int | float)])
        elif hasattr(value, "get_params") and not isinstance(value, type) and id(value) not in seen:
            seen.add(id(value))
            yield value
            if fitted:
                waiting.append(dict(getattr(value, "__dict__", {})))
            elif not isinstance(value, FrozenEstimator):
                waiting.append(value.get_params(deep=False))


def settings_in(params: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """Each bare name and value, those in a search's grid included."""
    for key, value in params.items():
        if key not in GRIDS:
            yield key, value
            continue
        for grid in value if isinstance(value, list) else [value]:
            for path, values in dict(grid).items():
                listed = values if isinstance(values, list | tuple) else [values]
                yield from ((path.rpartition("__")[2], item) for item in listed)


def declared_type(estimator: Any) -> str | None:
    """What its tags call it, if it has any."""
    return get_tags(estimator).estimator_type if hasattr(estimator, "__sklearn_tags__") else None


def library_of(value: Any) -> set[str]:
    """The packages of its class and of that class's bases."""
    return {kind.__module__.partition(".")[0] for kind in type(value).__mro__}


def runs_own_code(estimator: Any) -> bool:
    """Whether some part is the user's, and so may do anything to the cells."""
    return any(
        type(part).__module__.partition(".")[0] not in LIBRARIES
        or (isinstance(part, FunctionTransformer) and part.func is not None)
        for part in parts_of([estimator], fitted=True)
    )


def last_step(estimator: Any) -> Any:
    return last_step(estimator.steps[-1][1]) if isinstance(estimator, Pipeline) else estimator


def unfitted_copy(estimator: Any) -> Any:
    try:
        return clone(estimator)
    except RuntimeError:
        # CatBoost copies a list or a dict of settings, which `clone` takes for a changed one.
        if not any("catboost" in library_of(part) for part in parts_of(estimator)):
            raise
    settings = deepcopy(estimator.get_params(deep=False))
    return type(estimator)(**_with_copies(settings))


def _with_copies(value: Any) -> Any:
    if type(value) is dict:
        return {key: _with_copies(item) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(map(_with_copies, value))
    is_estimator = hasattr(value, "get_params") and not isinstance(value, type)
    return unfitted_copy(value) if is_estimator else value


def loses_fit(given: Any, copy: Any) -> bool:
    """Whether some part had been fitted. One that is frozen, or needs no fit, loses nothing."""
    return sum(map(_is_fitted, parts_of(given))) > sum(map(_is_fitted, parts_of(copy)))


def _is_fitted(estimator: Any) -> bool:
    try:
        check_is_fitted(estimator)
    except (NotFittedError, TypeError, AttributeError):
        return False
    return True


def dropped_columns(fitted: Any) -> list[str]:
    """Those that reach a column transformer, and that no column transformer selects."""
    reached: dict[str, None] = {}
    selected: set[str] = set()
    for part in parts_of(fitted, fitted=True):
        if isinstance(part, ColumnTransformer) and hasattr(part, "transformers_"):
            default = [f"column_{at + 1}" for at in range(part.n_features_in_)]
            names = pd.Series(getattr(part, "feature_names_in_", default))
            name, remainder, columns = part.transformers_[-1]
            dropped = list(columns) if (name, remainder) == ("remainder", "drop") else []
            if dropped and not isinstance(dropped[0], str):
                dropped = names.iloc[dropped].tolist()
            reached |= dict.fromkeys(names)
            selected |= set(names) - set(dropped)
    return [name for name in reached if name not in selected]


def selectors_of(estimator: Any) -> list[Any]:
    """The functions by which its column transformers choose columns."""
    transformers = (part for part in parts_of(estimator) if isinstance(part, ColumnTransformer))
    return [entry[2] for part in transformers for entry in part.transformers if callable(entry[2])]
