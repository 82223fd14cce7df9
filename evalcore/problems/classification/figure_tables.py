"""The tables behind the figures of a classification."""

import numpy as np

from evalcore.analysis.experiment import Experiment
from evalcore.core.arrays import Array
from evalcore.core.dataset import Dataset
from evalcore.core.predictions import BASELINE, Predictions
from evalcore.fitting.results import ModelFits
from evalcore.formats.details import BiasVariance, Details, ModelDetails, OverTime, WorstRow
from evalcore.problems.classification import curves
from evalcore.problems.classification.cutoffs import Cutoffs
from evalcore.problems.classification.metrics.money import Prices
from evalcore.problems.classification.probabilities.reliability import reliability_of
from evalcore.problems.classification.scoring import depth_in_own_class
from evalcore.problems.classification.top_gains import top_gains
from evalcore.results.figure_tables.fit_curves import out_of_bag
from evalcore.results.figure_tables.over_time import over_time
from evalcore.results.figure_tables.rows import own_predictions, worst_rows
from evalcore.results.figure_tables.shares import split_shares

_POINTS_IN_TIME, _ROWS_FOR_A_SHARE = 100, 50


def with_tables(experiment: Experiment, details: Details) -> Details:
    dataset, focus = experiment.dataset, details.focus

    def counts(y: Array) -> Array:
        return np.bincount(y, minlength=len(dataset.target.classes))

    tables = {
        "models": {name: _of_model(experiment, name, own) for name, own in details.models.items()},
        "worst": _surest_mistakes(dataset, own_predictions(experiment, focus)) if focus else [],
        "shares": split_shares(dataset, experiment.design, lambda y: (counts(y) / len(y)).tolist()),
        "tested": counts(dataset.y[np.unique(experiment.reported.rows)]).tolist(),
        "over_time": _positives_over_time(experiment),
    }
    return details.model_copy(update=tables)


def _of_model(experiment: Experiment, model: str, tables: ModelDetails) -> ModelDetails:
    held_out, fits = experiment.reported, experiment.fits.get(model)
    held, reliability = held_out.models[model], reliability_of(held_out, model)
    cutoffs = Cutoffs.of(held.pooled) if model != BASELINE else None
    given = cut if isinstance(cut := experiment.spec.threshold, int | float) else None
    shown = curves.shown_classes(held.pooled)
    rocs = {name: curves.roc(held_out, held, label) for name, label in shown.items()}
    own = {
        "roc": {name: curve for name, curve in rocs.items() if curve},
        "precision_recall": {
            name: curves.precision_recall(held.pooled, label)
            for name, label in shown.items()
            if rocs[name] and model != BASELINE  # pooled, its constant scores would only mislead
        },
        "calibration": reliability.curve if reliability else None,
        "thresholds": cutoffs.table(Prices.of(experiment.spec), given) if cutoffs else None,
        "gains": cutoffs.gains() if cutoffs else None,
        "net_benefit": cutoffs.net_benefit() if cutoffs else None,
        "confusion": curves.weighted_confusion(held.pooled),
        "bias_variance": _bias_variance(fits, len(held.pooled.target.classes)) if fits else None,
    }
    k = experiment.spec.k
    return tables.model_copy(update=own | (top_gains(held.pooled, k) if k else {}))


def _surest_mistakes(dataset: Dataset, predictions: Predictions) -> list[WorstRow]:
    scores, positive = predictions.scores, dataset.target.positive
    if scores is None:
        return worst_rows(dataset, predictions, miss=None)
    if predictions.probabilistic:
        chances = scores[np.arange(len(predictions)), predictions.truth]
        return worst_rows(dataset, predictions, 1 - chances, miss=chances)
    score = None if positive is None else scores[:, positive]
    return worst_rows(dataset, predictions, depth_in_own_class(predictions), miss=None, score=score)


def _positives_over_time(experiment: Experiment) -> OverTime | None:
    if (positive := experiment.dataset.target.positive) is None:
        return None

    def expected(predictions: Predictions) -> Array | None:
        if predictions.probabilistic and predictions.scores is not None:
            return predictions.scores[:, positive]
        return None if predictions.prediction is None else predictions.prediction == positive

    points = min(_POINTS_IN_TIME, len(experiment.reported.rows) // _ROWS_FOR_A_SHARE)
    return over_time(experiment, experiment.dataset.y == positive, expected, points)


def _bias_variance(fits: ModelFits, classes: int) -> BiasVariance | None:
    if not (bag := out_of_bag(fits)):
        return None
    votes = np.zeros((bag.row_of.max() + 1, classes))
    np.add.at(votes, (bag.row_of, bag.prediction), 1)
    centre = votes.argmax(axis=1)[bag.row_of]
    return BiasVariance(
        loss="zero_one",
        total=bag.mean(bag.prediction != bag.truth),
        bias=bag.mean(centre != bag.truth),
        variance=bag.mean(bag.prediction != centre),
    )
