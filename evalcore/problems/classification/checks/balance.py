"""Classes that are too uneven, or too rare, to take at face value."""

from collections.abc import Iterator

import numpy as np

from evalcore.checks.facts import Check, RunFacts
from evalcore.core.arrays import Array
from evalcore.core.messages import say
from evalcore.core.notes import Finding
from evalcore.core.wording import listing, n_rows, quoted, sentences

_RARE = 10
_MISLED = ("accuracy", "error_rate")


def imbalance(facts: RunFacts) -> Iterator[Finding]:
    dataset, target, leaderboard = facts.dataset, facts.dataset.target, facts.leaderboard
    shares = np.bincount(dataset.y, dataset.truths().relative_weights) / len(dataset)
    if (share := shares.max()) < 0.8:
        return
    commonest = target.classes[shares.argmax()]
    misled = leaderboard and leaderboard.metric.name in _MISLED
    remedy = say("The ranking is not misled by that.")
    if misled or not leaderboard:
        remedy = say("Judge by AUC, average precision or balanced accuracy (--metric).")
    if target.positive is not None and not (facts.spec and facts.spec.threshold is not None):
        remedy = sentences(remedy, say("To catch more of the rarer class, consider --threshold."))
    message = sentences(
        say(
            "Only {share:.1%} of the rows are not '{label}', so judge by how many of those are "
            "caught.",
            share=1 - share,
            label=commonest,
        ),
        say(
            "Always answering '{label}' is right {share:.1%} of the time, so an accuracy near "
            "that is worthless.",
            share=share,
            label=commonest,
        ),
    )
    severe = misled and share >= 0.9
    yield Finding("imbalance", "serious" if severe else "warning", (target.name,), message, remedy)


def rare_class(facts: RunFacts) -> Iterator[Finding]:
    dataset, design, classes = facts.dataset, facts.design, facts.dataset.target.classes
    counts = np.bincount(dataset.y, minlength=len(classes))
    folds = sum(s.repeat == 0 for s in design.splits) if design and design.method == "kfold" else 0
    if not len(rare := np.flatnonzero(counts < max(_RARE, folds if folds <= 20 else 0))):
        return
    sizes = (say("'{label}' has {rows}", label=classes[k], rows=n_rows(counts[k])) for k in rare)
    message = sentences(
        say("{sizes}: too few to learn from or to score well.", sizes=listing(sizes)),
        say("Every class is kept."),
    )
    remedy = say("Collect more rows, or merge rare classes.")
    if len(classes) > 2 and all(label.removeprefix("-").isdecimal() for label in classes):
        remedy = say(
            "If it is a count or an amount, set `problem: regression` (--problem regression)."
        )
    yield Finding("rare_class", "warning", (dataset.target.name,), message, remedy)


def absent_class(facts: RunFacts) -> Iterator[Finding]:
    design, y, target = facts.design, facts.dataset.y, facts.dataset.target
    if not (design and facts.trains) or design.method == "exhaustive":
        return

    def counts(rows: Array) -> Array:
        return np.bincount(y[rows], minlength=len(target.classes))

    trained = np.min([counts(split.train) for split in design.all_splits[-200:]], axis=0)
    reported = [design.final] if design.final else design.splits
    tested = counts(np.concatenate([split.test for split in reported]))
    untrained, untested = (
        [target.classes[k] for k in np.flatnonzero(own == 0)] for own in (trained, tested)
    )
    remedy = say("The scores say little about such a class. Collect more of it, or merge it.")
    if untrained:
        message = say("There is no {labels} in some training sets.", labels=quoted(untrained))
        yield Finding("absent_class", "warning", (target.name,), message, remedy)
    if untested:
        message = say("There is no {labels} in the test rows.", labels=quoted(untested))
        yield Finding("absent_class", "warning", (target.name,), message, remedy)


CHECKS = (
    Check(("imbalance",), imbalance),
    Check(("rare_class",), rare_class),
    Check(("absent_class",), absent_class),
)
