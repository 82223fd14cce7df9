"""A model whose good earlier periods hide a bad latest one."""

from collections.abc import Iterator

from evalcore.analysis.latest import fell, latest_period
from evalcore.checks.facts import Check, RunFacts
from evalcore.core.notes import Finding
from evalcore.core.predictions import BASELINE
from evalcore.core.wording import number, span
from evalcore.verdict.void import FAILING_LATELY, WORSE_LATELY

_SHARE_OF_THE_LEAD, _SHARE_OF_A_LOSS = 0.2, 0.25  # a smaller fall is for a gate to judge


def worse_lately(facts: RunFacts) -> Iterator[Finding]:
    experiment, leaderboard = facts.experiment, facts.leaderboard
    if not (experiment and leaderboard and (model := leaderboard.choice)):
        return
    if not (latest := latest_period(experiment, metric := leaderboard.metric, model)):
        return
    earlier, now = latest.scores(model)
    if earlier.value is None or now.value is None:
        return
    matters = _SHARE_OF_THE_LEAD * (leaderboard.reported.gain(model, BASELINE) or 0)
    if metric.shape == "loss":
        matters = min(matters, _SHARE_OF_A_LOSS * abs(earlier.value - metric.perfect))
    worse = fell(earlier, now, metric.sign, experiment.spec.margin or matters)
    # A lead also shrinks when the baseline has a good period, which is no fault of the model.
    behind = (latest.lead(model, BASELINE).high or 0) < 0
    failing = behind or (worse and latest.lost_its_lead(model, BASELINE))
    if not (worse or failing):
        return
    scores = (
        f"the {metric.label} of {model} is {number(now.value)} ({span(now.low, now.high)}), "
        f"against {number(earlier.value)} before"
    )
    message = f"In {latest.name}, {scores}."
    if failing:
        message = f"In {latest.name}, {scores}, and it is not shown to beat {facts.guessing}."
    for rival in [name for name in leaderboard.rivals if (latest.lead(name, model).low or 0) > 0][
        :1
    ]:
        message += f" There, {rival} does clearly better."
    yield Finding(
        FAILING_LATELY if failing else WORSE_LATELY,
        "serious",
        (),
        message,
        "Look for what changed then: the inputs, the labels, or the model itself. If the world "
        "has changed, train again on recent rows.",
        (model,),
    )


CHECKS = (Check((FAILING_LATELY, WORSE_LATELY), worse_lately),)
