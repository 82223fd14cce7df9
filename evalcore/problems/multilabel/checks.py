"""Labels that are too rare to take at face value."""

from collections.abc import Iterator

import numpy as np

from evalcore.checks.facts import Check, RunFacts
from evalcore.core.messages import say
from evalcore.core.notes import Finding
from evalcore.core.predictions import BASELINE
from evalcore.core.wording import listing, n_rows, quoted, sentences

_RARE = 10
_NAMED = 20


def rare_label(facts: RunFacts) -> Iterator[Finding]:
    y, target = facts.dataset.y, facts.dataset.target
    sizes = [
        say("'{label}' is on {rows}", label=label, rows=n_rows(rows))
        if rows <= len(y) / 2
        else say("'{label}' is on all but {rows}", label=label, rows=n_rows(len(y) - rows))
        for label, rows in zip(target.classes, y.sum(axis=0).tolist(), strict=True)
        if min(rows, len(y) - rows) < _RARE
    ]
    if not sizes:
        return
    message = sentences(
        say("{sizes}: too few to learn from or to score well.", sizes=listing(sizes, most=_NAMED)),
        say("In a macro score such a label counts as much as any other, unless no row has it."),
    )
    remedy = say("Collect more rows, merge rare labels, or rank by a micro score such as f1_micro.")
    yield Finding("rare_label", "warning", (target.name,), message, remedy)


def label_never_predicted(facts: RunFacts) -> Iterator[Finding]:
    """By the model that leads."""
    if not ((experiment := facts.experiment) and facts.leaderboard):
        return
    model = next((name for name in facts.leaderboard.order if name != BASELINE), None)
    if not model or (tested := experiment.reported.models[model].pooled).prediction is None:
        return
    if not (ignored := tested.truth.any(axis=0) & ~tested.prediction.any(axis=0)).any():
        return
    message = say(
        "{model} never predicts {labels}. That counts as 0 in its macro F1, precision and recall.",
        model=model,
        labels=quoted(np.array(tested.target.classes)[ignored], most=_NAMED),
    )
    remedy = say("Try a lower --threshold.")
    if isinstance(experiment.spec.threshold, str):
        remedy = say("Collect more rows that have such a label, or merge it with another.")
    elif model in experiment.fits:
        remedy = say("Tune a threshold for each label with --threshold f1.")
    yield Finding("label_never_predicted", "warning", (), message, remedy, (model,))


CHECKS = (
    Check(("rare_label",), rare_label),
    Check(("label_never_predicted",), label_never_predicted),
)
