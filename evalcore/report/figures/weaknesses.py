"""Where a model does worst, and what it leans on."""

from __future__ import annotations

from typing import TYPE_CHECKING

from evalcore.core.messages import Message, say
from evalcore.report.figures.definition import Run, chart, each, once
from evalcore.report.figures.effects import without_effects
from evalcore.report.figures.intervals import IntervalRow, draw_intervals

if TYPE_CHECKING:
    from evalcore.report.figures.canvas import Canvas

MOST_COLUMNS = 15


@chart(
    "weaknesses",
    say("Weakest slices"),
    say(
        "Kinds of rows on which the model does worse, with 95% intervals. The dashed line is its "
        "score over all rows."
    ),
    lambda run: once(run.details.focus and run.details.slices and run.details.slices.weakest),
)
def slices(canvas: Canvas, run: Run) -> Message:
    found, model = run.details.slices, run.details.focus
    assert found is not None and model is not None
    look, label = run.looks[model], run.label(found.metric)
    rows = []
    for weak in found.weakest:
        name = say("{column}:\n{level}", column=weak.column, level=weak.level)
        rows.append(IntervalRow(name, look, weak.value, weak.low, weak.high))
    canvas.title = say("{model}: {metric} in its weakest slices", model=model, metric=label)
    canvas.note = say("They are the worst of many, so some stand out by chance.")
    if found.looked_at:
        canvas.note = say(
            "Each is beyond luck, allowing for the {slices:,} looked at.", slices=found.looked_at
        )
    return draw_intervals(canvas, rows, label, reference=found.overall)


@chart(
    "learnt",
    say("Permutation importance"),
    say(
        "How much worse the held-out score gets when one column is shuffled. Columns that stand in "
        "for each other both look unimportant, and importance is not cause."
    ),
    lambda run: each(run.having(lambda tables: tables.importance)),
)
def importance(canvas: Canvas, run: Run, model: str) -> Message:
    found, look = run.tables(model).importance[:MOST_COLUMNS], run.looks[model]
    rows = [IntervalRow(i.column, look, i.value, i.low, i.high) for i in found]
    canvas.title = say("{model}: the columns it leans on", model=model)
    canvas.title_heads = False
    canvas.note = without_effects(run, model)
    label = say("Worsening of {metric}", metric=run.metric_label)
    return draw_intervals(canvas, rows, label, reference=0, signed=True)
