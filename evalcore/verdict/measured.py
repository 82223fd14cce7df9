"""The verdict's sentences on a model's score, and on how sure that is."""

from dataclasses import dataclass

from evalcore.core.messages import Message, say
from evalcore.core.predictions import BASELINE
from evalcore.core.target import Target
from evalcore.core.wording import number, sentences
from evalcore.formats.result import Result
from evalcore.statistics.leaderboard import Leaderboard
from evalcore.verdict.void import FAILING_LATELY, WORSE_LATELY, outage, raised


@dataclass(frozen=True)
class Measured:
    result: Result
    leaderboard: Leaderboard
    model: str
    target: Target

    def its(self) -> Message:
        """After a sentence that names the model."""
        values = {"metric": self._metric(), "score": self._score()}
        if chance := self._chance():
            return say(
                "Its {metric} is {score}, where {baseline} gives {chance}.", **values, **chance
            )
        return say("Its {metric} is {score}.", **values)

    def named(self) -> Message:
        values = {"model": self.model, "metric": self._metric(), "score": self._score()}
        if chance := self._chance():
            return say(
                "For {model}, the {metric} is {score}, where {baseline} gives {chance}.",
                **values,
                **chance,
            )
        return say("For {model}, the {metric} is {score}.", **values)

    def how_sure(self) -> Message:
        result, leaderboard = self.result, self.leaderboard
        score = result.models[self.model].metrics[result.metric]
        if raised(result, WORSE_LATELY):
            return say("That is the average of all periods, so do not expect it of the next.")
        if score.next_low is not None:
            return say(
                "That is the average so far, and the next period's should lie between {low} and "
                "{high}.",
                low=number(score.next_low),
                high=number(score.next_high),
            )
        if score.low is None:
            return say("How sure its score is cannot be measured here.")
        ends = {"low": number(score.low), "high": number(score.high)}
        chance, corrected = leaderboard.reported.values[BASELINE], leaderboard.corrected
        if chance is not None and score.low <= chance <= (score.high or 0.0):
            return say(
                "On new data, expect this score between {low} and {high}, a range that more rows "
                "or splits would narrow.",
                **ends,
            )
        flattered = corrected and abs(corrected - (score.value or 0.0)) > leaderboard.margin / 2
        if flattered and self.model == leaderboard.best:
            return say(
                "On new data, expect this score between {low} and {high}, and nearer {corrected} "
                "since it was picked as the best.",
                corrected=number(corrected),
                **ends,
            )
        return say("On new data, expect this score between {low} and {high}.", **ends)

    def _metric(self) -> Message:
        metric = self.leaderboard.metric
        if meaning := metric.explained(self.target):
            return say("{metric} ({meaning})", metric=metric.label, meaning=meaning)
        return metric.label

    def _score(self) -> str:
        """With what it is a score of, where that may surprise."""
        result = self.result
        value = number(result.shown_score(self.model, result.metric).value)
        settings = [other.setting for other in result.alternatives]
        if outage(result, self.model):
            return say("{score} with those gaps filled by the baseline", score=value)
        if raised(result, FAILING_LATELY):
            return say("{score} over all periods", score=value)
        if {"time": "none"} in settings:
            return say("{score} on later rows", score=value)
        if {"group": "none"} in settings:
            return say("{score} on new subjects", score=value)
        return value

    def _chance(self) -> dict[str, str]:
        if (value := self.result.shown_score(BASELINE, self.result.metric).value) is None:
            return {}
        return {"baseline": self.result.method.baseline or say("guessing"), "chance": number(value)}


def without_labels(result: Result, model: str) -> Message:
    opening = say(
        "No row has a '{target}' yet, so no score is measured.", target=result.data.target
    )
    drifts = (
        say("The largest drift is in '{column}', where {shift}.", column=d.column, shift=d.message)
        for d in result.drift[:1]
    )
    return sentences(opening, _estimated(result, model), *drifts)


def _estimated(result: Result, model: str) -> Message | None:
    latest = result.periods[-1]
    if not (score := latest.estimated.get(model, {}).get(result.metric)):
        return None
    if score.value is None:
        return say("No estimate for {model} is given: {why}.", model=model, why=score.reason)
    value = number(score.value)
    return say(
        "From its own probabilities, the {metric} of {model} is estimated at {score}; an estimate "
        "cannot see a change in how the target depends on the features.",
        metric=result.metric_info[result.metric].label,
        model=model,
        score=say("{score} for {period}", score=value, period=latest.period)
        if result.periods[1:]
        else value,
    )
