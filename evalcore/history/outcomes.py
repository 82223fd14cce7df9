"""What a gate's checks find, and the one message that they make together."""

from collections.abc import Sequence
from typing import NamedTuple

from evalcore.core.messages import Message, say
from evalcore.core.wording import clauses, number, sentences
from evalcore.formats.result import GateResult, Result
from evalcore.store.references import score_of


class Outcome(NamedTuple):
    passed: bool
    reason: Message  # to follow "The AUC of live is 0.812:"
    model: str | None = None  # where it is not the gate's own
    unchecked: bool = False
    note: Message | None = None  # whole sentences, to follow all the reasons


def summed_up(outcomes: Sequence[Outcome], result: Result, model: str, metric: str) -> GateResult:
    """A gate that fails tells only of what failed."""
    passed = all(outcome.passed for outcome in outcomes)
    telling = [outcome for outcome in outcomes if outcome.passed == passed]
    reasons: dict[str, list[Message]] = {}
    for outcome in telling:
        reasons.setdefault(outcome.model or model, []).append(outcome.reason)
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
        message=sentences(*scores, *dict.fromkeys(outcome.note for outcome in telling)),
        unchecked=passed and any(outcome.unchecked for outcome in outcomes),
    )
