"""Evidence becomes the result, and the tables that the report draws."""

from collections.abc import Sequence
from datetime import datetime

import numpy as np

from evalcore.analysis.diagnoses.case import Case
from evalcore.analysis.diagnoses.registry import diagnose
from evalcore.analysis.drift import measure_drift
from evalcore.analysis.evidence import Evidence
from evalcore.analysis.figure_tables.gathering import gather_details
from evalcore.analysis.model_results import model_results
from evalcore.analysis.periods import score_periods
from evalcore.analysis.segments import find_gaps, score_segments
from evalcore.analysis.withheld.result import as_shown
from evalcore.documents.details import Details
from evalcore.documents.result import (
    Alternative,
    DataSummary,
    Inspection,
    MethodSummary,
    MetricInfo,
    Provenance,
    Result,
)
from evalcore.fitting.jobs import library_versions
from evalcore.inference import intervals
from evalcore.inference.appraisal import Appraisal, appraise
from evalcore.inference.baseline import guess_proof
from evalcore.inference.decision import decide, with_verdict
from evalcore.inference.verdict import HeldOutRows
from evalcore.records import BASELINE, Dataset, Finding, digest
from evalcore.spec.recording import command_line, spec_fingerprint
from evalcore.store.runs import new_run_id


def appraise_evidence(evidence: Evidence, ranking_only: bool = False) -> Appraisal:
    spec, measures = evidence.spec, evidence.measures
    # A model that is there already is simpler than any that must be trained.
    complexity = {name: 0.5 * (name != BASELINE) for name in evidence.choosing.models}
    complexity |= {name: fits.model.complexity for name, fits in evidence.fits.items()}
    needed = {m for rank in measures.rankings for m in (rank, guess_proof(rank, evidence.choosing))}
    metrics = [metric for metric in measures.metrics if metric in needed or not ranking_only]
    stages = evidence.choosing, evidence.final
    return appraise(*stages, metrics, measures.rankings, complexity, spec.margin, spec.champion)


def summarise(
    evidence: Evidence, appraisal: Appraisal, alternatives: Sequence[Alternative] = ()
) -> tuple[Result, Details]:
    spec, design, measures = evidence.spec, evidence.design, evidence.measures
    dataset, focus = evidence.dataset, appraisal.focus
    segments = score_segments(evidence.reported, measures.metrics)
    gaps = (
        find_gaps(segments, focus, appraisal.metric.name, dataset.target.problem) if focus else []
    )
    case = Case(
        dataset, design, evidence.choosing, appraisal, evidence.fits, spec, evidence, segments, gaps
    )
    findings, muted = diagnose(case, spec.mute)
    metrics = sorted(measures.metrics, key=lambda metric: metric.name != appraisal.metric.name)
    result = Result(
        name=spec.name,
        run_id=new_run_id(),
        verdict=decide(appraisal, spec.champion),
        data=_summarise_data(evidence.dataset),
        method=_summarise_method(evidence),
        metric=appraisal.metric.name,
        metric_info={
            m.name: MetricInfo(label=m.label, higher_is_better=m.higher_is_better, prices=m.prices)
            for m in metrics
        },
        models=model_results(evidence, appraisal, metrics),
        comparisons=list(appraisal.reported.comparisons),
        findings=findings,
        muted=muted,
        alternatives=list(alternatives),
        segments=segments,
        gaps=gaps,
        periods=score_periods(evidence),
        drift=measure_drift(evidence),
        fits=evidence.counts,
        provenance=Provenance(
            created=datetime.now().astimezone().isoformat(timespec="seconds"),
            seed=spec.seed,
            versions=library_versions() | _model_libraries(evidence),
            spec_fingerprint=spec_fingerprint(spec),
            command=command_line(spec),
            fitted={name: model.origin for name, model in evidence.models.items() if model.origin},
            code=_code_fingerprint(evidence),
            cells=dataset.cells_fingerprint,
            logged=_logged_fingerprint(evidence.dataset),
        ),
    )
    return concluded(result, evidence, appraisal), gather_details(evidence, appraisal)


def with_failed_refit(result: Result, evidence: Evidence, appraisal: Appraisal, why: str) -> Result:
    name = str(result.choice)
    message = f"The refit on all rows failed, so no model was saved: {why}"
    finding = Finding("refit_failed", "serious", (), message, "Its scores are not affected.")
    model = result.models[name].model_copy(update={"error": message})
    update = {"models": result.models | {name: model}, "findings": [finding, *result.findings]}
    return concluded(result.model_copy(update=update), evidence, appraisal)


def with_saved_threshold(
    result: Result, evidence: Evidence, appraisal: Appraisal, threshold: float
) -> Result:
    name = str(result.choice)
    models = result.models | {name: result.models[name].model_copy(update={"threshold": threshold})}
    return concluded(result.model_copy(update={"models": models}), evidence, appraisal)


def with_nothing_saved(result: Result) -> Result:
    why = f"{result.choice} was not trained here" if result.choice else "none is recommended"
    finding = Finding(
        "not_saved", "info", (), f"No model was saved, since {why}.", "See the verdict."
    )
    return result.model_copy(update={"findings": [*result.findings, finding]})


def concluded(result: Result, evidence: Evidence, appraisal: Appraisal) -> Result:
    """With the verdict that its findings and gates now call for."""
    truth = evidence.dataset.y[np.unique(evidence.reported.rows)]
    rows = HeldOutRows(len(truth), int((truth == evidence.dataset.target.positive).sum()))
    return with_verdict(as_shown(result, evidence), appraisal, rows)


def _code_fingerprint(evidence: Evidence) -> str | None:
    files = {file for model in evidence.models.values() for file in model.code}
    return digest(sorted(files)) if files else None


def _logged_fingerprint(dataset: Dataset) -> str | None:
    logged = [said for rows in dataset.parts.values() for said in rows.logged.values()]
    return (
        digest(*(a for said in logged for a in (said.prediction, said.scores))) if logged else None
    )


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
        mean=None if target.classes or not len(dataset) else float(dataset.y.mean()),
        features=dict(dataset.kinds),
        dropped=dict(dataset.dropped),
        decisions=list(dataset.decisions),
        repairs=list(dataset.repairs),
        fingerprint=dataset.fingerprint,
        weight=target.weight,
        group=dataset.group_column,
        time=dataset.time_column,
        series=list(dataset.series),
        unsettled=list(dataset.unsettled),
    )


def _summarise_method(evidence: Evidence) -> MethodSummary:
    design, stage = evidence.design, evidence.reported
    oob_share = len(stage.rows) / len(stage.splits) / max(len(stage.dataset), 1)
    return MethodSummary(
        name=design.method,
        splits=len(design.all_splits),
        description=design.description,
        reason=design.reason,
        skipped=design.skipped,
        repeats=len(set(stage.repeats)),
        interval=intervals.describe(stage),
        final_test=design.final is not None,
        copies_together=evidence.dataset.copies is not None,
        fingerprint=stage.fingerprint,
        oob_share=oob_share if design.family == "bootstrap" else None,
        baseline=evidence.spec.baseline.description if evidence.spec.baseline else None,
    )


def _model_libraries(evidence: Evidence) -> dict[str, str]:
    return {
        name: version
        for fits in evidence.fits.values()
        for name, version in fits.model.libraries.items()
    }
