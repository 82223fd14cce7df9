"""Underfit, good or overfit, from each model's training and held-out score."""

from collections.abc import Callable, Collection, Mapping
from typing import Literal

from evalcore.core.predictions import BASELINE
from evalcore.core.wording import number

FitQuality = Literal["underfit", "good", "overfit"]

# In skill: 0 is the baseline's score, and 1 is perfect.
_BEHIND = 0.05
_SURELY_BEHIND = 0.025  # enough, when a test shows the lead to be real
_GAP = 0.1
_TIMES = 1.25  # the leader's distance from a perfect score: past this, it does much better

_RESTRAIN = "Make it simpler or regularise it more, or add rows."
_TUNE = "Its default settings do not suit this table: --tune searches for better ones."
_FREE = "Use a more flexible model, less regularisation or better features."


def judge_fit(
    label: str,
    perfect: float,
    train: Mapping[str, float | None],
    held_out: Mapping[str, float | None],
    beats: Callable[[str, str], bool],
    tunable: Collection[str] = (),
) -> dict[str, tuple[FitQuality, str]]:
    """A gap alone is no fault: a model is overfit only when the gap costs it something."""
    chance = held_out.get(BASELINE)
    if chance is None or not abs(chance - perfect) > 0:
        return {}

    def skill(value: float) -> float:
        return (value - chance) / (perfect - chance)

    known = {
        name: (seen, unseen)
        for name, unseen in held_out.items()
        if name != BASELINE and unseen is not None and (seen := train[name]) is not None
    }
    judged: dict[str, tuple[FitQuality, str]] = {
        BASELINE: ("underfit", "It ignores the features, to show what knowing nothing scores.")
    }
    for name, (seen, unseen) in known.items():
        others = [other for other in known if other != name] or [name]
        leader = max(others, key=lambda other: skill(known[other][1]))
        best = known[leader][1]
        scores = f"{label} is {number(seen)} on training rows and {number(unseen)} held out"
        rival = f", while {leader} reaches {number(best)}" if skill(best) > skill(unseen) else ""
        gap, behind = skill(seen) - skill(unseen), skill(best) - skill(unseen)
        costly = behind > (_SURELY_BEHIND if beats(leader, name) else _BEHIND)
        outdone = leader != name and min(behind, skill(best) - skill(seen)) > _BEHIND
        if outdone or (skill(seen) < _GAP and skill(unseen) < _BEHIND):
            judged[name] = "underfit", f"{scores}{rival}: it misses even what it saw. {_FREE}"
        elif gap > _GAP and (costly or skill(unseen) < _GAP):
            remedy = _TUNE if name in tunable else _RESTRAIN
            judged[name] = "overfit", f"{scores}{rival}: it learns noise. {remedy}"
        elif costly or abs(unseen - perfect) > _TIMES * abs(best - perfect):
            judged[name] = (
                "good",
                f"{scores}{rival}: it neither overfits nor underfits, but is outdone.",
            )
        elif len(known) == 1:
            other = "simpler" if gap > _GAP else "more flexible"
            judged[name] = (
                "good",
                f"{scores}. Add a {other} model to see if it can be bettered.",
            )
        else:
            harmless = "The gap does no harm here: " if gap > _GAP else "Nothing to change: "
            judged[name] = "good", f"{scores}. {harmless}no other model does much better."
    return judged
