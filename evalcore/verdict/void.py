"""When a model's score says nothing of new rows. No gate passes on it, and no verdict ships it."""

from dataclasses import dataclass

from evalcore.core.messages import Message, say
from evalcore.core.notes import Finding
from evalcore.core.seam.registry import offered_by
from evalcore.core.wording import quoted
from evalcore.formats.result import Result

FAILING_LATELY, WORSE_LATELY = "failing_lately", "worse_lately"
FEWEST_ANSWERED = 0.5  # below this share of the rows, a model's score is mostly the baseline's


@dataclass(frozen=True)
class Void:
    finding: Finding
    message: Message  # why, and how to settle it


def void(result: Result, model: str | None) -> Void | None:
    """A muted finding is not in the result, so muting one settles it."""
    if model not in result.models:
        return None
    for finding in (finding for finding in result.findings if finding.severity == "serious"):
        rule = _RULES.get(finding.code)
        if message := rule and rule(result, model, finding):
            return Void(finding, message)
    return None


def share_dealt_with(result: Result, model: str) -> float:
    return result.models[model].attempted or result.models[model].answered


def outage(result: Result, model: str | None) -> Finding | None:
    if model not in result.models or share_dealt_with(result, model) >= FEWEST_ANSWERED:
        return None
    return next((f for f in result.findings if f.code == "unanswered" and model in f.models), None)


def outranked(result: Result, model: str | None) -> Finding | None:
    """Its score holds, but the table may pose another question, on which a rival is better."""
    return next((f for f in result.findings if model in f.models and offered_by(f.code)), None)


def raised(result: Result, code: str) -> Finding | None:
    return next((finding for finding in result.findings if finding.code == code), None)


def _leak(result: Result, model: str, finding: Finding) -> Message | None:
    """A logged model's columns are not known. A fitted one's are its `features`."""
    trained = _was_trained(result, model)
    given = result.models[model].features or (result.data.features if trained else ())
    if not (suspects := [name for name in finding.columns if name in given]):
        return None
    values = {"model": model, "columns": quoted(suspects), "target": result.data.target}
    if trained:
        return say(
            "The score of {model} is void: it is trained on {columns}, which may give '{target}' "
            "away. List in `drop` what is only known after the outcome, or else put target_leak in "
            "`mute`.",
            **values,
        )
    return say(
        "The score of {model} is void: it was fitted on {columns}, which may give '{target}' away. "
        "Fit it again without what is only known after the outcome, or else put target_leak in "
        "`mute`.",
        **values,
    )


def _seen(result: Result, model: str, finding: Finding) -> Message | None:
    if model not in finding.models:
        return None
    return say(
        "The score of {model} is void: it is tested on rows that it was trained on. Test it on "
        "other rows or, if these are new to it, put {code} in `mute`.",
        model=model,
        code=finding.code,
    )


def _copied(result: Result, model: str, finding: Finding) -> Message | None:
    if model not in finding.models:
        return None
    return say(
        "The score of {model} is void: its predictions may be a copy of the truth. Check the "
        "export or join that made them or, if it really makes no mistake, put {code} in `mute`.",
        model=model,
        code=finding.code,
    )


def _was_trained(result: Result, model: str) -> bool:
    """In this run: no other model has a score on its training rows."""
    return any(score.train is not None for score in result.models[model].metrics.values())


_RULES = {"target_leak": _leak, "seen_rows": _seen, "copied_truth": _copied}
