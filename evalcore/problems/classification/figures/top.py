"""The gains around the top of the list."""

from __future__ import annotations

from typing import TYPE_CHECKING

from evalcore.core.messages import Message, say, verbatim
from evalcore.core.predictions import BASELINE
from evalcore.core.wording import clauses, percent
from evalcore.problems.classification.figures.decisions import GUIDE, MOST_MODELS
from evalcore.problems.classification.figures.probabilities import UNIT
from evalcore.problems.classification.stored import BinaryModelDetails, BinaryResult
from evalcore.report.figures.definition import Run, chart, once
from evalcore.report.figures.palette import INK, Look

if TYPE_CHECKING:
    from evalcore.report.figures.canvas import Canvas


def _drawn(run: Run) -> dict[str, BinaryModelDetails]:
    tables = {name: BinaryModelDetails.of(run.tables(name)) for name in run.featured(MOST_MODELS)}
    return {name: own for name, own in tables.items() if own.top_gains}


@chart(
    "decisions",
    say("The top of the list"),
    say(
        "The share of the positives that you would catch by acting on more rows, or on fewer. "
        "Faint lines, if any, are the latest periods one by one: the further apart they lie, the "
        "less one period tells of the next."
    ),
    lambda run: once(_drawn(run)),
)
def top_gains(canvas: Canvas, run: Run) -> Message:
    drawn, top = _drawn(run), BinaryResult.of(run.result).top
    first, curves = next(iter(drawn)), {n: c for n, own in drawn.items() if (c := own.top_gains)}
    assert top
    canvas.title = say("Gains: catching {label} at the top", label=run.result.data.positive)
    for period in drawn[first].period_gains:
        canvas.line(period.x, period.y, Look(run.looks[first].colour), linewidth=0.7, alpha=0.2)
    for name, curve in reversed(curves.items()):
        canvas.curve(curve, run.looks[name])
    for name in curves:
        canvas.key(verbatim(name), run.looks[name])
    if chance := BinaryModelDetails.of(run.tables(BASELINE)).top_gains:
        canvas.guide(chance.x, chance.y)
        canvas.key(verbatim(BASELINE), GUIDE, linewidth=1)
    canvas.line([top.k] * 2, UNIT, Look(INK), linewidth=0.9)
    canvas.key(top.description, Look(INK), linewidth=0.9)
    canvas.y_axis(say("Share of positives"), UNIT)
    axis = {
        (True, True): say("Rows taken from each period"),
        (True, False): say("Rows taken from each test set"),
        (False, True): say("Share taken from each period"),
        (False, False): say("Share taken from each test set"),
    }[top.k >= 1, top.by_period]
    canvas.x_axis(axis, (0, curves[first].x[-1]), whole=top.k >= 1)
    recalls = {name: run.score(name, "recall_at_k").value or 0 for name in curves}
    return clauses(
        *(
            say(
                "{model} catches {share} in the {top}",
                model=n,
                share=percent(r),
                top=top.description,
            )
            for n, r in recalls.items()
        )
    )
