"""What `make_scorer` gives, as a metric. scikit-learn has no public way to look inside one."""

from dataclasses import replace
from functools import partial
from typing import Any

from evalcore.core.seam.scoring import CustomArguments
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


def scorer_metric(
    name: str, scorer: Any, higher: bool, needs: Needs, passed: CustomArguments
) -> Metric:
    function = partial(scorer._score_func, **scorer._kwargs)
    metric = custom_metric(name, function, higher, needs, None, passed)
    if getattr(scorer._score_func, "__name__", "") in _RANK_FUNCTIONS:
        return replace(metric, shape="rank", bounds=(0.0, 1.0))  # averaged by split, like ours
    return metric
