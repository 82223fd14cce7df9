"""Whether the order of the classes, or the size of `k`, undoes the choice."""

from collections.abc import Iterator

from evalcore.checks.facts import Check, RunFacts
from evalcore.core.messages import Message, say
from evalcore.core.notes import Finding
from evalcore.core.predictions import BASELINE
from evalcore.core.wording import number, sentences
from evalcore.problems.classification.metrics.ordered import ORDERED
from evalcore.problems.classification.metrics.top import takes_all
from evalcore.statistics.comparisons import default_margin
from evalcore.statistics.estimates import estimate
from evalcore.statistics.pairwise import PairwiseTests


def order_matters(facts: RunFacts) -> Iterator[Finding]:
    board, experiment = facts.leaderboard, facts.experiment
    if not (board and experiment and facts.dataset.target.own and (chosen := board.recommended)):
        return
    rivals = [name for name in board.order if name not in (chosen, BASELINE)]
    # One that scores better already was passed over for another reason than the order.
    rivals = [
        name for name in rivals if chosen == BASELINE or not board.reported.beats(name, chosen)
    ]
    if board.metric.name in {metric.name for metric in ORDERED} or not rivals:
        return
    held_out, names = experiment.reported, [chosen, *rivals]
    estimates = {name: estimate(held_out, name, ORDERED) for name in names}
    for metric in ORDERED:
        tests = PairwiseTests.of(held_out, estimates, metric, names)
        gains = {name: tests.gain(name, chosen) or 0 for name in rivals}
        best = max(gains, key=gains.__getitem__)
        sure = tests.surely_beats(best, chosen, len(rivals) * len(ORDERED))
        if sure and gains[best] > default_margin(estimates[chosen][metric.name]):
            message = say(
                "The order of the classes changes the choice: where a far miss counts more than a "
                "near one, {rival} is clearly better than {model} ({metric} {theirs} against "
                "{ours}).",
                rival=best,
                model=chosen,
                metric=metric.label,
                theirs=number(tests.values[best]),
                ours=number(tests.values[chosen]),
            )
            remedy = say(
                "If '{target}' is a scale, set `metric: {metric}`. If its classes are only names, "
                "put order_matters in `mute`.",
                target=facts.dataset.target.name,
                metric=metric.name,
            )
            reverses = (board.reported.gain(best, chosen) or 0) <= 0 and not experiment.spec.metric
            yield Finding(
                "order_matters", "serious" if reverses else "warning", (), message, remedy
            )
            return


def _lower_k(facts: RunFacts, model: str) -> Message | None:
    experiment = facts.experiment
    if not (experiment and (k := experiment.spec.k)):
        return None
    if not takes_all(k, experiment.reported.models[model].pooled):
        return None
    return say("Lower `k`, give it as a share such as 0.05, or use longer periods or fewer folds.")


def top_takes_all(facts: RunFacts) -> Iterator[Finding]:
    if facts.leaderboard and (remedy := _lower_k(facts, BASELINE)):
        message = sentences(
            say("Most test sets or periods are so short that `k` takes every row."),
            say("Any order of those rows scores alike at the top."),
        )
        yield Finding("top_takes_all", "warning", (), message, remedy)


OF_MANY = (Check(("order_matters",), order_matters),)
OF_TWO = (Check(("top_takes_all",), top_takes_all, cure=_lower_k),)
