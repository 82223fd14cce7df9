"""The `evaluate` flow. Its signature and docstring are the run form in the Prefect UI."""

from pathlib import Path
from typing import Any

from evalcore.execution.cache import FoldCache
from evalcore.execution.executor import Executor
from evalcore.fitting.plan import Plan
from evalcore.fitting.results import FinishedJob
from evalcore.formats.result import Result
from evalcore.locale.languages import in_language
from evalcore.pipeline.events import listening
from evalcore.pipeline.steps import train_each
from evalcore.pipeline.workers import workers_for
from evalcore.spec.loading import build_spec
from evalcore.spec.model import Spec
from evalcore.store.remote import place
from foldwise.flows.form import (
    LanguageMenu,
    MethodMenu,
    MetricMenu,
    ModelMenu,
    ProblemMenu,
    chosen,
    filled,
)
from foldwise.flows.server.artifacts import ProgressArtifact
from foldwise.flows.server.recording import attempt, conclude, flow
from foldwise.tasks.aggregate import aggregate
from foldwise.tasks.prepare import load, revise, split, study, vary
from foldwise.tasks.report import gate, report
from foldwise.tasks.train import refit, train


@flow
def evaluate(
    source: str,
    target: str = "",
    *,
    models: list[ModelMenu] = [],  # noqa: B006
    tune: bool = False,
    drop: str = "",
    group: str = "",
    time: str = "",
    metric: MetricMenu = "default",
    problem: ProblemMenu = "default",
    positive: str = "",
    method: MethodMenu = "default",
    folds: int = 0,
    name: str = "",
    options: dict[str, Any] = {},  # noqa: B006
    dask: str = "",
    jobs: int = 0,
    cache: bool = True,
    out: str = "reports",
    language: LanguageMenu = "default",
) -> dict[str, Any]:
    """Evaluate models on a table, and write the report.

    Args:
        source: A table or a spec (.yaml) in the workspace, such as data/wine.csv; or a URL.
            Fields that are left blank, 0 or "default" keep what the spec says.
        target: The column to predict; or several, with commas between them. Needed for a table.
        models: The models to compare. Default: a few that suit the kind of problem.
        tune: Give each model a search for its best settings. It takes many times as long.
        drop: Columns to leave out, with commas between them.
        group: A column of subjects, such as patients. Each is kept on one side of every split.
            Default: foldwise looks for one; "none" says that the rows are independent.
        time: A column that orders the rows in time. Models are then tested on later rows.
            Default: foldwise looks for one; "none" says that there is no such order.
        metric: The metric that ranks the models. Default: by the kind of problem.
        problem: The kind of problem. Default: inferred from the target.
        positive: The positive class. Default: 1, true, yes and the like; else the rarer class.
        method: How to split the rows. Default: picked by the table's size.
        folds: The number of folds. 0 keeps the default.
        name: The name that history and gates go by. Default: the file's stem.
        language: The language of the report: en, or zh for Chinese. Default: en.
        options: Any other keys of a spec, such as {"weight": "exposure", "repeats": 5}.
            A forecast takes "horizon" here, a ranking "rank_within", and a time to event "event".
        dask: A Dask scheduler's address, or "local". Default: worker processes.
        jobs: The number of worker processes. 0 uses every core.
        cache: Reuse folds that were fitted before.
        out: The folder that reports go to, or an address such as s3://bucket/reports.
    """
    overrides = (
        options
        | filled(target=target, models=models, positive=positive, drop=drop)
        | filled(folds=folds, name=name, dask=dask, tune=tune, group=group, time=time)
        | chosen(method=method, metric=metric, problem=problem, language=language)
    )
    reports = place(out)
    with attempt(source, overrides, reports):
        spec = build_spec(source.strip(), overrides)
        result = run_tasks(spec, reports, jobs, FoldCache.of(reports) if cache else None)
    return conclude(result)


def run_tasks(spec: Spec, reports: Path, jobs: int = 0, cache: FoldCache | None = None) -> Result:
    """evalcore/pipeline/driver.py calls the same steps in the same order, with no Prefect."""
    with in_language(spec.language), workers_for(spec, jobs or None) as executor:
        as_read = load(spec, reports)
        plan = split(spec, study(spec, as_read))
        with listening(ProgressArtifact(spec.name)):
            trained = _train(plan, executor, cache)
            while plan.provisional:  # the fits so far may call for more
                plan = revise(plan, trained)
                trained += _train(plan, executor, cache)
            others = [vary(plan, as_read, setting) for setting in plan.dataset.notes.alternatives]
            for other in others:  # such as shuffled folds, to show what those would claim
                trained += _train(other, executor, cache)
        evaluation = refit(plan, aggregate(plan, trained, others), executor)
        return report(gate(evaluation, reports), reports, executor)


def _train(plan: Plan, executor: Executor, cache: FoldCache | None) -> list[list[FinishedJob]]:
    """A `train` task for each bundle of the plan, in parallel."""
    return train_each(plan, executor.workers, lambda b: train.submit(plan, b, executor, cache))
