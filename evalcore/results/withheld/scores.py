"""A score of a few rows gives their labels away, and a rare level may be someone's name."""

from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import groupby

from evalcore.core.disclosure import FEWEST_TO_SHOW
from evalcore.core.messages import say
from evalcore.formats.base import Interval, Intervals
from evalcore.formats.breakdowns import Period, Segment
from evalcore.formats.result import Result

RARE_LEVELS = say("(rare levels)")
_WITHHELD = Interval(
    value=None,
    reason=say("a score of under {n} rows is shown only with `show_rows`", n=FEWEST_TO_SHOW),
)
_FEW_PEOPLE = Interval(
    value=None,
    reason=say("a score of under {n} subjects is shown only with `show_rows`", n=FEWEST_TO_SHOW),
)


def without_small_sets(result: Result, private: Mapping[str, Collection[str]]) -> Result:
    """`private` has each column's levels that are small in people, however many their rows."""

    def is_shown(segment: Segment) -> bool:
        return segment.rows >= FEWEST_TO_SHOW and segment.level not in private.get(
            segment.column, ()
        )

    gaps = [
        gap
        for gap in result.gaps
        if {gap.lower, gap.higher, *gap.sure}.isdisjoint(private.get(gap.column, ()))
    ]
    segments, periods = _segments(result.segments, is_shown), [*map(_period, result.periods)]
    return result.model_copy(update={"segments": segments, "gaps": gaps, "periods": periods})


def _segments(segments: Sequence[Segment], is_shown: Callable[[Segment], bool]) -> list[Segment]:
    shown: list[Segment] = []
    for column, group in groupby(segments, lambda segment: segment.column):
        levels = list(group)
        shown += filter(is_shown, levels)
        if rare := [level for level in levels if not is_shown(level)]:
            rows = sum(level.rows for level in rare)
            why = _FEW_PEOPLE if rare[0].rows >= FEWEST_TO_SHOW else _WITHHELD
            models = _blank(rare[0].models, why)
            shown.append(Segment(column=column, level=RARE_LEVELS, rows=rows, models=models))
    return shown


def _period(period: Period) -> Period:
    sizes = {"models": period.labelled, "estimated": period.rows - period.labelled}
    few = (key for key, rows in sizes.items() if rows < FEWEST_TO_SHOW)
    return period.model_copy(update={key: _blank(getattr(period, key)) for key in few})


def _blank(scores: Intervals, why: Interval = _WITHHELD) -> Intervals:
    return {model: dict.fromkeys(metrics, why) for model, metrics in scores.items()}
