"""The regressors that have a short name, set to fit the loss that ranks them where they can."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from evalcore.core.messages import Message, say, verbatim
from evalcore.core.seam.learning import ShortName
from evalcore.core.target import Loss
from evalcore.models.catalog import BySize, of_sklearn

_PLAIN = of_sklearn(
    baseline="dummy.DummyRegressor",
    linear="linear_model.Ridge",
    splines="linear_model.Ridge",
    tree="tree.DecisionTreeRegressor",
    knn="neighbors.KNeighborsRegressor",
    svm="svm.SVR",
    forest="ensemble.RandomForestRegressor",
    boosting="ensemble.HistGradientBoostingRegressor",
    mlp="neural_network.MLPRegressor",
)
_RIDGE_GRID = {"alpha": [0.01, 1.0, 10.0, 100.0, 1e3]}
# The others' `alpha` weighs against the mean loss, and Ridge's against the sum: 1 would be heavy.
_PER_ROW_GRID = {"alpha": [1e-4, 1e-3, 0.01, 0.1, 1.0]}
_GLM = {"alpha": 1e-4, "solver": "newton-cholesky", "max_iter": 1000}
# Splines overlap, so they need about as much of a penalty as Ridge's: 1 over the rows.
_PER_ROW_SPLINES = {300: {"alpha": 0.01}, 3_000: {"alpha": 1e-3}}
# Chosen for the squared error. Another loss keeps scikit-learn's settings, and so does `forest`:
# its best others gained 0.1%. Large leaves cannot follow the few high values of a skewed target.
_SMALL_BOOSTING: dict[int, dict[str, Any]] = {
    1_000: {
        "max_iter": 150,
        "max_leaf_nodes": 8,
        "min_samples_leaf": 2,
        "l2_regularization": 5.0,
        "max_features": 0.3,
        "learning_rate": 0.07,
    },
    10_000: {"max_iter": 150, "max_leaf_nodes": 16, "min_samples_leaf": 10, "max_features": 0.5},
}


@dataclass(frozen=True)
class _Regressor(BySize):
    loss: Loss | None = None
    scale_target: bool = False  # its default settings assume a target of unit size

    def wrapped(self, estimator: Any) -> Any:
        from sklearn.compose import TransformedTargetRegressor
        from sklearn.preprocessing import StandardScaler

        if self.scale_target:
            estimator = TransformedTargetRegressor(estimator, transformer=StandardScaler())
        if self.loss and self.loss.kind == "log":
            estimator = TransformedTargetRegressor(estimator, func=np.log1p, inverse_func=np.expm1)
        return estimator

    def described(self, estimator: Any, classes: str) -> Message:
        if self.loss and self.loss.kind == "log":
            return say("{model}, on log(1 + target)", model=classes)
        own = getattr(estimator, "loss", None) or getattr(estimator, "criterion", None)
        if self.loss and own:
            return say("{model}, with {loss} loss", model=classes, loss=own)
        return verbatim(classes)


def regressors(loss: Loss | None) -> dict[str, ShortName]:
    return {name: _fitting(name, loss) for name in _PLAIN}


def _fitting(name: str, loss: Loss | None) -> ShortName:
    entry = _Regressor(**vars(_PLAIN[name]), loss=loss, scale_target=name in ("svm", "mlp"))
    is_linear = name in ("linear", "splines")
    if loss is None or loss.kind == "log":  # that one is a transformation of the target
        if is_linear:
            return replace(entry, grid=_RIDGE_GRID)
        return replace(entry, below=_SMALL_BOOSTING if name == "boosting" else {})
    if is_linear:
        regressor, params = _linear(loss)
        if name == "splines":
            entry, params = replace(entry, below=_PER_ROW_SPLINES), params | {"alpha": 1e-4}
        path = f"sklearn.linear_model.{regressor}"
        return replace(entry, path=path, params=params, grid=_PER_ROW_GRID)
    if not (params := _settings(name, loss)):
        return entry
    return replace(entry, params={**entry.params, **params}, scale_target=False)


def _linear(loss: Loss) -> tuple[str, dict[str, Any]]:
    if loss.kind == "quantile":
        return "QuantileRegressor", {"quantile": loss.value, "alpha": 0.0, "solver": "highs-ipm"}
    if named := {1.0: "PoissonRegressor", 2.0: "GammaRegressor"}.get(loss.value):
        return named, _GLM
    return "TweedieRegressor", _GLM | {"power": loss.value, "link": "log"}


def _settings(name: str, loss: Loss) -> dict[str, Any]:
    """Poisson's stands in for another deviance: it too fits the mean, and keeps it above 0."""
    if loss.kind == "quantile":
        return {"loss": "quantile", "quantile": loss.value} if name == "boosting" else {}
    return {
        "tree": {"criterion": "poisson"},
        "forest": {"criterion": "poisson"},
        "boosting": {"loss": "gamma" if loss.value >= 2 else "poisson"},
        "mlp": {"loss": "poisson"},
    }.get(name, {})
