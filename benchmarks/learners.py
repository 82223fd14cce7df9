"""Learners for the calibration study. Each takes features, a target and its number of classes."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn import ensemble
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from evalcore.core.arrays import Array

Predict = Callable[[Array], Array]


def linear(x: Array, y: Array, k: int) -> Predict:
    """Ridge regression, or linear discriminant analysis."""
    if not k:
        centre, mean = x.mean(axis=0), y.mean()
        slope = np.linalg.solve(
            (x - centre).T @ (x - centre) + np.eye(x.shape[1]), (x - centre).T @ y
        )
        return lambda new: mean + (new - centre) @ slope
    member = np.eye(k)[y]
    counts = member.sum(axis=0)
    means = member.T @ x / np.maximum(counts, 1)[:, None]
    within = x - means[y]
    slope = np.linalg.solve(within.T @ within / (len(y) - k), means.T)
    offset = np.log(np.maximum(counts, 1e-300)) - (means.T * slope).sum(axis=0) / 2

    def predict(new: Array) -> Array:
        logits = new @ slope + offset
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)

    return predict


def tree(x: Array, y: Array, k: int) -> Predict:
    kind = DecisionTreeClassifier if k else DecisionTreeRegressor
    fitted = kind(max_depth=4, min_samples_leaf=3, random_state=0).fit(
        np.float32(x), y, check_input=False
    )
    if not k:
        return lambda new: fitted.predict(np.float32(new), check_input=False)
    return lambda new: (
        fitted.predict_proba(np.float32(new), check_input=False) @ np.eye(k)[fitted.classes_]
    )


def scikit_learn(classifier: Callable, regressor: Callable, **settings: Any) -> Callable:
    def fit(x: Array, y: Array, k: int) -> Predict:
        fitted = (classifier if k else regressor)(random_state=0, **settings).fit(x, y)
        if not k:
            return fitted.predict
        return lambda new: fitted.predict_proba(new) @ np.eye(k)[fitted.classes_]

    return fit


LEARNERS = {
    "linear": linear,
    "tree": tree,
    "ridge": scikit_learn(LogisticRegression, Ridge),
    "forest": scikit_learn(
        ensemble.RandomForestClassifier,
        ensemble.RandomForestRegressor,
        n_estimators=10,
        min_samples_leaf=5,
        max_features=0.4,
    ),
    "booster": scikit_learn(
        ensemble.HistGradientBoostingClassifier,
        ensemble.HistGradientBoostingRegressor,
        max_iter=15,
        learning_rate=0.25,
        max_leaf_nodes=6,
        max_bins=32,
    ),
}
