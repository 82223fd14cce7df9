"""Several specs on one pool of workers, with or without Prefect."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

from evalcore.batch import publish_batch
from evalcore.errors import FoldwiseError
from evalcore.execution.executor import Executor, open_executor
from evalcore.results import Result
from evalcore.spec.loading import build_spec
from evalcore.store.batches import BatchEntry, BatchSummary
from foldwise.tasks.run import Run, Settings


@dataclass(frozen=True)
class Specs:
    paths: Sequence[Path]
    settings: Settings
    executor: Executor
    dask: str | None  # the executor's cluster; it overrides the specs' own

    def evaluate(self, path: Path, pipeline: Callable[[Run, Executor], Result]) -> Result:
        run = Run(build_spec(path, {"dask": self.dask}), self.settings)
        shared = run.spec.dask == self.dask
        with (
            nullcontext(self.executor)
            if shared
            else open_executor(self.settings.jobs, run.spec.dask)
        ) as executor:
            return pipeline(run, executor)

    def each(self, evaluate: Callable[[Path], Result]) -> BatchSummary:
        entries = []
        for path in self.paths:
            try:
                entries.append(BatchEntry(spec=str(path), result=evaluate(path)))
            except FoldwiseError as error:
                entries.append(BatchEntry(spec=str(path), error=str(error)))
            except Exception as error:  # noqa: BLE001 - reported, and must not cost the other specs
                entries.append(BatchEntry(spec=str(path), error=f"{type(error).__name__}: {error}"))
        return publish_batch(entries, self.settings.out)
