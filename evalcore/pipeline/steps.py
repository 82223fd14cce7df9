"""The steps of a run, in order. Each is a Prefect task, and a line of the plain driver."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, Protocol

from evalcore.analysis.experiment import Experiment, from_fits
from evalcore.checks.registry import check_muted
from evalcore.core.dataset import Dataset
from evalcore.core.messages import say
from evalcore.core.notes import Setting
from evalcore.core.predictions import BASELINE
from evalcore.core.seam.reading import Clues, GivenColumns
from evalcore.execution.cache import FoldCache
from evalcore.execution.executor import Executor
from evalcore.execution.local.sharing import release_unused, shared
from evalcore.execution.running import run_jobs
from evalcore.fitting import planning
from evalcore.fitting.plan import Bundle, Plan
from evalcore.fitting.pretrained.opening import open_fitted, own_target
from evalcore.fitting.pretrained.taken import with_columns_taken
from evalcore.fitting.results import FinishedJob, finished_job
from evalcore.fitting.saved_blend import saved_blend
from evalcore.formats.result import Alternative, FitCounts, Result
from evalcore.handover.export.top_rows import read_with_top
from evalcore.history.gates import check_named_models
from evalcore.models.model import Blend
from evalcore.pipeline.evaluation import Evaluation, judged
from evalcore.pipeline.events import SCORING, Progress, tell
from evalcore.pipeline.periods import check_periods, with_periods_as_lists
from evalcore.report.publishing import publish
from evalcore.results.alternatives import score_alternative
from evalcore.results.conclusion import (
    with_failed_refit,
    with_nothing_saved,
    with_saved_model,
    with_saved_threshold,
)
from evalcore.results.summary import rank_experiment, summarise
from evalcore.spec.model import Spec
from evalcore.store.runs import survey
from evalcore.structure import study as structure
from evalcore.tables.assembly.loading import load_dataset
from evalcore.tables.cells.frames import Frames
from evalcore.usercode.imports import importing_from
from evalcore.usercode.trials import current_checkout

_PROGRESS_SECONDS = 0.5


class Pending(Protocol):
    """A `train` step under way: a thread's future, or Prefect's."""

    def result(self) -> list[FinishedJob]: ...
    def add_done_callback(self, fn: Callable[[Any], None], /) -> None: ...


def load(spec: Spec, frames: Frames | None = None, out: Path | None = None) -> Dataset:
    check_muted(spec.mute)
    checkout = current_checkout(spec.trial)
    clues, table, top = _clues(spec, out), None, None
    if spec.save_model:
        table, top = read_with_top(spec, frames.data if frames else None)
    dataset = load_dataset(spec, frames, clues, table).with_notes(checkout=checkout)
    dataset = replace(dataset, raw=replace(dataset.raw, top_rows=top))
    logged = dataset.row_sets["labelled"].logged if dataset.row_sets else {}
    others = [name for name, entry in spec.models.items() if not entry.column]
    check_named_models(spec, [*others, *(name for name in logged if name != BASELINE)])
    return shared(dataset) if spec.trains else dataset


def study(spec: Spec, dataset: Dataset) -> Dataset:
    """Subjects, time and copies decide how the rows must be split, so they are sought first."""
    dataset = structure.study(spec, with_columns_taken(spec, dataset))
    check_periods(spec, dataset)
    dataset = with_periods_as_lists(spec, dataset)
    tell(dataset)
    return dataset


def split(spec: Spec, dataset: Dataset) -> Plan:
    plan = planning.make_plan(spec, dataset)
    release_unused()
    tell(plan.design)
    return replace(plan, user_frame=dataset.raw.user_frame) if spec.save_model else plan


def train(
    plan: Plan, bundle: Bundle, executor: Executor, cache: FoldCache | None
) -> list[FinishedJob]:
    results = run_jobs(
        plan.dataset, bundle.jobs, executor, cache, plan.spec.timeout, bundle.spent.append
    )
    return [*map(finished_job, bundle.jobs, results)]


def train_each(
    plan: Plan, workers: int, submit: Callable[[Bundle], Pending]
) -> list[list[FinishedJob]]:
    """One bundle more is under way than there are workers, so that none idles between two."""
    if not plan.bundles:
        return []
    ended: SimpleQueue[Pending] = SimpleQueue()
    started: dict[Pending, Bundle] = {}
    total = sum(bundle.cost for bundle in plan.bundles)
    doing = say("training, to compare") if plan.setting else say("training")

    def next_ended() -> Pending:
        while True:
            done = sum(min(sum(bundle.spent), bundle.cost) for bundle in started.values())
            tell(Progress(plan.spec.name, doing, min(done / total, 0.99)))
            with suppress(Empty):
                return ended.get(timeout=_PROGRESS_SECONDS)

    for turn in range(len(plan.bundles) + workers):
        if turn < len(plan.bundles):
            started[pending := submit(plan.bundles[turn])] = plan.bundles[turn]
            pending.add_done_callback(ended.put)
        if turn >= workers:
            (finished := next_ended()).result()
            started[finished].spent[:] = [started[finished].cost]
    tell(Progress(plan.spec.name, doing))
    return [pending.result() for pending in started]


def revise(plan: Plan, trained: Sequence[list[FinishedJob]]) -> Plan:
    """Spend more fits where they can change the answer. No clock has a say in this."""
    fits = [fit for own in trained for fit in own]
    # A blend is so near its members that the choice would nearly always stay open.
    singly = replace(plan, models=tuple(m for m in plan.models if not isinstance(m, Blend)))
    if rank_experiment(from_fits(singly, fits), ranking_only=True).settled:
        return planning.finished(plan)
    return planning.with_more_repeats(plan)


def vary(plan: Plan, as_read: Dataset, setting: Setting) -> Plan:
    """For one of the table's `alternatives`."""
    spec, dataset = structure.varied(plan.spec, as_read, plan.dataset, setting)
    dataset = replace(dataset, context=plan.dataset.context)
    return planning.alternative(plan, spec, dataset, setting)


def aggregate(
    plan: Plan, trained: Sequence[list[FinishedJob]], others: Sequence[Plan] = ()
) -> Evaluation:
    tell(Progress(plan.spec.name, SCORING))
    fits = [fit for own in trained for fit in own]
    models = {model for own in (plan, *others) for model in own.models}
    reused = [fit.result.reused for fit in fits if fit.job.model in models]
    counts = FitCounts(computed=reused.count(False), reused=reused.count(True))
    experiment = replace(from_fits(plan, fits), counts=counts)
    return _evaluation(experiment, [score_alternative(other, fits) for other in others])


def refit(plan: Plan, evaluation: Evaluation, executor: Executor) -> Evaluation:
    """Fit the model to ship, or the named one, on all rows. A failure keeps the evaluation."""
    result = evaluation.result
    if not plan.spec.save_model:
        return evaluation
    if isinstance(plan.spec.save_model, str):
        result = result.model_copy(update={"saved_name": plan.spec.save_model})
    if not (chosen := evaluation.experiment.fits.get(result.to_save or "")):
        return replace(evaluation, result=with_nothing_saved(result))
    model = chosen.model
    models = [m for m, w in model.weights.items() if w] if isinstance(model, Blend) else [model]
    jobs = [replace(plan.whole_job(m), keep_model=True, score_training=False) for m in models]
    refits = run_jobs(plan.dataset, jobs, executor, None, plan.spec.timeout)
    refitted = refits[0]
    if isinstance(model, Blend):
        refitted = saved_blend(plan.dataset, model, jobs, refits)
    counts = result.fits.model_copy(update={"computed": result.fits.computed + len(jobs)})
    result = result.model_copy(update={"fits": counts})
    if refitted.error:
        result = with_failed_refit(result, refitted.error)
    elif refitted.threshold is not None:
        result = with_saved_threshold(result, refitted.threshold)
    if not refitted.pickled_model:
        return replace(evaluation, result=result)
    from evalcore.handover.export.exporting import hand_over  # late, as few runs save a model

    dataset = plan.dataset.with_user_frame(plan.user_frame) if plan.user_frame else plan.dataset
    with importing_from([folder for own in models for folder in own.runtime.folders]):
        saved, pipeline, export = hand_over(refitted.pickled_model, plan.spec, dataset)
    result = with_saved_model(result, export)
    return replace(evaluation, result=result, pickled_model=saved, pickled_pipeline=pipeline)


def gate(evaluation: Evaluation, out: Path | None) -> Evaluation:
    release_unused()
    return replace(evaluation, result=judged(evaluation, out))


def report(evaluation: Evaluation, out: Path, executor: Executor | None = None) -> Result:
    tell(Progress(evaluation.result.name, say("writing the report")))
    release_unused()
    parts = evaluation.result, evaluation.details, evaluation.experiment, evaluation.pickles
    tell(result := publish(*parts, out, executor.map if executor else None))
    return result


def _evaluation(experiment: Experiment, alternatives: Sequence[Alternative] = ()) -> Evaluation:
    result, details = summarise(
        experiment, leaderboard := rank_experiment(experiment), alternatives
    )
    return Evaluation(result, details, experiment, leaderboard)


def _clues(spec: Spec, out: Path | None) -> Clues:
    logged = {
        name: GivenColumns((own,) if isinstance(own, str) else tuple(own), entry.holds, entry)
        for name, entry in spec.models.items()
        if (own := entry.column)
    }
    fitted = [open_fitted(name, e) for name, e in spec.models.items() if e.fitted is not None]
    targets = [own_target(model.estimator) for model in fitted]
    return Clues(spec.trains, logged, targets, partial(survey, out, spec.name) if out else None)
