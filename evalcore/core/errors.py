"""The errors that users see. Each gives the problem, the offending value, then the remedy."""

from collections.abc import Iterable
from difflib import get_close_matches

from evalcore.core.messages import Message, say, verbatim
from evalcore.core.wording import commas


class FoldwiseError(Exception):
    """A failure whose message says it all, so that no traceback is needed."""

    exit_status = 1

    def __init__(self, message: Message, mailed: Message | None = None) -> None:
        super().__init__(message)
        self.message = message
        # For listings, logs and alerts, which hold no cell of a single row.
        self.mailed = mailed or message


class InputError(FoldwiseError, ValueError):
    """The table, the spec or an option cannot be used as given."""

    exit_status = 2


class Terminated(KeyboardInterrupt):
    """SIGTERM. Unlike Ctrl-C, it may come from a time limit when nobody is looking."""


def message_of(error: BaseException) -> Message:
    """Ours, if it was raised with one; or else a library's words."""
    first = error.args[0] if len(error.args) == 1 else None
    return first if isinstance(first, Message) else verbatim(error)


def nearest(wrong: str, choices: Iterable[str]) -> str | None:
    by_folded = {choice.casefold(): choice for choice in choices}
    return next((by_folded[key] for key in get_close_matches(wrong.casefold(), by_folded, 1)), None)


def suggest(wrong: str, choices: Iterable[str]) -> Message:
    """The remedy for an unknown name: the nearest choice, or else a list of them."""
    names = list({choice.casefold(): choice for choice in choices}.values())
    if (name := nearest(wrong, names)) is not None:
        return say("Did you mean '{name}'?", name=name)
    if (more := len(names) - 30) > 0:
        return say("Choose from: {names} and {more} more.", names=commas(names[:30]), more=more)
    return say("Choose from: {names}.", names=commas(names))
