"""What a run tells whoever is watching. A flow's parameters cannot carry a listener."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from evalcore.core.dataset import Dataset
from evalcore.core.messages import Message, say
from evalcore.formats.batch import BatchSummary
from evalcore.formats.result import Result
from evalcore.resampling.design import Design

SCORING = say("scoring")


@dataclass(frozen=True)
class Progress:
    name: str
    doing: Message
    trained: float = 1.0  # the share of the fits that is done


Event = Dataset | Design | Progress | Result | BatchSummary
Listener = Callable[[Event], None]

_listeners: ContextVar[tuple[Listener, ...]] = ContextVar("listeners", default=())


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    token = _listeners.set((*_listeners.get(), listener))
    try:
        yield
    finally:
        _listeners.reset(token)


def tell(event: Event) -> None:
    for listener in _listeners.get():
        listener(event)
