"""DeLong's and McNemar's formulas, for rows that were each predicted once.

They import the statistics late, as `--help` and the workers load the metrics.
"""

import numpy as np

from evalcore.core.arrays import Array
from evalcore.core.predictions import Predictions
from evalcore.metrics.metric import PairedTest


def auc_se(predictions: Predictions, minus: Predictions | None = None) -> float:
    from evalcore.statistics.classical import delong_se

    is_positive = predictions.truth == predictions.target.positive
    return delong_se(is_positive, _scores(predictions), None if minus is None else _scores(minus))


def delong_test(one: Predictions, other: Predictions) -> PairedTest:
    return PairedTest("delong", auc_se(one, other))


def mcnemar_test(one: Predictions, other: Predictions) -> PairedTest:
    from evalcore.statistics.classical import mcnemar

    right, other_right = (np.asarray(p.prediction == p.truth) for p in (one, other))
    only_a, only_b = int((right & ~other_right).sum()), int((other_right & ~right).sum())
    # Agresti and Min's half a row in each cell keeps the interval from collapsing.
    rows = len(one) + 2
    se = np.sqrt(only_a + only_b + 1 - (only_a - only_b) ** 2 / rows) / rows
    return PairedTest("mcnemar", float(se), mcnemar(only_a, only_b))


def _scores(predictions: Predictions) -> Array:
    assert predictions.scores is not None
    return predictions.scores[:, predictions.target.positive]
