"""Error and bias by horizon, and the worst series."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from evalcore.core.messages import Message, say, verbatim
from evalcore.core.predictions import BASELINE
from evalcore.core.seam.drawing import Drawing
from evalcore.core.wording import number
from evalcore.formats.base import Interval
from evalcore.problems.forecasting.stored import ForecastDetails, ForecastResult
from evalcore.report.figures.definition import Run, Subject, chart, each, once
from evalcore.report.figures.over_time import MOST_MODELS
from evalcore.report.figures.palette import INK, Look
from evalcore.report.figures.scales import padded

if TYPE_CHECKING:
    from evalcore.report.figures.canvas import Canvas


def _scores(run: Run, model: str, metric: str) -> list[Interval]:
    horizons, none = ForecastResult.of(run.result).horizons, Interval(value=None)
    return [own.models.get(model, {}).get(metric, none) for own in horizons]


def _drawn(run: Run, metric: str) -> list[str]:
    models = dict.fromkeys([*run.featured(MOST_MODELS), BASELINE])
    return [m for m in models if sum(own.value is not None for own in _scores(run, m, metric)) > 1]


def _with_gaps(values: Sequence[float | None]) -> list[float]:
    return [math.nan if value is None else value for value in values]


def _along_horizons(canvas: Canvas, run: Run, metric: str, label: Message, zero: bool) -> Message:
    ahead, models = (
        [own.horizon for own in ForecastResult.of(run.result).horizons],
        _drawn(run, metric),
    )
    ends: list[float | None] = [0.0] if zero else []
    for model in reversed(models):
        values, look = [own.value for own in _scores(run, model, metric)], run.looks[model]
        size = 4 if len(ahead) <= 30 else 0
        canvas.line(ahead, _with_gaps(values), look, marker=look.marker, markersize=size)
        ends += values
    for model in models:
        canvas.key(verbatim(model), run.looks[model])
    first = _scores(run, models[0], metric)
    lows, highs = [own.low for own in first], [own.high for own in first]
    if any(low is not None for low in lows):
        low, high, colour = _with_gaps(lows), _with_gaps(highs), run.looks[models[0]].colour
        canvas.axes.fill_between(ahead, low, high, color=colour, alpha=0.15, linewidth=0)
        canvas.note = say("The band is the 95% interval of {model}.", model=models[0])
    if zero:
        canvas.guide([ahead[0], ahead[-1]], [0, 0])
    canvas.y_axis(label, padded([*ends, *lows, *highs]))
    canvas.x_axis(say("Steps ahead"), padded(ahead), whole=True)
    return say(
        "{model}: {first} at horizon {near}, and {last} at horizon {far}",
        model=models[0],
        first=number(first[0].value),
        near=ahead[0],
        last=number(first[-1].value),
        far=ahead[-1],
    )


@chart(
    "horizons",
    say("Error by horizon"),
    say("Where lines cross, one model is better for the near future and another for the far."),
    lambda run: once(_drawn(run, run.result.metric)),
)
def horizons(canvas: Canvas, run: Run) -> Message:
    canvas.title = say("{metric} by horizon", metric=run.metric_label)
    return _along_horizons(canvas, run, run.result.metric, run.metric_axis, zero=False)


@chart(
    "horizons",
    say("Bias by horizon"),
    say("Above zero, the forecasts are too high on average; below it, they are too low."),
    lambda run: once(_drawn(run, "bias")),
)
def horizon_bias(canvas: Canvas, run: Run) -> Message:
    canvas.title = say("Bias by horizon")
    return _along_horizons(canvas, run, "bias", say("Forecast minus actual"), zero=True)


def _traced(run: Run) -> list[Subject]:
    return each([str(at + 1) for at in range(len(ForecastDetails.of(run.details).traces))])


@chart(
    "series",
    say("The worst series"),
    say("Each coloured stretch is the forecast from one origin, drawn over what happened."),
    _traced,
)
def worst_series(canvas: Canvas, run: Run, place: str) -> Message:
    trace, model = ForecastDetails.of(run.details).traces[int(place) - 1], str(run.details.focus)
    actual, look = _with_gaps(trace.actual), run.looks[model]
    canvas.line(range(len(actual)), actual, Look(INK), linewidth=1, marker="o", markersize=1.5)
    for forecasts in trace.forecasts:
        style = {"linestyle": "-", "marker": "o", "markevery": [0], "markersize": 4}
        canvas.line([*forecasts], [*forecasts.values()], look, linewidth=1.4, **style)
    canvas.key(say("actual"), Look(INK), linewidth=1)
    canvas.key(verbatim(model), look, linestyle="-")
    canvas.title, label = trace.series, verbatim(run.result.data.target)
    if not run.details.show_rows:
        label = say("% of its range")
        canvas.note = say("Set `show_rows` to draw the values themselves.")
    drawn = [value for forecasts in trace.forecasts for value in forecasts.values()]
    canvas.y_axis(label, padded([*trace.actual, *drawn]))
    named = (len(actual) // 5, len(actual) * 4 // 5)  # a panel is narrow, and dates are long
    canvas.columns([own * (at in named) for at, own in enumerate(trace.times)], say("Time"))
    return say(
        "The forecasts of {model} over the actual values, from {first} to {last}",
        model=model,
        first=trace.times[0],
        last=trace.times[-1],
    )


class ForecastDrawing(Drawing):
    charts = (horizons, horizon_bias, worst_series)
    main_charts = (horizons, worst_series)
