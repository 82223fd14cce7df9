"""Evidence becomes the result, and the tables that the report draws."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

import numpy as np

from evalcore.analysis.diagnoses.case import Case
from evalcore.analysis.diagnoses.fit_quality import FitQuality, judge_fit
from evalcore.analysis.diagnoses.registry import diagnose
from evalcore.analysis.evidence import Evidence
from evalcore.analysis.figure_tables.classes import per_class
from evalcore.analysis.figure_tables.gathering import gather_details
from evalcore.documents.details import Details
from evalcore.documents.result import (
    DataSummary,
    Inspection,
    MethodSummary,
    MetricInfo,
    ModelResult,
    Provenance,
    Result,
    SplitChoice,
)
from evalcore.fitting.inputs import columns_of, describe_inputs
from evalcore.fitting.jobs import library_versions
from evalcore.fitting.results import predictions_of
from evalcore.inference import intervals
from evalcore.inference.appraisal import Appraisal, appraise
from evalcore.inference.verdict import write_verdict
from evalcore.metrics.metric import Metric
from evalcore.metrics.registry import DEFAULT_RANKING, METRICS
from evalcore.metrics.scoring import by_split, defined, score_splits
from evalcore.records import BASELINE, Dataset
from evalcore.spec.recording import command_line, spec_fingerprint
from evalcore.store.runs import new_run_id

_CHOICES_LISTED = 200


def summarise(evidence: Evidence) -> tuple[Result, Details]:
    spec, design, measures = evidence.spec, evidence.design, evidence.measures
    complexity = {name: float(name != BASELINE) for name in evidence.choosing.models}
    complexity |= {name: fits.model.complexity for name, fits in evidence.fits.items()}
    appraisal = appraise(
        evidence.choosing,
        evidence.final,
        measures.metrics,
        measures.rankings,
        complexity,
        spec.margin,
    )
    case = Case(evidence.dataset, design, evidence.choosing, appraisal, evidence.fits)
    findings, muted = diagnose(case, spec.mute)
    metrics = sorted(measures.metrics, key=lambda metric: metric.name != appraisal.metric.name)
    result = Result(
        name=spec.name,
        run_id=new_run_id(),
        verdict=write_verdict(appraisal, findings, list(evidence.errors)),
        data=_summarise_data(evidence.dataset),
        method=_summarise_method(evidence),
        metric=appraisal.metric.name,
        metric_info={
            m.name: MetricInfo(label=m.label, higher_is_better=m.higher_is_better) for m in metrics
        },
        models=_models(evidence, appraisal, metrics),
        comparisons=list(appraisal.reported.comparisons),
        findings=findings,
        muted=muted,
        fits=evidence.counts,
        provenance=Provenance(
            created=datetime.now().astimezone().isoformat(timespec="seconds"),
            seed=spec.seed,
            versions=library_versions() | _model_libraries(evidence),
            spec_fingerprint=spec_fingerprint(spec),
            command=command_line(spec),
        ),
    )
    details = gather_details(design, evidence.choosing, evidence.reported, appraisal, evidence.fits)
    return result, details


def inspect(dataset: Dataset, mute: Sequence[str]) -> Inspection:
    return Inspection(data=_summarise_data(dataset), findings=diagnose(Case(dataset), mute)[0])


def _summarise_data(dataset: Dataset) -> DataSummary:
    target = dataset.target
    counts = (
        np.bincount(dataset.y, minlength=len(target.classes)).tolist() if target.classes else []
    )
    return DataSummary(
        source=dataset.source,
        rows=len(dataset),
        target=target.name,
        problem=target.problem,
        classes=dict(zip(target.classes, counts, strict=True)),
        positive=None if target.positive is None else target.classes[target.positive],
        mean=None if target.classes else float(dataset.y.mean()),
        features=dict(dataset.kinds),
        dropped=dict(dataset.dropped),
        decisions=list(dataset.decisions),
        repairs=list(dataset.repairs),
        fingerprint=dataset.fingerprint,
    )


def _summarise_method(evidence: Evidence) -> MethodSummary:
    design, stage = evidence.design, evidence.reported
    oob_share = len(stage.rows) / len(stage.splits) / len(stage.dataset)
    return MethodSummary(
        name=design.method,
        splits=len(design.all_splits),
        description=design.description,
        reason=design.reason,
        skipped=design.skipped,
        repeats=len(set(stage.repeats)),
        interval=intervals.describe(stage),
        final_test=design.final is not None,
        fingerprint=stage.fingerprint,
        oob_share=oob_share if design.family == "bootstrap" else None,
    )


def _models(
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


def _what_was_fitted(evidence: Evidence, name: str) -> dict[str, Any]:
    if not (model := evidence.models.get(name)):
        return {}
    given, columns = describe_inputs(model, evidence.dataset), columns_of(model, evidence.dataset)
    return {
        "estimator": model.description,
        "preprocess": given and model.preprocess,
        "given": given,
        "features": list(columns) if list(columns) != list(evidence.dataset.kinds) else None,
    }


def _training_scores(
    evidence: Evidence, model: str, metrics: Sequence[Metric]
) -> dict[str, float | None]:
    """Of the fits that gave the reported value; for the bootstrap, of the fit on all rows."""
    if model not in evidence.fits:
        return {}
    fits = evidence.fits[model].of("whole" if evidence.design.family == "bootstrap" else "fold")
    parts = predictions_of(fits[-1:] if evidence.final else fits, "train")
    values = score_splits(metrics, parts, range(len(parts))).values
    return {metric.name: defined(value) for metric, value in zip(metrics, values, strict=True)}


def _judge_fits(
    evidence: Evidence, appraisal: Appraisal, training: Mapping[str, Mapping[str, float | None]]
) -> dict[str, tuple[FitQuality, str]]:
    """On a standard metric: a constant answer can be perfect on others, such as recall."""
    if not evidence.fits:
        return {}
    scores = appraisal.scores
    for name in DEFAULT_RANKING[evidence.dataset.target.problem]:
        held_out = {model: found[name].value for model, found in scores.items()}
        if None not in held_out.values():
            train = {model: training[model][name] for model in scores}
            return judge_fit(METRICS[name], train, held_out, appraisal.reported.beats)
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


def _model_libraries(evidence: Evidence) -> dict[str, str]:
    return {
        name: version
        for fits in evidence.fits.values()
        for name, version in fits.model.libraries.items()
    }
