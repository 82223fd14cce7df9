"""The steps of evalcore as Prefect tasks. This file makes a step a task; the others hold tasks."""

import logging
from collections.abc import Callable
from functools import wraps
from typing import Any, Generic, ParamSpec, TypeVar, cast

from prefect import get_run_logger, task
from prefect.cache_policies import NO_CACHE
from prefect.futures import PrefectFuture
from prefect.states import Cancelled, Failed
from prefect.utilities.annotations import opaque
from prefect.utilities.engine import link_state_to_task_run_result

from evalcore.core.errors import FoldwiseError
from evalcore.core.messages import translate
from evalcore.core.wording import printable
from evalcore.execution.executor import Stopped

P = ParamSpec("P")
R = TypeVar("R")


class Step(Generic[P, R]):
    """A task that takes large values, and that fails without a traceback on an expected error."""

    def __init__(self, function: Callable[P, R], run_name: str) -> None:
        # The fold cache is evalcore's; Prefect's would hash the whole table for each task.
        decorate = task(
            task_run_name=run_name, cache_policy=NO_CACHE, persist_result=False, retries=0
        )
        self._task = decorate(plainly(function))

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        state = self._task(*map(_unopened, args), **kwargs, return_state=True)
        if isinstance(value := state.result(raise_on_failure=False), BaseException):
            raise value
        if state.is_failed():  # Prefect would draw no edge from it
            link_state_to_task_run_result(state, value)
        return value

    def submit(self, *args: P.args, **kwargs: P.kwargs) -> PrefectFuture[R]:
        return self._task.submit(*map(_unopened, args), **kwargs)


def failing(value: R, reason: str) -> R:
    """For a step to return: its task fails, and the flow still goes on with the value."""
    return cast(R, Failed(message=reason, data=value))


def step(run_name: str) -> Callable[[Callable[P, R]], Step[P, R]]:
    return lambda function: Step(function, run_name)


def plainly(function: Callable[P, R]) -> Callable[..., Any]:
    """An expected error becomes the state of the task or flow, with its message alone."""

    @wraps(function)
    def wrapped(*args: P.args, **kwargs: P.kwargs) -> Any:
        try:
            return function(*args, **kwargs)
        except Stopped as error:
            return Cancelled(message=str(error), data=error)
        except FoldwiseError as error:
            return Failed(message=error.mailed, data=error)

    return wrapped


def log(message: str, level: int = logging.INFO) -> None:
    get_run_logger().log(level, printable(translate(message)))


def _said_once(record: logging.LogRecord) -> bool:
    """The flow's last line gives an expected error. Prefect would repeat it, with a traceback."""
    if record.name == "prefect.task_runs":
        if record.getMessage().startswith("Task run failed with state"):
            return False
        if record.getMessage().startswith("Finished in state Failed"):
            record.msg, record.args = "Finished in state Failed", ()
    return not (record.exc_info and isinstance(record.exc_info[1], FoldwiseError))


for _logger in ("prefect.flow_runs", "prefect.task_runs"):
    logging.getLogger(_logger).addFilter(_said_once)


def _unopened(value: Any) -> Any:
    """Prefect draws an edge from the task that made the value, and does not walk through it."""
    return [*map(opaque, value)] if isinstance(value, list) else opaque(value)
