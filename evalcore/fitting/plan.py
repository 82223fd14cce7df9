"""What is to be trained: jobs, grouped into bundles that share their training rows."""

from dataclasses import dataclass, field, replace

import numpy as np

from evalcore.core.dataset import Dataset, UserFrame
from evalcore.core.notes import Setting
from evalcore.core.predictions import BASELINE, LOW
from evalcore.core.splits import Split
from evalcore.fitting.jobs import FitJob, Job, Role, Tuning
from evalcore.models.model import Blend, FittedModel, TrainedModel
from evalcore.resampling.design import Design
from evalcore.spec.measures import Measures
from evalcore.spec.model import Spec


@dataclass(frozen=True, eq=False)
class Bundle:
    """The jobs of one `train` task."""

    label: str
    jobs: tuple[Job, ...]
    spent: list[float] = field(default_factory=list)  # the cost of each fit so far, for progress
    verb: str = "train"  # with the label, it names the task

    @property
    def cost(self) -> float:
        return sum(job.cost for job in self.jobs)


@dataclass(frozen=True, eq=False)
class Plan:
    spec: Spec
    dataset: Dataset
    design: Design
    measures: Measures
    models: tuple[TrainedModel, ...]  # those that are trained
    fitted: tuple[FittedModel, ...] = ()
    bundles: tuple[Bundle, ...] = ()  # those that are yet to be trained
    setting: Setting = field(default_factory=dict)  # of an alternative to the run itself
    user_frame: UserFrame | None = None  # whole, where workers get only its index

    @property
    def provisional(self) -> bool:
        """Whether its fits may show that more are needed."""
        return bool(self.design.more_repeats)

    def job(self, model: TrainedModel, split: Split) -> FitJob:
        threshold = self.measures.threshold
        if model.name == BASELINE and isinstance(threshold, float):
            threshold = None  # it keeps its one answer; a tuned threshold finds the best one
        timed = self.design.chronological or self.dataset.roles.times is not None
        gap = (self.spec.gap or 0) if timed else None
        rankings, target = self.measures.rankings, self.dataset.target
        bounded: tuple[Role, ...] = ("fold", "whole")
        if LOW in rankings[0].needs:  # intervals come after the search, and curves need them too
            rankings = tuple(map(self.measures.named, target.kind.scoring.featured.ranking))
            bounded += ("learning", "validation")
        bounded = bounded if target.coverage and model.name != BASELINE else ()
        tuning = Tuning(rankings, self.spec.inner_folds, gap, threshold)
        as_of = self.dataset.moment_of(split)
        return FitJob(model, split, self.spec.seed, tuning, bounded_roles=bounded, as_of=as_of)

    def whole_job(self, model: TrainedModel) -> FitJob:
        return replace(self.job(model, Split(np.empty(0, int), len(self.dataset))), role="whole")

    @property
    def working(self) -> list[TrainedModel]:
        """The costliest first, so that a bundle never ends on its longest fit."""
        models = (m for m in self.models if m.error is None and not isinstance(m, Blend))
        return sorted(models, key=lambda m: -m.cost)

    @property
    def rivals(self) -> list[TrainedModel]:
        return [model for model in self.working if model.name != BASELINE]
