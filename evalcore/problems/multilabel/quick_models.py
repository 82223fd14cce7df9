"""Quick models, which show how well the columns can tell the labels."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.linear_model import Ridge

from evalcore.analysis.memorised import QuickModels
from evalcore.core.arrays import Array
from evalcore.core.predictions import Outputs, Predictions, outputs_of
from evalcore.core.target import Target
from evalcore.metrics.metric import Metric
from evalcore.problems.multilabel.metrics import METRICS

_FEWEST_ON_A_SIDE = 15
_MOST_CELLS = 500_000  # each node of a tree holds every label


class QuickLabellers(QuickModels):
    """They are regressors, which take all labels at once and do not mind one that no row has."""

    guessing = 0.5

    def metric(self, predictions: Predictions) -> Metric | None:
        """A micro score, as they cannot learn a rare label from so few rows."""
        truth = predictions.truth
        rarer = np.minimum(truth.sum(axis=0), len(truth) - truth.sum(axis=0))
        if rarer.max(initial=0) < _FEWEST_ON_A_SIDE or truth.size > _MOST_CELLS:
            return None
        return METRICS["f1_micro" if predictions.scores is None else "roc_auc_micro"]

    def learners(self) -> Iterator[Any]:
        yield Ridge()
        yield ExtraTreesRegressor(40, max_features=0.5, random_state=0)

    def outputs(self, fitted: Any, x: Array, target: Target) -> Outputs:
        scores = fitted.predict(x)
        return outputs_of((scores >= 0.5).astype(np.int8), scores)

    def makes_mistakes(self, predictions: Predictions) -> bool:
        return float(np.mean(predictions.prediction != predictions.truth)) >= 0.003
