"""How far numeric predictions miss, and where."""

from __future__ import annotations

from typing import TYPE_CHECKING

from evalcore.core.wording import count, number
from evalcore.formats.details import Scatter
from evalcore.report.figures.definition import Run, Subject, chart, each
from evalcore.report.figures.scales import padded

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
    "Predicted against actual",
    "Each dot is a held-out row, from a sample when there are many; the largest errors are always "
    "drawn. A perfect model lies on the diagonal; a flatter cloud means that predictions shrink "
    "towards the mean.",
    _predicting,
)
def predicted(canvas: Canvas, run: Run, model: str) -> str:
    points, target = _points(run, model), run.result.data.target
    truths = padded(points.x)
    canvas.title = f"{model}: predicted against actual"
    canvas.guide(truths, truths)
    canvas.cloud(points.x, points.y, points.weights, run.looks[model])
    canvas.y_axis("Predicted", padded([*points.x, *points.y]))
    canvas.x_axis(f"Actual {target}", truths)
    return (
        f"{count(len(points.x), 'prediction')} from {number(min(points.y))} to "
        f"{number(max(points.y))}, of values from {number(min(points.x))} to "
        f"{number(max(points.x))}"
    )


@chart(
    "predictions",
    "Residuals",
    "Actual minus predicted, for the same rows. An even band around zero is healthy. A curve means "
    "a missed pattern, and a funnel means errors that grow with the prediction. Each panel has "
    "its own scale.",
    _predicting,
)
def residuals(canvas: Canvas, run: Run, model: str) -> str:
    points = _points(run, model)
    misses = [truth - guess for truth, guess in zip(points.x, points.y, strict=True)]
    guesses, largest = padded(points.y), max(map(abs, misses))
    canvas.title = f"{model}: residuals"
    canvas.guide(guesses, [0, 0])
    canvas.cloud(points.y, misses, points.weights, run.looks[model])
    canvas.y_axis("Actual minus predicted", padded([-largest, largest]))
    canvas.x_axis(f"Predicted {run.result.data.target}", guesses)
    return f"Residuals run from {number(min(misses))} to {number(max(misses))}"
