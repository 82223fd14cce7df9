"""How far numeric predictions miss, and the target over time and in each split."""

from __future__ import annotations

from typing import TYPE_CHECKING

from evalcore.core.messages import Message, say, say_counted, verbatim
from evalcore.core.wording import number
from evalcore.formats.base import Scatter
from evalcore.report.figures.definition import Run, Subject, chart, each, once
from evalcore.report.figures.over_time import actual_and_predicted, draw_over_time
from evalcore.report.figures.palette import HOLLOW, INK, MUTED, Look
from evalcore.report.figures.scales import padded
from evalcore.report.figures.splits import has_mixes, split_axis

if TYPE_CHECKING:
    from evalcore.report.figures.canvas import Canvas


def _predicting(run: Run) -> list[Subject]:
    return each(run.having(lambda tables: tables.predicted and tables.predicted.x))


def _points(run: Run, model: str) -> Scatter:
    points = run.tables(model).predicted
    assert points is not None
    return points


@chart(
    "predictions",
    say("Predicted against actual"),
    say(
        "Each dot is a held-out row, from a sample when there are many; the largest errors are "
        "always drawn. A perfect model lies on the diagonal; a flatter cloud means that "
        "predictions shrink towards the mean."
    ),
    _predicting,
)
def predicted(canvas: Canvas, run: Run, model: str) -> Message:
    points, target = _points(run, model), run.result.data.target
    truths = padded(points.x)
    canvas.title = say("{model}: predicted against actual", model=model)
    canvas.guide(truths, truths)
    canvas.cloud(points.x, points.y, points.weights, run.looks[model])
    canvas.y_axis(say("Predicted"), padded([*points.x, *points.y]))
    canvas.x_axis(say("Actual {target}", target=target), truths)
    return say_counted(
        "{n:,} prediction from {low} to {high}, of values from {least} to {most}",
        "{n:,} predictions from {low} to {high}, of values from {least} to {most}",
        len(points.x),
        low=number(min(points.y)),
        high=number(max(points.y)),
        least=number(min(points.x)),
        most=number(max(points.x)),
    )


@chart(
    "predictions",
    say("Residuals"),
    say(
        "Actual minus predicted, for the same rows. An even band around zero is healthy. A curve "
        "means a missed pattern, and a funnel means errors that grow with the prediction. Each "
        "panel has its own scale."
    ),
    _predicting,
)
def residuals(canvas: Canvas, run: Run, model: str) -> Message:
    points = _points(run, model)
    misses = [truth - guess for truth, guess in zip(points.x, points.y, strict=True)]
    guesses, largest = padded(points.y), max(map(abs, misses))
    canvas.title = say("{model}: residuals", model=model)
    canvas.guide(guesses, [0, 0])
    canvas.cloud(points.y, misses, points.weights, run.looks[model])
    canvas.y_axis(say("Actual minus predicted"), padded([-largest, largest]))
    canvas.x_axis(say("Predicted {target}", target=run.result.data.target), guesses)
    return say(
        "Residuals run from {low} to {high}", low=number(min(misses)), high=number(max(misses))
    )


@actual_and_predicted
def over_time(canvas: Canvas, run: Run) -> Message:
    return draw_over_time(canvas, run, verbatim(run.result.data.target))


@chart(
    "splits",
    say("The target in each split"),
    say(
        "The target's mean in the training and the held-out rows. A held-out mean far from the "
        "training one tests the model on rows unlike those it learned from."
    ),
    lambda run: once(has_mixes(run)),
)
def target_means(canvas: Canvas, run: Run) -> Message:
    splits = run.details.shares
    held = [shares.test[0] for shares in splits]
    trained = [shares.train[0] if shares.train else None for shares in splits]
    canvas.title = say("Mean {target} in each split", target=run.result.data.target)
    for label, means, look, style in (
        (say("training"), trained, Look(MUTED), HOLLOW | {"marker": "D"}),
        (say("held out"), held, Look(INK), {"marker": "o"}),
    ):
        canvas.dots(range(len(splits)), means, look, **style)
        canvas.key(label, look, linestyle="none", **style)
    canvas.plot_height = 1.8
    canvas.y_axis(say("Mean"), padded([*held, *trained], 0.15))
    split_axis(canvas, run)
    return say(
        "Held-out means run from {low} to {high}", low=number(min(held)), high=number(max(held))
    )
