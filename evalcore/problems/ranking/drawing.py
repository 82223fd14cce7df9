"""The figure of a ranking."""

from __future__ import annotations

from typing import TYPE_CHECKING

from evalcore.core.messages import Message, say, verbatim
from evalcore.core.predictions import BASELINE
from evalcore.core.seam.drawing import Drawing
from evalcore.core.wording import clauses, number
from evalcore.formats.base import Curve
from evalcore.problems.ranking.stored import RankingModelDetails
from evalcore.report.figures.definition import Run, chart, once
from evalcore.report.figures.scales import padded

if TYPE_CHECKING:
    from evalcore.report.figures.canvas import Canvas

_MOST_MODELS = 4


def _curves(run: Run) -> dict[str, Curve]:
    shown = [*run.featured(_MOST_MODELS), BASELINE]
    found = {name: RankingModelDetails.of(run.tables(name)).ndcg_by_depth for name in shown}
    return {name: curve for name, curve in found.items() if curve}


@chart(
    "predictions",
    say("Order by depth"),
    say(
        "How good the order is for someone who looks only at the first rows of each query. The "
        "best order has 1. Where two lines cross, the choice depends on how far people look."
    ),
    lambda run: once(_curves(run)),
)
def ndcg_by_depth(canvas: Canvas, run: Run) -> Message:
    curves = _curves(run)
    canvas.title = say("NDCG, by how many rows are looked at")
    for name, curve in reversed(curves.items()):
        canvas.curve(curve, run.looks[name])
    for name in curves:
        canvas.key(verbatim(name), run.looks[name])
    low, high = padded([value for curve in curves.values() for value in curve.y])
    canvas.y_axis(say("NDCG"), (max(low, 0), min(high, 1.01)))
    depths = next(iter(curves.values())).x
    canvas.x_axis(say("Top rows of each query"), padded(depths, 0.02), whole=True)
    return clauses(
        *(
            say("{model} has {value} at the first row", model=name, value=number(curve.y[0]))
            for name, curve in curves.items()
        )
    )


class RankingDrawing(Drawing):
    charts = main_charts = (ndcg_by_depth,)
