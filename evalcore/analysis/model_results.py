"""What the result says of each model."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from evalcore.analysis.diagnoses.fit_quality import FitQuality, judge_fit
from evalcore.analysis.evidence import Evidence
from evalcore.analysis.figure_tables.classes import per_class
from evalcore.documents.result import (
    Interval,
    ModelResult,
    SplitChoice,
)
from evalcore.fitting.inputs import columns_of, describe_inputs
from evalcore.fitting.results import predictions_of
from evalcore.inference.appraisal import Appraisal
from evalcore.inference.intervals import intervals_of
from evalcore.metrics.metric import Metric
from evalcore.metrics.registry import DEFAULT_RANKING, METRICS
from evalcore.metrics.scoring import by_split, defined, measure, score_one, score_splits
from evalcore.records import BASELINE
from evalcore.tables.disclosure import FEWEST_TO_SHOW

_CHOICES_LISTED = 200


def model_results(
    evidence: Evidence, appraisal: Appraisal, metrics: Sequence[Metric]
) -> dict[str, ModelResult]:
    training = {name: _training_scores(evidence, name, metrics) for name in appraisal.order}
    fit = _judge_fits(evidence, appraisal, training)
    models = {}
    for name in appraisal.order:
        confusion, classes = per_class(evidence.reported.models[name])
        best_split = _best_splits(evidence, name, metrics)
        fits = evidence.fits.get(name)
        folds = fits.of("fold") if fits else []
        tuned = [fit for fit in folds if fit.job.tuned_for or fit.result.rounds]
        models[name] = ModelResult(
            status="ok",
            **_what_was_fitted(evidence, name),
            fit=fit[name][0] if name in fit else None,
            fit_evidence=fit[name][1] if name in fit else None,
            confusion=confusion,
            per_class=classes,
            metrics={
                m.name: appraisal.scores[name][m.name].model_copy(
                    update={
                        "train": training[name].get(m.name),
                        "best_split": best_split.get(m.name),
                    }
                )
                for m in metrics
            },
            answered=evidence.share_answered(name),
            where_answered=_where_answered(evidence, name, metrics),
            threshold=_threshold(evidence, name),
            calibration=found.numbers if (found := evidence.reliability.get(name)) else None,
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
        name: ModelResult(status="failed", error=why, **_what_was_fitted(evidence, name))
        for name, why in evidence.errors.items()
    }


def _where_answered(
    evidence: Evidence, name: str, metrics: Sequence[Metric]
) -> dict[str, Interval]:
    stage, answered = evidence.reported, evidence.answered(name)
    fewest = 1 if evidence.spec.show_rows else FEWEST_TO_SHOW
    if answered[stage.rows].all() or answered[np.unique(stage.rows)].sum() < fewest:
        return {}
    return intervals_of(stage.each_once(name).among(answered), name, metrics)


def _what_was_fitted(evidence: Evidence, name: str) -> dict[str, Any]:
    if not (model := evidence.models.get(name)):
        return {}
    if name == BASELINE and evidence.spec.baseline:
        return {"estimator": evidence.spec.baseline.description}
    given, columns = describe_inputs(model, evidence.dataset), columns_of(model, evidence.dataset)
    own_columns = list(columns) != list(evidence.dataset.kinds)
    return {
        "estimator": model.description,
        "preprocess": given and model.preprocess,
        "given": given,
        "features": list(columns) if own_columns and not model.options.fitted else None,
    }


def _threshold(evidence: Evidence, name: str) -> float | None:
    """The median of those that the splits tuned; or the one that its labels follow."""
    said = evidence.reported.models[name].pooled
    said = said.take(evidence.answered(name)[said.rows])
    positive = said.target.positive
    if name == BASELINE or positive is None or said.scores is None or said.prediction is None:
        return None
    folds = evidence.fits[name].of("fold") if name in evidence.fits else []
    if cuts := [fit.result.threshold for fit in folds if fit.result.threshold is not None]:
        return float(np.median(cuts))
    estimator = evidence.models[name].estimator if name in evidence.models else None
    own = getattr(getattr(estimator, "_fitted", estimator), "threshold", None)
    scores, flagged = said.scores[:, positive], said.prediction == positive
    tuned, usual = getattr(estimator, "best_threshold_", None), 0.5 if said.probabilistic else 0.0
    for cut in (
        cut for cut in (own, tuned, evidence.spec.threshold, usual) if isinstance(cut, float)
    ):
        if (flagged == (scores > cut))[np.abs(scores - cut) > 1e-9].all():
            return cut
    return None


def _training_scores(
    evidence: Evidence, model: str, metrics: Sequence[Metric]
) -> dict[str, float | None]:
    """Of the fits that gave the reported value; for the bootstrap, of the fit on all rows."""
    if model not in evidence.fits or (model == BASELINE and evidence.dataset.own_baseline):
        return {}
    fits = evidence.fits[model].of("whole" if evidence.design.family == "bootstrap" else "fold")
    parts = predictions_of(fits[-1:] if evidence.final else fits, "train")
    if model == BASELINE and not isinstance(evidence.measures.threshold, Metric):
        held, scored = evidence.reported.models[model], [fit.result.train for fit in fits]
        answers = (
            [held.apparent]
            if held.apparent and evidence.design.family == "bootstrap"
            else held.parts
        )
        pairs = zip(answers[::-1], scored[::-1], strict=False)  # a final test's fit is the last
        parts = [own.saying(answer.first()) for answer, own in pairs if own][::-1]
    values = score_splits(metrics, parts, range(len(parts))).values
    return {metric.name: defined(value) for metric, value in zip(metrics, values, strict=True)}


def _judge_fits(
    evidence: Evidence, appraisal: Appraisal, training: Mapping[str, Mapping[str, float | None]]
) -> dict[str, tuple[FitQuality, str]]:
    """For classes, on a standard metric: a constant answer can be perfect on others."""
    if not evidence.fits:
        return {}
    dataset, scores = evidence.dataset, appraisal.scores
    metrics = [METRICS[name] for name in DEFAULT_RANKING[dataset.target.problem]]
    for metric in metrics if dataset.target.classes else [appraisal.metric]:
        held_out = {model: found[metric.name].value for model, found in scores.items()}
        if dataset.own_baseline:  # a fit is judged against knowing nothing
            guessed = predictions_of(evidence.fits[BASELINE].of("fold"), "test")
            held_out[BASELINE] = score_one(metric, guessed[-1:] if evidence.final else guessed)
        if None not in (held_out[model] for model in evidence.fits):
            train = {model: training[model].get(metric.name) for model in scores}
            perfect = metric.perfect
            if not math.isfinite(perfect):  # the user's own
                right = replace(dataset.outcomes(), prediction=dataset.y)
                perfect = float(measure([metric], right)[0, 0])
            beats, tunable = appraisal.reported.beats, evidence.tunable
            judged = judge_fit(metric.label, perfect, train, held_out, beats, tunable)
            return {n: f for n, f in judged.items() if n != BASELINE or not dataset.own_baseline}
    return {}


def _best_splits(
    evidence: Evidence, model: str, metrics: Sequence[Metric]
) -> dict[str, float | None]:
    if evidence.design.method != "exhaustive":
        return {}
    shown = [
        m
        for m in metrics
        if m.name in ("accuracy", "error_rate", "mae", "mse", "rmse", evidence.spec.metric)
    ]
    table = by_split(shown, evidence.choosing.models[model].parts)
    return {
        metric.name: defined(metric.sign * np.fmax.reduce(metric.sign * row))
        for metric, row in zip(shown, table, strict=True)
    }
