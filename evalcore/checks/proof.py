"""How far the rows go to show that a model works."""

from collections.abc import Iterator

from evalcore.checks.facts import Check, RunFacts, n_test_rows
from evalcore.core.messages import say
from evalcore.core.notes import Finding
from evalcore.core.predictions import BASELINE
from evalcore.core.wording import n_groups
from evalcore.resampling.units import Units


def no_better_than_baseline(facts: RunFacts) -> Iterator[Finding]:
    leaderboard = facts.leaderboard
    if not leaderboard or not (model := leaderboard.focus) or leaderboard.choice:
        return
    if leaderboard.reported.values[model] is None:
        return
    own = facts.experiment and facts.experiment.baseline_in_words
    if outdone := leaderboard.against_baseline.outdone.get(model):
        own = outdone[0]
    values = {
        "metric": leaderboard.metric.label,
        "baseline": own or say("giving every row the same answer"),
    }
    if leaderboard.against_baseline.useless:
        message = say("On {metric}, no model does usefully better than {baseline}.", **values)
        remedy = say("Look for better features, or try other kinds of model.")
    else:
        message = say("On {metric}, no model is shown to do better than {baseline}.", **values)
        remedy = say("Test on more rows or groups: the models are not shown to be useless either.")
    if leaderboard.reported.values[BASELINE] is None:
        message = say(
            "No model could be compared with {baseline}, which has no {metric}.", **values
        )
    checks = facts.dataset.target.kind.examining.checks
    cures = (check.cure(facts, model) for check in checks if check.cure)
    remedy = next(filter(None, cures), remedy)
    yield Finding("no_better_than_baseline", "serious", (), message, remedy)


def few_groups(facts: RunFacts) -> Iterator[Finding]:
    leaderboard = facts.leaderboard
    if leaderboard and leaderboard.choice in leaderboard.against_baseline.only_in_their_groups:
        message = say(
            "{model} beats {baseline} in each group that was tested, but the table's {groups} are "
            "too few to vouch for another.",
            model=leaderboard.choice,
            baseline=facts.guessing,
            groups=n_groups(len(Units.among(facts.dataset))),
        )
        remedy = say("Before using it on a new group, check it on some of that group's rows.")
        yield Finding("few_groups", "serious", (), message, remedy)


def not_confirmed(facts: RunFacts) -> Iterator[Finding]:
    leaderboard, design = facts.leaderboard, facts.design
    if not (leaderboard and design and design.final and (model := leaderboard.choice)):
        return
    values = {"rows": n_test_rows(len(design.final.test)), "model": model}
    better = [name for name in leaderboard.rivals if leaderboard.reported.beats(name, model)]
    if leaderboard.reported.beats(BASELINE, model):
        message = say(
            "The {rows} contradict validation, as {model} does worse than {baseline} there.",
            baseline=facts.guessing,
            **values,
        )
    elif better:
        message = say(
            "The {rows} contradict validation, as {rival} does better than {model} there.",
            rival=better[0],
            **values,
        )
    elif model not in leaderboard.against_baseline.shown:
        message = say(
            "The {rows} do not confirm that {model} beats {baseline}.",
            baseline=facts.guessing,
            **values,
        )
    else:
        return
    remedy = say(
        "Test on more rows; or leave out the final test, and cross-validate on all of them."
    )
    yield Finding("not_confirmed", "serious", (), message, remedy)


CHECKS = (
    Check(("no_better_than_baseline",), no_better_than_baseline),
    Check(("few_groups",), few_groups),
    Check(("not_confirmed",), not_confirmed),
)
