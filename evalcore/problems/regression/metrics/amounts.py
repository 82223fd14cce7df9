"""Metrics of counts, amounts and quantiles."""

from functools import partial

import numpy as np

from evalcore.core.arrays import Array
from evalcore.core.target import Loss
from evalcore.metrics.metric import Metric
from evalcore.metrics.sample import Sample
from evalcore.problems.regression.metrics.numbers import (
    numeric_loss,
    weighted_mean,
    weighted_quantile,
)


def _deviance(power: float, s: Sample) -> Array:
    y, said = s.truth, np.asarray(s.predictions.prediction)
    if _below(power >= 2, y) or _below(True, said):
        return np.full(len(s.draws), np.nan)
    if power == 1:
        return 2 * s.mean(y * np.log(np.where(y > 0, y, 1) / said) - y + said)
    if power == 2:
        return 2 * s.mean(np.log(said / y) + y / said - 1)
    one, two = 1 - power, 2 - power
    return 2 * s.mean(y**two / (one * two) - y * said**one / one + said**two / two)


def _below(strictly: bool, values: Array) -> str | None:
    """Why these cannot be amounts."""
    if (least := values.min(initial=1)) < 0 or (strictly and least == 0):
        return f"it needs a target {'above 0' if strictly else 'from 0 up'}, and one is {least:g}"
    return None


def tweedie(power: float, name: str = "tweedie_deviance", label: str = "") -> Metric:
    return numeric_loss(
        name,
        label or f"Tweedie deviance (power {power:g})",
        partial(_deviance, power),
        undefined="a prediction is not above 0",
        best_number=weighted_mean,
        unsuited=partial(_below, power >= 2),
        loss=Loss("tweedie", power),
        fingerprint=str(power),
    )


def pinball(quantile: float) -> Metric:
    return numeric_loss(
        "pinball",
        f"pinball loss (quantile {quantile:g})",
        lambda s: s.mean(np.maximum(quantile * s.residuals, (quantile - 1) * s.residuals)),
        best_number=partial(weighted_quantile, share=quantile),
        loss=Loss("quantile", quantile),
        fingerprint=str(quantile),
    )


def _rmsle(s: Sample) -> Array:
    said = np.asarray(s.predictions.prediction)
    if min(said.min(initial=0), s.truth.min(initial=0)) <= -1:
        return np.full(len(s.draws), np.nan)
    return np.sqrt(s.mean((np.log1p(s.truth) - np.log1p(said)) ** 2))


def _best_for_rmsle(truth: Array, weights: Array | None) -> float:
    return float(np.expm1(weighted_mean(np.log1p(truth), weights)))


METRICS = (
    tweedie(1, "poisson_deviance", "Poisson deviance"),
    tweedie(2, "gamma_deviance", "gamma deviance"),
    tweedie(1.5),
    pinball(0.5),
    numeric_loss(
        "rmsle",
        "RMSLE",
        _rmsle,
        undefined="a prediction is -1 or less",
        best_number=_best_for_rmsle,
        unsuited=lambda truth: _below(False, truth) if truth.min(initial=0) <= -1 else None,
        loss=Loss("log"),
    ),
)
