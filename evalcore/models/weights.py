"""How row weights reach every part of an estimator that learns or chooses.

scikit-learn's metadata routing is used only where nothing else works, since CatBoost, AdaBoost and
TargetEncoder do not take part in it.
"""

from copy import deepcopy
from typing import Any, Self

import sklearn
from sklearn.compose import TransformedTargetRegressor
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import get_scorer, get_scorer_names
from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier, OutputCodeClassifier
from sklearn.pipeline import Pipeline
from sklearn.utils.metadata_routing import get_routing_for_object
from sklearn.utils.validation import has_fit_parameter

from evalcore.core.messages import say
from evalcore.models.anatomy import parts_of

KEY = "sample_weight"
# These hand nothing on without routing.
ROUTERS = (
    FixedThresholdClassifier,
    TunedThresholdClassifierCV,
    OneVsOneClassifier,
    OneVsRestClassifier,
    OutputCodeClassifier,
)


class WeightedPipeline(Pipeline):
    """A wrapper looks for `sample_weight` among the arguments of `fit`, which a Pipeline lacks."""

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None, **params: Any) -> Self:
        weights = {} if sample_weight is None else {_keyword(self): sample_weight}
        return super().fit(X, y, **weights, **params)


def takes_weights(estimator: Any) -> bool:
    if sklearn.get_config()["enable_metadata_routing"]:  # the user has said where they go
        routed = get_routing_for_object(estimator).consumes("fit", [KEY])
        return bool(routed) or has_fit_parameter(estimator, KEY)
    if isinstance(estimator, Pipeline):
        return not _resamples(estimator) and takes_weights(estimator.steps[-1][1])
    if isinstance(estimator, TransformedTargetRegressor):
        return estimator.regressor is None or takes_weights(estimator.regressor)
    if isinstance(estimator, ROUTERS) or is_search(estimator):
        if isinstance(estimator.estimator, FrozenEstimator):
            return isinstance(estimator, TunedThresholdClassifierCV)
        return takes_weights(estimator.estimator)
    if hasattr(estimator, "named_estimators"):  # a vote or a stack, which hands them to each
        return all(takes_weights(member) for _, member in estimator.estimators if member != "drop")
    return has_fit_parameter(estimator, KEY)


def is_search(estimator: Any) -> bool:
    wraps = hasattr(estimator, "refit") and hasattr(estimator, "estimator")
    return wraps and not isinstance(estimator, ROUTERS)


def needs_routing(estimator: Any) -> bool:
    """Whether only metadata routing gets the weights through it."""
    routers = any(isinstance(part, ROUTERS) for part in _learners(estimator))
    return routers or any(type(part) is not Pipeline for part in _wrapped_pipelines(estimator))


def open_to_weights(estimator: Any) -> str:
    """Without routing. Changes the estimator, and gives the keyword that carries them."""
    for pipeline in _wrapped_pipelines(estimator):
        pipeline.__class__ = WeightedPipeline
    return _keyword(estimator)


def request_weights(estimator: Any) -> None:
    """With routing, and to the same effect: steps that only transform get none."""
    learners = set(map(id, _learners(estimator)))
    for part in list(parts_of(estimator)):
        wanted = id(part) in learners
        if wanted and has_fit_parameter(part, KEY) and not hasattr(part, "get_metadata_routing"):
            raise ValueError(
                say(
                    "its wrapper hands on weights only by scikit-learn's metadata routing, which "
                    "{part} does not support. Give the model without the wrapper; the spec's "
                    "`threshold` sets or tunes a threshold with the weights.",
                    part=type(part).__name__,
                )
            )
        if has_fit_parameter(part, KEY) and hasattr(part, "set_fit_request"):
            part.set_fit_request(sample_weight=wanted)
        if hasattr(part, "set_score_request") and not isinstance(part, FrozenEstimator):
            part.set_score_request(sample_weight=wanted)
        if (settings := part.get_params(deep=False)).keys() >= {"scoring", "cv"}:
            part.set_params(scoring=_requesting(settings["scoring"], wanted))


def _keyword(estimator: Any) -> str:
    if not isinstance(estimator, Pipeline):
        return KEY
    name, last = estimator.steps[-1]
    return f"{name}__{_keyword(last)}"


def _resamples(pipeline: Pipeline) -> bool:
    return any(hasattr(step, "fit_resample") for _, step in pipeline.steps)


def _learners(estimator: Any) -> list[Any]:
    """Its parts, but for those that prepare the columns or the target."""
    parts = list(parts_of(estimator))
    steps = [part.steps[:-1] for part in parts if isinstance(part, Pipeline)]
    steps += [part.transformer for part in parts if isinstance(part, TransformedTargetRegressor)]
    preparing = set(map(id, parts_of(steps)))
    return [part for part in parts if id(part) not in preparing]


def _wrapped_pipelines(estimator: Any) -> list[Pipeline]:
    while isinstance(estimator, Pipeline):
        estimator = estimator.steps[-1][1]
    pipelines = (part for part in _learners(estimator) if isinstance(part, Pipeline))
    return [pipeline for pipeline in pipelines if takes_weights(pipeline)]


def _requesting(scoring: Any, wanted: bool) -> Any:
    if isinstance(scoring, list | tuple | set):
        scoring = {name: name for name in scoring}
    if isinstance(scoring, dict):
        return {name: _requesting(scorer, wanted) for name, scorer in scoring.items()}
    if isinstance(scoring, str) and scoring in get_scorer_names():
        scoring = get_scorer(scoring)
    if not hasattr(scoring, "set_score_request"):
        return scoring
    return deepcopy(scoring).set_score_request(sample_weight=wanted)
