"""Quick classifiers, which show how well the columns can tell the classes apart."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression

from evalcore.analysis.memorised import QuickModels
from evalcore.core.arrays import Array
from evalcore.core.predictions import Outputs, Predictions, outputs_of
from evalcore.core.target import Target
from evalcore.metrics.metric import Metric

_FEWEST_OF_A_CLASS = 15


class QuickClassifiers(QuickModels):
    guessing = 0.5

    def metric(self, predictions: Predictions) -> Metric | None:
        if (np.bincount(predictions.truth) >= _FEWEST_OF_A_CLASS).sum() < 2:
            return None
        metrics = predictions.target.kind.scoring.metrics
        return metrics["balanced_accuracy" if predictions.scores is None else "roc_auc"]

    def learners(self) -> Iterator[Any]:
        yield LogisticRegression(C=10)
        yield ExtraTreesClassifier(40, random_state=0)
        yield HistGradientBoostingClassifier(
            learning_rate=0.2, max_iter=40, early_stopping=False, random_state=0
        )

    def outputs(self, fitted: Any, x: Array, target: Target) -> Outputs:
        chances = np.zeros((len(x), len(target.classes)))
        chances[:, fitted.classes_] = fitted.predict_proba(x)
        return outputs_of(chances.argmax(axis=1), chances, probabilistic=True)

    def order(self, truth: Array) -> Array:
        return np.argsort(truth, kind="stable")

    def makes_mistakes(self, predictions: Predictions) -> bool:
        return float(np.mean(predictions.prediction != predictions.truth)) >= 0.003
