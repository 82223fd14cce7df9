"""How far the rows go to show that a model works."""

import math
from collections.abc import Iterator
from dataclasses import replace

from evalcore.analysis.diagnoses.case import Case, Check
from evalcore.inference.estimates import estimate
from evalcore.inference.stage import HeldOut
from evalcore.inference.standing import Standing
from evalcore.metrics.scoring import score_one
from evalcore.records import BASELINE, Finding, Target
from evalcore.resampling.units import Units
from evalcore.tables.direction import is_guess
from evalcore.wording import count, number


def no_better_than_baseline(case: Case) -> Iterator[Finding]:
    appraisal = case.appraisal
    if not appraisal or not appraisal.focus or appraisal.choice:
        return
    if appraisal.reported.values[appraisal.focus] is not None:
        useless, label = appraisal.against.useless, appraisal.metric.label
        remedy = "That is not to say that they are useless: more rows or groups would tell."
        if useless:
            remedy = "Look for better features, or try other kinds of model."
        if appraisal.focus in _reversed(case):
            remedy = "See first to the scores that run the wrong way."
        how = "does usefully" if useless else "is shown to do"
        own = case.spec and case.spec.baseline
        bar = own.description if own else "giving every row the same answer"
        message = f"On {label}, no model {how} better than {bar}."
        yield Finding("no_better_than_baseline", "serious", (), message, remedy)


def reversed_scores(case: Case) -> Iterator[Finding]:
    target = case.dataset.target
    for name, auc in _reversed(case).items():
        assert case.appraisal
        positive, choice = target.classes[target.positive or 0], case.appraisal.choice
        chosen = choice and case.appraisal.scores[choice]["roc_auc"].value
        # Were our guess the other way round, it is the chosen model that would run the wrong way.
        harmless = choice and not (chosen and case.dataset.scores_chose_positive)
        yield Finding(
            "reversed_scores",
            "warning" if harmless else "serious",
            () if case.trains else (name,),
            f"The scores of {name} run the wrong way, as higher ones go with fewer '{positive}' "
            f"rows (AUC {number(auc)}, or {number(1 - auc)} if reversed).",
            "Check which class its labels call positive."
            if case.trains
            else f"If they are scores for '{target.classes[not target.positive]}', name that class "
            "in --positive.",
        )


def guessed_positive(case: Case) -> Iterator[Finding]:
    """Metrics such as F1 and cost rank the models otherwise for the other class."""
    dataset, target, appraisal = case.dataset, case.dataset.target, case.appraisal
    if target.positive is None or dataset.positive_was_named or dataset.scores_chose_positive:
        return
    if not (case.evidence and appraisal and appraisal.rivals and is_guess(target.classes)):
        return
    if not (choice := appraisal.choice):
        return
    stage, metric = case.evidence.reported, appraisal.metric
    other = replace(target, positive=1 - target.positive)
    turned = {name: _for_target(held, other) for name, held in stage.models.items()}
    now, then = (score_one(metric, [own[choice].pooled]) for own in (stage.models, turned))
    if now is None or then is None or math.isclose(now, then):
        return
    stage = replace(stage, dataset=replace(dataset, target=other), models=turned)
    estimates = {name: estimate(stage, name, [metric]) for name in (choice, *appraisal.rivals)}
    standing = Standing.of(stage, estimates, metric, list(estimates))
    if better := [name for name in appraisal.rivals if standing.beats(name, choice)]:
        guess, instead = target.classes[target.positive], target.classes[1 - target.positive]
        yield Finding(
            "guessed_positive",
            "serious",
            (target.name,),
            f"The choice of {choice} rests on a guess, that '{guess}' is the positive class. For "
            f"'{instead}', {better[0]} has a clearly better {metric.label}.",
            "Name the class that matters in --positive.",
        )


def few_groups(case: Case) -> Iterator[Finding]:
    appraisal = case.appraisal
    if appraisal and appraisal.choice in appraisal.against.only_in_their_groups:
        yield Finding(
            "few_groups",
            "serious",
            (),
            f"{appraisal.choice} beats {case.guessing} in each group that was tested, but the "
            f"table's {count(len(Units.among(case.dataset)), 'group')} are too few to vouch for "
            "another.",
            "Before using it on a new group, check it on some of that group's rows.",
        )


def not_confirmed(case: Case) -> Iterator[Finding]:
    appraisal, design = case.appraisal, case.design
    if not (appraisal and design and design.final and (model := appraisal.choice)):
        return
    rows = f"The {count(len(design.final.test), 'test row')}"
    better = [name for name in appraisal.rivals if appraisal.reported.beats(name, model)]
    if appraisal.reported.beats(BASELINE, model):
        message = f"{rows} contradict validation, as {model} does worse than {case.guessing} there."
    elif better:
        message = f"{rows} contradict validation, as {better[0]} does better than {model} there."
    elif model not in appraisal.against.shown:
        message = f"{rows} do not confirm that {model} beats {case.guessing}."
    else:
        return
    remedy = "Test on more rows; or leave out the final test, and cross-validate on all of them."
    yield Finding("not_confirmed", "serious", (), message, remedy)


def _for_target(held: HeldOut, target: Target) -> HeldOut:
    apparent = held.apparent and replace(held.apparent, target=target)
    return HeldOut([replace(part, target=target) for part in held.parts], apparent)


def _reversed(case: Case) -> dict[str, float]:
    """A model that is fitted on noise can dip well below 0.5, so it must dip further."""
    if not case.appraisal or case.dataset.target.problem != "binary":
        return {}
    aucs = {name: scores["roc_auc"] for name, scores in case.appraisal.scores.items()}
    return {
        name: auc.value
        for name, auc in aucs.items()
        if auc.value is not None and auc.high is not None
        if auc.high < (0.3 if case.trains else 0.45)
    }


CHECKS = (
    Check(("reversed_scores",), reversed_scores),
    Check(("no_better_than_baseline",), no_better_than_baseline),
    Check(("guessed_positive",), guessed_positive),
    Check(("few_groups",), few_groups),
    Check(("not_confirmed",), not_confirmed),
)
