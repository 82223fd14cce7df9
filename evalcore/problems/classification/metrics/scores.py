"""Metrics of scores and probabilities."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np

from evalcore.core.arrays import Array
from evalcore.core.messages import Message, say
from evalcore.core.predictions import PROBABILITIES, SCORES
from evalcore.metrics.metric import Metric
from evalcore.metrics.sample import Sample, mean_of_defined, ratio
from evalcore.problems.classification.metrics import meanings
from evalcore.problems.classification.metrics.counts import Counts, of_counts
from evalcore.problems.classification.metrics.labels import balanced_rows
from evalcore.problems.classification.metrics.one_test_set import auc_se, delong_test


def auc_by_class(s: Counts) -> Array:
    """Each class against the rest."""
    return s.aucs[0]


def _auc(s: Counts) -> Array:
    if s.positive is None:
        return mean_of_defined(auc_by_class(s))
    return ratio(s.wins(s.positive).sum(axis=1), s.support.prod(axis=1))


def _hand_till(s: Counts) -> Array:
    return s.aucs[1]


def _average_precision_of(s: Counts, label: int) -> Array:
    own = s.by_rank(label, own=True)
    precision = own.cumsum(axis=1) / np.maximum(s.by_rank(label, own=False).cumsum(axis=1), 1e-300)
    value = ratio((own * precision).sum(axis=1), s.support[:, label])
    return np.where((s.support > 0).sum(axis=1) > 1, value, np.nan)


def _average_precision(s: Counts) -> Array:
    labels = range(s.classes) if s.positive is None else [s.positive]
    return mean_of_defined(np.stack([_average_precision_of(s, k) for k in labels], axis=1))


def _log_loss(s: Counts) -> Array:
    given = s.scores[np.arange(len(s.truth)), s.truth]
    return s.mean(-np.log(np.clip(given, np.finfo(float).eps, 1)))


def _brier(s: Counts) -> Array:
    squared = ((s.scores - np.eye(s.classes)[s.truth]) ** 2).sum(axis=1)
    return s.mean(squared / 2 if s.classes == 2 else squared)


def _auc_rows(s: Counts) -> Array:
    return balanced_rows(s) if s.positive is None else 2 * s.support.min(axis=1)


def _positives(s: Counts) -> Array:
    return balanced_rows(s) if s.positive is None else s.support[:, s.positive]


def _reads_high(sample: Sample, splits: int) -> Message | None:
    counts = np.bincount(sample.truth)
    few = counts[counts > 0].min() < 10 * splits
    return say("splits with few rows of a class make it read high") if few else None


def score_metrics(*, binary: bool) -> Iterator[Metric]:
    ranking = partial(
        Metric,
        needs=(SCORES,),
        shape="rank",
        undefined=say(
            "no split holds out two classes together, and pooling scores across splits would "
            "bias it; k-fold, or leave_p_out with p = 2, gives it"
        ),
        undefined_unsplit=say("these rows hold one class"),
    )
    auc = partial(
        ranking, counted_rows=of_counts(_auc_rows), meaning=partial(meanings.of_a_class, "roc_auc")
    )
    if binary:
        yield auc("roc_auc", say("AUC"), of_counts(_auc), own_se=auc_se, own_test=delong_test)
    else:
        yield auc("roc_auc", say("AUC"), of_counts(_auc), qualifier=meanings.MACRO)
        yield auc("roc_auc_ovr", say("AUC (one-vs-rest)"), of_counts(_auc))
        yield auc("roc_auc_hand_till", say("AUC (Hand-Till)"), of_counts(_hand_till))
    yield ranking(
        "average_precision",
        say("average precision"),
        of_counts(_average_precision),
        meaning=partial(meanings.of_a_class, "average_precision"),
        qualifier=None if binary else meanings.MACRO,
        caveat_of_splits=_reads_high,
        counted_rows=of_counts(_positives),
        steadied_by_strata=True,  # it moves with the share of positives
    )
    loss = partial(Metric, higher_is_better=False, needs=(PROBABILITIES,), shape="loss")
    yield loss(
        "log_loss",
        say("log loss"),
        of_counts(_log_loss),
        bounds=(0.0, math.inf),
        meaning=say("a penalty for wrong probabilities, so lower is better"),
        unseen_miss=math.log,
    )
    yield loss(
        "brier",
        say("Brier score"),
        of_counts(_brier),
        bounds=(0.0, 1.0 if binary else 2.0),
        meaning=say("the squared error of its probabilities, so lower is better"),
        unseen_miss=lambda rows: 1.0,
    )
