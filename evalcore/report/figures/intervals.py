"""A row for each value with its interval: the form that several figures take."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from evalcore.core.messages import Message, say
from evalcore.core.wording import clauses, number, span
from evalcore.report.figures.palette import HOLLOW, MUTED, Look
from evalcore.report.figures.scales import padded

if TYPE_CHECKING:
    from evalcore.report.figures.canvas import Canvas


@dataclass(frozen=True)
class IntervalRow:
    name: str  # a user's text, or a Message
    look: Look
    value: float | None
    low: float | None = None
    high: float | None = None


def draw_intervals(
    canvas: Canvas,
    rows: list[IntervalRow],
    label: Message,
    limits: tuple[float, float] | None = None,
    *,
    reference: float | None = None,
    signed: bool = False,
) -> Message:
    """Returns the same in words. With no limits, every interval and the reference are in view."""
    ends = (end for item in rows for end in (item.value, item.low, item.high))
    limits = limits or padded([reference, *ends])
    canvas.rows([item.name for item in rows])
    canvas.row_values(["" if e.value is None else number(e.value, signed=signed) for e in rows])
    canvas.x_axis(label, limits)
    if reference is not None:
        canvas.guide([reference] * 2, [-0.5, len(rows) - 0.5])
    any_bare = False
    for row, item in enumerate(rows):
        if item.value is None:
            canvas.text(limits[0], row, say("undefined"), colour=MUTED, shift=3)
        elif not mark_off_scale(canvas, row, item.value, item.look, limits):
            # A plain dot with no line would pass for a very sure estimate.
            bare = item.low is None or item.high is None
            any_bare |= bare
            if not bare:
                canvas.line([item.low, item.high], [row] * 2, Look(item.look.colour))
            style = HOLLOW if bare else {}
            canvas.dots([item.value], [row], item.look, markersize=7, **style)
    if any_bare:
        canvas.key(say("no sound interval"), Look(MUTED), linestyle="none", marker="o", **HOLLOW)
    return clauses(*(_in_words(item, signed) for item in rows))


def _in_words(row: IntervalRow, signed: bool) -> Message:
    if row.value is None:
        return say("{name} undefined", name=row.name)
    value, interval = number(row.value, signed=signed), span(row.low, row.high, signed=signed)
    return say("{name} {value} ({interval})", name=row.name, value=value, interval=interval)


def mark_off_scale(
    canvas: Canvas, row: int, value: float, look: Look, limits: tuple[float, float]
) -> bool:
    low, high = limits
    if low <= value <= high:
        return False
    inset = 0.02 * (high - low)
    edge, arrow, side = (low + inset, "<", "left") if value < low else (high - inset, ">", "right")
    canvas.dots([edge], [row], look, marker=arrow, markersize=7, clip_on=False)
    shift = 8 if value < low else -8
    canvas.text(edge, row, say("off the scale"), 8, MUTED, shift, ha=side)
    return True
