"""How row weights reach an estimator's `fit`."""

from typing import Any

import sklearn
from sklearn.compose import TransformedTargetRegressor
from sklearn.pipeline import Pipeline
from sklearn.utils.metadata_routing import get_routing_for_object
from sklearn.utils.validation import has_fit_parameter

KEY = "sample_weight"


def weight_argument(estimator: Any) -> str | None:
    """The keyword that carries them to the step that learns; None where it takes none."""
    if sklearn.get_config()["enable_metadata_routing"]:
        routed = get_routing_for_object(estimator).consumes("fit", [KEY])
        return KEY if routed or has_fit_parameter(estimator, KEY) else None
    if isinstance(estimator, Pipeline):
        name, last = estimator.steps[-1]
        resamples = any(hasattr(step, "fit_resample") for _, step in estimator.steps)
        inner = None if resamples else weight_argument(last)
        return inner and f"{name}__{inner}"
    if isinstance(estimator, TransformedTargetRegressor):
        return KEY if estimator.regressor is None else weight_argument(estimator.regressor)
    if hasattr(estimator, "refit") and hasattr(estimator, "estimator"):  # a search
        return weight_argument(estimator.estimator)
    if hasattr(estimator, "named_estimators"):  # a vote or a stack, which hands them to each
        members = [member for _, member in estimator.estimators if member != "drop"]
        return KEY if all(weight_argument(member) == KEY for member in members) else None
    return KEY if has_fit_parameter(estimator, KEY) else None
