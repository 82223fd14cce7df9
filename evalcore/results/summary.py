"""An experiment becomes the result, and the tables that the report draws."""

from collections.abc import Sequence
from datetime import datetime

from evalcore.analysis.coverage import measure_coverage
from evalcore.analysis.drift import measure_drift
from evalcore.analysis.experiment import Experiment
from evalcore.analysis.periods import score_periods
from evalcore.analysis.segments import find_gaps, score_segments
from evalcore.checks.facts import RunFacts
from evalcore.checks.registry import diagnose, not_applicable
from evalcore.core.arrays import digest
from evalcore.core.dataset import Dataset
from evalcore.core.predictions import BASELINE, HIGH, LISTS, LOW
from evalcore.fitting.jobs import library_versions
from evalcore.formats.details import Details
from evalcore.formats.result import (
    Alternative,
    DataSummary,
    Inspection,
    MethodSummary,
    MetricInfo,
    Provenance,
    Result,
)
from evalcore.metrics.metric import Metric
from evalcore.results.figure_tables.effects import with_effects
from evalcore.results.figure_tables.gathering import gather_details
from evalcore.results.fit_verdicts import with_fits_judged
from evalcore.results.model_results import model_results
from evalcore.results.withheld.result import as_shown
from evalcore.spec.recording import command_line, spec_fingerprint
from evalcore.statistics import intervals
from evalcore.statistics.baseline import guess_proof
from evalcore.statistics.held_out import HeldOutSet
from evalcore.statistics.leaderboard import Leaderboard, rank_models
from evalcore.store.runs import new_run_id
from evalcore.verdict.decision import decide, unless_vetoed


def rank_experiment(experiment: Experiment, ranking_only: bool = False) -> Leaderboard:
    spec, measures = experiment.spec, experiment.measures
    # A model that is there already is simpler than any that must be trained.
    complexity = {name: 0.5 * (name != BASELINE) for name in experiment.choosing.models}
    complexity |= {name: fits.model.complexity for name, fits in experiment.fits.items()}
    needed = {
        m for rank in measures.rankings for m in (rank, guess_proof(rank, experiment.choosing))
    }
    metrics = [metric for metric in measures.metrics if metric in needed or not ranking_only]
    held_out_sets = experiment.choosing, experiment.final
    return rank_models(
        *held_out_sets, metrics, measures.rankings, complexity, spec.margin, spec.champion
    )


def summarise(
    experiment: Experiment, leaderboard: Leaderboard, alternatives: Sequence[Alternative] = ()
) -> tuple[Result, Details]:
    spec, measures = experiment.spec, experiment.measures
    dataset, focus = experiment.dataset, leaderboard.focus
    segments = score_segments(experiment.reported, measures.metrics)
    gaps = find_gaps(segments, focus, leaderboard.metric.name, dataset.target.kind) if focus else []
    coverage = measure_coverage(experiment.reported)
    facts = RunFacts(dataset, experiment, leaderboard, segments, gaps, coverage)
    findings, muted = diagnose(facts, spec.mute)
    metrics = sorted(measures.metrics, key=lambda metric: metric.name != leaderboard.metric.name)
    checkout = dataset.notes.checkout
    result = Result(
        name=spec.name,
        run_id=new_run_id(),
        language=spec.language,
        trial=checkout.trial,
        trial_reason=checkout.reason,
        verdict=decide(leaderboard, spec.champion),
        data=_summarise_data(experiment.dataset),
        method=_summarise_method(experiment),
        metric=leaderboard.metric.name,
        metric_info={m.name: _describe_metric(m, experiment.reported) for m in metrics},
        models=model_results(experiment, leaderboard, metrics),
        comparisons=leaderboard.comparisons,
        findings=findings,
        muted=muted,
        not_applicable=not_applicable(dataset.target.kind),
        alternatives=list(alternatives),
        segments=segments,
        gaps=gaps,
        coverage=coverage,
        periods=score_periods(experiment),
        drift=measure_drift(experiment),
        **dataset.target.kind.examining.result_entries(experiment, leaderboard),
        fits=experiment.counts,
        provenance=Provenance(
            created=datetime.now().astimezone().isoformat(timespec="seconds"),
            seed=spec.seed,
            versions=library_versions() | _model_libraries(experiment),
            spec_fingerprint=spec_fingerprint(spec),
            command=command_line(spec),
            fitted={
                name: model.origin for name, model in experiment.fitted.items() if model.origin
            },
            code=_code_fingerprint(experiment),
            commit=checkout.commit,
            branch=checkout.branch,
            edited=checkout.edited,
            cells=dataset.notes.cells_fingerprint,
            logged=_logged_fingerprint(experiment.dataset),
        ),
    )
    result = with_fits_judged(result, experiment, leaderboard)
    details, result = gather_details(experiment, leaderboard), as_shown(result, experiment)
    return with_effects(unless_vetoed(result), details, spec.save_model), details


def _code_fingerprint(experiment: Experiment) -> str | None:
    files = {file for model in experiment.models.values() for file in model.code}
    return digest(sorted(files)) if files else None


def _logged_fingerprint(dataset: Dataset) -> str | None:
    logged = [
        predictions for rows in dataset.row_sets.values() for predictions in rows.logged.values()
    ]
    points = [array for own in logged for array in (own.prediction, own.scores)]
    ends = [own.outputs[end] for own in logged for end in (LOW, HIGH) if end in own.outputs]
    return digest(*points, *ends) if logged else None


def inspect(dataset: Dataset, mute: Sequence[str]) -> Inspection:
    return Inspection(data=_summarise_data(dataset), findings=diagnose(RunFacts(dataset), mute)[0])


def _summarise_data(dataset: Dataset) -> DataSummary:
    target = dataset.target
    return DataSummary(
        source=dataset.notes.source,
        rows=len(dataset),
        target=target.name,
        problem=target.problem,
        **target.kind.examining.data_entries(dataset),
        features=dict(dataset.types),
        dropped=dict(dataset.notes.dropped),
        decisions=list(dataset.notes.decisions),
        repairs=list(dataset.notes.repairs),
        fingerprint=dataset.fingerprint,
        weight=target.weight,
        group=dataset.roles.group_column,
        time=dataset.roles.time_column,
        series=list(dataset.roles.series),
        unsettled=list(dataset.notes.unsettled),
    )


def _describe_metric(metric: Metric, held_out: HeldOutSet) -> MetricInfo:
    of_each_set = metric.moves_with_size and LISTS not in held_out.dataset.context
    return MetricInfo(
        label=metric.label,
        higher_is_better=metric.higher_is_better,
        prices=metric.prices,
        test_sets=held_out.repeats.count(held_out.repeats[0]) if of_each_set else None,
    )


def _summarise_method(experiment: Experiment) -> MethodSummary:
    design, held_out = experiment.design, experiment.reported
    oob_share = len(held_out.rows) / len(held_out.splits) / max(len(held_out.dataset), 1)
    return MethodSummary(
        name=design.method,
        splits=len(design.all_splits),
        description=design.description,
        reason=design.reason,
        skipped=design.skipped,
        repeats=len(set(held_out.repeats)),
        interval=intervals.describe(held_out, experiment.measures.metrics),
        final_test=design.final is not None,
        copies_together=experiment.dataset.roles.copies is not None,
        fingerprint=held_out.fingerprint,
        oob_share=oob_share if design.family == "bootstrap" else None,
        baseline=experiment.baseline_in_words,
    )


def _model_libraries(experiment: Experiment) -> dict[str, str]:
    return {
        name: version
        for fits in experiment.fits.values()
        for name, version in fits.model.runtime.libraries.items()
    }
