"""Choosing settings and a threshold from a training fold alone."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from evalcore.fitting.jobs import FitJob
from evalcore.fitting.results import FitWarning, Trial
from evalcore.fitting.training import Training, fit
from evalcore.metrics.metric import Metric
from evalcore.metrics.scoring import measure, score_one
from evalcore.records import Array, Dataset, Predictions
from evalcore.resampling.folds import inner_splits
from evalcore.resampling.methods import can_train

_TRAINING_ROWS_SCORED = 500
_THRESHOLDS_TRIED = 100


@dataclass(frozen=True)
class Tuned:
    params: dict[str, Any]
    threshold: float | None
    trials: tuple[Trial, ...] = ()
    warnings: tuple[FitWarning, ...] = ()


@dataclass
class _Attempt:
    params: dict[str, Any]
    held_out: list[Predictions] = field(default_factory=list)
    training: list[Predictions] = field(default_factory=list)
    error: ValueError | None = None


def choose(dataset: Dataset, job: FitJob) -> Tuned:
    threshold = job.tuning.threshold
    fixed = None if isinstance(threshold, Metric) else threshold
    if not job.searches and not isinstance(threshold, Metric):
        return Tuned(job.params, fixed)
    attempts = _attempt_all(dataset, job, fixed)
    failed = [attempt for attempt in attempts if attempt.error]
    working = [attempt for attempt in attempts if not attempt.error]
    if not working:
        raise ValueError(f"every setting failed in tuning: {failed[0].error}")
    best, trials = _best(job.tuning.metrics, working) if job.searches else (working[0], ())
    if isinstance(threshold, Metric):
        fixed = best_threshold(threshold, Predictions.join(best.held_out))
    warnings = tuple(FitWarning("setting_failed", f"{a.params}: {a.error}") for a in failed)
    return Tuned(best.params, fixed, trials, warnings)


def best_threshold(metric: Metric, predictions: Predictions) -> float:
    positive = predictions.target.positive
    if predictions.scores is None:
        raise ValueError("a threshold needs predict_proba or decision_function")
    scores = np.unique(predictions.scores[:, positive])
    between = np.concatenate(
        [[scores[0] - 1e-9], (scores[:-1] + scores[1:]) / 2, [scores[-1] + 1e-9]]
    )
    # Cuts spread evenly over all rows would step over a rare class, so it gets its own.
    rare = predictions.truth == np.bincount(predictions.truth, minlength=2).argmin()
    own = np.searchsorted(scores, np.unique(predictions.scores[rare, positive]))
    cuts = [evenly(len(between), _THRESHOLDS_TRIED), own[evenly(len(own), _THRESHOLDS_TRIED)]]
    tried = between[np.unique(np.concatenate([*cuts, cuts[1] + 1]))]
    values = metric.sign * np.array(
        [measure([metric], predictions.at_threshold(t))[0, 0] for t in tried]
    )
    if np.isnan(values).all():
        raise ValueError(f"{metric.name} is undefined at every threshold: {metric.undefined}")
    tied = tried[values == np.nanmax(values)]
    return float(tied[len(tied) // 2])


def evenly(total: int, most: int) -> Array:
    """At most `most` positions, spread over `total`."""
    return np.linspace(0, total - 1, min(total, most)).round().astype(int)


def as_json(params: dict[str, Any]) -> dict[str, Any]:
    return {key: _plain(value) for key, value in params.items()}


def _plain(value: Any) -> Any:
    value = value.item() if isinstance(value, np.generic) else value
    simple = value is None or isinstance(value, str | int)
    return value if simple or (isinstance(value, float) and np.isfinite(value)) else str(value)


def _attempt_all(dataset: Dataset, job: FitJob, threshold: float | None) -> list[_Attempt]:
    given, tuning = job.split.tuning, job.tuning
    splits = (
        (given,)
        if given
        else inner_splits(dataset, job.split.train, tuning.folds, job.seed, tuning.gap)
    )
    if not (usable := [split for split in splits if can_train(dataset, split)]):
        raise ValueError("the training fold is too small to tune in")
    attempts = [_Attempt(p) for p in (job.model.candidates if job.searches else [job.params])]
    for split in usable:
        training = Training.prepare(dataset, split.train, job)
        seen = training.rows[evenly(len(training.rows), _TRAINING_ROWS_SCORED)]
        for attempt in (attempt for attempt in attempts if not attempt.error):
            try:
                fitted = replace(fit(job.model, attempt.params, training), threshold=threshold)
                attempt.held_out.append(training.predict(fitted, split.test))
                attempt.training.append(training.predict(fitted, seen))
            except ValueError as error:  # how estimators refuse a setting; it is reported
                attempt.error = error
    return attempts


def _best(
    metrics: tuple[Metric, ...], attempts: list[_Attempt]
) -> tuple[_Attempt, tuple[Trial, ...]]:
    for metric in metrics:
        scores = [score_one(metric, attempt.held_out) for attempt in attempts]
        if any(score is not None for score in scores):
            ranked = [-np.inf if score is None else metric.sign * score for score in scores]
            trials = tuple(
                Trial(as_json(attempt.params), score_one(metric, attempt.training), score)
                for attempt, score in zip(attempts, scores, strict=True)
            )
            # Scores on a stand-in metric would be drawn as if they were the ranking metric's.
            return attempts[int(np.argmax(ranked))], trials if metric is metrics[0] else ()
    reason = metrics[0].lacks(attempts[0].held_out[0]) or metrics[0].undefined
    raise ValueError(f"cannot tune for {metrics[0].name}: {reason}")
