"""The errors that users see. Each gives the problem, the offending value, then the remedy."""

from collections.abc import Iterable
from difflib import get_close_matches


class FoldwiseError(Exception):
    """A failure whose message says it all, so that no traceback is needed."""

    exit_status = 1

    def __init__(self, message: str, mailed: str | None = None) -> None:
        super().__init__(message)
        # For listings, logs and alerts, which hold no cell of a single row.
        self.mailed = mailed or message


class InputError(FoldwiseError, ValueError):
    """The table, the spec or an option cannot be used as given."""

    exit_status = 2


class Terminated(KeyboardInterrupt):
    """SIGTERM. Unlike Ctrl-C, it may come from a time limit when nobody is looking."""


def suggest(wrong: str, choices: Iterable[str]) -> str:
    """The remedy for an unknown name: the nearest choice, or else a list of them."""
    by_folded = {choice.casefold(): choice for choice in choices}
    if nearest := get_close_matches(wrong.casefold(), by_folded, n=1):
        return f"Did you mean '{by_folded[nearest[0]]}'?"
    names = list(by_folded.values())
    more = f" and {len(names) - 30} more" if len(names) > 30 else ""
    return f"Choose from: {', '.join(names[:30])}{more}."
