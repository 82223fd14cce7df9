"""Quick regressors, which show how much of the target the columns can tell."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.ensemble import ExtraTreesRegressor, HistGradientBoostingRegressor
from sklearn.linear_model import Ridge

from evalcore.analysis.memorised import QuickModels
from evalcore.core.arrays import Array
from evalcore.core.predictions import Outputs, Predictions, outputs_of
from evalcore.core.target import Target
from evalcore.metrics.metric import Metric


class QuickRegressors(QuickModels):
    guessing = 0.0

    def metric(self, predictions: Predictions) -> Metric | None:
        metrics = predictions.target.kind.scoring.metrics
        return metrics["r2"] if np.ptp(predictions.truth) else None

    def learners(self) -> Iterator[Any]:
        yield Ridge()
        yield ExtraTreesRegressor(40, random_state=0)
        yield HistGradientBoostingRegressor(
            learning_rate=0.2, max_iter=40, early_stopping=False, random_state=0
        )

    def outputs(self, fitted: Any, x: Array, target: Target) -> Outputs:
        return outputs_of(fitted.predict(x))
