"""Which model a run is about. The leaderboard and a stored result both go by these rules."""

from collections.abc import Sequence

from evalcore.core.predictions import BASELINE


def choice_of(recommended: str | None) -> str | None:
    """The model to ship. The baseline is recommended where no model is shown to beat it."""
    return None if recommended == BASELINE else recommended


def focus_of(recommended: str | None, champion: str | None, order: Sequence[str]) -> str | None:
    """The model that is looked at closely: the one to ship, the one in use, or the leading one."""
    models = [name for name in order if name != BASELINE]
    in_use = champion if champion in models else None
    return choice_of(recommended) or in_use or next(iter(models), None)
