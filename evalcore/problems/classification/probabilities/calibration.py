"""A model's probabilities, corrected to what they turn out to mean."""

import warnings

import numpy as np
from scipy import special
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import SplineTransformer

from evalcore.core.arrays import Array
from evalcore.core.predictions import Predictions

_SUREST = 1e-4  # a probability of 0 or 1 has no log-odds


class Calibrator:
    """A logistic fit on the log-odds. For two classes it may bend, as far as the rows insist.

    `context` holds more inputs for each row, on which the meaning of a probability may depend.
    """

    def __init__(
        self, labelled: Predictions, weights: Array | None = None, context: Array | None = None
    ) -> None:
        assert labelled.scores is not None
        odds, self._classes = _log_odds(labelled.scores), labelled.scores.shape[1]
        self._bends = bends(odds) if self._classes == 2 else None
        weights = labelled.relative_weights * (1 if weights is None else weights)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            solver = "newton-cholesky" if self._classes == 2 else "lbfgs"
            self._fit = LogisticRegression(solver=solver, max_iter=200)
            self._fit.fit(self._inputs(labelled.scores, context), labelled.truth, weights)

    def __call__(self, scores: Array, context: Array | None = None) -> Array:
        calibrated = np.zeros((len(scores), self._classes))
        calibrated[:, self._fit.classes_] = self._fit.predict_proba(self._inputs(scores, context))
        return calibrated

    def _inputs(self, scores: Array, context: Array | None) -> Array:
        odds = _log_odds(scores)
        bent = self._bends.transform(odds) if self._bends else None
        return np.hstack([part for part in (odds, bent, context) if part is not None])


def bends(odds: Array) -> SplineTransformer | None:
    """Of a column of log-odds. None where they are all alike."""
    knots = np.unique(np.quantile(odds, np.linspace(0, 1, 6)))
    return SplineTransformer(knots=knots[:, None], degree=2).fit(odds) if knots[1:].size else None


def _log_odds(scores: Array) -> Array:
    bounded = np.clip(scores, _SUREST, 1 - _SUREST)
    return special.logit(bounded[:, 1:]) if scores.shape[1] == 2 else np.log(bounded)
