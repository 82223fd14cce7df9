"""The short names of models, from the simplest to the most complex."""

from dataclasses import dataclass, field
from typing import Any

from evalcore.core.predictions import BASELINE


@dataclass(frozen=True)
class Entry:
    classifier: str
    regressor: str | None
    params: dict[str, Any] = field(default_factory=dict)  # set where the estimator has them
    cost: float = 1.0  # of a fit, roughly, so that long ones start first
    scale_target: bool = False  # its default settings assume a target of unit size


CATALOG = {
    BASELINE: Entry("dummy.DummyClassifier", "dummy.DummyRegressor", cost=0.1),
    "linear": Entry("linear_model.LogisticRegression", "linear_model.Ridge", {"max_iter": 1000}),
    "lda": Entry("discriminant_analysis.LinearDiscriminantAnalysis", None),
    "naive_bayes": Entry("naive_bayes.GaussianNB", None),
    "tree": Entry("tree.DecisionTreeClassifier", "tree.DecisionTreeRegressor", cost=2),
    "knn": Entry("neighbors.KNeighborsClassifier", "neighbors.KNeighborsRegressor", cost=3),
    "svm": Entry("svm.SVC", "svm.SVR", cost=40, scale_target=True),
    "forest": Entry("ensemble.RandomForestClassifier", "ensemble.RandomForestRegressor", cost=30),
    "boosting": Entry(
        "ensemble.HistGradientBoostingClassifier", "ensemble.HistGradientBoostingRegressor", cost=10
    ),
    "mlp": Entry(
        "neural_network.MLPClassifier",
        "neural_network.MLPRegressor",
        {"max_iter": 500},
        cost=60,
        scale_target=True,
    ),
}
DEFAULT_MODELS = ("linear", "forest", "boosting")
