"""The steps of a run, in order. The Prefect flow and `evaluate` both call exactly these."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from evalcore import assembly, publishing
from evalcore.diagnoses.case import Case
from evalcore.diagnoses.registry import check_muted, diagnose
from evalcore.errors import InputError, suggest
from evalcore.evaluation import Evaluation
from evalcore.evidence import Evidence, from_fits, from_predictions
from evalcore.execution.cache import FoldCache
from evalcore.execution.executor import Executor
from evalcore.execution.running import run_jobs
from evalcore.planning import Batch, Plan, make_plan
from evalcore.records import BASELINE, Dataset, Finding, FoldResult
from evalcore.report.run import write_report
from evalcore.results import DataSummary, Stored
from evalcore.spec.model import ScoreSpec, Spec
from evalcore.store.runs import open_run
from evalcore.tables.dataset import load_dataset
from evalcore.tables.predictions import load_predictions


class Inspection(Stored):
    data: DataSummary
    findings: list[Finding]


def load(spec: Spec, frame: pd.DataFrame | None = None) -> Dataset:
    check_muted(spec.mute)
    return load_dataset(spec, frame)


def inspect(spec: Spec, dataset: Dataset) -> Inspection:
    findings, _ = diagnose(Case(dataset), spec.mute)
    return Inspection(data=assembly.summarise_data(dataset), findings=findings)


def plan(spec: Spec, dataset: Dataset) -> Plan:
    _check_gated_models(spec, list(spec.models))
    return make_plan(spec, dataset)


def train(
    plan: Plan, batch: Batch, executor: Executor, cache: FoldCache | None
) -> list[FoldResult]:
    return run_jobs(plan.dataset, batch.jobs, executor, cache, plan.spec.timeout)


def assemble(plan: Plan, results: list[list[FoldResult]]) -> Evaluation:
    return _evaluation(from_fits(plan, results))


def score(spec: ScoreSpec, frame: pd.DataFrame | None = None) -> Evaluation:
    check_muted(spec.mute)
    dataset, given = load_predictions(spec, frame)
    _check_gated_models(spec, list(given))
    return _evaluation(from_predictions(spec, dataset, given))


def refit(plan: Plan, evaluation: Evaluation, executor: Executor) -> Evaluation:
    """Fit the recommended model on all rows. If that fails, the evaluation is still kept."""
    result = evaluation.result
    if not plan.spec.save_model or result.verdict.recommended is None:
        return evaluation
    model = next(model for model in plan.models if model.name == result.verdict.recommended)
    job = replace(plan.whole_job(model), keep_model=True, score_training=False)
    [fitted] = run_jobs(plan.dataset, [job], executor, None, plan.spec.timeout)
    update: dict[str, object] = {
        "fits": result.fits.model_copy(update={"computed": result.fits.computed + 1})
    }
    if fitted.error:
        error = f"The refit on all rows failed, so no model was saved: {fitted.error}"
        failed = result.models[model.name].model_copy(update={"status": "failed", "error": error})
        update["models"] = result.models | {model.name: failed}
    return replace(
        evaluation, result=result.model_copy(update=update), pickled_model=fitted.pickled_model
    )


def judge(evaluation: Evaluation, out: Path) -> Evaluation:
    return replace(evaluation, result=publishing.judge(evaluation.result, evaluation.evidence, out))


def publish(evaluation: Evaluation, out: Path, executor: Executor | None = None) -> Evaluation:
    result = publishing.publish(
        evaluation.result,
        evaluation.details,
        evaluation.evidence,
        evaluation.pickled_model,
        out,
        executor.map if executor else None,
    )
    return replace(evaluation, result=result)


def rebuild(run_dir: Path) -> Path:
    write_report(run_dir, *open_run(run_dir))
    return run_dir / "report.html"


def _evaluation(evidence: Evidence) -> Evaluation:
    result, details = assembly.assemble(evidence)
    return Evaluation(publishing.judge(result, evidence, None), details, evidence)


def _check_gated_models(spec: Spec | ScoreSpec, models: list[str]) -> None:
    for gate in spec.gates:
        if gate.model not in (None, BASELINE, *models):
            raise InputError(
                f"A gate names the model '{gate.model}'. {suggest(str(gate.model), models)}"
            )
