"""Signs that the wrong one of two classes was taken for the positive."""

import math
from collections.abc import Iterator
from dataclasses import replace

from evalcore.checks.facts import Check, RunFacts
from evalcore.core.messages import Message, say
from evalcore.core.notes import Finding
from evalcore.core.target import Target
from evalcore.core.wording import number, sentences
from evalcore.metrics.scoring import score_one
from evalcore.problems.classification.direction import is_guess
from evalcore.statistics.estimates import estimate
from evalcore.statistics.held_out import SplitPredictions
from evalcore.statistics.pairwise import PairwiseTests


def reversed_scores(facts: RunFacts) -> Iterator[Finding]:
    positive, negative = _labels(facts.dataset.target)
    for name, auc in _reversed(facts).items():
        assert facts.leaderboard
        choice = facts.leaderboard.choice
        chosen = choice and facts.leaderboard.scores[choice]["roc_auc"].value
        # Were our guess the other way round, it is the chosen model that would run the wrong way.
        harmless = choice and not (chosen and facts.dataset.notes.scores_chose_positive)
        yield Finding(
            "reversed_scores",
            "warning" if harmless else "serious",
            () if facts.trains else (name,),
            say(
                "The scores of {model} run the wrong way, as higher ones go with fewer '{label}' "
                "rows (AUC {auc}, or {reversed} if reversed).",
                model=name,
                label=positive,
                auc=number(auc),
                reversed=number(1 - auc),
            ),
            say("Check which class its labels call positive.")
            if facts.trains
            else say(
                "If they are scores for '{label}', name that class in --positive.", label=negative
            ),
        )


def guessed_positive(facts: RunFacts) -> Iterator[Finding]:
    """Metrics such as F1 and cost rank the models otherwise for the other class."""
    dataset, target, leaderboard = facts.dataset, facts.dataset.target, facts.leaderboard
    if dataset.notes.positive_was_named or dataset.notes.scores_chose_positive:
        return
    if not (facts.experiment and leaderboard and leaderboard.rivals and is_guess(target.classes)):
        return
    if not (choice := leaderboard.choice):
        return
    held_out, metric = facts.experiment.reported, leaderboard.metric
    guess, instead = _labels(target)
    other = replace(target, positive=target.classes.index(instead))
    turned = {name: _for_target(held, other) for name, held in held_out.models.items()}
    now, then = (score_one(metric, [own[choice].pooled]) for own in (held_out.models, turned))
    if now is None or then is None or math.isclose(now, then):
        return
    held_out = replace(held_out, dataset=replace(dataset, target=other), models=turned)
    estimates = {name: estimate(held_out, name, [metric]) for name in (choice, *leaderboard.rivals)}
    tests = PairwiseTests.of(held_out, estimates, metric, list(estimates))
    if better := [name for name in leaderboard.rivals if tests.beats(name, choice)]:
        message = sentences(
            say(
                "The choice of {model} rests on a guess, that '{label}' is the positive class.",
                model=choice,
                label=guess,
            ),
            say(
                "For '{label}', {model} has a clearly better {metric}.",
                label=instead,
                model=better[0],
                metric=metric.label,
            ),
        )
        remedy = say("Name the class that matters in --positive.")
        yield Finding("guessed_positive", "serious", (target.name,), message, remedy)


def _labels(target: Target) -> tuple[str, str]:
    """The positive class, and the other."""
    assert target.positive is not None
    return target.classes[target.positive], target.classes[1 - target.positive]


def _for_target(held: SplitPredictions, target: Target) -> SplitPredictions:
    apparent = held.apparent and replace(held.apparent, target=target)
    return SplitPredictions([replace(part, target=target) for part in held.parts], apparent)


def _reversed(facts: RunFacts) -> dict[str, float]:
    """A model that is fitted on noise can dip well below 0.5, so it must dip further."""
    if not facts.leaderboard:
        return {}
    aucs = {name: scores["roc_auc"] for name, scores in facts.leaderboard.scores.items()}
    return {
        name: auc.value
        for name, auc in aucs.items()
        if auc.value is not None and auc.high is not None
        if auc.high < (0.3 if facts.trains else 0.45)
    }


def _turn_them(facts: RunFacts, model: str) -> Message | None:
    runs_backwards = model in _reversed(facts)
    return say("See first to the scores that run the wrong way.") if runs_backwards else None


CHECKS = (
    Check(("reversed_scores",), reversed_scores, cure=_turn_them),
    Check(("guessed_positive",), guessed_positive),
)
