"""Metrics of scores and probabilities."""

import math
from functools import partial

import numpy as np

from evalcore.core.arrays import Array
from evalcore.metrics.metric import CLASSES, MULTICLASS, Metric
from evalcore.metrics.sample import Sample, mean_of_defined, ratio
from evalcore.problems.classification.metrics.labels import balanced_rows


def auc_by_class(s: Sample) -> Array:
    """Each class against the rest."""
    return s.aucs[0]


def _auc(s: Sample) -> Array:
    if s.positive is None:
        return mean_of_defined(auc_by_class(s))
    return ratio(s.wins(s.positive).sum(axis=1), s.support.prod(axis=1))


def _hand_till(s: Sample) -> Array:
    return s.aucs[1]


def _average_precision_of(s: Sample, label: int) -> Array:
    own = s.by_rank(label, own=True)
    precision = own.cumsum(axis=1) / np.maximum(s.by_rank(label, own=False).cumsum(axis=1), 1e-300)
    value = ratio((own * precision).sum(axis=1), s.support[:, label])
    return np.where((s.support > 0).sum(axis=1) > 1, value, np.nan)


def _average_precision(s: Sample) -> Array:
    labels = range(s.classes) if s.positive is None else [s.positive]
    return mean_of_defined(np.stack([_average_precision_of(s, k) for k in labels], axis=1))


def _log_loss(s: Sample) -> Array:
    given = s.scores[np.arange(len(s.truth)), s.truth]
    return s.mean(-np.log(np.clip(given, np.finfo(float).eps, 1)))


def _brier(s: Sample) -> Array:
    squared = ((s.scores - np.eye(s.classes)[s.truth]) ** 2).sum(axis=1)
    return s.mean(squared / 2 if s.classes == 2 else squared)


def _auc_rows(s: Sample) -> Array:
    return balanced_rows(s) if s.positive is None else 2 * s.support.min(axis=1)


def _positives(s: Sample) -> Array:
    return balanced_rows(s) if s.positive is None else s.support[:, s.positive]


_ranking = partial(
    Metric,
    needs="scores",
    shape="rank",
    undefined="no split holds out two classes together, and pooling scores across splits would "
    "bias it; k-fold, or leave_p_out with p = 2, gives it",
)
_loss = partial(
    Metric, problems=CLASSES, higher_is_better=False, needs="probabilities", shape="loss"
)

METRICS = (
    _ranking("roc_auc", "AUC", _auc, CLASSES, counted_rows=_auc_rows),
    _ranking("roc_auc_ovr", "AUC (one-vs-rest)", _auc, MULTICLASS, counted_rows=_auc_rows),
    _ranking(
        "roc_auc_hand_till", "AUC (Hand-Till)", _hand_till, MULTICLASS, counted_rows=_auc_rows
    ),
    _ranking(
        "average_precision",
        "average precision",
        _average_precision,
        CLASSES,
        counted_rows=_positives,
    ),
    _loss("log_loss", "log loss", _log_loss, bounds=(0.0, math.inf), unseen_miss=math.log),
    _loss("brier", "Brier score", _brier, bounds=(0.0, 2.0), unseen_miss=lambda rows: 1.0),
)
