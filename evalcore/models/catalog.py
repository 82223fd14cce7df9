"""The short names of models: what the kinds of problem share of them, and the list of them all."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from evalcore.core.messages import say
from evalcore.core.predictions import BASELINE, PREDICTIONS
from evalcore.core.seam.learning import Blending, Grid, Learning, ShortName
from evalcore.core.seam.registry import PROBLEMS

BLEND = "blend"  # a short name with no estimator: it averages the other models
SPLINES = "splines"  # `linear`, behind a step that curves the numbers
STRANGER = ShortName("", complexity=10, cost=10.0)  # an estimator of no family here

_BOOSTING: Grid = {
    "learning_rate": [0.05],
    "max_leaf_nodes": [4, 10, 31],
    "min_samples_leaf": [5, 20],
    "max_features": [0.3, 1.0],
    "max_iter": [25, 50, 100, 200, 400],
}
_FAMILIES = {
    BASELINE: ShortName("", cost=0.1),
    "linear": ShortName("", {"max_iter": 1000}, complexity=1, default=True),
    SPLINES: ShortName("", {"max_iter": 1000}, complexity=3.5, cost=3, default=True),
    "tree": ShortName(
        "",
        grid={"max_depth": [3, 5, 8, None], "min_samples_leaf": [1, 5, 20, 50]},
        complexity=4,
        cost=2,
    ),
    "knn": ShortName(
        "",
        grid={"n_neighbors": [3, 5, 10, 20, 40, 80], "weights": ["uniform", "distance"]},
        complexity=5,
        cost=3,
    ),
    "svm": ShortName(
        "",
        grid={"C": [0.1, 1.0, 10.0, 100.0], "gamma": ["scale", 1e-3, 0.01, 0.1]},
        complexity=6,
        cost=40,
    ),
    "forest": ShortName(
        "",
        grid={"min_samples_leaf": [1, 3, 10, 30], "max_features": ["sqrt", 0.6]},
        complexity=7,
        cost=30,
        default=True,
    ),
    "boosting": ShortName("", grid=_BOOSTING, complexity=8, cost=10, default=True),
    "mlp": ShortName(
        "",
        {"max_iter": 500},
        {"alpha": [1e-4, 0.01, 1.0, 10.0], "hidden_layer_sizes": [(32,), (100,), (64, 64)]},
        complexity=9,
        cost=60,
    ),
}


@dataclass(frozen=True)
class BySize(ShortName):
    """Its settings follow the table."""

    # More `params`, for a table of fewer rows than the key. The lowest key that fits applies.
    below: Mapping[int, Mapping[str, Any]] = field(default_factory=dict)
    settle: Callable[[Any, Any], None] | None = None  # see TrainedModel


def of_sklearn(**classes: str) -> dict[str, ShortName]:
    """These families, each with a kind's own class, such as `svm="svm.SVC"`."""
    return {name: replace(_FAMILIES[name], path=f"sklearn.{own}") for name, own in classes.items()}


def blend_of_numbers(*metrics: str) -> Blending:
    """For a kind whose models have one output, the prediction."""
    too_few = say("it needs two other models that are trained here, and finish")
    return Blending(PREDICTIONS, lambda mean: {PREDICTIONS: mean}, metrics, too_few)


def sized(entry: ShortName, rows: int, mean_weight: float) -> ShortName:
    """With the settings for a table of this size."""
    below = entry.below if isinstance(entry, BySize) else {}
    own = dict(next((own for limit, own in sorted(below.items()) if rows < limit), {}))
    if "l2_regularization" in own:  # it is set against the sum of a leaf's weights
        own["l2_regularization"] *= mean_weight
    return replace(entry, params={**entry.params, **own})


def all_short_names() -> list[str]:
    """Of every kind of problem, for use before the table has shown its kind."""
    names = {name: None for kind in PROBLEMS.values() for name in kind.learning.short_names()}
    return [*names, BLEND]


def default_models(learning: Learning | None = None) -> list[str]:
    """Of one kind; or else those of the first, which the spec shows."""
    learning = learning or next(iter(PROBLEMS.values())).learning
    names = [name for name, entry in learning.short_names().items() if entry.default]
    return [*names, BLEND] if learning.blending else names
