"""The tables behind the figures of a regression."""

import numpy as np

from evalcore.analysis.experiment import Experiment
from evalcore.core.arrays import Array
from evalcore.core.predictions import Predictions
from evalcore.fitting.results import ModelFits
from evalcore.formats.base import Curve, Scatter
from evalcore.formats.details import BiasVariance, Details, ModelDetails
from evalcore.results.figure_tables.fit_curves import out_of_bag
from evalcore.results.figure_tables.over_time import over_time
from evalcore.results.figure_tables.shares import split_shares

_DOTS = 1_500
_EXTREMES = 10  # the largest errors of any repeat are always among them
_POINTS_IN_TIME = 400


def with_tables(experiment: Experiment, details: Details) -> Details:
    dataset = experiment.dataset
    tables = {
        "models": {name: _of_model(experiment, name, own) for name, own in details.models.items()},
        "shares": split_shares(dataset, experiment.design, lambda y: [float(y.mean())]),
        "over_time": over_time(experiment, dataset.y, lambda own: own.prediction, _POINTS_IN_TIME),
    }
    if experiment.fits and list(dataset.types.values()) == ["numeric"]:
        [feature] = dataset.types
        points = _scatter(dataset.features[feature].to_numpy(), dataset.y, dataset.weights)
        return details.model_copy(update=tables | {"feature": feature, "points": points})
    return details.model_copy(update=tables)


def _of_model(experiment: Experiment, model: str, tables: ModelDetails) -> ModelDetails:
    fits = experiment.fits.get(model)
    return tables.model_copy(
        update={
            "predicted": _predicted_against_actual(experiment.reported.models[model].pooled),
            "fitted": _fitted_curve(fits) if fits else None,
            "bias_variance": _bias_variance(fits) if fits else None,
        }
    )


def _scatter(x: Array, y: Array, weights: Array | None) -> Scatter:
    known = np.flatnonzero(np.isfinite(x))
    kept = np.sort(np.random.default_rng(0).permutation(known)[:_DOTS])
    sizes = [] if weights is None else (weights[kept] / weights.mean()).round(3).tolist()
    return Scatter(x=x[kept].tolist(), y=y[kept].tolist(), weights=sizes)


def _predicted_against_actual(predictions: Predictions) -> Scatter | None:
    if predictions.prediction is None:
        return None
    some = np.random.default_rng(0).permutation(predictions.firsts)[: _DOTS - _EXTREMES]
    worst = np.argsort(-np.abs(predictions.truth - predictions.prediction), kind="stable")
    shown = predictions.take(np.union1d(some, worst[:_EXTREMES]))
    return _scatter(shown.truth, np.asarray(shown.prediction), shown.weights)


def _fitted_curve(fits: ModelFits) -> Curve | None:
    for fit in reversed(fits.of("whole")):
        drawn = fit.result.probe
        if fit.job.probe is not None and drawn is not None and drawn.prediction is not None:
            return Curve(x=fit.job.probe.iloc[:, 0].tolist(), y=drawn.prediction.tolist())
    return None


def _bias_variance(fits: ModelFits) -> BiasVariance | None:
    if not (bag := out_of_bag(fits)):
        return None
    centre = np.bincount(bag.row_of, bag.prediction * bag.shares)[bag.row_of]
    total, bias = (bag.mean((own - bag.truth) ** 2) for own in (bag.prediction, centre))
    # A mean of a few fits strays too, and that part of its error is variance, not bias.
    stray = bag.mean((bag.prediction - centre) ** 2 * bag.shares / (1 - bag.shares))
    bias = max(0.0, bias - stray)
    return BiasVariance(loss="squared", total=total, bias=bias, variance=total - bias)
