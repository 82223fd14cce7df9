"""How a model does for each level of a column."""

from __future__ import annotations

from typing import TYPE_CHECKING

from evalcore.analysis.segments import ranked_levels
from evalcore.core.messages import Message, say
from evalcore.report.figures.definition import Run, chart, each
from evalcore.report.figures.intervals import IntervalRow, draw_intervals

if TYPE_CHECKING:
    from evalcore.report.figures.canvas import Canvas

MOST_COLUMNS = 6
MOST_LEVELS = 16


@chart(
    "segments",
    say("Each level"),
    say(
        "For each column, the metric that differs most surely between its levels, with 95% "
        "intervals. The dashed line is the score over all rows. Levels with too few rows are left "
        "out."
    ),
    lambda run: each([*dict.fromkeys(gap.column for gap in run.result.gaps)][:MOST_COLUMNS]),
)
def segments(canvas: Canvas, run: Run, column: str) -> Message:
    result = run.result
    gap = run.drawing.gap_to_draw([gap for gap in result.gaps if gap.column == column])
    ranked = ranked_levels(result.segments, column, gap.model, gap.metric)
    names = [s.level for s in result.segments if s.column == column and s.level in ranked]
    if len(names) > MOST_LEVELS:
        names = [*ranked][: MOST_LEVELS // 2] + [*ranked][-MOST_LEVELS // 2 :]
        canvas.note = say("The lowest and the highest of {levels} levels.", levels=len(ranked))
    look, label = run.looks[gap.model], run.label(gap.metric)
    rows = [IntervalRow(n, look, ranked[n].value, ranked[n].low, ranked[n].high) for n in names]
    overall = run.score(gap.model, gap.metric).value
    canvas.title = say(
        "{model}: {metric} by {column}", model=gap.model, metric=label, column=column
    )
    return draw_intervals(canvas, rows, label, reference=overall)
