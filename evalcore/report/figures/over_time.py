"""Scores and predictions as time passes."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from evalcore.core.messages import Message, say, translate, verbatim
from evalcore.core.predictions import BASELINE
from evalcore.core.wording import listing, number
from evalcore.formats.base import Interval, Intervals
from evalcore.report.figures.definition import Run, chart, once
from evalcore.report.figures.palette import HOLLOW, INK, MUTED, Look
from evalcore.report.figures.scales import padded

if TYPE_CHECKING:
    from evalcore.report.figures.canvas import Canvas

MOST_MODELS = 4
NO_SCORE = Interval(value=None)


def _drawn_models(run: Run) -> list[str]:
    return run.featured(MOST_MODELS) + [BASELINE] * bool(run.result.method.baseline)


def _along(run: Run, model: str, tables: Sequence[Intervals]) -> list[Interval]:
    return [table.get(model, {}).get(run.result.metric, NO_SCORE) for table in tables]


def _time_axis(canvas: Canvas, names: Sequence[str], label: Message) -> None:
    """Labels stay clear of the ends, where half of one would be cut off."""
    most = 4 if max(len(translate(name)) for name in names) <= 20 else 3
    every = math.ceil(len(names) / most)
    shown = range(every // 2, len(names) - every // 3, every)
    canvas.columns([name if at in shown else "" for at, name in enumerate(names)], label)


def _has_periods(run: Run) -> bool:
    periods = run.result.periods
    tables = [*(period.models for period in periods), *(period.estimated for period in periods)]
    scores = (score for model in run.contenders for score in _along(run, model, tables))
    return len(periods) > 1 and any(score.value is not None for score in scores)


@chart(
    "time",
    say("Each period"),
    say(
        "A dot is one period's score, and the band its 95% interval. Hollow dots are estimates for "
        "rows with no label yet, which cannot see a change in how the target depends on the "
        "features."
    ),
    lambda run: once(_has_periods(run)),
)
def periods(canvas: Canvas, run: Run) -> Message:
    found, models = run.result.periods, _drawn_models(run)
    places, ends = range(len(found)), []
    size = 5 if len(found) <= 40 else 2.5
    for model in reversed(models):
        look = run.looks[model]
        for tables, style in (
            ([period.models for period in found], {}),
            ([period.estimated for period in found], HOLLOW | {"linestyle": ":"}),
        ):
            scores = _along(run, model, tables)
            ends += [score.value for score in scores]
            canvas.line(
                places,
                [s.value for s in scores],
                look,
                marker=look.marker,
                markersize=size,
                **style,
            )
            if model == models[0]:
                ends += [end for score in scores for end in (score.low, score.high)]
                _band(canvas, scores, look)
    for model in models:
        canvas.key(verbatim(model), run.looks[model])
    if any(period.estimated for period in found):
        canvas.key(say("estimated"), Look(MUTED), linestyle=":", marker="o", **HOLLOW)
    canvas.title = say("{metric} in each period", metric=run.metric_label)
    canvas.note = say("The band is that of {model}.", model=models[0]) if models[1:] else None
    canvas.y_axis(run.metric_label, padded(ends))
    _time_axis(canvas, [period.period for period in found], say("Period"))
    scores = _along(run, models[0], [period.models or period.estimated for period in found])
    told = (
        say("{score} in {period}", score=number(score.value), period=period.period)
        if period.models
        else say("{score} in {period} (estimated)", score=number(score.value), period=period.period)
        for period, score in zip(found, scores, strict=True)
        if period.rows
    )
    return say("{model}: {scores}", model=models[0], scores=listing(told, most=12))


def _band(canvas: Canvas, scores: Sequence[Interval], look: Look) -> None:
    """A step for each period, so that a lone one shows too."""
    x = [at + side for at in range(len(scores)) for side in (-0.5, 0.5)]
    low, high = (
        [math.nan if end is None else end for end in ends for _ in "ab"]
        for ends in ([score.low for score in scores], [score.high for score in scores])
    )
    canvas.axes.fill_between(x, low, high, color=look.colour, alpha=0.15, linewidth=0)


# A kind of problem that can follow its truth through time puts this on a function of its own.
actual_and_predicted = chart(
    "time",
    say("Actual and predicted"),
    say(
        "The held-out rows in time order; where there are many, each point is the mean of a "
        "stretch. A line that stays above or below the actual one shows a bias that lasts."
    ),
    lambda run: once(run.details.over_time and run.details.over_time.predicted),
)


def _broken(values: Sequence[Any], breaks: Sequence[int], blank: object) -> list[Any]:
    return [own for at, value in enumerate(values) for own in [blank] * (at in breaks) + [value]]


def draw_over_time(canvas: Canvas, run: Run, label: Message) -> Message:
    """`label` says what the values are."""
    series, data = run.details.over_time, run.result.data
    assert series is not None
    lines = {m: series.predicted[m] for m in _drawn_models(run) if m in series.predicted}
    times = _broken(series.times, series.breaks, "")
    places = range(len(times))
    canvas.line(places, _broken(series.actual, series.breaks, math.nan), Look(INK), linewidth=1.1)
    canvas.key(say("actual"), Look(INK), linewidth=1.1)
    for model, values in lines.items():
        heights = _broken(values, series.breaks, math.nan)
        canvas.line(places, heights, run.looks[model], linewidth=1, alpha=0.85)
        canvas.key(verbatim(model), run.looks[model])
    canvas.title = say("{target}: actual and predicted over time", target=data.target)
    canvas.y_axis(label, padded([*series.actual, *(v for line in lines.values() for v in line)]))
    _time_axis(canvas, times, say("Time"))
    return say(
        "From {first} to {last}, the actual values run from {low} to {high}",
        first=series.times[0],
        last=series.times[-1],
        low=number(min(series.actual)),
        high=number(max(series.actual)),
    )
