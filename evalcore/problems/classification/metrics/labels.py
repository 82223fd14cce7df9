"""Metrics of predicted labels: all are functions of the confusion matrix."""

from collections.abc import Callable
from functools import partial

import numpy as np

from evalcore.core.arrays import Array
from evalcore.core.wording import quoted
from evalcore.metrics.metric import BINARY, CLASSES, MULTICLASS, Metric
from evalcore.metrics.sample import Sample, mean_of_defined, ratio

# A rate is a numerator and a denominator, each with a column for each class.
Rate = Callable[[Sample], tuple[Array, Array]]


def precision(s: Sample) -> tuple[Array, Array]:
    return s.tp, s.tp + s.fp


def recall(s: Sample) -> tuple[Array, Array]:
    return s.tp, s.tp + s.fn


def specificity(s: Sample) -> tuple[Array, Array]:
    return s.tn, s.tn + s.fp


def fpr(s: Sample) -> tuple[Array, Array]:
    return s.fp, s.tn + s.fp


def npv(s: Sample) -> tuple[Array, Array]:
    return s.tn, s.tn + s.fn


def f_score(s: Sample, beta: float = 1.0) -> tuple[Array, Array]:
    return s.tp, s.tp + (beta**2 * s.fn + s.fp) / (1 + beta**2)


def balanced_rows(s: Sample) -> Array:
    """The rows that an average over classes is worth: small classes make it noisy."""
    present = (s.support > 0).sum(axis=1)
    return ratio(present**2, np.nansum(ratio(np.ones(1), s.support), axis=1))


def _positive_or_macro(rate: Rate, s: Sample) -> Array:
    values = ratio(*rate(s))
    if s.positive is not None:
        return values[:, s.positive]
    # Leaving out a class that is never predicted would reward ignoring it, so it counts as 0.
    occurs = s.tp + s.fp + s.fn > 0
    return mean_of_defined(np.where(occurs, np.nan_to_num(values), np.nan))


def _denominator(rate: Rate, s: Sample) -> Array:
    return balanced_rows(s) if s.positive is None else rate(s)[1][:, s.positive]


def _f_rows(s: Sample) -> Array:
    """The n of a proportion with the variance of F1."""
    if s.positive is None:
        return balanced_rows(s)
    return ratio((2 * s.tp + s.fp + s.fn) ** 2, 2 * (s.tp + s.fp + s.fn))[:, s.positive]


def _counted_as_zero(rate: Rate, s: Sample) -> str | None:
    blank = (rate(s)[1][0] == 0) & ((s.tp + s.fp + s.fn)[0] > 0)
    if s.positive is not None or not blank.any():
        return None
    names = quoted(np.array(s.predictions.target.classes)[blank])
    return f"undefined for {names}, which the average counts as 0"


def _micro(rate: Rate, s: Sample) -> Array:
    top, bottom = rate(s)
    return ratio(top.sum(axis=1), bottom.sum(axis=1))


def _weighted(rate: Rate, s: Sample) -> Array:
    return ratio(np.nansum(ratio(*rate(s)) * s.support, axis=1), s.total)


def _accuracy(s: Sample) -> Array:
    return ratio(s.tp.sum(axis=1), s.total)


def _error_rate(s: Sample) -> Array:
    return ratio(s.fn.sum(axis=1), s.total)


def _balanced_accuracy(s: Sample) -> Array:
    return mean_of_defined(ratio(*recall(s)))


def _shares(s: Sample) -> tuple[Array, Array]:
    """Each class's share of the truth, and of the predictions."""
    true, predicted = s.support, s.tp + s.fp
    return ratio(true, true.sum(1)[:, None]), ratio(predicted, predicted.sum(1)[:, None])


def _over(s: Sample, chance: Array) -> Array:
    gain = _accuracy(s) - chance
    return np.where(np.abs(gain) < 1e-14, 0.0, gain)  # less is left by rounding


def _mcc(s: Sample) -> Array:
    true, predicted = _shares(s)
    spread = (1 - (true**2).sum(axis=1)) * (1 - (predicted**2).sum(axis=1))
    return ratio(_over(s, (true * predicted).sum(axis=1)), np.sqrt(np.maximum(spread, 0)))


def _kappa(s: Sample) -> Array:
    true, predicted = _shares(s)
    chance = (true * predicted).sum(axis=1)
    return ratio(_over(s, chance), 1 - chance)


def _rate_metric(
    name: str,
    label: str,
    rate: Rate,
    undefined: str,
    *,
    higher_is_better: bool = True,
    counted_rows: Callable[[Sample], Array] | None = None,
    fingerprint: str = "",
) -> Metric:
    return Metric(
        name,
        label,
        partial(_positive_or_macro, rate),
        CLASSES,
        higher_is_better,
        undefined=undefined,
        counted_rows=counted_rows or partial(_denominator, rate),
        binomial=() if counted_rows else BINARY,
        caveat=partial(_counted_as_zero, rate),
        fingerprint=fingerprint,
    )


def f_beta(beta: float) -> Metric:
    rate, label = partial(f_score, beta=beta), f"F{beta:g}"
    return _rate_metric(
        "f_beta", label, rate, _NO_POSITIVES, counted_rows=_f_rows, fingerprint=label
    )


SELECTION_RATE = Metric(
    "selection_rate",
    "selection rate",
    lambda s: ratio((s.tp + s.fp)[:, s.positive], s.total),
    BINARY,
    binomial=BINARY,
)

_NO_POSITIVES = "no held-out row is positive"
_NO_NEGATIVES = "no held-out row is negative"
_AVERAGED = (
    ("precision", "precision", precision),
    ("recall", "recall", recall),
    ("f1", "F1", f_score),
)

METRICS = (
    Metric("accuracy", "accuracy", _accuracy, CLASSES, binomial=CLASSES),
    Metric(
        "error_rate", "error rate", _error_rate, CLASSES, higher_is_better=False, binomial=CLASSES
    ),
    Metric(
        "balanced_accuracy",
        "balanced accuracy",
        _balanced_accuracy,
        CLASSES,
        counted_rows=balanced_rows,
    ),
    _rate_metric("precision", "precision", precision, "no row was predicted positive"),
    _rate_metric("recall", "recall", recall, _NO_POSITIVES),
    _rate_metric("f1", "F1", f_score, _NO_POSITIVES, counted_rows=_f_rows),
    f_beta(2.0),
    _rate_metric("specificity", "specificity", specificity, _NO_NEGATIVES),
    _rate_metric("fpr", "false positive rate", fpr, _NO_NEGATIVES, higher_is_better=False),
    _rate_metric("npv", "NPV", npv, "no row was predicted negative"),
    Metric(
        "mcc",
        "MCC",
        _mcc,
        CLASSES,
        bounds=(-1.0, 1.0),
        counted_rows=balanced_rows,
        undefined="the predictions, or the truth, are all of one class",
    ),
    Metric(
        "kappa",
        "kappa",
        _kappa,
        CLASSES,
        bounds=(-1.0, 1.0),
        counted_rows=balanced_rows,
        undefined="the predictions and the truth are all of one class",
    ),
    *(
        Metric(f"{name}_{how}", f"{label} ({how})", partial(average, rate), MULTICLASS)
        for how, average in (("micro", _micro), ("weighted", _weighted))
        for name, label, rate in _AVERAGED
    ),
)
