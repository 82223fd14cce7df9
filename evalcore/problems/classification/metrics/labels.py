"""Metrics of predicted labels: all are functions of the confusion matrix."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from evalcore.core.arrays import Array
from evalcore.core.messages import Message, say
from evalcore.core.wording import quoted
from evalcore.metrics.metric import Metric
from evalcore.metrics.sample import mean_of_defined, ratio
from evalcore.problems.classification.metrics import meanings
from evalcore.problems.classification.metrics.counts import Counts, of_counts
from evalcore.problems.classification.metrics.one_test_set import mcnemar_test

# A rate is a numerator and a denominator, each with a column for each class.
Rate = Callable[[Counts], tuple[Array, Array]]

_NO_POSITIVES = say("no held-out row is positive")
_NO_NEGATIVES = say("no held-out row is negative")


def precision(s: Counts) -> tuple[Array, Array]:
    return s.tp, s.tp + s.fp


def recall(s: Counts) -> tuple[Array, Array]:
    return s.tp, s.tp + s.fn


def specificity(s: Counts) -> tuple[Array, Array]:
    return s.tn, s.tn + s.fp


def fpr(s: Counts) -> tuple[Array, Array]:
    return s.fp, s.tn + s.fp


def npv(s: Counts) -> tuple[Array, Array]:
    return s.tn, s.tn + s.fn


def f_score(s: Counts, beta: float = 1.0) -> tuple[Array, Array]:
    return s.tp, s.tp + (beta**2 * s.fn + s.fp) / (1 + beta**2)


def balanced_rows(s: Counts) -> Array:
    """The rows that an average over classes is worth: small classes make it noisy."""
    present = (s.support > 0).sum(axis=1)
    return ratio(present**2, np.nansum(ratio(np.ones(1), s.support), axis=1))


def _positive_or_macro(rate: Rate, s: Counts) -> Array:
    values = ratio(*rate(s))
    if s.positive is not None:
        return values[:, s.positive]
    # Leaving out a class that is never predicted would reward ignoring it, so it counts as 0.
    occurs = s.tp + s.fp + s.fn > 0
    return mean_of_defined(np.where(occurs, np.nan_to_num(values), np.nan))


def _denominator(rate: Rate, s: Counts) -> Array:
    return balanced_rows(s) if s.positive is None else rate(s)[1][:, s.positive]


def _f_rows(s: Counts) -> Array:
    """The n of a proportion with the variance of F1."""
    if s.positive is None:
        return balanced_rows(s)
    return ratio((2 * s.tp + s.fp + s.fn) ** 2, 2 * (s.tp + s.fp + s.fn))[:, s.positive]


def _counted_as_zero(rate: Rate, s: Counts) -> Message | None:
    blank = (rate(s)[1][0] == 0) & ((s.tp + s.fp + s.fn)[0] > 0)
    if s.positive is not None or not blank.any():
        return None
    names = quoted(np.array(s.predictions.target.classes)[blank])
    return say("undefined for {classes}, which the average counts as 0", classes=names)


def _micro(rate: Rate, s: Counts) -> Array:
    top, bottom = rate(s)
    return ratio(top.sum(axis=1), bottom.sum(axis=1))


def _weighted(rate: Rate, s: Counts) -> Array:
    return ratio(np.nansum(ratio(*rate(s)) * s.support, axis=1), s.total)


def _accuracy(s: Counts) -> Array:
    return ratio(s.tp.sum(axis=1), s.total)


def _error_rate(s: Counts) -> Array:
    return ratio(s.fn.sum(axis=1), s.total)


def _balanced_accuracy(s: Counts) -> Array:
    return mean_of_defined(ratio(*recall(s)))


def _shares(s: Counts) -> tuple[Array, Array]:
    """Each class's share of the truth, and of the predictions."""
    true, predicted = s.support, s.tp + s.fp
    return ratio(true, true.sum(1)[:, None]), ratio(predicted, predicted.sum(1)[:, None])


def _over(s: Counts, chance: Array) -> Array:
    gain = _accuracy(s) - chance
    return np.where(np.abs(gain) < 1e-14, 0.0, gain)  # less is left by rounding


def _mcc(s: Counts) -> Array:
    true, predicted = _shares(s)
    spread = (1 - (true**2).sum(axis=1)) * (1 - (predicted**2).sum(axis=1))
    return ratio(_over(s, (true * predicted).sum(axis=1)), np.sqrt(np.maximum(spread, 0)))


def _kappa(s: Counts) -> Array:
    true, predicted = _shares(s)
    chance = (true * predicted).sum(axis=1)
    return ratio(_over(s, chance), 1 - chance)


def _rate_metric(
    name: str,
    label: Message,
    rate: Rate,
    undefined: Message,
    *,
    binary: bool,
    higher_is_better: bool = True,
    counted_rows: Callable[[Counts], Array] | None = None,
) -> Metric:
    return Metric(
        name,
        label,
        of_counts(partial(_positive_or_macro, rate)),
        higher_is_better,
        meaning=partial(meanings.of_a_class, name),
        qualifier=None if binary else meanings.MACRO,
        undefined=undefined,
        counted_rows=of_counts(counted_rows or partial(_denominator, rate)),
        binomial=binary and not counted_rows,
        caveat=of_counts(partial(_counted_as_zero, rate)),
    )


def _f_metric(name: str, label: Message, beta: float, *, binary: bool) -> Metric:
    rate = partial(f_score, beta=beta)
    metric = _rate_metric(name, label, rate, _NO_POSITIVES, binary=binary, counted_rows=_f_rows)
    return replace(metric, also_rests_on=_recall_metric(binary=binary))


def _recall_metric(*, binary: bool) -> Metric:
    return _rate_metric("recall", say("recall"), recall, _NO_POSITIVES, binary=binary)


def f_beta(beta: float, *, binary: bool) -> Metric:
    label = say("F{beta}", beta=f"{beta:g}")
    return replace(_f_metric("f_beta", label, beta, binary=binary), fingerprint=str(label))


def label_metrics(*, binary: bool) -> Iterator[Metric]:
    share = partial(Metric, binomial=True, own_test=mcnemar_test)
    balanced = partial(Metric, counted_rows=of_counts(balanced_rows))
    rate = partial(_rate_metric, binary=binary)
    agreement = partial(
        balanced,
        bounds=(-1.0, 1.0),
        meaning=say("its agreement with the truth, from 0 by chance to 1"),
    )
    yield share(
        "accuracy",
        say("accuracy"),
        of_counts(_accuracy),
        meaning=say("the share of rows that it gets right"),
    )
    yield share(
        "error_rate",
        say("error rate"),
        of_counts(_error_rate),
        higher_is_better=False,
        meaning=say("the share of rows that it gets wrong"),
    )
    yield balanced(
        "balanced_accuracy",
        say("balanced accuracy"),
        of_counts(_balanced_accuracy),
        meaning=say("the share right, with rare and common classes counted alike"),
    )
    yield rate("precision", say("precision"), precision, say("no row was predicted positive"))
    yield _recall_metric(binary=binary)
    yield _f_metric("f1", say("F1"), 1.0, binary=binary)
    yield f_beta(2.0, binary=binary)
    yield rate("specificity", say("specificity"), specificity, _NO_NEGATIVES)
    yield rate("fpr", say("false positive rate"), fpr, _NO_NEGATIVES, higher_is_better=False)
    yield rate("npv", say("NPV"), npv, say("no row was predicted negative"))
    yield agreement(
        "mcc",
        say("MCC"),
        of_counts(_mcc),
        undefined=say("the predictions, or the truth, are all of one class"),
    )
    yield agreement(
        "kappa",
        say("kappa"),
        of_counts(_kappa),
        undefined=say("the predictions and the truth are all of one class"),
    )
    if not binary:
        yield from _other_averages()


def _other_averages() -> Iterator[Metric]:
    rates: dict[str, tuple[Message, Rate]] = {
        "precision": (say("precision"), precision),
        "recall": (say("recall"), recall),
        "f1": (say("F1"), f_score),
    }
    for how, average in (("micro", _micro), ("weighted", _weighted)):
        for name, (label, rate) in rates.items():
            yield Metric(
                f"{name}_{how}",
                say("{metric} (micro)", metric=label)
                if how == "micro"
                else say("{metric} (weighted)", metric=label),
                of_counts(partial(average, rate)),
                meaning=partial(meanings.of_a_class, name),
            )


SELECTION_RATE = Metric(
    "selection_rate",
    say("selection rate"),
    of_counts(lambda s: ratio((s.tp + s.fp)[:, s.positive], s.total)),
    neutral=True,
    binomial=True,
)
