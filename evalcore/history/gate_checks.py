"""What a gate's checks find, and the one message that they make together."""

from collections.abc import Sequence
from typing import NamedTuple

from evalcore.core.messages import Message, say
from evalcore.core.wording import clauses, number, sentences
from evalcore.formats.changes import GateResult
from evalcore.formats.result import Result
from evalcore.store.references import score_of


class GateCheck(NamedTuple):
    passed: bool
    reason: Message  # to follow "The AUC of live is 0.812:"
    model: str | None = None  # where it is not the gate's own
    unchecked: bool = False
    note: Message | None = None  # whole sentences, to follow all the reasons


def summed_up(checks: Sequence[GateCheck], result: Result, model: str, metric: str) -> GateResult:
    """A gate that fails tells only of what failed."""
    passed = all(check.passed for check in checks)
    telling = [check for check in checks if check.passed == passed]
    reasons: dict[str, list[Message]] = {}
    for check in telling:
        reasons.setdefault(check.model or model, []).append(check.reason)
    scores = (
        say(
            "The {metric} of {model} is {value}: {reasons}.",
            metric=result.metric_info[metric].label,
            model=name,
            value=number(score.value if (score := score_of(result, name, metric)) else None),
            reasons=clauses(*own),
        )
        for name, own in reasons.items()
    )
    return GateResult(
        metric=metric,
        model=next(iter(reasons)),
        passed=passed,
        message=sentences(*scores, *dict.fromkeys(check.note for check in telling)),
        unchecked=passed and any(check.unchecked for check in checks),
    )
