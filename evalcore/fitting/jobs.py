"""One fit, fully described. Folds, curve points and the final refit are all such jobs."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from evalcore.core.arrays import digest
from evalcore.core.dataset import Dataset
from evalcore.core.predictions import Threshold
from evalcore.core.splits import Split
from evalcore.metrics.metric import Metric

if TYPE_CHECKING:
    import pandas as pd

    from evalcore.models.model import FittedModel, TrainedModel

Role = Literal["fold", "whole", "learning", "validation", "bias_variance", "trial"]


@dataclass(frozen=True)
class Tuning:
    """How choices are made inside a training fold."""

    metrics: tuple[Metric, ...]  # the first that is defined decides
    folds: int = 5
    gap: int | None = None  # in time, between inner training and test rows; None shuffles
    threshold: Threshold | Metric | None = None  # fixed, or tuned for a metric


@dataclass(frozen=True, eq=False)
class FitJob:
    model: TrainedModel
    split: Split
    seed: int
    tuning: Tuning
    role: Role = "fold"
    index: int = 0  # of the split, among those of its role
    point: int = 0  # on a learning or validation curve
    params: dict[str, Any] = field(default_factory=dict)  # fixed, in place of tuning
    fewer_rounds: tuple[int, ...] = ()  # to predict with as well, from the most down
    score_training: bool = True
    permute: bool = False
    probe: pd.DataFrame | None = None  # more rows to predict
    keep_model: bool = False
    bounded_roles: tuple[Role, ...] = ()  # in which its predictions get intervals
    as_of: float | None = None  # when it is trained; for a trial, when its outer fit is

    @property
    def is_bounded(self) -> bool:
        return self.role in self.bounded_roles

    @property
    def searches(self) -> bool:
        return bool(self.model.search.candidates) and not self.params

    @property
    def tuned_for(self) -> list[Metric]:
        """The metrics that its fit depends on."""
        threshold = self.tuning.threshold
        metrics = [*self.tuning.metrics] if self.searches else []
        return metrics + ([threshold] if isinstance(threshold, Metric) else [])

    @property
    def entrants(self) -> list[int]:
        """How many settings run each inner fold. A race keeps a third, and then a ninth."""
        count = len(self.model.search.candidates) if self.searches else 1
        kept = [count, max(4, math.ceil(count / 3)), max(3, math.ceil(count / 9))]
        racing = [min(count, kept[min(fold, 2)]) for fold in range(self.tuning.folds)]
        return racing if self.model.search.races else [count] * self.tuning.folds

    @property
    def runs_user_code(self) -> bool:
        return not self.model.runtime.only_sklearn or any(m.whole_weights for m in self.tuned_for)

    @property
    def cost(self) -> float:
        training = self.split.training
        rows = training if isinstance(training, int) else len(training)
        fits = 1 + len(self.fewer_rounds) + (sum(self.entrants) if self.tuned_for else 0)
        fits += self.tuning.folds * self.is_bounded
        return self.model.cost * fits * (rows + 500)


@dataclass(frozen=True, eq=False)
class AskJob:
    """A model that was fitted elsewhere is asked about every set of rows."""

    model: FittedModel
    cost: float
    runs_user_code: ClassVar[bool] = False  # that the cache must know of: it keeps no answers


Job = FitJob | AskJob


def job_key(dataset: Dataset, job: Job) -> str | None:
    """Equal keys mean equal results. None means that the job must not be cached."""
    if isinstance(job, AskJob):
        return None
    model, threshold, metrics = job.model, job.tuning.threshold, job.tuned_for
    if job.keep_model or None in (job.model.fingerprint, *(m.fingerprint for m in metrics)):
        return None
    inputs, chooses = model.inputs, bool(metrics) or threshold is not None
    return digest(
        _code_state(),
        dataset.fingerprint,
        dataset.arrangement,
        inputs.coding.depends_on(dataset.target, chooses),
        (model.fingerprint, inputs.preprocess, inputs.columns, inputs.coding, model.stops_early),
        (dataset.raw.plain_dtypes, dataset.raw.user_frame and dataset.raw.user_frame.fingerprint)
        if model.raw
        else None,
        (job.split.fingerprint, job.as_of),
        (job.seed, job.params, job.score_training, job.permute, job.probe is not None),
        [(m.name, m.fingerprint, m.higher_is_better, m.needs) for m in metrics],
        (job.tuning.folds, job.tuning.gap) if metrics or model.stops_early else None,
        (dataset.target.coverage, job.tuning.folds, job.tuning.gap) if job.is_bounded else None,
        "tuned" if isinstance(threshold, Metric) else threshold,
    )


@cache
def library_versions() -> dict[str, str]:
    return {
        name: version(name) for name in ("foldwise", "scikit-learn", "numpy", "scipy", "pandas")
    }


@cache
def _code_state() -> str:
    """Our own code counts too: it can change between two commits of one version."""
    files = sorted(Path(__file__).parents[1].rglob("*.py"))
    return digest(library_versions(), *(path.read_bytes() for path in files))
