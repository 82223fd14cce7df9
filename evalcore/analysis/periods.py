"""Each period's scores; and estimates for the rows that have no label yet."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from evalcore.analysis.experiment import Experiment
from evalcore.core.arrays import Array
from evalcore.core.dataset import Dataset
from evalcore.core.errors import InputError
from evalcore.core.messages import Message, say, verbatim
from evalcore.core.predictions import LISTS
from evalcore.formats.breakdowns import Period
from evalcore.spec.model import Spec
from evalcore.statistics.intervals import intervals_of

MAX_PERIODS = 400
_MOST_EMPTY = 3
_FREQUENCIES = {"day": "D", "week": "W", "month": "M", "quarter": "Q", "year": "Y"}


@dataclass(frozen=True, eq=False)
class Calendar:
    names: list[Message]
    labelled: Array  # each row's period
    unlabelled: Array  # -1 for one that has no time
    empty: Mapping[int, list[Message]]  # the periods with no row that come just before each

    def name(self, first: int, last: int) -> Message:
        """Of the periods from one to another."""
        if first == last:
            return self.names[last]
        return say(
            "the periods from {first} through {last}",
            first=self.names[first],
            last=self.names[last],
        )


def calendar(spec: Spec, dataset: Dataset) -> Calendar:
    waiting = dataset.row_sets.get("unlabelled")
    places = np.append(dataset.rows, waiting.places if waiting else []).astype(int)
    times = places.astype(float)
    if dataset.roles.times is not None and not (waiting and waiting.times is None):
        own = (dataset.roles.times, waiting.times if waiting else None)
        times = np.concatenate([some for some in own if some is not None])
    timed = np.flatnonzero(np.isfinite(times))
    period_of = np.full(len(places), -1)
    empty: dict[int, list[Message]] = {}
    if spec.by is None:
        names = [say("labelled"), say("no label yet")]
        period_of = 1 * (np.arange(len(places)) >= len(dataset))
    elif isinstance(spec.by, int):
        order = timed[np.lexsort((places[timed], times[timed]))]
        period_of[order] = np.arange(len(order)) // spec.by
        starts = range(0, len(order), spec.by)
        names = [
            say("rows {first:,} to {last:,}", first=at + 1, last=min(at + spec.by, len(order)))
            for at in starts
        ]
    elif dataset.roles.clock is None:
        raise InputError(
            say(
                "'{column}' holds no dates, so give `by` a number of rows.",
                column=dataset.roles.time_column,
            )
        )
    else:
        local = pd.to_datetime(dataset.roles.clock[places[timed]], unit="s")
        periods = local.to_period(_FREQUENCIES[spec.by])
        period_of[timed], found = pd.factorize(periods, sort=True)
        names = [_named(own, spec.by) for own in found]
        after = np.flatnonzero(np.diff(found.asi8) > 1) + 1
        empty = {at: _between(found[at - 1], found[at], spec.by) for at in after.tolist()}
    if len(names) > MAX_PERIODS:
        raise InputError(
            say(
                "`by: {by}` makes {periods:,} periods, and the limit is {most}. "
                "Choose longer ones.",
                by=spec.by,
                periods=len(names),
                most=MAX_PERIODS,
            )
        )
    labelled = period_of[: len(dataset)]
    if LISTS in dataset.context:  # a list that straddles two periods is judged whole, in the later
        labelled = pd.Series(labelled).groupby(dataset.context[LISTS]).transform("max").to_numpy()
    return Calendar(names, labelled, period_of[len(dataset) :], empty)


def _named(period: pd.Period, by: str) -> Message:
    if by == "week":
        return say("week of {day}", day=f"{period.start_time:%Y-%m-%d}")
    return verbatim(period)


def _between(before: pd.Period, after: pd.Period, by: str) -> list[Message]:
    """A long stretch is one entry, or a stray date would bury the rest."""
    if (count := after.ordinal - before.ordinal - 1) > _MOST_EMPTY:
        first, last = _named(before + 1, by), _named(after - 1, by)
        return [say("{first} through {last}", first=first, last=last)]
    return [_named(before + 1 + step, by) for step in range(count)]


def score_periods(experiment: Experiment) -> list[Period]:
    spec, dataset, held_out = experiment.spec, experiment.dataset, experiment.reported
    if spec.by is None and "unlabelled" not in dataset.row_sets:
        return []
    when, metrics = calendar(spec, dataset), experiment.measures.metrics
    tested = np.isin(np.arange(len(dataset)), held_out.rows)
    estimate = dataset.target.kind.examining.estimates(experiment)
    periods: list[Period] = []
    for at, name in enumerate(when.names):
        inside, pending = tested & (when.labelled == at), when.unlabelled == at
        if not (inside.any() or pending.any()):
            continue
        if periods:
            periods += [Period(period=gap, rows=0, labelled=0) for gap in when.empty.get(at, ())]
        own = held_out.among(inside) if inside.any() and spec.by is not None else None
        periods.append(
            Period(
                period=name,
                rows=int(inside.sum() + pending.sum()),
                labelled=int(inside.sum()),
                models={m: intervals_of(own, m, metrics) for m in own.models} if own else {},
                estimated=estimate(pending),
            )
        )
    return [period for period in periods if spec.by is not None or period.rows > period.labelled]
