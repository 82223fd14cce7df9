"""Quick regressors of a row's surprise, which show how well the columns can order the events."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.ensemble import ExtraTreesRegressor, HistGradientBoostingRegressor
from sklearn.linear_model import Ridge

from evalcore.analysis.memorised import QuickModels
from evalcore.core.arrays import Array
from evalcore.core.predictions import Outputs, Predictions
from evalcore.core.target import Target
from evalcore.metrics.metric import Metric
from evalcore.metrics.scoring import measure
from evalcore.models.anatomy import last_step
from evalcore.problems.survival.kaplan_meier import surprise
from evalcore.problems.survival.metrics.declared import CONCORDANCE
from evalcore.problems.survival.outcomes import risk_outputs

_FEWEST_EVENTS = 15


class QuickRisks(QuickModels):
    guessing = 0.5

    def metric(self, predictions: Predictions) -> Metric | None:
        return CONCORDANCE if predictions.truth[:, 1].sum() >= _FEWEST_EVENTS else None

    def losses(self, metric: Metric, own: Predictions, draws: list[Array] | None = None) -> Array:
        """By Greiner's relation of Kendall's tau to a correlation."""
        return np.sin(np.pi * np.maximum(measure([metric], own, draws)[0], self.guessing)) ** 2

    def learners(self) -> Iterator[Any]:
        yield Ridge()
        yield ExtraTreesRegressor(40, min_samples_leaf=2, random_state=0)
        yield HistGradientBoostingRegressor(
            learning_rate=0.2, max_iter=40, early_stopping=False, random_state=0
        )

    def to_learn(self, truth: Array) -> Array:
        return surprise(truth)

    def outputs(self, fitted: Any, x: Array, target: Target) -> Outputs:
        return risk_outputs(fitted.predict(x))

    def rows_held(self, estimator: Any, truth: Array) -> int | None:
        """Under XGBoost's Cox loss, the first tree's cover is about the number of events."""
        last = last_step(estimator)
        if getattr(last, "objective", None) != "survival:cox" or last.booster == "gblinear":
            return None
        root = json.loads(last.get_booster().get_dump(with_stats=True, dump_format="json")[0])
        return int(root["cover"] / (last.subsample or 1) / truth[:, 1].mean())
