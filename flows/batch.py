"""The `batch` flow. Its signature and docstring are the run form in the Prefect UI."""

from pathlib import Path
from typing import Any

from evalcore.batch import find_specs, run_batch
from evalcore.formats.result import Result
from evalcore.pipeline.workers import workers
from evalcore.store.remote import place
from foldwise.flows.evaluate import evaluate
from foldwise.flows.form import LanguageMenu, chosen
from foldwise.flows.server.recording import FailedOutcome, conclude, flow


@flow
def batch(
    specs: list[str],
    dask: str = "",
    jobs: int = 0,
    cache: bool = True,
    out: str = "reports",
    language: LanguageMenu = "default",
) -> dict[str, Any]:
    """Evaluate several specs on one pool of workers, and write an index of them.

    Args:
        specs: Spec files, or folders of them, in the workspace.
        language: The language of the reports: en, or zh for Chinese. Default: each spec's own.
        dask: A Dask scheduler's address, or "local". Default: worker processes.
        jobs: The number of worker processes. 0 uses every core.
        cache: Reuse folds that were fitted before.
        out: The folder that reports go to.
    """

    def subflow(spec: Path) -> Result:
        try:
            outcome: object = evaluate(
                str(spec), dask=dask, jobs=jobs, cache=cache, out=out, language=language
            )
        except FailedOutcome as failed:
            outcome = failed.outcome
        return Result.model_validate(outcome)

    paths = find_specs(specs)
    with workers(jobs or None, dask or None):
        summary = run_batch(paths, subflow, place(out), **chosen(language=language))
    return conclude(summary)
