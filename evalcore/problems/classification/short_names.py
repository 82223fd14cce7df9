"""The classifiers that have a short name."""

from collections.abc import Mapping
from typing import Any

from evalcore.core.seam.learning import Grid, ShortName
from evalcore.models.catalog import BySize, of_sklearn
from evalcore.problems.classification.penalty import logistic_penalty, settle_penalty


class _Logistic(BySize):
    def searched(self, fixed: Mapping[str, Any]) -> Grid:
        key, values = logistic_penalty(1e3, 100.0, 10.0, 1.0, 0.1, 0.01)
        return {} if fixed.keys() & {"C", key} else {key: values}


_LOGISTIC = "linear_model.LogisticRegression"
_TREES = of_sklearn(
    forest="ensemble.RandomForestClassifier", boosting="ensemble.HistGradientBoostingClassifier"
)
# On few rows, scikit-learn's own settings give probabilities too near to 0 and 1.
_FOREST = {10_000: {"min_samples_leaf": 3, "criterion": "entropy"}}
_LEAVES = {"max_leaf_nodes": 16, "min_samples_leaf": 10}
_BOOSTING = {
    2_000: {**_LEAVES, "l2_regularization": 5.0, "max_features": 0.3, "learning_rate": 0.07},
    10_000: {**_LEAVES, "l2_regularization": 3.0, "max_features": 0.5},
}

SHORT_NAMES = {
    **of_sklearn(baseline="dummy.DummyClassifier"),
    "linear": _Logistic(**vars(of_sklearn(linear=_LOGISTIC)["linear"])),
    "lda": ShortName(
        "sklearn.discriminant_analysis.LinearDiscriminantAnalysis",
        grid={"solver": ["lsqr"], "shrinkage": ["auto", 0.1, 0.5]},
        complexity=2,
    ),
    "naive_bayes": ShortName(
        "sklearn.naive_bayes.GaussianNB",
        grid={"var_smoothing": [1e-9, 1e-3, 0.01, 0.1, 1.0]},
        complexity=3,
    ),
    "splines": _Logistic(**vars(of_sklearn(splines=_LOGISTIC)["splines"]), settle=settle_penalty),
    **of_sklearn(
        tree="tree.DecisionTreeClassifier",
        knn="neighbors.KNeighborsClassifier",
        svm="svm.SVC",
    ),
    "forest": BySize(**vars(_TREES["forest"]), below=_FOREST),
    "boosting": BySize(**vars(_TREES["boosting"]), below=_BOOSTING),
    **of_sklearn(mlp="neural_network.MLPClassifier"),
}
