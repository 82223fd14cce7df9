"""Logged predictions that only repeat the truth, as after a broken export or join."""

from collections.abc import Iterator

import numpy as np

from evalcore.analysis.experiment import Experiment
from evalcore.analysis.periods import calendar
from evalcore.checks.facts import Check, RunFacts, n_test_rows
from evalcore.core.arrays import Array
from evalcore.core.messages import say
from evalcore.core.notes import Finding, Severity
from evalcore.core.predictions import Predictions
from evalcore.core.wording import sentences
from evalcore.statistics.gaps import FEWEST_COUNTED, FEWEST_ROWS

_CODE = "copied_truth"
_FEWEST_NUMBERS = 3
_LUCK = 1e-6  # of so long a run of right answers, at the rate of the earlier rows
_REMEDY = say(
    "Check whether an export or join copied the truth into its column. If the model really makes "
    "no mistake, turn this finding off with --mute copied_truth."
)


def copied_truth(facts: RunFacts) -> Iterator[Finding]:
    if not (experiment := facts.experiment):
        return
    logged = (name for name in experiment.answers if name not in experiment.fitted)
    for name in logged:
        own = experiment.answers[name]["labelled"]
        own = own.take(np.isin(own.rows, experiment.reported.rows))
        if not len(own):
            continue
        copied = own.target.kind.examining.repeats_truth(own)
        late = _after_the_last_miss(experiment, own, copied)
        if not (severity := late.any() and _severity(own.said, copied, late)):
            continue
        values = {"model": name, "rows": n_test_rows(late.sum())}
        message = (
            say("{model} gives the truth itself, in all {rows} that it answered.", **values)
            if late.all()
            else say("{model} gives the truth itself in the latest {rows}.", **values)
        )
        if severity == "warning":
            message = sentences(message, say("They are too few to tell a copy from a good model."))
        yield Finding(_CODE, severity, (), message, _REMEDY, models=(name,))


def _after_the_last_miss(experiment: Experiment, own: Predictions, copied: Array) -> Array:
    """Only `time` and `by` say which rows are later: a file may be sorted by anything."""
    if (times := experiment.dataset.roles.times) is None:
        times = calendar(experiment.spec, experiment.dataset).labelled
    return copied if copied.all() else times[own.rows] > times[own.rows[~copied]].max()


def _severity(said: Array, copied: Array, late: Array) -> Severity | None:
    """To be right with the commonest answer, such as no sales, shows nothing."""
    said = said.reshape(len(said), -1)
    answers, counts = np.unique(said[late], axis=0, return_counts=True)
    telling = (said != answers[counts.argmax()]).any(axis=1)
    if not (hits := int(telling[late].sum())):
        return None
    if not late.all():
        earlier = copied[telling & ~late]
        return "serious" if ((earlier.sum() + 1) / (len(earlier) + 1)) ** hits < _LUCK else None
    if said.dtype.kind == "f":
        return "serious" if hits >= _FEWEST_NUMBERS else "warning"
    # A good model often gets a few labels all right.
    return "serious" if len(said) >= FEWEST_ROWS and hits >= FEWEST_COUNTED else "warning"


CHECKS = (Check((_CODE,), copied_truth),)
