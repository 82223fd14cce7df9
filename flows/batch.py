"""The `batch` flow. Its signature and docstring are the run form in the Prefect UI."""

from pathlib import Path
from typing import Any

from prefect import flow
from prefect.runtime import flow_run

from evalcore.batch import find_specs
from evalcore.execution.executor import open_executor
from evalcore.store.batches import BatchSummary
from evalcore.wording import listing
from foldwise.flows import pipeline, recorded
from foldwise.flows.batching import Specs
from foldwise.tasks.run import Settings


def _run_name() -> str:
    return f"batch of {listing(map(pipeline.name_of, flow_run.parameters['specs']), most=3)}"


@flow(flow_run_name=_run_name, persist_result=False)
def batch(
    specs: list[str], dask: str = "", jobs: int = 0, cache: bool = True, out: str = "reports"
) -> Any:
    """Evaluate several specs on one pool of workers, and write an index of them.

    Args:
        specs: Spec files, or folders of them, in the workspace.
        dask: A Dask scheduler's address, or "local". Default: worker processes.
        jobs: The number of worker processes. 0 uses every core.
        cache: Reuse folds that were fitted before.
        out: The folder that reports go to.
    """

    def work() -> BatchSummary:
        paths, settings = find_specs([*map(Path, specs)]), Settings(Path(out), jobs or None, cache)
        with open_executor(settings.jobs, dask or None) as executor:
            return recorded.subflows(Specs(paths, settings, executor, dask or None))

    return pipeline.settle(work)
