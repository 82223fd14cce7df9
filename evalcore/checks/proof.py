"""How far the rows go to show that a model works."""

import math
from collections.abc import Iterator
from dataclasses import replace

from evalcore.checks.facts import Check, RunFacts
from evalcore.core.notes import Finding
from evalcore.core.predictions import BASELINE
from evalcore.core.target import Target
from evalcore.core.wording import count, number
from evalcore.metrics.scoring import score_one
from evalcore.problems.classification.direction import is_guess
from evalcore.resampling.units import Units
from evalcore.statistics.estimates import estimate
from evalcore.statistics.held_out import SplitPredictions
from evalcore.statistics.pairwise import PairwiseTests


def no_better_than_baseline(facts: RunFacts) -> Iterator[Finding]:
    leaderboard = facts.leaderboard
    if not leaderboard or not leaderboard.focus or leaderboard.choice:
        return
    if leaderboard.reported.values[leaderboard.focus] is not None:
        useless, label = leaderboard.against.useless, leaderboard.metric.label
        remedy = "That is not to say that they are useless: more rows or groups would tell."
        if useless:
            remedy = "Look for better features, or try other kinds of model."
        if leaderboard.focus in _reversed(facts):
            remedy = "See first to the scores that run the wrong way."
        how = "does usefully" if useless else "is shown to do"
        own = facts.spec and facts.spec.baseline
        bar = own.description if own else "giving every row the same answer"
        message = f"On {label}, no model {how} better than {bar}."
        yield Finding("no_better_than_baseline", "serious", (), message, remedy)


def reversed_scores(facts: RunFacts) -> Iterator[Finding]:
    target = facts.dataset.target
    for name, auc in _reversed(facts).items():
        assert facts.leaderboard
        positive, choice = target.classes[target.positive or 0], facts.leaderboard.choice
        chosen = choice and facts.leaderboard.scores[choice]["roc_auc"].value
        # Were our guess the other way round, it is the chosen model that would run the wrong way.
        harmless = choice and not (chosen and facts.dataset.notes.scores_chose_positive)
        yield Finding(
            "reversed_scores",
            "warning" if harmless else "serious",
            () if facts.trains else (name,),
            f"The scores of {name} run the wrong way, as higher ones go with fewer '{positive}' "
            f"rows (AUC {number(auc)}, or {number(1 - auc)} if reversed).",
            "Check which class its labels call positive."
            if facts.trains
            else f"If they are scores for '{target.classes[not target.positive]}', name that class "
            "in --positive.",
        )


def guessed_positive(facts: RunFacts) -> Iterator[Finding]:
    """Metrics such as F1 and cost rank the models otherwise for the other class."""
    dataset, target, leaderboard = facts.dataset, facts.dataset.target, facts.leaderboard
    if (
        target.positive is None
        or dataset.notes.positive_was_named
        or dataset.notes.scores_chose_positive
    ):
        return
    if not (facts.experiment and leaderboard and leaderboard.rivals and is_guess(target.classes)):
        return
    if not (choice := leaderboard.choice):
        return
    held_out, metric = facts.experiment.reported, leaderboard.metric
    other = replace(target, positive=1 - target.positive)
    turned = {name: _for_target(held, other) for name, held in held_out.models.items()}
    now, then = (score_one(metric, [own[choice].pooled]) for own in (held_out.models, turned))
    if now is None or then is None or math.isclose(now, then):
        return
    held_out = replace(held_out, dataset=replace(dataset, target=other), models=turned)
    estimates = {name: estimate(held_out, name, [metric]) for name in (choice, *leaderboard.rivals)}
    tests = PairwiseTests.of(held_out, estimates, metric, list(estimates))
    if better := [name for name in leaderboard.rivals if tests.beats(name, choice)]:
        guess, instead = target.classes[target.positive], target.classes[1 - target.positive]
        yield Finding(
            "guessed_positive",
            "serious",
            (target.name,),
            f"The choice of {choice} rests on a guess, that '{guess}' is the positive class. For "
            f"'{instead}', {better[0]} has a clearly better {metric.label}.",
            "Name the class that matters in --positive.",
        )


def few_groups(facts: RunFacts) -> Iterator[Finding]:
    leaderboard = facts.leaderboard
    if leaderboard and leaderboard.choice in leaderboard.against.only_in_their_groups:
        yield Finding(
            "few_groups",
            "serious",
            (),
            f"{leaderboard.choice} beats {facts.guessing} in each group that was tested, but the "
            f"table's {count(len(Units.among(facts.dataset)), 'group')} are too few to vouch for "
            "another.",
            "Before using it on a new group, check it on some of that group's rows.",
        )


def not_confirmed(facts: RunFacts) -> Iterator[Finding]:
    leaderboard, design = facts.leaderboard, facts.design
    if not (leaderboard and design and design.final and (model := leaderboard.choice)):
        return
    rows = f"The {count(len(design.final.test), 'test row')}"
    better = [name for name in leaderboard.rivals if leaderboard.reported.beats(name, model)]
    if leaderboard.reported.beats(BASELINE, model):
        message = (
            f"{rows} contradict validation, as {model} does worse than {facts.guessing} there."
        )
    elif better:
        message = f"{rows} contradict validation, as {better[0]} does better than {model} there."
    elif model not in leaderboard.against.shown:
        message = f"{rows} do not confirm that {model} beats {facts.guessing}."
    else:
        return
    remedy = "Test on more rows; or leave out the final test, and cross-validate on all of them."
    yield Finding("not_confirmed", "serious", (), message, remedy)


def _for_target(held: SplitPredictions, target: Target) -> SplitPredictions:
    apparent = held.apparent and replace(held.apparent, target=target)
    return SplitPredictions([replace(part, target=target) for part in held.parts], apparent)


def _reversed(facts: RunFacts) -> dict[str, float]:
    """A model that is fitted on noise can dip well below 0.5, so it must dip further."""
    if not facts.leaderboard or facts.dataset.target.problem != "binary":
        return {}
    aucs = {name: scores["roc_auc"] for name, scores in facts.leaderboard.scores.items()}
    return {
        name: auc.value
        for name, auc in aucs.items()
        if auc.value is not None and auc.high is not None
        if auc.high < (0.3 if facts.trains else 0.45)
    }


CHECKS = (
    Check(("reversed_scores",), reversed_scores),
    Check(("no_better_than_baseline",), no_better_than_baseline),
    Check(("guessed_positive",), guessed_positive),
    Check(("few_groups",), few_groups),
    Check(("not_confirmed",), not_confirmed),
)
