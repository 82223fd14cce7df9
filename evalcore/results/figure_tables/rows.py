"""Where a model goes wrong: its errors, and its worst rows."""

from typing import Any

import numpy as np
import pandas as pd

from evalcore.analysis.bands import cell_text
from evalcore.core.arrays import Array
from evalcore.core.dataset import Dataset
from evalcore.core.predictions import Predictions
from evalcore.formats.details import Scatter, WorstRow

_POINTS = 1_500
_EXTREMES = 10  # the largest errors of any repeat are always among them
_WORST = 15
_CELLS_SHOWN = 6


def scatter(x: Array, y: Array, weights: Array | None) -> Scatter:
    known = np.flatnonzero(np.isfinite(x))
    kept = np.sort(np.random.default_rng(0).permutation(known)[:_POINTS])
    sizes = [] if weights is None else (weights[kept] / weights.mean()).round(3).tolist()
    return Scatter(x=x[kept].tolist(), y=y[kept].tolist(), weights=sizes)


def predicted_against_actual(predictions: Predictions) -> Scatter | None:
    if predictions.target.classes or predictions.prediction is None:
        return None
    first = np.unique(predictions.rows, return_index=True)[1]
    some = np.random.default_rng(0).permutation(first)[: _POINTS - _EXTREMES]
    worst = np.argsort(-_losses(predictions), kind="stable")[:_EXTREMES]
    shown = predictions.take(np.union1d(some, worst))
    return scatter(shown.truth, np.asarray(shown.prediction), shown.weights)


def worst_rows(dataset: Dataset, predictions: Predictions) -> list[WorstRow]:
    """Ranked by the miss averaged over repeats, and shown at a prediction that was wrong."""
    if predictions.prediction is None and predictions.scores is None:
        return []
    classes, loss = dataset.target.classes, _losses(predictions)
    miss = None if classes else loss
    if predictions.probabilistic and predictions.scores is not None:
        miss = predictions.scores[np.arange(len(predictions)), predictions.truth]
    ranked = None if predictions.probabilistic else predictions.scores
    badness = 1 - miss if classes and miss is not None else loss
    if ranked is not None:
        badness = _confidence(ranked, predictions)
    badness = badness * predictions.relative_weights
    positive = dataset.target.positive
    average = np.bincount(predictions.rows, badness) / np.maximum(np.bincount(predictions.rows), 1)
    wrong = np.flatnonzero(loss > 0)
    wrong = wrong[np.unique(predictions.rows[wrong], return_index=True)[1]]
    worst = wrong[np.argsort(-average[predictions.rows[wrong]], kind="stable")[:_WORST]]

    def shown(value: Any) -> str:
        return classes[value] if classes else cell_text(value)

    return [
        WorstRow(
            row=int(dataset.rows[row]),
            id=None if dataset.roles.ids is None else str(dataset.roles.ids[row]),
            truth=shown(predictions.truth[at]),
            prediction="" if predictions.prediction is None else shown(predictions.prediction[at]),
            miss=None if miss is None else float(miss[at]),
            score=None if ranked is None or positive is None else float(ranked[at, positive]),
            cells={
                name: cell_text(dataset.features[name].iloc[row])
                for name in dataset.features.columns[:_CELLS_SHOWN]
            },
        )
        for at, row in zip(worst, predictions.rows[worst], strict=True)
    ]


def _confidence(scores: Array, predictions: Predictions) -> Array:
    """How far down its scores for the true class a row lies, from 0 to 1, whatever their scale."""
    shares = pd.DataFrame(scores).rank(ascending=False, method="max", pct=True).to_numpy()
    return shares[np.arange(len(predictions)), predictions.truth]


def _losses(predictions: Predictions) -> Array:
    if predictions.prediction is None:  # ranks alone: a row errs if it lies in the wrong half
        return 1.0 * (_confidence(np.asarray(predictions.scores), predictions) > 0.5)
    errors = np.abs(predictions.truth - predictions.prediction)
    return 1.0 * (errors > 0) if predictions.target.classes else errors
