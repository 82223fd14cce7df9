"""What `make_scorer` gives, as a metric. scikit-learn has no public way to look inside one."""

from dataclasses import replace
from functools import partial
from typing import Any

from evalcore.core.arrays import Array
from evalcore.core.errors import InputError
from evalcore.core.predictions import Predictions
from evalcore.core.target import Target
from evalcore.metrics.custom import custom_metric
from evalcore.metrics.metric import Metric, Needs

_RANK_FUNCTIONS = ("roc_auc_score", "average_precision_score")


def is_scorer(value: Any) -> bool:
    return hasattr(value, "_score_func")


def as_custom_metric(scorer: Any) -> tuple[str, dict[str, Any]]:
    """A name, and an entry for `custom_metrics`. A loss stays positive."""
    methods = scorer._response_method
    methods = {methods} if isinstance(methods, str) else set(methods)
    needs = "probabilities" if methods == {"predict_proba"} else "scores"
    entry = {"function": scorer, "higher_is_better": scorer._sign > 0}
    name = getattr(scorer._score_func, "__name__", "scorer").strip("<>")
    return name, entry | {"needs": "predictions" if "predict" in methods else needs}


def scorer_metric(name: str, scorer: Any, higher: bool, needs: Needs, target: Target) -> Metric:
    """Its function gets the labels as written, as it does in scikit-learn."""
    from evalcore.problems.classification.label_settings import (
        positive_label,  # late, as --help reads this module
    )

    options, scored = dict(scorer._kwargs), len(target.classes) - 1
    if target.positive is not None and (label := positive_label(scorer)) is not None:
        if label not in target.labels:
            if label != 1:
                raise InputError(f"The scorer's pos_label {label!r} is not one of {target.labels}.")
            label = options["pos_label"] = target.labels[target.positive]
        scored = target.labels.index(label)
    labels = target.label_array

    def arguments(predictions: Predictions) -> tuple[Array, Array]:
        output: Any = predictions.prediction if needs == "predictions" else predictions.scores
        if not target.classes:
            return predictions.truth, output
        if needs == "predictions":
            return labels[predictions.truth], labels[output]
        return labels[predictions.truth], output if target.positive is None else output[:, scored]

    function = partial(scorer._score_func, **options)
    metric = custom_metric(name, function, higher, needs, None, arguments)
    if getattr(scorer._score_func, "__name__", "") in _RANK_FUNCTIONS:
        return replace(metric, shape="rank", bounds=(0.0, 1.0))  # averaged by split, like ours
    return metric
