"""The times at which survival is scored."""

from collections.abc import Iterable, Mapping

import numpy as np

from evalcore.core.arrays import Array
from evalcore.core.disclosure import on_grid, round_step
from evalcore.core.errors import InputError
from evalcore.core.messages import Message, say
from evalcore.core.seam.reading import Clues, Logged
from evalcore.core.wording import listing
from evalcore.problems.survival.cutoff import first_follow_up
from evalcore.problems.survival.kaplan_meier import LifeTable
from evalcore.problems.survival.keys import SurvivalKeys
from evalcore.problems.survival.logged import LoggedRisks
from evalcore.problems.survival.outcomes import split_truth, written
from evalcore.problems.survival.stored import SurvivalDataSummary
from evalcore.tables.assembly.draft import Draft
from evalcore.tables.columns.roles import read_clock

_MOST_CHANCES = 20_000_000  # rows x times
_FEW_TIMES = 10
_FAR_TOO_EARLY = 50
_USUAL_FOLDS = 5
_NOTABLE_TIES = 0.05


def choose_times(
    draft: Draft, clues: Clues, logged: Mapping[str, Logged], unit: str | None
) -> tuple[float, ...]:
    times = tuple(SurvivalKeys.of(draft.options).times)
    if times:
        _check_unit(draft, times[-1])
    else:
        times, source = _default(draft, clues, logged, unit)
        told = say(
            "Survival is scored at {times}, {source}. Override with --times.",
            times=listing(map(written, times), most=_FEW_TIMES),
            source=source,
        )
        draft.notes.decide(told)
    if len(times) > (most := max(_FEW_TIMES, _MOST_CHANCES // max(len(draft.rows), 1))):
        raise InputError(
            say(
                "There are {times:,} times, and the limit for this many rows is {most:,}. Give "
                "fewer in --times.",
                times=len(times),
                most=most,
            )
        )
    return times


def _check_unit(draft: Draft, last: float) -> None:
    """Before any event, every model would have a perfect Brier score."""
    duration, seen = split_truth(draft.truth)
    events = duration[seen & (duration > 0)]
    if len(events) and last < min(events.min(), np.median(events) / _FAR_TOO_EARLY):
        raise InputError(
            say(
                "`times` end at {time}, long before any event in '{name}'. Give them in that "
                "column's unit, which for a timedelta is seconds.",
                time=written(last),
                name=draft.target,
            )
        )


def _default(
    draft: Draft, clues: Clues, logged: Mapping[str, Logged], unit: str | None
) -> tuple[tuple[float, ...], Message]:
    known = [own.times for own in logged.values() if isinstance(own, LoggedRisks) and own.times]
    known += [own.own.times for own in clues.fitted_targets if hasattr(own.own, "times")]
    if times := _shared(known):
        return times, say("which the models predict for")
    # Scores at other times could not be compared with the last run's.
    earlier = [run.data for run in clues.earlier_runs()[0]] if clues.earlier_runs else []
    for data in (
        SurvivalDataSummary.of(own) for own in earlier[::-1] if own.target == draft.target
    ):
        if data.times and data.times[-1] < draft.truth[:, 0].max(initial=0):
            return tuple(data.times), say("as in an earlier run")
    times = from_events(draft.truth)
    if clues.trains and 0 < (most := _within_every_split(draft, unit)) < times[-1]:
        return from_events(draft.truth, most), say("which every split in time can reach")
    return times, say("which span most of the events")


def _within_every_split(draft: Draft, unit: str | None) -> float:
    if (starts := draft.arrays.get("time")) is None:
        return np.inf
    dated = read_clock(draft.source(draft.steering["time"])) is not None
    folds = getattr(draft.options, "folds", None) or _USUAL_FOLDS
    # With room for a final test, and for tuning inside the split.
    return 0.75 * first_follow_up(unit, starts, dated, draft.truth, folds)


def _shared(each: Iterable[tuple[float, ...]]) -> tuple[float, ...]:
    sets = [*map(set, each)]
    return tuple(sorted(set.intersection(*sets) or sets[0])) if sets else ()


def from_events(y: Array, most: float = np.inf) -> tuple[float, ...]:
    """A few round ones, with events before the first, and a sixth of the rows beyond the last."""
    duration, seen = split_truth(y)
    if not (duration > 0).any():
        return (1.0,)
    events = duration[early] if (early := seen & (duration <= most)).any() else duration
    low, high = np.quantile(events, [0.1, 0.9])
    high = min(high, np.quantile(duration, 5 / 6))
    if high <= low:
        return (float(low or duration[duration > 0].min()),)
    step = round_step((high - low) / 2.5)
    step = max(step, 1) if (duration % 1 == 0).all() else step
    times = on_grid(np.arange(max(1, np.ceil(low / step)), high // step + 1) * step, step)
    times = times[times < duration.max()]
    return tuple(times.tolist()) or (float(low or high),)


def are_coarse(draft: Draft, last: float) -> bool:
    """Whether tied censoring would notably inflate the events up to the last time."""
    if not len(draft.truth):
        return False
    table = LifeTable.of(draft.truth)
    events, after = table.events[0] * (table.steps <= last), table.uncensored[0]
    if events @ (1 / after) <= (1 + _NOTABLE_TIES) * events @ (1 / np.append(1, after[:-1])):
        return False
    told = say(
        "Many rows are censored just when others have the event, so events are weighted by the "
        "censoring before their time. scikit-survival counts that time too, and so differs here."
    )
    draft.notes.decide(told)
    return True
