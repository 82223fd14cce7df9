"""How far the rows go to show that a model works."""

from collections.abc import Iterator

from evalcore.analysis.diagnoses.case import Case, Check
from evalcore.records import BASELINE, Finding
from evalcore.resampling.units import Units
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
        positive = target.classes[target.positive or 0]
        yield Finding(
            "reversed_scores",
            "warning" if case.appraisal and case.appraisal.choice else "serious",
            () if case.trains else (name,),
            f"The scores of {name} run the wrong way, as higher ones go with fewer '{positive}' "
            f"rows (AUC {number(auc)}, or {number(1 - auc)} if reversed).",
            "Check which class its labels call positive."
            if case.trains
            else f"If they are scores for '{target.classes[not target.positive]}', name that class "
            "in --positive.",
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
    Check(("few_groups",), few_groups),
    Check(("not_confirmed",), not_confirmed),
)
