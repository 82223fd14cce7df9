"""What the result says of each model."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from evalcore.analysis.experiment import Experiment
from evalcore.core.disclosure import FEWEST_TO_SHOW
from evalcore.core.predictions import BASELINE
from evalcore.fitting.inputs import columns_of, describe_inputs
from evalcore.fitting.results import predictions_of
from evalcore.formats.base import Interval
from evalcore.formats.scores import ModelResult, SplitChoice
from evalcore.metrics.metric import Metric
from evalcore.metrics.scoring import by_split, defined, score_splits
from evalcore.models.model import Blend
from evalcore.statistics.intervals import intervals_of
from evalcore.statistics.leaderboard import Leaderboard

_CHOICES_LISTED = 200


def model_results(
    experiment: Experiment, leaderboard: Leaderboard, metrics: Sequence[Metric]
) -> dict[str, ModelResult]:
    models = {}
    for name in leaderboard.order:
        training = _training_scores(experiment, name, metrics)
        best_split = _best_splits(experiment, name, metrics)
        fits = experiment.fits.get(name)
        folds = fits.of("fold") if fits else []
        tuned = [fit for fit in folds if fit.job.tuned_for or fit.result.rounds]
        models[name] = ModelResult(
            status="ok",
            **_what_was_fitted(experiment, name),
            **experiment.dataset.target.kind.examining.model_entries(experiment, name),
            metrics={
                m.name: leaderboard.scores[name][m.name].model_copy(
                    update={"train": training.get(m.name), "best_split": best_split.get(m.name)}
                )
                for m in metrics
            },
            answered=experiment.share_answered(name),
            attempted=_attempted(experiment, name),
            where_answered=_where_answered(experiment, name, metrics),
            tuning=[
                SplitChoice(
                    split=f.job.index,
                    params=f.result.chosen,
                    threshold=f.result.threshold,
                    rounds=f.result.rounds,
                )
                for f in tuned[-_CHOICES_LISTED:]
            ],
            seconds=round(sum(f.result.seconds for f in folds), 3),
        )
    return models | {
        name: ModelResult(status="failed", error=why, **_what_was_fitted(experiment, name))
        for name, why in experiment.errors.items()
    }


def _attempted(experiment: Experiment, name: str) -> float | None:
    dataset, tested = experiment.dataset, np.unique(experiment.reported.rows)
    if (answered := experiment.answered(name)[tested]).all():
        return None
    rows = dataset.target.kind.scoring.attempted(dataset.truths(tested), answered)
    return None if rows is None else float(rows.mean())


def _where_answered(
    experiment: Experiment, name: str, metrics: Sequence[Metric]
) -> dict[str, Interval]:
    held_out, answered = experiment.reported, experiment.answered(name)
    fewest = 1 if experiment.spec.show_rows else FEWEST_TO_SHOW
    if answered[held_out.rows].all() or answered[np.unique(held_out.rows)].sum() < fewest:
        return {}
    return intervals_of(held_out.each_once(name).among(answered), name, metrics)


def _what_was_fitted(experiment: Experiment, name: str) -> dict[str, Any]:
    if not (model := experiment.models.get(name)):
        return {}
    if name == BASELINE and experiment.baseline_in_words:
        return {"estimator": experiment.baseline_in_words}
    given, columns = (
        describe_inputs(model, experiment.dataset),
        columns_of(model, experiment.dataset),
    )
    own_columns = list(columns) if list(columns) != list(experiment.dataset.types) else None
    if isinstance(model, Blend):
        return {
            "estimator": model.description,
            "given": model.description if model.weights else None,
            "features": own_columns,
            "members": {member.name: weight for member, weight in model.weights.items()},
        }
    taken = experiment.dataset.notes.taken.get(name)
    return {
        "estimator": model.description,
        "preprocess": given and model.inputs.preprocess,
        "given": given,
        "features": own_columns if taken is None else list(taken),
    }


def _training_scores(
    experiment: Experiment, model: str, metrics: Sequence[Metric]
) -> dict[str, float | None]:
    """Of the fits that gave the reported value; for the bootstrap, of the fit on all rows."""
    if model not in experiment.fits or (model == BASELINE and experiment.dataset.own_baseline):
        return {}
    fits = experiment.fits[model].of("whole" if experiment.design.family == "bootstrap" else "fold")
    if not (parts := predictions_of(fits[-1:] if experiment.final else fits, "train")):
        return {}
    if model == BASELINE and not isinstance(experiment.measures.threshold, Metric):
        held, scored = experiment.reported.models[model], [fit.result.train for fit in fits]
        answers = (
            [held.apparent]
            if held.apparent and experiment.design.family == "bootstrap"
            else held.parts
        )
        pairs = zip(answers[::-1], scored[::-1], strict=False)  # a final test's fit is the last
        parts = [own.with_outputs_of(answer.first()) for answer, own in pairs if own][::-1]
    metrics = [metric for metric in metrics if not metric.moves_with_size]
    values = score_splits(metrics, parts, range(len(parts))).values
    return {metric.name: defined(value) for metric, value in zip(metrics, values, strict=True)}


def _best_splits(
    experiment: Experiment, model: str, metrics: Sequence[Metric]
) -> dict[str, float | None]:
    if experiment.design.method != "exhaustive":
        return {}
    featured = experiment.dataset.target.kind.scoring.featured
    shown = [m for m in metrics if m.name in (*featured.with_best_split, experiment.spec.metric)]
    table = by_split(shown, experiment.choosing.models[model].parts)
    return {
        metric.name: defined(metric.sign * np.fmax.reduce(metric.sign * row))
        for metric, row in zip(shown, table, strict=True)
    }
