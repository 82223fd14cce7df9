"""Proportional hazards. As in scikit-survival, `y` has the fields `event` and `time`."""

import warnings
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from scipy.optimize import minimize
from sklearn.base import BaseEstimator
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression
from sklearn.utils.validation import validate_data

from evalcore.core.arrays import Array, evenly
from evalcore.core.messages import say
from evalcore.problems.survival.kaplan_meier import step_values
from evalcore.problems.survival.models.partial_likelihood import RiskSets

_MOST_ITERATIONS = 1_000
_BINS = 255


class ProportionalHazards(BaseEstimator):
    """`predict` gives the log of a row's hazard over a typical row's. This one gives 0."""

    def fit(self, X: Any, y: Array, sample_weight: Array | None = None) -> Self:
        weights = np.ones(len(y)) if sample_weight is None else np.asarray(sample_weight, float)
        sets = RiskSets(y, weights / weights.mean())
        # All that is learnt of the columns is in an estimator of scikit-learn's own.
        self.regressor_ = self._learn(X, sets, weights / weights.mean())
        hazard = sets.log_hazard(self.predict(X))
        rises = hazard > np.append(-np.inf, hazard[:-1])
        self.steps_, self.log_hazard_ = sets.steps[rises], hazard[rises]
        return self

    def predict(self, X: Any) -> Array:
        return self.regressor_.predict(X) if self.regressor_ else np.zeros(X.shape[0])

    def survival_of(self, log_risk: Array, times: Sequence[float]) -> Array:
        """rows x times."""
        hazard = step_values(self.steps_, self.log_hazard_, times, -np.inf)
        return np.exp(-np.exp(np.minimum(log_risk[:, None] + hazard, 50)))

    def _learn(self, X: Any, sets: RiskSets, weights: Array) -> Any:
        return None


class CoxRegression(ProportionalHazards):
    """`alpha` is a ridge penalty against the sum of the log likelihood."""

    def __init__(self, alpha: float = 1.0) -> None:
        self.alpha = alpha

    def _learn(self, X: Any, sets: RiskSets, weights: Array) -> Any:
        validate_data(line := LinearRegression(), X, skip_check_array=True)
        x, events = validate_data(self, X, accept_sparse="csr", dtype=float), sets.events.sum()
        mean = x.T @ weights / len(weights)
        # The search is quick only where the columns are of one size.
        spread = x.std(axis=0) if isinstance(x, np.ndarray) else np.ones(x.shape[1])
        scale = np.sqrt(spread**2 + (self.alpha + 1e-12) / events)

        def loss(scaled: Array) -> tuple[float, Array]:
            coefficients = scaled / scale
            value, slope = sets.loss(x @ coefficients)
            pull = self.alpha * coefficients
            return (value + pull @ coefficients / 2) / events, (x.T @ slope + pull) / scale / events

        limits = {"maxiter": _MOST_ITERATIONS, "ftol": 1e-13, "gtol": 1e-7}
        found = minimize(loss, np.zeros(x.shape[1]), jac=True, method="L-BFGS-B", options=limits)
        if found.nit >= _MOST_ITERATIONS:
            told = say("Cox regression did not converge. Raise its `alpha`.")
            warnings.warn(told, ConvergenceWarning, stacklevel=2)
        line.coef_ = found.x / scale
        line.intercept_ = -float(mean @ line.coef_)
        return line


class CoxBoosting(ProportionalHazards):
    """Boosted trees for the log hazard.

    Given the hazard that a row lived through, Cox's likelihood is Poisson's for its event. A
    rough first fit estimates that hazard. The settings are HistGradientBoostingRegressor's.
    """

    def __init__(
        self,
        learning_rate: float = 0.1,
        max_iter: int = 100,
        max_leaf_nodes: int = 16,
        min_samples_leaf: int = 20,
        max_features: float = 0.5,
        l2_regularization: float = 10.0,
        random_state: int | None = None,
    ) -> None:
        self.learning_rate, self.max_iter = learning_rate, max_iter
        self.max_leaf_nodes, self.min_samples_leaf = max_leaf_nodes, min_samples_leaf
        self.max_features, self.l2_regularization = max_features, l2_regularization
        self.random_state = random_state

    def _learn(self, X: Any, sets: RiskSets, weights: Array) -> Any:
        settings = self.get_params() | {"loss": "poisson", "early_stopping": False}
        rough = {
            "max_iter": -(-self.max_iter // 4),
            "learning_rate": min(4 * self.learning_rate, 0.4),
        }
        log_risk, x = np.zeros(len(weights)), _coarse(X) if isinstance(X, np.ndarray) else X
        for own in (settings | rough, settings):
            # A row that left before the first event lived through none, and tells nothing.
            exposure = weights * np.maximum(sets.exposure(log_risk), 1e-12)
            trees = HistGradientBoostingRegressor(**own).fit(x, sets.events / exposure, exposure)
            log_risk = np.log(trees.predict(X))
        logged = TransformedTargetRegressor(
            FrozenEstimator(trees), func=np.exp, inverse_func=np.log
        )
        logged.set_params(check_inverse=False).fit(X, log_risk)
        # Its own fit left the trees as they were, and they need no wrapper from here on.
        logged.regressor = logged.regressor_ = trees
        return logged


def _coarse(x: Array) -> Array:
    """With each column's values moved to the nearest of a few, each of which is then a bin.

    Under weights, scikit-learn takes longer to find the bins than to grow the trees.
    """
    x = np.array(x, float, order="F")
    for column in x.T:
        known = np.isfinite(column)
        ordered = np.sort(column[known])
        if np.count_nonzero(np.diff(ordered)) >= _BINS:
            kept = ordered[evenly(len(ordered), _BINS)]
            column[known] = kept[np.searchsorted((kept[1:] + kept[:-1]) / 2, column[known])]
    return x
