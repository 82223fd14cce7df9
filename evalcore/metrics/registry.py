"""Every built-in metric, by name."""

from evalcore.core.target import Problem
from evalcore.metrics import amounts, labels, numbers, scores

_FAMILIES = labels, scores, numbers, amounts
METRICS = {metric.name: metric for family in _FAMILIES for metric in family.METRICS}

# Unless the user names one, models are ranked by the first of these that all of them have.
DEFAULT_RANKING: dict[Problem, tuple[str, ...]] = {
    "binary": ("roc_auc", "balanced_accuracy"),
    "multiclass": ("balanced_accuracy",),
    "regression": ("rmse",),
}
