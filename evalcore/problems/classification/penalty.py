"""The penalty of a logistic regression, and its choice by approximate leave-one-out.

Each row's left-out prediction is one Newton step from the fit on all rows (Rad and Maleki, 2020),
so a candidate costs one fit. On small tables, inner folds cost several times more and chose worse.
"""

from __future__ import annotations

import warnings
from copy import deepcopy
from typing import TYPE_CHECKING, Any

import numpy as np

from evalcore.core.arrays import Array

if TYPE_CHECKING:
    from evalcore.models.boosters import Labelled

_STRONGER = (3.0, 10.0, 30.0, 100.0)
_WEAKER = (0.3, 0.1, 0.03, 0.01)
_WORTH_A_STEP = 0.5  # of log likelihood, over all rows
_FEWEST_OF_A_CLASS = 2
_MOST_ROWS = 10_000  # beyond, the penalty hardly matters
_MOST_WORK = 5e8  # multiplications for one candidate


def logistic_penalty(*strengths: float) -> tuple[str, list[float]]:
    """The setting and its values: `alpha` from scikit-learn 1.10, and its inverse `C` before."""
    from sklearn.linear_model import LogisticRegression

    if "alpha" in LogisticRegression().get_params():
        return "alpha", list(strengths)
    return "C", [1 / strength for strength in strengths]


def settle_penalty(pipeline: Any, rows: Labelled) -> None:
    """Step from the usual penalty while that pays. The rows must be independent."""
    from scipy import sparse

    _, y, counts = np.unique(rows.y, return_inverse=True, return_counts=True)
    if len(counts) < 2 or counts.min() < _FEWEST_OF_A_CLASS or len(y) >= _MOST_ROWS:
        return
    if sparse.issparse(curved := pipeline[:-1].fit_transform(rows.inputs)):
        return
    unknowns = (curved.shape[1] + 1) * (1 if len(counts) == 2 else len(counts))
    if max(len(y), unknowns) * unknowns**2 > _MOST_WORK:
        return
    matrix, weights = np.asarray(curved), np.ones(len(y)) if rows.weights is None else rows.weights
    mean_weight, trial = float(weights.mean()), deepcopy(pipeline[-1]).set_params(warm_start=True)
    weights = weights / mean_weight

    def loss(strength: float) -> float:
        with warnings.catch_warnings(action="ignore"):  # only the final fit's are the user's
            _penalised(trial, strength).fit(matrix, y, sample_weight=weights)
        return left_out_loss(trial, matrix, y, weights, strength)

    best, least = 1.0, loss(1.0)
    for steps in (_STRONGER, _WEAKER):
        for strength in steps:
            if not (own := loss(strength)) < least - _WORTH_A_STEP:
                break
            best, least = strength, own
        if best != 1:
            break
    _penalised(pipeline[-1], best * mean_weight)


def left_out_loss(fitted: Any, matrix: Array, y: Array, weights: Array, strength: float) -> float:
    """The weighted sum of each row's log loss, had the fit been made without that row."""
    x = np.column_stack([matrix, np.ones(len(y))])
    logits = fitted.decision_function(matrix).reshape(len(y), -1)
    classes, free, width = len(fitted.classes_), logits.shape[1], x.shape[1]
    chances, pairs = fitted.predict_proba(matrix)[:, -free:], list(np.ndindex(free, free))
    slopes = weights[:, None] * (chances - np.eye(classes)[y, -free:])
    bends = (weights[:, None] * chances)[:, :, None] * (np.eye(free) - chances[:, None, :])

    hessian = np.empty((free, width, free, width))
    for a, b in pairs:
        hessian[a, :, b] = (x.T * bends[:, a, b]) @ x
    # Intercepts have no penalty, but several need a trace of one: their sum is not determined.
    ridge = np.tile([*[strength] * (width - 1), 1e-6], free)
    inverse = np.linalg.inv(hessian.reshape(len(ridge), -1) + np.diag(ridge)).reshape(hessian.shape)
    reach = np.empty_like(bends)
    for a, b in pairs:
        reach[:, a, b] = (x @ inverse[a, :, b] * x).sum(axis=1)

    moved = reach @ np.linalg.solve(np.eye(free) - bends @ reach, slopes[:, :, None])
    left_out = np.pad(logits + moved[:, :, 0], ((0, 0), (classes - free, 0)))
    return float(weights @ (np.logaddexp.reduce(left_out, axis=1) - left_out[np.arange(len(y)), y]))


def _penalised(estimator: Any, strength: float) -> Any:
    key, [value] = logistic_penalty(strength)
    return estimator.set_params(**{key: value})
