"""What classification adds to the findings, the result and the figures' tables."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from evalcore.analysis.distances import Move
from evalcore.analysis.experiment import Experiment
from evalcore.analysis.row_tables import outputs_in, score_columns
from evalcore.checks.facts import Check
from evalcore.core.arrays import Array
from evalcore.core.dataset import Dataset
from evalcore.core.messages import Message, say
from evalcore.core.predictions import BASELINE, Predictions, Threshold
from evalcore.core.seam.examining import Examining
from evalcore.core.target import Target
from evalcore.formats.base import Intervals
from evalcore.formats.details import Details
from evalcore.formats.result import DataSummary, Result
from evalcore.metrics.metric import Metric
from evalcore.problems.classification import curves, drift, figure_tables
from evalcore.problems.classification.checks import (
    balance,
    calibration,
    order,
    positive,
    thresholds,
)
from evalcore.problems.classification.metrics import top
from evalcore.problems.classification.metrics.money import Prices
from evalcore.problems.classification.probabilities.estimated import Estimates
from evalcore.problems.classification.probabilities.reliability import reliability_of
from evalcore.problems.classification.quick_models import QuickClassifiers
from evalcore.problems.classification.stored import MulticlassDataSummary, Top
from evalcore.results.figure_tables.rows import own_predictions
from evalcore.spec.model import Spec
from evalcore.statistics.leaderboard import Leaderboard
from evalcore.tables.columns.as_given import plain_values

# AUC within a band of any useful feature is low, as its rows are alike. Each row's own part in
# the AUC of all rows has no such bias.
_PLACEMENT = Metric("roc_auc", say("AUC"), lambda sample: sample.mean(sample.scores[:, 0]))


class MulticlassExamining(Examining):
    checks: Sequence[Check] = (*order.OF_MANY, *calibration.CHECKS, *balance.CHECKS)
    quick_models = QuickClassifiers()

    def readable(self, target: Target, values: Array) -> pd.Series:
        return pd.Series(pd.Categorical.from_codes(values, pd.Index(target.classes)))

    def repeats_truth(self, logged: Predictions) -> Array:
        """Scores copy the classes in any whole numbers, such as 0 and 1, or 1 and 2."""
        if (scores := logged.scores) is None:
            return super().repeats_truth(logged)
        highest = (scores == scores.max(axis=0)) & (scores > scores.min(axis=0))
        return np.asarray((highest & (scores % 1 == 0))[np.arange(len(logged)), logged.truth])

    def to_columns(self, predictions: Predictions) -> dict[str, Any]:
        classes, answers = predictions.target.classes, predictions.prediction
        labels = pd.array(classes, dtype="str")
        answers = np.full(len(predictions), -1) if answers is None else answers
        columns: dict[str, Any] = {
            "truth": labels.take(predictions.truth, allow_fill=True),
            "prediction": labels.take(answers, allow_fill=True),
        }
        return columns | score_columns(predictions, classes)

    def out_of_fold(
        self, mean: Predictions, each: Predictions, threshold: Threshold | None
    ) -> dict[str, Any]:
        """A row's label follows its mean scores, where single labels followed theirs."""
        if len(mean) < len(each) and mean.scores is not None and each.scores is not None:
            if np.array_equal(each.prediction, each.scores.argmax(axis=1)):  # type: ignore[arg-type]
                mean = mean.with_prediction(mean.scores.argmax(axis=1))
            elif threshold is not None:
                mean = mean.at_threshold(threshold)
        labels = mean.target.kind.learning.score_labels(mean.target)
        columns = self.to_columns(mean) | {"truth": labels[mean.truth]}
        return columns | (
            {} if mean.prediction is None else {"prediction": labels[mean.prediction]}
        )

    def stored_target(self, plain: Target, result: Result, spec: Spec) -> Target:
        classes, label = [*result.data.classes], result.data.positive
        positive = None if label is None else classes.index(label)
        labels = tuple(plain_values(classes))
        own = tuple(MulticlassDataSummary.of(result.data).class_values) or None
        return replace(plain, classes=tuple(classes), positive=positive, labels=labels, own=own)

    def from_columns(
        self, table: pd.DataFrame, data: DataSummary, target: Target
    ) -> Predictions | None:
        if tuple(data.classes) != target.classes:
            return None
        classes = pd.Index(target.classes)
        truth, answers = (classes.get_indexer(table[name]) for name in ("truth", "prediction"))
        prediction = None if table["prediction"].isna().any() else answers
        outputs = outputs_in(table, target.classes, prediction)
        rows, splits = (table[name].to_numpy() for name in ("row", "split"))
        return Predictions(target, rows, truth, outputs, test_sets=splits)

    def data_entries(self, dataset: Dataset) -> dict[str, Any]:
        classes, label = dataset.target.classes, dataset.target.positive
        counts = np.bincount(dataset.y, minlength=len(classes)).tolist()
        return {
            "classes": dict(zip(classes, counts, strict=True)),
            "positive": None if label is None else classes[label],
            "class_values": dataset.target.own or [],
        }

    def counts(self, data: DataSummary) -> dict[Message, int]:
        return {say("rows with '{label}'", label=name): n for name, n in data.classes.items()}

    def model_entries(self, experiment: Experiment, model: str) -> dict[str, Any]:
        confusion, per_class = curves.per_class(experiment.reported.models[model])
        reliability = reliability_of(experiment.reported, model)
        numbers = reliability.numbers if reliability else None
        return {"confusion": confusion, "per_class": per_class, "calibration": numbers}

    def with_tables(self, experiment: Experiment, details: Details) -> Details:
        return figure_tables.with_tables(experiment, details)

    def prediction_move(
        self, before: Predictions, now: Predictions, fitted: bool, alarms: float
    ) -> Move:
        return drift.prediction_move(before, now, fitted, alarms)

    def estimates(self, experiment: Experiment) -> Callable[[Array], Intervals]:
        return Estimates(experiment).of


class BinaryExamining(MulticlassExamining):
    checks = (
        *positive.CHECKS,
        *order.OF_TWO,
        *thresholds.CHECKS,
        *calibration.CHECKS,
        *balance.CHECKS,
    )

    def result_entries(self, experiment: Experiment, leaderboard: Leaderboard) -> dict[str, Any]:
        k, by, prices = experiment.spec.k, experiment.spec.by, Prices.of(experiment.spec)
        at_top = Top(k=k, description=top.top_in_words(k, by), by_period=bool(by)) if k else None
        return {"top": at_top, "prices": prices.in_words() if prices else None}

    def model_entries(self, experiment: Experiment, model: str) -> dict[str, Any]:
        threshold = None if model == BASELINE else _threshold(experiment, model)
        return super().model_entries(experiment, model) | {"threshold": threshold}

    def for_slices(
        self, metric: Metric, predictions: Predictions
    ) -> tuple[Metric, Predictions] | None:
        if metric.name not in (_PLACEMENT.name, *top.NAMES):
            return metric, predictions
        if predictions.scores is None or not np.ptp(predictions.truth):
            return None
        return _PLACEMENT, _placed(predictions)


def _threshold(experiment: Experiment, model: str) -> float | None:
    """The median of those that the splits tuned; or the one that its labels follow."""
    predictions, label = own_predictions(experiment, model), experiment.dataset.target.positive
    if predictions.scores is None or predictions.prediction is None:
        return None
    folds = experiment.fits[model].of("fold") if model in experiment.fits else []
    if cuts := [fit.result.threshold for fit in folds if isinstance(fit.result.threshold, float)]:
        return float(np.median(cuts))
    estimator = experiment.models[model].estimator if model in experiment.models else None
    saved = getattr(getattr(estimator, "_fitted", estimator), "threshold", None)
    tuned = getattr(estimator, "best_threshold_", None)
    scores, flagged = predictions.scores[:, label], predictions.prediction == label
    for cut in (saved, tuned, experiment.spec.threshold, 0.5 if predictions.probabilistic else 0.0):
        if isinstance(cut, float) and (flagged == (scores > cut))[abs(scores - cut) > 1e-9].all():
            return cut
    return None


def _placed(predictions: Predictions) -> Predictions:
    """Its scores become the share of the other class that each row is rightly ordered against."""
    assert predictions.scores is not None
    rank = np.unique(predictions.scores[:, 1], return_inverse=True)[1]
    below = []
    for label in (0, 1):
        at = np.bincount(rank, predictions.relative_weights * (predictions.truth == label))
        below.append(((at.cumsum() - at / 2) / at.sum())[rank])
    right = np.where(predictions.truth == 1, below[0], 1 - below[1])
    return predictions.with_scores(np.column_stack([right, right]))
