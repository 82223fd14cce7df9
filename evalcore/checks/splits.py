"""Splits that could not be used, or whose two sides are unlike."""

from collections.abc import Iterator

from evalcore.analysis.moves import FALSE_ALARMS, column_shift
from evalcore.analysis.shifts import comparable_columns
from evalcore.checks.facts import Check, RunFacts
from evalcore.core.messages import say
from evalcore.core.notes import Finding
from evalcore.core.wording import quoted, sentences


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


CHECKS = (
    Check(("skipped_splits",), skipped_splits),
    Check(("train_test_shift",), train_test_shift),
)
