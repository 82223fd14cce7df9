"""Splits that could not be used, whose two sides are unlike, or that change what a score means."""

from collections.abc import Iterator

from evalcore.analysis.moves import FALSE_ALARMS, column_shift
from evalcore.analysis.shifts import comparable_columns
from evalcore.checks.facts import Check, RunFacts
from evalcore.core.messages import say
from evalcore.core.notes import Finding, Severity
from evalcore.core.wording import number, quoted, sentences
from evalcore.metrics.scoring import score_one

_NOTICEABLE, _LARGE = 0.01, 0.05


def skipped_splits(facts: RunFacts) -> Iterator[Finding]:
    if facts.design and (skipped := facts.design.skipped):
        message = say(
            "{skipped:,} of {splits:,} splits could not be trained on or had nothing to test, and "
            "were left out for every model.",
            skipped=skipped,
            splits=skipped + len(facts.design.splits),
        )
        remedy = say(
            "The scores describe the other splits. Stratified k-fold avoids most such splits."
        )
        yield Finding("skipped_splits", "warning", (), message, remedy)


def train_test_shift(facts: RunFacts) -> Iterator[Finding]:
    design, dataset = facts.design, facts.dataset
    if not design or not facts.trains or (facts.shuffles and dataset.roles.in_test_file is None):
        return
    split = design.all_splits[-1]
    train, test = comparable_columns(dataset, split.train), comparable_columns(dataset, split.test)
    moved = [column_shift(n, train[n], test[n], FALSE_ALARMS / len(train)) for n in train]
    moved = [found for found in moved if found.beyond_chance and found.distance > 0.1]
    moved.sort(key=lambda found: -found.distance)
    if names := [found.column for found in moved]:
        message = sentences(
            say("The test rows are unlike the training rows in {columns}.", columns=quoted(names)),
            say("In '{column}', {change}.", column=names[0], change=moved[0].message),
        )
        remedy = say(
            "If future rows will look like the test rows, the scores are the honest ones. If not, "
            "check how the split was made."
        )
        yield Finding("train_test_shift", "warning", tuple(names[:10]), message, remedy)


def scored_by_split(facts: RunFacts) -> Iterator[Finding]:
    """A split of few groups, or of one period, holds rows that are more alike than the table's.

    Only a model that is never trained can show what that does, as its scores have one scale.
    """
    experiment, leaderboard = facts.experiment, facts.leaderboard
    if not (experiment and leaderboard and facts.trains and experiment.reported.splits[1:]):
        return
    held_out = experiment.reported
    gated = (experiment.measures.named(g.metric) for g in experiment.spec.gates if g.metric)
    metrics = {m.name: m for m in (leaderboard.metric, *gated) if m.shape == "rank"}
    for model in (name for name in experiment.answers if name in held_out.models):
        for name, metric in metrics.items():
            score = leaderboard.scores[model][name]
            whole = score_one(metric, held_out.each_once(model).models[model].parts)
            if score.value is None or whole is None or abs(whole - score.value) < _NOTICEABLE:
                continue
            message = sentences(
                say(
                    "The {metric} of {model} is {value} as a mean over the splits, but {whole} on "
                    "all their rows at once.",
                    metric=metric.label,
                    model=model,
                    value=number(score.value),
                    whole=number(whole),
                ),
                say("Beside trained models, a row is only compared with those of its own split."),
            )
            remedy = say(
                "Use these scores to compare the models. For the score of {model} by itself, run "
                "it with no trained model.",
                model=model,
            )
            severity: Severity = "warning" if abs(whole - score.value) >= _LARGE else "info"
            yield Finding("scored_by_split", severity, (), message, remedy, models=(model,))


CHECKS = (
    Check(("scored_by_split",), scored_by_split),
    Check(("skipped_splits",), skipped_splits),
    Check(("train_test_shift",), train_test_shift),
)
