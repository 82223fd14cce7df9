"""What fits give back."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from evalcore.core.arrays import Array
from evalcore.core.dataset import RowSetName
from evalcore.core.errors import message_of
from evalcore.core.messages import Message, say, verbatim
from evalcore.core.predictions import Predictions, Threshold
from evalcore.fitting.jobs import AskJob, FitJob, Job, Role

if TYPE_CHECKING:
    from evalcore.fitting.unfamiliar import Unfamiliar
    from evalcore.models.model import TrainedModel


@dataclass(frozen=True)
class Trial:
    """One candidate of a search, scored inside a training fold."""

    params: dict[str, Any]  # JSON values
    train: float | None  # these two over the inner folds that every candidate ran
    validation: float | None
    dropped: int | None = None  # after how many inner folds a race dropped it


@dataclass(frozen=True)
class FitWarning:
    code: Literal["convergence", "setting_failed", "no_intervals"]  # of the finding it becomes
    message: Message


@dataclass(frozen=True, eq=False)
class FoldResult:
    """What one fit gave. With an error, it holds no predictions."""

    test: Predictions | None = None
    train: Predictions | None = None
    probe: Predictions | None = None
    inner: Predictions | None = None  # held out inside the training rows, to size intervals
    shorter: Sequence[FoldResult] = ()  # for each of the job's `fewer_rounds`
    unpermuted: Predictions | None = None  # some test rows, and then the same rows ...
    permuted: Mapping[str, Predictions] = field(default_factory=dict)  # with a column shuffled
    effects: Mapping[str, Predictions] = field(default_factory=dict)  # see effects.py
    chosen: dict[str, Any] = field(default_factory=dict)  # JSON values
    trials: Sequence[Trial] = ()
    threshold: Threshold | None = None
    warnings: Sequence[FitWarning] = ()
    rounds: int | None = None  # at which early stopping ended
    unused: Sequence[str] = ()  # columns that the model's own column transformers drop
    answers: Mapping[RowSetName, Predictions] = field(default_factory=dict)  # of a fitted model
    seen: Array | None = None  # whether it was trained on each labelled row
    unfamiliar: Sequence[Unfamiliar] = ()  # cells that a fitted model could make nothing of
    code: Mapping[str, str] = field(default_factory=dict)  # files that ran -> their fingerprints
    seconds: float = 0.0
    error: Message | None = None
    timed_out: bool = False
    pickled_model: bytes | None = None  # only for the refit that is saved; never cached
    process: int | None = None  # the worker's pid; None when reused from the cache
    reused: bool = False

    @property
    def raised(self) -> bool:
        """The model itself gave the error, and was not killed or timed out."""
        return self.error is not None and self.process is not None


@dataclass(frozen=True, eq=False)
class Fit:
    job: FitJob
    result: FoldResult


@dataclass(frozen=True, eq=False)
class Answer:
    job: AskJob
    result: FoldResult


FinishedJob = Fit | Answer


def finished_job(job: Job, result: FoldResult) -> FinishedJob:
    return Fit(job, result) if isinstance(job, FitJob) else Answer(job, result)


@dataclass(frozen=True, eq=False)
class ModelFits:
    """Every fit of one model, in the order of their splits."""

    model: TrainedModel
    fits: Sequence[Fit]

    def of(self, role: Role) -> list[Fit]:
        return [fit for fit in self.fits if fit.job.role == role]

    def points(self, role: Role) -> dict[int, list[Fit]]:
        """The points of a curve at which every fit succeeded."""
        points = defaultdict(list)
        for fit in self.of(role):
            points[fit.job.point].append(fit)
        return {
            k: fits for k, fits in sorted(points.items()) if not any(f.result.error for f in fits)
        }


def with_its_type(error: BaseException) -> Message:
    """An error as a model's failure shows it."""
    name, words = type(error).__name__, message_of(error)
    if words is next(iter(error.args), None):
        return say("{type}: {error}", type=name, error=words)
    return verbatim(f"{name}: {error}".partition("\nStack trace:")[0][:1000])  # XGBoost's C++


def predictions_of(
    fits: Sequence[Fit], part: Literal["test", "train", "unpermuted"]
) -> list[Predictions]:
    return [found for fit in fits if (found := getattr(fit.result, part))]
