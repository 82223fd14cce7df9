"""When a model's score says nothing of new rows. No gate passes on it, and no verdict ships it."""

from dataclasses import dataclass

from evalcore.core.notes import Finding
from evalcore.core.wording import quoted
from evalcore.formats.result import Result


@dataclass(frozen=True)
class Void:
    finding: Finding
    message: str  # whole sentences: why, and how to settle it


def void(result: Result, model: str | None) -> Void | None:
    """A muted finding is not in the result, so muting one settles it."""
    if model not in result.models:
        return None
    for finding in (finding for finding in result.findings if finding.severity == "serious"):
        rule = _RULES.get(finding.code)
        if message := rule and rule(result, model, finding):
            return Void(finding, message)
    return None


def _leak(result: Result, model: str, finding: Finding) -> str | None:
    given = result.models[model].features or result.data.features
    suspects = [name for name in finding.columns if name in given]
    if not (suspects and _was_trained(result, model)):
        return None
    return (
        f"The score of {model} is void: it is trained on {quoted(suspects)}, which may give "
        f"'{result.data.target}' away. List in `drop` what is only known after the outcome, or "
        f"else put {finding.code} in `mute`."
    )


def _seen(result: Result, model: str, finding: Finding) -> str | None:
    if model not in finding.models:
        return None
    return (
        f"The score of {model} is void: it is tested on rows that it was trained on. Test it on "
        f"other rows or, if these are new to it, put {finding.code} in `mute`."
    )


def _was_trained(result: Result, model: str) -> bool:
    """In this run: no other model has a score on its training rows."""
    return any(score.train is not None for score in result.models[model].metrics.values())


_RULES = {"target_leak": _leak, "seen_rows": _seen}
