"""The shares of the classes, in each split and over time."""

from __future__ import annotations

from typing import TYPE_CHECKING

from evalcore.core.messages import Message, say, verbatim
from evalcore.core.wording import clauses
from evalcore.report.figures.definition import Run, chart, once
from evalcore.report.figures.over_time import actual_and_predicted, draw_over_time
from evalcore.report.figures.palette import Look
from evalcore.report.figures.splits import has_mixes, split_axis

if TYPE_CHECKING:
    from evalcore.report.figures.canvas import Canvas

# Duller than any model's colour: these stand for classes.
SHADES = (
    "#33475b",
    "#b9c6d3",
    "#6d849b",
    "#c9b18c",
    "#6b5638",
    "#a9c4a4",
    "#4f6b4c",
    "#c7aec4",
    "#6f5470",
)
OTHERS = "#efe6d5"


@chart(
    "splits",
    say("Class shares"),
    say(
        "The first bar is the whole table and each other the held-out rows of one split, divided "
        "by class. Level bands mean that every split tested on the table's own mix."
    ),
    lambda run: once(has_mixes(run)),
)
def class_shares(canvas: Canvas, run: Run) -> Message:
    classes, splits = run.result.data.classes, run.details.shares
    names = list(classes)
    largest = sorted(sorted(range(len(names)), key=lambda at: -classes[names[at]])[: len(SHADES)])
    mixes = [[rows / run.result.data.rows for rows in classes.values()], *(s.test for s in splits)]
    edges = [at + side for at in range(len(mixes)) for side in (-0.4, 0.4, 0.4)]
    floor = [0.0] * len(mixes)

    def stack(label: Message, tops: list[float], colour: str) -> None:
        # One shape for all the bars of a class: a patch for each would be many times slower.
        low, high = ([y for v in ys for y in (v, v, float("nan"))] for ys in (floor, tops))
        canvas.axes.fill_between(edges, low, high, color=colour, linewidth=0)
        canvas.key(label, Look(colour), linewidth=8)
        floor[:] = tops

    for at, shade in zip(largest, SHADES, strict=False):
        tops = [y + mix[at] for y, mix in zip(floor, mixes, strict=True)]
        stack(verbatim(names[at]), tops, shade)
    if len(names) > len(largest):
        stack(
            say("{classes:,} more", classes=len(names) - len(largest)), [1.0] * len(mixes), OTHERS
        )
    canvas.title = say("Classes among the held-out rows of each split")
    canvas.plot_height = 1.8
    canvas.y_axis(say("Share of rows"), (0, 1))
    split_axis(canvas, run, say("all"))
    held = {names[at]: [shares.test[at] for shares in splits] for at in largest[: len(SHADES)]}
    return clauses(
        *(
            say("{name} from {low} to {high}", name=name, low=f"{min(v):.1%}", high=f"{max(v):.1%}")
            for name, v in held.items()
        )
    )


@actual_and_predicted
def over_time(canvas: Canvas, run: Run) -> Message:
    return draw_over_time(canvas, run, say("Share of {label}", label=run.result.data.positive))
