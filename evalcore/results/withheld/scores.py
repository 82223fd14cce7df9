"""A score of a few rows gives their labels away, and a rare level may be someone's name."""

from collections.abc import Sequence
from itertools import groupby

from evalcore.core.disclosure import FEWEST_TO_SHOW
from evalcore.core.messages import say
from evalcore.formats.result import Interval, Intervals, Period, Result, Segment

RARE_LEVELS = say("(rare levels)")
_WITHHELD = Interval(
    value=None,
    reason=say("a score of under {n} rows is shown only with `show_rows`", n=FEWEST_TO_SHOW),
)


def without_small_sets(result: Result) -> Result:
    periods = [_period(period) for period in result.periods]
    return result.model_copy(update={"segments": _segments(result.segments), "periods": periods})


def _segments(segments: Sequence[Segment]) -> list[Segment]:
    shown = []
    for column, group in groupby(segments, lambda segment: segment.column):
        levels = list(group)
        shown += [level for level in levels if level.rows >= FEWEST_TO_SHOW]
        if rare := [level for level in levels if level.rows < FEWEST_TO_SHOW]:
            rows, models = sum(level.rows for level in rare), _blank(rare[0].models)
            shown.append(Segment(column=column, level=RARE_LEVELS, rows=rows, models=models))
    return shown


def _period(period: Period) -> Period:
    sizes = {"models": period.labelled, "estimated": period.rows - period.labelled}
    few = (key for key, rows in sizes.items() if rows < FEWEST_TO_SHOW)
    return period.model_copy(update={key: _blank(getattr(period, key)) for key in few})


def _blank(scores: Intervals) -> Intervals:
    return {model: dict.fromkeys(metrics, _WITHHELD) for model, metrics in scores.items()}
