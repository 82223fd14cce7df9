"""Recent rows that a gate cannot judge, as they have no prediction or no date."""

from collections.abc import Iterator

import numpy as np

from evalcore.analysis.experiment import Experiment
from evalcore.analysis.latest import OUTWEIGHING
from evalcore.analysis.periods import calendar
from evalcore.core.arrays import Array
from evalcore.core.dataset import Dataset
from evalcore.core.messages import Message, say
from evalcore.core.wording import n_rows
from evalcore.history.gate_checks import GateCheck
from evalcore.statistics.gaps import FEWEST_ROWS
from evalcore.verdict.void import FEWEST_ANSWERED


def outages(experiment: Experiment, model: str) -> Iterator[GateCheck]:
    if experiment.spec.by is None or len(experiment.dataset) < FEWEST_ROWS:
        return
    dropping = experiment.spec.unanswered == "drop"
    silent = _dropped(experiment) if dropping else _unanswered(experiment, model)
    for why in filter(None, (silent, _undated(experiment.dataset))):
        yield GateCheck(False, why, model)


def _unanswered(experiment: Experiment, model: str) -> Message | None:
    rows, when = np.unique(experiment.reported.rows), calendar(experiment.spec, experiment.dataset)
    period_of = when.labelled[rows]
    first, last = np.sort(period_of)[-FEWEST_ROWS:][[0, -1]]
    dataset, answered = experiment.dataset, experiment.answered(model)[rows]
    attempted = dataset.target.kind.scoring.attempted(dataset.truths(rows), answered)
    answered = (answered if attempted is None else attempted)[period_of >= first]
    if len(answered) == len(rows) or answered.mean() >= FEWEST_ANSWERED:
        return None
    return say(
        "in {period} it answered only {answered:,} of {rows}",
        period=when.name(first, last),
        answered=answered.sum(),
        rows=n_rows(len(answered)),
    )


def _dropped(experiment: Experiment) -> Message | None:
    """With `unanswered: drop`, to skip some rows is usual. What counts is to skip far more."""
    dataset, clock = experiment.dataset, experiment.dataset.roles.clock
    answered = np.ones(len(dataset), bool)
    for name in experiment.answers:  # a row that any model skips is dropped for all
        answered &= experiment.answered(name)
    places = np.append(dataset.rows, lost := _lost_in_reading(dataset))
    order = places if clock is None else clock[places]
    if not len(lost) and dataset.roles.times is not None:
        order = dataset.roles.times
    scored = np.append(answered, np.zeros(len(lost), bool))
    period_of = calendar(experiment.spec, dataset).labelled[answered]
    for last in np.unique(period_of)[:-3:-1]:  # what follows the last period scored; then it too
        later = order > order[scored][period_of <= last].max()
        expected = later.sum() * scored[~later].mean()
        if expected >= FEWEST_ROWS and scored[later].sum() < FEWEST_ANSWERED * expected:
            return say(
                "`unanswered: drop` leaves only {answered:,} of the latest {rows} to score",
                answered=scored[later].sum(),
                rows=n_rows(later.sum()),
            )
    return None


def _lost_in_reading(dataset: Dataset) -> Array:
    """The places of the rows that were left out, if some were for want of a prediction."""
    lost = sum(own.count for own in dataset.notes.repairs if own.code == "missing_prediction")
    waiting = dataset.row_sets.get("unlabelled")
    kept = np.append(dataset.rows, waiting.places if waiting else []).astype(int)
    if not lost:
        return kept[:0]
    clock = dataset.roles.clock
    if clock is None:
        return np.setdiff1d(np.arange(len(kept) + lost), kept)
    return np.setdiff1d(np.flatnonzero(~np.isnan(clock)), kept)


def _undated(dataset: Dataset) -> Message | None:
    """Rows with no date are left out. A block of them at the late end may be the latest period."""
    if (clock := dataset.roles.clock) is None:
        return None
    counted = np.isnan(clock)
    counted[dataset.rows] = True
    if waiting := dataset.row_sets.get("unlabelled"):
        counted[waiting.places] = False
    newest_first = clock[dataset.rows[0]] > clock[dataset.rows[-1]]
    undated = np.isnan(clock[counted])[:: 1 if newest_first else -1]  # from the late end
    edges = np.flatnonzero(np.diff(undated, prepend=False, append=False))
    for start, end in edges.reshape(-1, 2):
        if end - start >= FEWEST_ROWS and start < OUTWEIGHING * (end - start):
            return say(
                "{rows} at the late end of the table have no '{column}', so the latest period "
                "cannot be checked",
                rows=n_rows(end - start),
                column=dataset.roles.time_column,
            )
    return None
