"""How often a model's prediction intervals hold the truth."""

from __future__ import annotations

from typing import TYPE_CHECKING

from evalcore.analysis.segments import ranked_levels
from evalcore.core.messages import Message, say
from evalcore.metrics.intervals import COVERAGE
from evalcore.report.figures.definition import Run, Subject, chart, each
from evalcore.report.figures.intervals import IntervalRow, draw_intervals

if TYPE_CHECKING:
    from evalcore.report.figures.canvas import Canvas

_MOST_LEVELS = 6


def _with_intervals(run: Run) -> list[Subject]:
    models = run.contenders if run.result.coverage else []
    return each([name for name in models if run.score(name, COVERAGE).value is not None])


@chart(
    "intervals",
    say("Coverage"),
    say(
        "The share of held-out rows whose true value lies inside the interval: overall, by the "
        "size of the prediction, and in the segments where it is lowest. The dashed line is the "
        "aim. A bar that ends left of it means intervals that are too narrow there."
    ),
    _with_intervals,
)
def coverage(canvas: Canvas, run: Run, model: str) -> Message:
    result, look, overall = run.result, run.looks[model], run.score(model, COVERAGE)
    assert result.coverage
    levels = [
        (say("{column}: {level}", column=column, level=level), score)
        for column in dict.fromkeys(segment.column for segment in result.segments)
        for level, score in ranked_levels(result.segments, column, model, COVERAGE).items()
    ]
    parts = [(own.name, own.coverage) for own in result.coverage.by_size.get(model, ())]
    parts += sorted(levels, key=lambda level: level[1].value or 0)[:_MOST_LEVELS]
    rows = [IntervalRow(say("all rows"), look, overall.value, overall.low, overall.high)]
    rows += [IntervalRow(name, look, own.value, own.low, own.high) for name, own in parts]
    aim = result.coverage.aim
    canvas.title = say("{model}: coverage", model=model)
    return draw_intervals(canvas, rows, run.label(COVERAGE), reference=aim)
