"""Ensembles whose first trees are just what a fit of fewer trees would give."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from evalcore.models.anatomy import last_step


@dataclass(frozen=True)
class _Ensemble:
    setting: str
    keep: Callable[[Any, int], None]
    needs: Mapping[str, tuple[Any, ...]] = field(default_factory=dict)  # other settings' values


def _first(attribute: str) -> Callable[[Any, int], None]:
    return lambda fitted, trees: setattr(fitted, attribute, getattr(fitted, attribute)[:trees])


_UNSET = (None,)
_LIGHTGBM_ALIASES = (
    "boosting boost num_iterations num_iteration n_iter num_tree num_trees num_round num_rounds "
    "nrounds num_boost_round max_iter"
)
_FOREST = _Ensemble("n_estimators", _first("estimators_"))
_ENSEMBLES = {
    "sklearn.RandomForest": _FOREST,
    "sklearn.ExtraTrees": _FOREST,
    "sklearn.GradientBoosting": _FOREST,
    "sklearn.HistGradientBoosting": _Ensemble("max_iter", _first("_predictors")),
    "lightgbm.LGBM": _Ensemble(
        "n_estimators",
        lambda fitted, trees: setattr(fitted.booster_, "best_iteration", trees),
        dict.fromkeys(_LIGHTGBM_ALIASES.split(), _UNSET) | {"boosting_type": ("gbdt", "goss")},
    ),
    "xgboost.XGB": _Ensemble(
        "n_estimators",
        lambda fitted, trees: setattr(fitted.get_booster(), "best_iteration", trees - 1),
        dict.fromkeys(("callbacks", "rate_drop", "one_drop"), _UNSET)
        | {"booster": (None, "gbtree")},
    ),
}


def rounds_key(estimator: Any, paths: Mapping[str, str]) -> str | None:
    """Which key of a grid counts the trees, if fewer can be had from a fit of more."""
    if not (ensemble := _ensemble(last := last_step(estimator))):
        return None
    prefix = next((f"{k}__" for k, part in estimator.get_params().items() if part is last), "")
    varied = {path.removeprefix(prefix) for path in paths.values() if path.startswith(prefix)}
    swapped = any(prefix.startswith(f"{path}__") for path in paths.values()) or "steps" in paths
    own = last.get_params()
    if swapped or any(k in varied or own.get(k) not in fine for k, fine in ensemble.needs.items()):
        return None
    return next((key for key, path in paths.items() if path == prefix + ensemble.setting), None)


def keep_first(fitted: Any, trees: int) -> None:
    """In place, so go from more trees to fewer."""
    if ensemble := _ensemble(last := last_step(fitted)):
        ensemble.keep(last, trees)
        return
    for copy in fitted.estimators_:  # see `Coding.fitted`
        keep_first(copy, trees)


def _ensemble(estimator: Any) -> _Ensemble | None:
    """Not of a subclass, which may do anything."""
    kind = type(estimator)
    family = kind.__name__.removesuffix("Classifier").removesuffix("Regressor")
    return _ENSEMBLES.get(f"{kind.__module__.partition('.')[0]}.{family}")
