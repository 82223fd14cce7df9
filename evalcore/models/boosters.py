"""Where LightGBM, XGBoost and CatBoost differ from scikit-learn's conventions."""

import inspect
import re
import sys
import warnings
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from evalcore.core.arrays import Array
from evalcore.core.errors import InputError, suggest
from evalcore.core.messages import say
from evalcore.models.anatomy import library_of

# Settings of earlier versions, which scripts still pass and which never changed a fit.
_OBSOLETE = {"silent", "use_label_encoder", "verbose", "verbose_eval"}


class Labelled(NamedTuple):
    inputs: Any
    y: Any
    weights: Array | None
    lists: Array | None = None  # see LISTS

    def weighing(self, **others: Any) -> dict[str, Any]:
        """Arguments of `fit` that a subclass need not take unless there are weights."""
        return {} if self.weights is None else {"sample_weight": self.weights, **others}


class Booster:
    """scikit-learn's own histogram boosting, which needs only to be told of early stopping."""

    patience: tuple[str, ...] = ("n_iter_no_change",)  # the setting, then its aliases
    categories: tuple[str, ...] = ()  # settings that ask for native categories

    def prepare(self, estimator: Any, seed: int) -> None:
        """Seed it and quieten it, where the user has not."""

    def settings(self, estimator: Any, grid: Mapping[str, Sequence[Any]]) -> dict[str, str]:
        """Each name that it accepts, and the name under which that takes effect."""
        return {name: name for name in estimator.get_params()}

    def stop_after(self, estimator: Any, rounds: int) -> None:
        estimator.set_params(early_stopping=True, n_iter_no_change=rounds)

    def meet(self, estimator: Any, frame: pd.DataFrame) -> None:
        """Tell it which of the columns are categories."""

    def fit_watching(self, estimator: Any, own: Labelled, watched: Labelled) -> int:
        """Gives the rounds that were kept."""
        weights = own.weighing(sample_weight_val=watched.weights)
        estimator.fit(own.inputs, own.y, X_val=watched.inputs, y_val=watched.y, **weights)
        return int(estimator.n_iter_)


class _Library(Booster):
    def stop_after(self, estimator: Any, rounds: int) -> None:
        unset = dict.fromkeys(estimator.get_params().keys() & set(self.patience), rounds)
        estimator.set_params(**unset or {self.patience[0]: rounds})


class LightGBM(_Library):
    patience = (
        "early_stopping_round",
        "early_stopping_rounds",
        "early_stopping",
        "n_iter_no_change",
    )
    categories = ("categorical_feature", "cat_feature", "categorical_features", "cat_column")

    def prepare(self, estimator: Any, seed: int) -> None:
        # It prints a line for each tree, which would bury the result.
        _set_unless(estimator, ("verbose", "verbosity"), -1)

    def settings(self, estimator: Any, grid: Mapping[str, Sequence[Any]]) -> dict[str, str]:
        # A constructor's default would override an alias of it in silence.
        own = _constructor(sys.modules["lightgbm"].LGBMModel) | _constructor(type(estimator))
        aliases = sys.modules["lightgbm"].basic._ConfigAliases._get_all_param_aliases()
        names = {
            name: next(iter(own & set(group)), name) for group in aliases.values() for name in group
        }
        return names | {name: name for name in own}

    def meet(self, estimator: Any, frame: pd.DataFrame) -> None:
        # As a setting it takes no names; `category` columns need none.
        for key in estimator.get_params().keys() & set(self.categories):
            estimator.set_params(**{key: None})

    def fit_watching(self, estimator: Any, own: Labelled, watched: Labelled) -> int:
        weights = own.weighing(eval_sample_weight=[watched.weights])
        estimator.fit(own.inputs, own.y, eval_set=[watched[:2]], **weights)
        return int(estimator.best_iteration_ or estimator.n_iter_)


class XGBoost(_Library):
    patience = ("early_stopping_rounds",)
    categories = ("enable_categorical",)

    def settings(self, estimator: Any, grid: Mapping[str, Sequence[Any]]) -> dict[str, str]:
        """It lists its native settings nowhere, but warns of those that it has no use for."""
        xgboost, extra = sys.modules["xgboost"], getattr(estimator, "kwargs", None) or {}
        own = estimator.get_params().keys() - extra.keys()
        asked = {key: values[0] for key, values in grid.items() if key not in own} | extra
        objectives = [
            o for o in (estimator.objective, *grid.get("objective", ())) if type(o) is str
        ]
        unknown, boosters = set(asked), ("gbtree", "dart", "gblinear") if asked else ()
        for booster, objective in product(boosters, objectives or ["reg:squarederror"]):
            probe = {"booster": booster, "objective": objective, "validate_parameters": True}
            probe |= {"num_feature": 1, "num_class": 3 if "multi" in str(objective) else None}
            with warnings.catch_warnings(record=True, action="always") as caught:
                with suppress(ValueError):  # a bad value, which the fit will name
                    xgboost.Booster(asked | probe).save_config()
                unknown &= set(re.findall(r'"(\w+)"', " ".join(str(w.message) for w in caught)))
        return {name: name for name in own | asked.keys() - unknown}

    def meet(self, estimator: Any, frame: pd.DataFrame) -> None:
        if len(frame.select_dtypes("category").columns):
            estimator.set_params(enable_categorical=True)

    def fit_watching(self, estimator: Any, own: Labelled, watched: Labelled) -> int:
        weights = own.weighing(sample_weight_eval_set=[watched.weights])
        estimator.fit(own.inputs, own.y, eval_set=[watched[:2]], verbose=False, **weights)
        last = estimator.get_booster().num_boosted_rounds() - 1
        return int(getattr(estimator, "best_iteration", last)) + 1


class CatBoost(_Library):
    patience = ("early_stopping_rounds", "od_wait")
    categories = ("cat_features", "text_features")

    def prepare(self, estimator: Any, seed: int) -> None:
        _set_unless(estimator, ("random_seed", "random_state"), seed)
        _set_unless(estimator, ("silent", "verbose", "logging_level"), True)
        _set_unless(estimator, ("allow_writing_files", "train_dir"), False)
        _set_unless(estimator, ("thread_count",), 1)

    def settings(self, estimator: Any, grid: Mapping[str, Sequence[Any]]) -> dict[str, str]:
        return {name: name for kind in type(estimator).__mro__ for name in _constructor(kind)}

    def meet(self, estimator: Any, frame: pd.DataFrame) -> None:
        if columns := np.flatnonzero(frame.dtypes == "category").tolist():
            estimator.set_params(cat_features=columns)

    def fit_watching(self, estimator: Any, own: Labelled, watched: Labelled) -> int:
        special = {key: estimator.get_params().get(key) for key in self.categories}
        held = sys.modules["catboost"].Pool(*watched[:2], weight=watched.weights, **special)
        estimator.fit(own.inputs, own.y, eval_set=held, **own.weighing())
        return int(estimator.tree_count_)


_LIBRARIES = {"lightgbm": LightGBM(), "xgboost": XGBoost(), "catboost": CatBoost()}


def booster_of(estimator: Any) -> Booster | None:
    """Of the three libraries."""
    return next((_LIBRARIES[name] for name in library_of(estimator) & _LIBRARIES.keys()), None)


def any_booster_of(estimator: Any) -> Booster | None:
    is_histogram = any(k.__name__.startswith("HistGradientB") for k in type(estimator).__mro__)
    return Booster() if is_histogram else booster_of(estimator)


def wants_categories(estimator: Any) -> bool:
    """Without saying which columns they are."""
    return isinstance(booster_of(estimator), XGBoost) and bool(estimator.enable_categorical)


def check_settings(estimator: Any, known: Mapping[str, str]) -> None:
    """These libraries take any name, and ignore one that they do not know."""
    for key in estimator.get_params().keys() - known.keys() - _OBSOLETE:
        raise unknown_parameter(type(estimator), key, sorted(known))


def unknown_parameter(owner: type, key: str, known: Iterable[str]) -> InputError:
    return InputError(
        say(
            "{owner} has no parameter '{key}'. {hint}",
            owner=owner.__name__,
            key=key,
            hint=suggest(key, known),
        )
    )


def named_columns(estimator: Any, keys: Sequence[str], frame: pd.DataFrame) -> list[Any]:
    """The columns that one of these settings lists, by name or by position."""
    lists = [value for key, value in estimator.get_params().items() if key in keys]
    named = [item for value in lists if isinstance(value, list | tuple) for item in value]
    columns = [frame.columns[item] if isinstance(item, int) else item for item in named]
    for name in (name for name in columns if name not in frame.columns):
        hint = suggest(name, map(str, frame))
        raise ValueError(say("it is given no column '{name}'. {hint}", name=name, hint=hint))
    return columns


def _constructor(kind: type) -> set[str]:
    return set(inspect.signature(kind.__init__).parameters) - {"self", "args", "kwargs"}  # type: ignore[misc]


def _set_unless(estimator: Any, keys: Sequence[str], value: Any) -> None:
    if not estimator.get_params().keys() & set(keys):
        estimator.set_params(**{keys[0]: value})
