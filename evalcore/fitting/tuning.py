"""Choosing settings and a threshold from a training fold alone.

Each inner fit is a job of its own, so that one worker can run them all or many can share them.
"""

import os
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from evalcore.core.dataset import Dataset
from evalcore.core.errors import message_of
from evalcore.core.messages import Message, say
from evalcore.core.predictions import Predictions
from evalcore.core.splits import Split
from evalcore.fitting.jobs import FitJob
from evalcore.fitting.results import FitWarning, FoldResult, Trial
from evalcore.metrics.metric import Metric
from evalcore.metrics.scoring import score_one
from evalcore.models.searching import all_but
from evalcore.resampling.folds import inner_splits
from evalcore.resampling.methods import can_train

FitAll = Callable[[Sequence[FitJob]], list[FoldResult]]


@dataclass(eq=False)
class _Attempt:
    params: dict[str, Any]
    held_out: list[Predictions] = field(default_factory=list)
    training: list[Predictions] = field(default_factory=list)
    error: Message | None = None


@dataclass
class _LostFitError(Exception):
    """Killed or timed out. To go on without it would let luck choose the setting."""

    result: FoldResult


def fit_tuned(dataset: Dataset, job: FitJob, fit_all: FitAll) -> FoldResult:
    spent: list[FoldResult] = []

    def run(jobs: Sequence[FitJob]) -> list[FoldResult]:
        for result in (results := fit_all(jobs)):
            if result.error and not result.raised:
                raise _LostFitError(FoldResult(error=result.error, timed_out=result.timed_out))
            spent.append(replace(result, test=None, train=None, shorter=()))
        return results

    try:
        attempts = _attempt_all(dataset, job, run)
        best = _winner(job, attempts)
        threshold = job.tuning.threshold
        if isinstance(threshold, Metric):
            held_out = Predictions.join(best.held_out)
            threshold = dataset.target.kind.learning.best_threshold(threshold, held_out)
        tuning = replace(job.tuning, threshold=threshold)
        [result] = run([replace(job, params=best.params, tuning=tuning)])
    except _LostFitError as lost:
        return lost.result
    except ValueError as error:
        return FoldResult(error=message_of(error), process=os.getpid())
    failed = (a for a in attempts if a.error and not job.model.search.built_in)
    warnings = [
        FitWarning("setting_failed", say("{settings}: {error}", settings=a.params, error=a.error))
        for a in failed
    ]
    return replace(
        result,
        chosen=as_json(best.params) if job.searches else {},
        trials=_trials(job.tuning.metrics[0], attempts) if job.searches else (),
        warnings=(*warnings, *result.warnings),
        code={file: state for part in spent for file, state in part.code.items()},
        seconds=sum(part.seconds for part in spent),
    )


def as_json(params: dict[str, Any]) -> dict[str, Any]:
    return {key: _plain(value) for key, value in params.items()}


def _plain(value: Any) -> Any:
    value = value.item() if isinstance(value, np.generic) else value
    simple = value is None or isinstance(value, str | int)
    return value if simple or (isinstance(value, float) and np.isfinite(value)) else str(value)


def _attempt_all(dataset: Dataset, job: FitJob, fit_all: FitAll) -> list[_Attempt]:
    attempts = [
        _Attempt(p) for p in (job.model.search.candidates if job.searches else [job.params])
    ]
    threshold = None if isinstance(job.tuning.threshold, Metric) else job.tuning.threshold
    model = replace(job.model, search=replace(job.model.search, candidates=()))
    tuning = replace(job.tuning, threshold=threshold)
    running = attempts
    for split, room in zip(_inner_splits(dataset, job), job.entrants, strict=False):
        running = [attempt for attempt in running if not attempt.error]
        if len(running) > room and (ranked := _ranked(job.tuning.metrics, running)):
            running = [attempt for attempt in running if attempt in ranked[:room]]
        scored = job.searches and (room == len(attempts))
        trial = FitJob(
            model, split, job.seed, tuning, "trial", score_training=scored, as_of=job.as_of
        )
        _run_once(trial, running, fit_all)
    return attempts


def _inner_splits(dataset: Dataset, job: FitJob) -> list[Split]:
    given, tuning = job.split.tuning, job.tuning
    own = dataset.target.kind.splitting.inner_splits
    if (splits := (given,) if given else own(dataset, job.split, tuning.folds)) is None:
        splits = inner_splits(dataset, job.split.train, tuning.folds, job.seed, tuning.gap)
    if not (usable := [split for split in splits if can_train(dataset, split)]):
        raise ValueError(say("the training fold is too small to tune in"))
    # In time, the earliest has so few training rows that it would drop the larger models.
    return usable[::-1] if job.model.search.races and tuning.gap is not None else usable


def _run_once(trial: FitJob, attempts: list[_Attempt], fit_all: FitAll) -> None:
    """Settings that differ only in the number of trees come from one fit."""
    key, fits = trial.model.search.rounds or "", defaultdict[object, list[_Attempt]](list)
    for attempt in attempts:
        trees = attempt.params.get(key)
        shares = isinstance(trees, int | np.integer) and trees > 0
        fits[all_but(attempt.params, key) if shares else attempt].append(attempt)
    groups = [
        sorted(own, key=lambda a: a.params.get(key, 0), reverse=True) for own in fits.values()
    ]
    jobs = [
        replace(trial, params=most.params, fewer_rounds=tuple(a.params[key] for a in fewer))
        for most, *fewer in groups
    ]
    for group, result in zip(groups, fit_all(jobs), strict=True):
        for attempt in group:
            attempt.error = result.error
        for attempt, own in zip(group, (result, *result.shorter), strict=False):
            attempt.held_out += filter(None, [own.test])
            attempt.training += filter(None, [own.train])


def _ranked(metrics: tuple[Metric, ...], attempts: list[_Attempt]) -> list[_Attempt]:
    """Best first, on the first metric that any has. The earlier wins a tie."""
    for metric in metrics:
        scores = [score_one(metric, attempt.held_out) for attempt in attempts]
        if any(score is not None for score in scores):
            losses = [np.inf if score is None else -metric.sign * score for score in scores]
            return [attempts[at] for at in np.argsort(losses, kind="stable")]
    return []


def _winner(job: FitJob, attempts: list[_Attempt]) -> _Attempt:
    if not (working := [attempt for attempt in attempts if not attempt.error]):
        error = attempts[0].error
        every = say("every setting failed in tuning: {error}", error=error)
        raise ValueError(every if job.searches else error)
    furthest = max(len(attempt.held_out) for attempt in working)
    finishers = [attempt for attempt in working if len(attempt.held_out) == furthest]
    if ranked := _ranked(job.tuning.metrics, finishers) if job.searches else finishers:
        return ranked[0]
    metric = job.tuning.metrics[0]
    reason = metric.lacks(finishers[0].held_out[0]) or metric.undefined
    raise ValueError(say("cannot tune for {metric}: {reason}", metric=metric.name, reason=reason))


def _trials(metric: Metric, attempts: list[_Attempt]) -> tuple[Trial, ...]:
    runs = {attempt: len(attempt.held_out) for attempt in attempts if not attempt.error}
    shared, furthest = min(runs.values()), max(runs.values())
    return tuple(
        Trial(
            as_json(attempt.params),
            score_one(metric, attempt.training[:shared]),
            score_one(metric, attempt.held_out[:shared]),
            folds if folds < furthest else None,
        )
        for attempt, folds in runs.items()
    )
