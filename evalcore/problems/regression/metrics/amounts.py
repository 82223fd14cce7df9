"""Metrics of counts, amounts and quantiles."""

from dataclasses import replace
from functools import partial

import numpy as np

from evalcore.core.arrays import Array
from evalcore.core.messages import Message, say
from evalcore.core.target import Loss
from evalcore.metrics.metric import Metric
from evalcore.metrics.sample import Sample
from evalcore.problems.regression.metrics.numbers import (
    numeric_loss,
    residuals,
    weighted_mean,
    weighted_quantile,
)


def _deviance(power: float, s: Sample) -> Array:
    y, predicted = s.truth, np.asarray(s.predictions.prediction)
    if _below(power >= 2, y) or _below(True, predicted):
        return np.full(len(s.draws), np.nan)
    if power == 1:
        return 2 * s.mean(y * np.log(np.where(y > 0, y, 1) / predicted) - y + predicted)
    if power == 2:
        return 2 * s.mean(np.log(predicted / y) + y / predicted - 1)
    one, two = 1 - power, 2 - power
    return 2 * s.mean(y**two / (one * two) - y * predicted**one / one + predicted**two / two)


def _below(strictly: bool, values: Array) -> Message | None:
    """Why these cannot be amounts."""
    if not ((least := values.min(initial=1)) < 0 or (strictly and least == 0)):
        return None
    if strictly:
        return say("it needs a target above 0, and one is {least}", least=f"{least:g}")
    return say("it needs a target from 0 up, and one is {least}", least=f"{least:g}")


def tweedie(power: float) -> Metric:
    return numeric_loss(
        "tweedie_deviance",
        say("Tweedie deviance (power {power})", power=f"{power:g}"),
        partial(_deviance, power),
        meaning=say("its miss, on a scale that suits amounts, so lower is better"),
        undefined=say("a prediction is not above 0"),
        best_number=weighted_mean,
        unsuited=partial(_below, power >= 2),
        loss=Loss("tweedie", power),
        fingerprint=str(power),
    )


def _pinball(quantile: float, s: Sample) -> Array:
    errors = residuals(s)
    return s.mean(np.maximum(quantile * errors, (quantile - 1) * errors))


def pinball(quantile: float) -> Metric:
    return numeric_loss(
        "pinball",
        say("pinball loss (quantile {quantile})", quantile=f"{quantile:g}"),
        partial(_pinball, quantile),
        meaning=say("its average miss, with too low and too high priced apart"),
        best_number=partial(weighted_quantile, share=quantile),
        loss=Loss("quantile", quantile),
        fingerprint=str(quantile),
    )


def _rmsle(s: Sample) -> Array:
    predicted = np.asarray(s.predictions.prediction)
    if min(predicted.min(initial=0), s.truth.min(initial=0)) <= -1:
        return np.full(len(s.draws), np.nan)
    return np.sqrt(s.mean((np.log1p(s.truth) - np.log1p(predicted)) ** 2))


def _best_for_rmsle(truth: Array, weights: Array | None) -> float:
    return float(np.expm1(weighted_mean(np.log1p(truth), weights)))


METRICS = (
    replace(
        tweedie(1),
        name="poisson_deviance",
        label=say("Poisson deviance"),
        meaning=say("its miss, on a scale that suits counts, so lower is better"),
    ),
    replace(
        tweedie(2),
        name="gamma_deviance",
        label=say("gamma deviance"),
        meaning=say("its miss relative to the amount, so lower is better"),
    ),
    numeric_loss(
        "rmsle",
        say("RMSLE"),
        _rmsle,
        meaning=say("about its typical miss as a share of the true value"),
        undefined=say("a prediction is -1 or less"),
        best_number=_best_for_rmsle,
        unsuited=lambda truth: _below(False, truth) if truth.min(initial=0) <= -1 else None,
        loss=Loss("log"),
    ),
)
