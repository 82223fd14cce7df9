"""Every built-in metric, by name."""

from evalcore.core.target import ProblemName
from evalcore.problems.classification.metrics import labels, scores
from evalcore.problems.regression.metrics import amounts, numbers

_FAMILIES = labels, scores, numbers, amounts
METRICS = {metric.name: metric for family in _FAMILIES for metric in family.METRICS}

# Unless the user names one, models are ranked by the first of these that all of them have.
DEFAULT_RANKING: dict[ProblemName, tuple[str, ...]] = {
    "binary": ("roc_auc", "balanced_accuracy"),
    "multiclass": ("balanced_accuracy",),
    "regression": ("rmse",),
}
