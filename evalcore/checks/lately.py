"""A model whose good earlier periods hide a bad latest one."""

from collections.abc import Iterator

from evalcore.analysis.latest import NOT_OVER, Latest, fell, recent_periods
from evalcore.checks.facts import Check, RunFacts
from evalcore.core.messages import say
from evalcore.core.notes import Finding
from evalcore.core.predictions import BASELINE
from evalcore.core.wording import number, sentences, span
from evalcore.verdict.void import FAILING_LATELY, WORSE_LATELY

_SHARE_OF_THE_LEAD, _SHARE_OF_A_LOSS = 0.2, 0.25  # a smaller fall is for a gate to judge


def worse_lately(facts: RunFacts) -> Iterator[Finding]:
    experiment, leaderboard = facts.experiment, facts.leaderboard
    if not (experiment and leaderboard and (model := leaderboard.choice)):
        return
    periods = recent_periods(experiment, leaderboard.metric, model)
    found = (_fall(facts, period, model) for period in periods)
    yield from sorted(filter(None, found), key=lambda own: own.code != FAILING_LATELY)[:1]


def _fall(facts: RunFacts, latest: Latest, model: str) -> Finding | None:
    experiment, leaderboard, metric = facts.experiment, facts.leaderboard, latest.metric
    assert experiment and leaderboard
    earlier, now = latest.scores(model)
    if earlier.value is None or now.value is None:
        return None
    matters = _SHARE_OF_THE_LEAD * (leaderboard.reported.gain(model, BASELINE) or 0)
    if metric.shape == "loss":
        matters = min(matters, _SHARE_OF_A_LOSS * abs(earlier.value - metric.perfect))
    worse = fell(earlier, now, metric.sign, experiment.spec.margin or matters)
    # A lead also shrinks when the baseline has a good period, which is no fault of the model.
    behind = (latest.lead(model, BASELINE).high or 0) < 0
    failing = behind or (worse and latest.lost_its_lead(model, BASELINE))
    if not (worse or failing):
        return None
    values = {
        "period": latest.name,
        "metric": metric.label,
        "model": model,
        "now": number(now.value),
        "interval": span(now.low, now.high),
        "before": number(earlier.value),
    }
    if failing:
        message = say(
            "In {period}, the {metric} of {model} is {now} ({interval}), against {before} before, "
            "and it is not shown to beat {baseline}.",
            baseline=facts.guessing,
            **values,
        )
    else:
        message = say(
            "In {period}, the {metric} of {model} is {now} ({interval}), against {before} before.",
            **values,
        )
    ahead = (name for name in leaderboard.rivals if (latest.lead(name, model).low or 0) > 0)
    if rival := next(ahead, None):
        message = sentences(message, say("There, {rival} does clearly better.", rival=rival))
    message = sentences(message, NOT_OVER) if latest.superseded else message
    remedy = say(
        "Look for what changed then: the inputs, the labels, or the model itself. If the world "
        "has changed, train again on recent rows."
    )
    return Finding(
        FAILING_LATELY if failing else WORSE_LATELY, "serious", (), message, remedy, (model,)
    )


CHECKS = (Check((FAILING_LATELY, WORSE_LATELY), worse_lately),)
