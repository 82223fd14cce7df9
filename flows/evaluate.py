"""The `evaluate` flow. Its signature and docstring are the run form in the Prefect UI."""

from pathlib import Path
from typing import Any

from prefect import flow

from evalcore.execution.executor import open_executor
from evalcore.results import Result
from evalcore.spec.loading import build_spec
from foldwise.flows import pipeline
from foldwise.flows.form import (
    MethodChoice,
    MetricChoice,
    ModelChoice,
    ProblemChoice,
    chosen,
    filled,
)
from foldwise.tasks.run import Run, Settings


@flow(flow_run_name=pipeline.run_name, persist_result=False)
def evaluate(
    source: str,
    target: str = "",
    models: list[ModelChoice] = [],  # noqa: B006
    method: MethodChoice = "default",
    metric: MetricChoice = "default",
    problem: ProblemChoice = "default",
    positive: str = "",
    drop: str = "",
    folds: int = 0,
    name: str = "",
    options: dict[str, Any] = {},  # noqa: B006
    dask: str = "",
    jobs: int = 0,
    cache: bool = True,
    out: str = "reports",
) -> Any:
    """Evaluate models on a table, and write the report.

    Args:
        source: A table or a spec (.yaml) in the workspace, such as data/wine.csv; or a URL.
            Fields that are left blank, 0 or "default" keep what the spec says.
        target: The column to predict. Needed for a table.
        models: The models to compare. Default: linear, forest and boosting.
        method: How to split the rows. Default: picked by the table's size.
        metric: The metric that ranks the models. Default: by the kind of problem.
        problem: The kind of problem. Default: inferred from the target.
        positive: The positive class. Default: 1, true, yes and the like; else the rarer class.
        drop: Columns to leave out, with commas between them.
        folds: The number of folds. 0 keeps the default.
        name: The name that history and gates go by. Default: the file's stem.
        options: Any other keys of a spec, such as {"group": "patient", "repeats": 5}.
        dask: A Dask scheduler's address, or "local". Default: worker processes.
        jobs: The number of worker processes. 0 uses every core.
        cache: Reuse folds that were fitted before.
        out: The folder that reports go to.
    """
    overrides = (
        options
        | filled(target=target, models=models, positive=positive, drop=drop)
        | filled(folds=folds, name=name, dask=dask)
        | chosen(method=method, metric=metric, problem=problem)
    )

    def work() -> Result:
        run = Run(build_spec(source.strip(), overrides), Settings(Path(out), jobs or None, cache))
        with open_executor(run.settings.jobs, run.spec.dask) as executor:
            return pipeline.evaluate(run, executor)

    return pipeline.settle(work)
