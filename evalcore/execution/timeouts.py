"""A model that lacks one split has no score, so once a fold times out its other fits are no use."""

from weakref import WeakSet

from evalcore.core.messages import Message, say
from evalcore.fitting.jobs import FitJob, Job
from evalcore.fitting.results import FoldResult
from evalcore.models.model import Model

# By identity, and each plan has models of its own, so one run never stops another's.
_given_up: WeakSet[Model] = WeakSet()


def why_stopped(timeout: float) -> Message:
    return say(
        "It passed the timeout of {seconds:g} s and was stopped. Raise `timeout`, or make the "
        "model cheaper.",
        seconds=timeout,
    )


def too_slow(timeout: float, seconds: float = 0.0) -> FoldResult:
    return FoldResult(error=why_stopped(timeout), timed_out=True, seconds=seconds)


def give_up(job: Job) -> None:
    if isinstance(job, FitJob) and job.role == "fold":
        _given_up.add(job.model)


def is_given_up(job: Job) -> bool:
    return job.model in _given_up
