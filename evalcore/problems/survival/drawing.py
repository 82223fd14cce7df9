"""Survival by predicted risk, calibration at each time, and the scores through time."""

from __future__ import annotations

from typing import TYPE_CHECKING

from evalcore.core.messages import Message, say, verbatim
from evalcore.core.predictions import BASELINE
from evalcore.core.seam.drawing import Drawing
from evalcore.core.wording import number, percent
from evalcore.formats.base import Curve
from evalcore.problems.survival.outcomes import written
from evalcore.problems.survival.stored import SurvivalModelDetails, SurvivalResult
from evalcore.report.figures.definition import Run, Subject, chart, each
from evalcore.report.figures.palette import COLOURS, DASHES, Look
from evalcore.report.figures.scales import padded

if TYPE_CHECKING:
    from evalcore.report.figures.canvas import Canvas

_MODELS_AT_ONCE = 3
_LOW = say("low risk"), Look(COLOURS[0], DASHES[0])
_MIDDLE = say("middle risk"), Look(COLOURS[1], DASHES[1])
_HIGH = say("high risk"), Look(COLOURS[3], DASHES[2])
_LABELS = {"brier": say("Brier score (lower is better)"), "auc": say("AUC (higher is better)")}


def _tables(run: Run, model: str) -> SurvivalModelDetails:
    return SurvivalModelDetails.of(run.tables(model))


@chart(
    "predictions",
    say("Survival by predicted risk"),
    say(
        "The held-out rows, in thirds by their predicted risk. Each line is the share of them that "
        "has not yet had the event, allowing for rows that left early, with its 95% band. The "
        "further apart the lines, the better the model."
    ),
    lambda run: each([name for name in run.contenders if _tables(run, name).survival_by_risk]),
)
def survival_by_risk(canvas: Canvas, run: Run, model: str) -> Message:
    curves = _tables(run, model).survival_by_risk
    canvas.title = say("{model}: survival by predicted risk", model=model)
    groups = (_LOW, _MIDDLE, _HIGH) if curves[2:] else (_LOW, _HIGH)
    for curve, (label, look) in zip(curves, groups, strict=True):
        canvas.curve(curve, look)
        canvas.key(label, look)
    lowest = min(min(curve.low or curve.y) for curve in curves)
    canvas.y_axis(say("Share with no event yet"), padded([lowest, 1], 0.03))
    canvas.x_axis(_time_axis(run), padded([0, *(curve.x[-1] for curve in curves)], 0.02))
    last = min(len(curve.x) for curve in curves) - 1
    return say(
        "At {time}, {low} of the low risks and {high} of the high risks have had no event",
        time=written(curves[0].x[last]),
        low=percent(curves[0].y[last]),
        high=percent(curves[-1].y[last]),
    )


def _calibrations(run: Run) -> dict[str, dict[str, Curve]]:
    """time -> model -> curve."""
    found: dict[str, dict[str, Curve]] = {}
    for model in run.featured(_MODELS_AT_ONCE):
        for own in _tables(run, model).calibration_at_times:
            found.setdefault(written(own.time), {})[model] = own.curve
    return found


@chart(
    "predictions",
    say("Calibration at each time"),
    say(
        "The held-out rows, grouped by their predicted chance of the event by that time, against "
        "the share that had it. On the diagonal, the chances mean what they say. The band is the "
        "first model's 95% interval."
    ),
    lambda run: each([*_calibrations(run)]),
)
def calibration_at_time(canvas: Canvas, run: Run, time: str) -> Message:
    curves = _calibrations(run)[time]
    first = next(iter(curves.values()))
    values = [value for curve in curves.values() for value in (*curve.x, *curve.y)]
    limits = padded([0, *values, *(first.high or ())], 0.03)
    canvas.title = say("Calibration at {time} ({target})", target=run.result.data.target, time=time)
    canvas.guide(limits, limits)
    for model, curve in curves.items():
        look = run.looks[model]
        canvas.curve(curve, look, band=curve is first, marker=look.marker)
        canvas.key(verbatim(model), look)
    canvas.y_axis(say("Share that had the event"), limits)
    canvas.x_axis(say("Predicted chance of the event"), limits)
    gap = max(abs(x - y) for x, y in zip(first.x, first.y, strict=True))
    return say("Predicted and observed differ by up to {gap}", gap=number(gap))


def _through_time(run: Run, metric: str) -> dict[str, Curve]:
    curves = {}
    for model in dict.fromkeys([*run.featured(_MODELS_AT_ONCE), BASELINE]):
        points = [
            (own.time, score.value, score.low or score.value, score.high or score.value)
            for own in SurvivalResult.of(run.result).at_times
            if (score := own.models.get(model, {}).get(metric)) and score.value is not None
        ]
        if points[1:]:
            x, y, low, high = map(list, zip(*points, strict=True))
            curves[model] = Curve(x=x, y=y, low=low, high=high)
    return curves


def _scored_through_time(run: Run) -> list[Subject]:
    return each([metric for metric in _LABELS if _through_time(run, metric).keys() - {BASELINE}])


@chart(
    "times",
    say("Scores through time"),
    say(
        "The Brier score is the squared error of the chances of survival. The AUC says how well "
        "the risks tell rows that have had the event from those that have not yet. The band is "
        "the first model's 95% interval."
    ),
    _scored_through_time,
)
def through_time(canvas: Canvas, run: Run, metric: str) -> Message:
    curves = _through_time(run, metric)
    first = next(iter(curves.values()))
    canvas.title = _LABELS[metric]
    for model, curve in curves.items():
        look = run.looks[model]
        canvas.curve(curve, look, band=curve is first, marker=look.marker)
        canvas.key(verbatim(model), look)
    values = [value for curve in curves.values() for value in curve.y]
    canvas.y_axis(say("Score"), padded([*values, *(first.low or ()), *(first.high or ())]))
    canvas.x_axis(_time_axis(run), padded(x for curve in curves.values() for x in curve.x))
    return say(
        "It runs from {first} at the first time to {last} at the last",
        first=number(first.y[0]),
        last=number(first.y[-1]),
    )


def _time_axis(run: Run) -> Message:
    return say("Time followed ({target})", target=run.result.data.target)


class SurvivalDrawing(Drawing):
    charts = (survival_by_risk, calibration_at_time, through_time)
    main_charts = (survival_by_risk,)
