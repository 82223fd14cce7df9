"""What can fool the user of a forecast."""

from collections.abc import Iterator

from evalcore.checks.facts import Check, RunFacts
from evalcore.core.messages import Message, say
from evalcore.core.notes import Finding
from evalcore.core.predictions import BASELINE
from evalcore.core.wording import number, span
from evalcore.problems.forecasting.settings import Settings

_SHARE_OF_THE_MISS = 0.25


def biased(facts: RunFacts) -> Iterator[Finding]:
    if not (facts.leaderboard and (model := facts.leaderboard.focus)):
        return
    bias, miss = (facts.leaderboard.scores[model][name] for name in ("bias", "mae"))
    if bias.value is None or bias.low is None or bias.high is None or bias.low <= 0 <= bias.high:
        return
    if abs(bias.value) > _SHARE_OF_THE_MISS * (miss.value or 0):
        values = {"model": model, "size": number(abs(bias.value))}
        values["interval"] = span(*sorted([abs(bias.low), abs(bias.high)]))
        message = (
            say("{model} forecasts too much, by {size} on average ({interval}).", **values)
            if bias.value > 0
            else say("{model} forecasts too little, by {size} on average ({interval}).", **values)
        )
        remedy = say("Such misses add up in a plan. Look for a trend or a change that it misses.")
        yield Finding("biased_forecasts", "warning", (), message, remedy, (model,))


def _cure(facts: RunFacts, model: str) -> Message | None:
    assert facts.leaderboard and facts.choosing
    if facts.leaderboard.reported.values[BASELINE] is None:
        if Settings.of(facts.dataset.target).lag is None:
            return say("Name the history in `past_data`, or a column of forecasts in `baseline`.")
    elif not facts.leaderboard.against_baseline.useless:
        return say("Test from more origins, or plan with the baseline: it is simple and free.")
    return None


CHECKS = (Check(("biased_forecasts", "not_known", "stale_history"), biased, _cure),)
