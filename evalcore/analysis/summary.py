"""Evidence becomes the result, and the tables that the report draws."""

import math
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
from evalcore.inference.baseline import guess_proof
from evalcore.inference.decision import decide, with_verdict
from evalcore.inference.verdict import HeldOutRows
from evalcore.metrics.constants import answer_for
from evalcore.metrics.metric import Metric
from evalcore.metrics.registry import DEFAULT_RANKING, METRICS
from evalcore.metrics.scoring import by_split, defined, measure, score_splits
from evalcore.records import BASELINE, Dataset, Finding, Predictions
from evalcore.spec.recording import command_line, spec_fingerprint
from evalcore.store.runs import new_run_id

_CHOICES_LISTED = 200


def appraise_evidence(evidence: Evidence, ranking_only: bool = False) -> Appraisal:
    measures = evidence.measures
    complexity = {name: float(name != BASELINE) for name in evidence.choosing.models}
    complexity |= {name: fits.model.complexity for name, fits in evidence.fits.items()}
    needed = {m for rank in measures.rankings for m in (rank, guess_proof(rank, evidence.choosing))}
    metrics = [metric for metric in measures.metrics if metric in needed or not ranking_only]
    stages = evidence.choosing, evidence.final
    return appraise(*stages, metrics, measures.rankings, complexity, evidence.spec.margin)


def summarise(evidence: Evidence, appraisal: Appraisal) -> tuple[Result, Details]:
    spec, design, measures = evidence.spec, evidence.design, evidence.measures
    case = Case(evidence.dataset, design, evidence.choosing, appraisal, evidence.fits, spec)
    findings, muted = diagnose(case, spec.mute)
    metrics = sorted(measures.metrics, key=lambda metric: metric.name != appraisal.metric.name)
    result = Result(
        name=spec.name,
        run_id=new_run_id(),
        verdict=decide(appraisal, findings),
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
    return with_verdict(result, appraisal, _held_out_rows(evidence)), details


def with_failed_refit(result: Result, evidence: Evidence, appraisal: Appraisal, why: str) -> Result:
    name = str(result.choice)
    message = f"The refit on all rows failed, so no model was saved: {why}"
    finding = Finding("refit_failed", "serious", (), message, "Its scores are not affected.")
    model = result.models[name].model_copy(update={"error": message})
    update = {"models": result.models | {name: model}, "findings": [finding, *result.findings]}
    return with_verdict(result.model_copy(update=update), appraisal, _held_out_rows(evidence))


def with_nothing_saved(result: Result) -> Result:
    message, remedy = "No model was saved, since none is recommended.", "See the verdict."
    finding = Finding("not_saved", "info", (), message, remedy)
    return result.model_copy(update={"findings": [*result.findings, finding]})


def _held_out_rows(evidence: Evidence) -> HeldOutRows:
    truth = evidence.dataset.y[np.unique(evidence.reported.rows)]
    return HeldOutRows(len(truth), int((truth == evidence.dataset.target.positive).sum()))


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
    if model == BASELINE and not isinstance(evidence.measures.threshold, Metric):
        held, scored = evidence.reported.models[model], [fit.result.train for fit in fits]
        answers = (
            [held.apparent]
            if held.apparent and evidence.design.family == "bootstrap"
            else held.parts
        )
        pairs = zip(answers[::-1], scored[::-1], strict=False)  # a final test's fit is the last
        parts = [answer_for(answer, own.rows, own.truth) for answer, own in pairs if own][::-1]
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
        if None not in held_out.values():
            train = {model: training[model].get(metric.name) for model in scores}
            perfect = metric.perfect
            if not math.isfinite(perfect):  # the user's own
                right = Predictions(dataset.target, dataset.rows, dataset.y, dataset.y)
                perfect = float(measure([metric], right)[0, 0])
            return judge_fit(metric.label, perfect, train, held_out, appraisal.reported.beats)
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
