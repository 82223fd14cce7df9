"""Underfit, good or overfit, from each model's training and held-out score."""

from collections.abc import Callable, Collection, Mapping
from typing import Literal

from evalcore.core.messages import Message, say
from evalcore.core.predictions import BASELINE
from evalcore.core.wording import number, sentences

FitQuality = Literal["underfit", "good", "overfit"]

# In skill: 0 is the baseline's score, and 1 is perfect.
_BEHIND = 0.05
_SURELY_BEHIND = 0.025  # enough, when a test shows the lead to be real
_GAP = 0.1
_KEPT = 0.25  # of its training skill: a model with no rival that keeps less is overfit
_TIMES = 1.25  # the leader's distance from a perfect score: past this, it does much better

_RESTRAIN = say("Make it simpler or regularise it more, or add rows.")
_TUNE = say("Its default settings do not suit this table: --tune searches for better ones.")
_FREE = say("Use a more flexible model, less regularisation or better features.")


def judge_fit(
    label: Message,
    perfect: float,
    train: Mapping[str, float | None],
    held_out: Mapping[str, float | None],
    beats: Callable[[str, str], bool],
    tunable: Collection[str] = (),
) -> dict[str, tuple[FitQuality, Message]]:
    """A gap alone is no fault: a model is overfit only when the gap costs it something."""
    chance = held_out.get(BASELINE)
    if chance is None or not abs(chance - perfect) > 0:
        return {}

    def skill(value: float) -> float:
        return (value - chance) / (perfect - chance)

    # A model that was trained elsewhere is not judged, but it shows what can be reached.
    reached = {n: score for n, score in held_out.items() if n != BASELINE and score is not None}
    known = {n: (seen, score) for n, score in reached.items() if (seen := train[n]) is not None}
    alone = len(reached) == 1
    judged: dict[str, tuple[FitQuality, Message]] = {
        BASELINE: ("underfit", say("It ignores the features, to show what knowing nothing scores."))
    }
    for name, (seen, unseen) in known.items():
        others = [other for other in reached if other != name] or [name]
        leader = max(others, key=lambda other: skill(reached[other]))
        best = reached[leader]
        scores = against = say(
            "{metric} is {seen} on training rows and {unseen} held out",
            metric=label,
            seen=number(seen),
            unseen=number(unseen),
        )
        if skill(best) > skill(unseen):
            against = say(
                "{scores}, while {model} reaches {best}",
                scores=scores,
                model=leader,
                best=number(best),
            )
        gap, behind = skill(seen) - skill(unseen), skill(best) - skill(unseen)
        costly = behind > (_SURELY_BEHIND if beats(leader, name) else _BEHIND)
        outdone = leader != name and min(behind, skill(best) - skill(seen)) > _BEHIND
        if outdone or (skill(seen) < _GAP and skill(unseen) < _BEHIND):
            told = say("{scores}: it misses even what it saw.", scores=against)
            judged[name] = "underfit", sentences(told, _FREE)
        elif gap > _GAP and (costly or skill(unseen) < max(_GAP, alone * _KEPT * skill(seen))):
            told = say("{scores}: it learns noise.", scores=against)
            judged[name] = "overfit", sentences(told, _TUNE if name in tunable else _RESTRAIN)
        elif costly or abs(unseen - perfect) > _TIMES * abs(best - perfect):
            told = say(
                "{scores}: it neither overfits nor underfits, but is outdone.", scores=against
            )
            judged[name] = "good", told
        else:
            advice = _for_a_good_fit(alone=alone, has_gap=gap > _GAP)
            judged[name] = "good", sentences(say("{scores}.", scores=scores), advice)
    return judged


def _for_a_good_fit(*, alone: bool, has_gap: bool) -> Message:
    if alone and has_gap:
        return say("Add a simpler model to see if it can be bettered.")
    if alone:
        return say("Add a more flexible model to see if it can be bettered.")
    if has_gap:
        return say("The gap does no harm here: no other model does much better.")
    return say("Nothing to change: no other model does much better.")
