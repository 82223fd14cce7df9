"""Every built-in metric, by name."""

from evalcore.metrics import labels, numbers, scores
from evalcore.records import Problem

METRICS = {metric.name: metric for family in (labels, scores, numbers) for metric in family.METRICS}

# Unless the user names one, models are ranked by the first of these that all of them have.
DEFAULT_RANKING: dict[Problem, tuple[str, ...]] = {
    "binary": ("roc_auc", "balanced_accuracy"),
    "multiclass": ("balanced_accuracy",),
    "regression": ("rmse",),
}
