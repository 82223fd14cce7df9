"""For a kind of problem's figure of whether the splits resemble the table."""

from __future__ import annotations

from typing import TYPE_CHECKING

from evalcore.core.messages import Message, say
from evalcore.report.figures.definition import Run

if TYPE_CHECKING:
    from evalcore.report.figures.canvas import Canvas


def has_mixes(run: Run) -> bool:
    """Splits that hold out a row or two have no mix to show."""
    shares = run.details.shares
    return any(own.test_rows > 2 for own in shares) and all(own.test for own in shares)


def split_axis(canvas: Canvas, run: Run, *first: Message) -> None:
    """`first` names what is drawn before the splits."""
    method, splits = run.result.method, run.details.shares
    numbered = range(len(splits))
    if len(splits) > 8:
        numbered = range(5 * len(first), len(splits) - 3 * method.final_test, 5)
    names = [
        say("test")
        if method.final_test and own.part == "test"
        else str(own.split)
        if at in numbered
        else ""
        for at, own in enumerate(splits)
    ]
    label = say("Split")
    if method.splits > len(splits):
        label = say("Split (the first {shown})", shown=len(splits) - method.final_test)
    canvas.columns([*first, *names], label)
