"""The short names, set to fit the loss that ranks them, where their estimator has it."""

from dataclasses import replace
from typing import Any

from evalcore.core.target import Loss
from evalcore.models.catalog import CATALOG, Entry

# Their default of 1 weighs against the mean loss, and Ridge's against the sum: it would be heavy.
_GLM = {"alpha": 1e-4, "solver": "newton-cholesky", "max_iter": 1000}


def entry_for(name: str, loss: Loss | None) -> Entry:
    entry = CATALOG[name]
    if loss is None or loss.kind == "log":  # that one is a transformation of the target
        return entry
    if name == "linear":
        regressor, params = _linear(loss)
        return replace(entry, regressor=f"linear_model.{regressor}", params=params)
    if not (params := _settings(name, loss)):
        return entry
    return replace(entry, params=entry.params | params, scale_target=False)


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
