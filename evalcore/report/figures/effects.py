"""Which way each leading column moves the prediction."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from evalcore.core.messages import Message, say, verbatim
from evalcore.core.wording import clauses, commas, number, quoted
from evalcore.formats.effects import Effect
from evalcore.report.figures.definition import Run, chart, each
from evalcore.report.figures.palette import Look, nth_look
from evalcore.report.figures.scales import padded

if TYPE_CHECKING:
    from evalcore.report.figures.canvas import Canvas

MOST_COLUMNS = 6
NO_EFFECTS = say(
    "Which way a column acts is not measured here. That needs columns of numbers or levels, and a "
    "prediction that can be averaged over rows."
)


def _columns(run: Run) -> list[str]:
    columns = (own.column for own in run.result.effects if own.model in run.finished)
    return [*dict.fromkeys(columns)][:MOST_COLUMNS]


def without_effects(run: Run, model: str) -> Message | None:
    """Says which of the columns that it leans on most are not drawn."""
    tables = run.tables(model)
    if not tables.effects:
        return NO_EFFECTS
    measured = {own.column for own in tables.effects}
    leading = (own.column for own in tables.importance[:MOST_COLUMNS] if (own.low or 0) > 0)
    if not (lacking := [name for name in leading if name not in measured]):
        return None
    return say(
        "Which way {columns} acts is not measured. That needs numbers, or levels that many rows "
        "share.",
        columns=quoted(lacking),
    )


@chart(
    "learnt",
    say("Which way each column acts"),
    say(
        "The mean prediction for held-out rows, when one column is set to each value and the rest "
        "stay as they are. All panels share one scale. This describes the model, not a cause: "
        "changing the column in real life need not change the outcome."
    ),
    lambda run: each(_columns(run)),
)
def effects(canvas: Canvas, run: Run, column: str) -> Message:
    drawn = [own for own in run.result.effects if own.column in _columns(run)]
    lines, outputs = [o for o in drawn if o.column == column], sorted({o.output for o in drawn})
    first, limits = lines[0], padded(point.effect for own in drawn for point in own.points)
    canvas.title = say("{model}: {column}", model=first.model, column=column)
    canvas.title_heads = False
    label = first.label if len(outputs) == 1 else say("Mean prediction")
    levels = [point.value for point in first.points if isinstance(point.value, str)]
    for own in lines:
        look = Look(run.looks[own.model].colour)
        if len(outputs) > 1:
            look = nth_look(outputs.index(own.output))
            canvas.key(own.label, look)
        means = [point.effect for point in own.points]
        if levels:
            canvas.dots(means, range(len(levels)), look, markersize=7)
        else:
            canvas.line(_places(own), means, look, marker="o", markersize=3.5)
    if levels:
        canvas.rows(levels)
        if len(lines) == 1:
            canvas.row_values([number(point.effect) for point in first.points])
        canvas.x_axis(label, limits)
    else:
        canvas.y_axis(label, limits)
        named = say("{column} ({unit})", column=column, unit=first.unit)
        whole = not any(place % 1 for place in _places(first))
        canvas.x_axis(
            named if first.unit else verbatim(column), padded(_places(first)), whole=whole
        )
    if len(lines) == 1:
        canvas.note = _ends(first)
    return clauses(*(say("{label}: {means}", label=o.label, means=_in_words(o)) for o in lines))


def _places(effect: Effect) -> list[float]:
    scale = 100 if effect.unit == "%" else 1
    return [float(f"{float(point.value) * scale:.15g}") for point in effect.points]


def _names(effect: Effect) -> Sequence[str]:
    if isinstance(effect.points[0].value, str):
        return [say("'{item}'", item=point.value) for point in effect.points]
    return [f"{place:,.10g}{'%' * (effect.unit == '%')}" for place in _places(effect)]


def _ends(effect: Effect) -> Message:
    means, names = [point.effect for point in effect.points], _names(effect)
    low, high = min(means), max(means)
    if number(low) == number(high):
        return say("It makes next to no difference.")
    return say(
        "Lowest at {lowest} ({low}), and highest at {highest} ({high}).",
        lowest=names[means.index(low)],
        low=number(low),
        highest=names[means.index(high)],
        high=number(high),
    )


def _in_words(effect: Effect) -> Message:
    points = zip(effect.points, _names(effect), strict=True)
    return commas(say("{score} at {value}", score=number(p.effect), value=n) for p, n in points)
