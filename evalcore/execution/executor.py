"""The seam between planning jobs and running them."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Protocol, Self

from evalcore.core.dataset import Dataset
from evalcore.core.errors import FoldwiseError
from evalcore.core.messages import Message, say
from evalcore.fitting.jobs import Job
from evalcore.fitting.results import FoldResult

Done = Callable[[Job, FoldResult], None]


class Stopped(FoldwiseError):
    """The executor was closed while there was work to do."""

    def __init__(self, message: Message | None = None) -> None:
        super().__init__(message or say("The run was stopped before its work was done."))


class Executor(Protocol):
    """Every method may be called from any thread."""

    workers: int

    def fit(self, dataset: Dataset, jobs: Sequence[Job], timeout: float | None, done: Done) -> None:
        """Block until the jobs have ended, calling `done` in this thread as each one does.

        A job that kills its worker twice, or passes `timeout`, gives a result with an error.
        """

    def map(self, function: Callable[[Any], Any], items: Iterable[Any]) -> list[Any]:
        """Call the function on each item, in parallel on this machine."""

    def close(self) -> None:
        """Kill the workers at once. Calls that are waiting raise `Stopped`."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
