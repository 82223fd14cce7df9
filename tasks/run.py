"""One evaluation in hand. Imports no Prefect, so that bad input is refused before any server."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from evalcore import steps
from evalcore.evaluation import Evaluation
from evalcore.execution.cache import FoldCache
from evalcore.planning import Batch, Plan
from evalcore.records import Dataset
from evalcore.spec.model import ScoreSpec, Spec


@dataclass(frozen=True)
class Settings:
    """How to run, as opposed to what: none of these changes a number."""

    out: Path
    jobs: int | None = None
    cache: bool = True
    # Told what is going on, and the share of the fits that is done.
    progress: Callable[[str, float], None] = lambda doing, share: None


@dataclass(frozen=True)
class Run:
    """The command reads and plans before the flow starts; the tasks then find that work done."""

    spec: Spec
    settings: Settings

    @cached_property
    def dataset(self) -> Dataset:
        return steps.load(self.spec)

    @cached_property
    def plan(self) -> Plan:
        return steps.plan(self.spec, self.dataset)

    @cached_property
    def cache(self) -> FoldCache | None:
        return FoldCache(self.settings.out) if self.settings.cache else None

    @cached_property
    def _cost(self) -> float:
        return sum(job.cost for batch in self.plan.batches for job in batch.jobs)

    def share_of(self, batch: Batch) -> float:
        return sum(job.cost for job in batch.jobs) / self._cost

    def tell(self, doing: str, share: float = 1.0) -> None:
        self.settings.progress(f"{self.spec.name}: {doing}", share)


@dataclass(frozen=True)
class Scoring:
    spec: ScoreSpec
    settings: Settings

    @cached_property
    def evaluation(self) -> Evaluation:
        return steps.score(self.spec)
