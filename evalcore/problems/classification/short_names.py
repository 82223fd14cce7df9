"""The classifiers that have a short name."""

from collections.abc import Mapping
from typing import Any

from evalcore.core.seam.learning import Grid, ShortName
from evalcore.models.catalog import of_sklearn


class _Logistic(ShortName):
    def searched(self, fixed: Mapping[str, Any]) -> Grid:
        key, values = logistic_penalty(1e3, 100.0, 10.0, 1.0, 0.1, 0.01)
        return {} if fixed.keys() & {"C", key} else {key: values}


def logistic_penalty(*strengths: float) -> tuple[str, list[float]]:
    """The setting and its values: `alpha` from scikit-learn 1.10, and its inverse `C` before."""
    from sklearn.linear_model import LogisticRegression

    if "alpha" in LogisticRegression().get_params():
        return "alpha", list(strengths)
    return "C", [1 / strength for strength in strengths]


SHORT_NAMES = {
    **of_sklearn(baseline="dummy.DummyClassifier"),
    "linear": _Logistic(**vars(of_sklearn(linear="linear_model.LogisticRegression")["linear"])),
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
    **of_sklearn(
        tree="tree.DecisionTreeClassifier",
        knn="neighbors.KNeighborsClassifier",
        svm="svm.SVC",
        forest="ensemble.RandomForestClassifier",
        boosting="ensemble.HistGradientBoostingClassifier",
        mlp="neural_network.MLPClassifier",
    ),
}
