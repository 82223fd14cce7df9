"""A threshold that costs too much, or that cuts scores on another scale."""

from collections.abc import Iterator

from evalcore.checks.facts import Check, RunFacts
from evalcore.core.messages import say
from evalcore.core.notes import Finding
from evalcore.core.wording import number
from evalcore.problems.classification.cutoffs import Cutoffs
from evalcore.problems.classification.metrics.money import Prices


def costly_threshold(facts: RunFacts) -> Iterator[Finding]:
    experiment, leaderboard = facts.experiment, facts.leaderboard
    if not (experiment and leaderboard and (model := leaderboard.focus)):
        return
    if not (prices := Prices.of(experiment.spec)):
        return
    cost = leaderboard.scores[model]["cost"]
    cutoffs = Cutoffs.of(experiment.reported.models[model].pooled)
    if cutoffs is None or cost.low is None or experiment.spec.threshold in ("cost", "saving"):
        return
    threshold, least = cutoffs.cheapest(prices)
    if least < min(cost.low, 0.9 * (cost.value or 0)):
        message = say(
            "The mistakes of {model} cost {cost} a row, and would cost about {least} at a "
            "threshold of {threshold}.",
            model=model,
            cost=number(cost.value),
            least=number(least),
            threshold=number(threshold),
        )
        remedy = say("Set `threshold: cost`, to tune it inside each training fold.")
        if model not in experiment.fits:
            remedy = say(
                "That flatters a little, as it was picked on these rows: try {threshold} on "
                "others.",
                threshold=number(threshold),
            )
        yield Finding("costly_threshold", "warning", (), message, remedy)


def raw_threshold(facts: RunFacts) -> Iterator[Finding]:
    for name, fits in facts.fits.items():
        fit = fits.of("fold")[0]
        tested = fit.result.test
        if isinstance(fit.job.tuning.threshold, float) and tested and not tested.probabilistic:
            message = say(
                "{model} gives no probabilities, so the threshold cuts its decision scores, which "
                "are on another scale.",
                model=name,
            )
            remedy = say(
                "Tune the threshold for a metric, or wrap the model in CalibratedClassifierCV."
            )
            yield Finding("raw_threshold", "warning", (), message, remedy)


CHECKS = (
    Check(("costly_threshold",), costly_threshold),
    Check(("raw_threshold",), raw_threshold),
)
