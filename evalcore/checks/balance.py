"""Classes and splits that are too uneven to take at face value."""

from collections.abc import Iterator

import numpy as np

from evalcore.analysis.moves import FALSE_ALARMS, column_shift
from evalcore.analysis.shifts import comparable_columns
from evalcore.checks.facts import Check, RunFacts
from evalcore.core.notes import Finding
from evalcore.core.wording import count, listing, quoted

_RARE = 10


def imbalance(facts: RunFacts) -> Iterator[Finding]:
    target = facts.dataset.target
    if not target.classes:
        return
    shares = np.bincount(facts.dataset.y, facts.dataset.outcomes().relative_weights) / len(
        facts.dataset
    )
    if shares.max() >= 0.8:
        commonest = target.classes[shares.argmax()]
        ranked_by_it = facts.leaderboard and facts.leaderboard.metric.name in (
            "accuracy",
            "error_rate",
        )
        remedy = "The ranking is not misled by that."
        if ranked_by_it or not facts.leaderboard:
            remedy = "Judge by AUC, average precision or balanced accuracy (--metric)."
        if target.problem == "binary" and not (facts.spec and facts.spec.threshold is not None):
            remedy += " To catch more of the rarer class, consider --threshold."
        yield Finding(
            "imbalance",
            "serious" if ranked_by_it and shares.max() >= 0.9 else "warning",
            (target.name,),
            f"Only {1 - shares.max():.1%} of the rows are not '{commonest}', so judge by how many "
            f"of those are caught. Always answering '{commonest}' is right {shares.max():.1%} of "
            "the time, so an accuracy near that is worthless.",
            remedy,
        )


def rare_class(facts: RunFacts) -> Iterator[Finding]:
    dataset, design = facts.dataset, facts.design
    if not (classes := dataset.target.classes):
        return
    counts = np.bincount(dataset.y, minlength=len(classes))
    folds = sum(s.repeat == 0 for s in design.splits) if design and design.method == "kfold" else 0
    if len(rare := np.flatnonzero(counts < max(_RARE, folds if folds <= 20 else 0))):
        named = listing(f"'{classes[k]}' has {count(counts[k], 'row')}" for k in rare)
        yield Finding(
            "rare_class",
            "warning",
            (dataset.target.name,),
            f"{named}: too few to learn from or to score well. Every class is kept.",
            "If it is a count or an amount, set `problem: regression` (--problem regression)."
            if len(classes) > 2 and all(label.removeprefix("-").isdecimal() for label in classes)
            else "Collect more rows, or merge rare classes.",
        )
    if design and facts.trains and design.method != "exhaustive":
        untrained: set[int] = set()
        for split in design.all_splits[-200:]:
            untrained |= set(
                np.flatnonzero(np.bincount(dataset.y[split.train], minlength=len(classes)) == 0)
            )
        reported = [design.final] if design.final else design.splits
        tested = np.concatenate([dataset.y[split.test] for split in reported])
        untested = set(range(len(classes))) - set(np.unique(tested))
        for absent, where in ((untrained, "some training sets"), (untested, "the test rows")):
            if absent:
                yield Finding(
                    "absent_class",
                    "warning",
                    (dataset.target.name,),
                    f"There is no {quoted(classes[k] for k in sorted(absent))} in {where}.",
                    "The scores say little about such a class. Collect more of it, or merge it.",
                )


def skipped_splits(facts: RunFacts) -> Iterator[Finding]:
    if facts.design and (skipped := facts.design.skipped):
        yield Finding(
            "skipped_splits",
            "warning",
            (),
            f"{skipped:,} of {skipped + len(facts.design.splits):,} splits had one class to train "
            "on or nothing to test, and were left out for every model.",
            "The scores describe the other splits. Stratified k-fold avoids most such splits.",
        )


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
        yield Finding(
            "train_test_shift",
            "warning",
            tuple(names[:10]),
            f"The test rows are unlike the training rows in {quoted(names)}. In '{names[0]}', "
            f"{moved[0].message}.",
            "If future rows will look like the test rows, the scores are the honest ones. If not, "
            "check how the split was made.",
        )


CHECKS = (
    Check(("imbalance",), imbalance),
    Check(("rare_class", "absent_class"), rare_class),
    Check(("skipped_splits",), skipped_splits),
    Check(("train_test_shift",), train_test_shift),
)
