"""Whether the splits resemble the table."""

from __future__ import annotations

from itertools import cycle
from typing import TYPE_CHECKING

from evalcore.details import SplitShares
from evalcore.figures.definition import Run, chart, once
from evalcore.figures.palette import INK, MUTED, Look
from evalcore.figures.scales import padded
from evalcore.wording import number

if TYPE_CHECKING:
    from evalcore.figures.canvas import Canvas

# Shades of one hue, which no model has: these stand for classes.
SHADES = ("#33475b", "#b9c6d3", "#6d849b", "#dde4ea", "#4f667d", "#93a6b9")
MOST_CLASSES = 60
OTHERS = "#efe6d5"


def _name(run: Run, shares: SplitShares) -> str:
    return "test" if run.result.method.final_test and shares.part == "test" else str(shares.split)


def _split_axis(canvas: Canvas, run: Run) -> None:
    names = [_name(run, shares) for shares in run.details.shares]
    every = 1 if len(names) <= 12 else 5
    last = len(names) - 1
    thinned = [
        name if name == "test" or (at % every == 0 and (every == 1 or at < last - 1)) else ""
        for at, name in enumerate(names)
    ]
    shown = sum(name != "test" for name in names)
    more = run.result.method.splits > len(names)
    canvas.columns(thinned, f"Split (the first {shown})" if more else "Split")


@chart(
    "splits",
    "Class shares",
    "Each bar is the held-out rows of one split, divided by class. Level bands mean that every "
    "split tested on the same mix.",
    lambda run: once(run.details.shares and run.result.data.classes),
)
def class_shares(canvas: Canvas, run: Run) -> str:
    classes, splits = run.result.data.classes, run.details.shares
    names = list(classes)
    largest = sorted(sorted(range(len(names)), key=lambda at: -classes[names[at]])[:MOST_CLASSES])
    edges = [at + side for at in range(len(splits)) for side in (-0.4, 0.4, 0.4)]
    floor = [0.0] * len(splits)

    def stack(label: str, tops: list[float], colour: str) -> None:
        # One shape for all the bars of a class: a patch for each would be many times slower.
        low, high = ([y for v in ys for y in (v, v, float("nan"))] for ys in (floor, tops))
        canvas.axes.fill_between(edges, low, high, color=colour, linewidth=0)
        if len(names) <= len(SHADES) or colour == OTHERS:
            canvas.key(label, Look(colour), linewidth=8)
        floor[:] = tops

    for at, shade in zip(largest, cycle(SHADES)):
        stack(names[at], [y + s.test[at] for y, s in zip(floor, splits, strict=True)], shade)
    if len(names) > len(largest):
        stack(f"{len(names) - len(largest):,} more", [1.0] * len(splits), OTHERS)
    canvas.title = "Classes among the held-out rows of each split"
    canvas.plot_height = 1.8
    canvas.y_axis("Share of rows", (0, 1))
    _split_axis(canvas, run)
    if len(names) > len(SHADES):
        canvas.note = "The classes are stacked from the bottom up, in the order listed above."
    held = {names[at]: [shares.test[at] for shares in splits] for at in largest[: len(SHADES)]}
    return "; ".join(f"{name} from {min(v):.1%} to {max(v):.1%}" for name, v in held.items())


@chart(
    "splits",
    "The target in each split",
    "The target's mean in the training and the held-out rows. A held-out mean far from the "
    "training one tests the model on rows unlike those it learned from.",
    lambda run: once(run.details.shares and not run.result.data.classes),
)
def target_means(canvas: Canvas, run: Run) -> str:
    splits = run.details.shares
    held = [shares.test[0] for shares in splits]
    trained = [shares.train[0] if shares.train else None for shares in splits]
    canvas.title = f"Mean {run.result.data.target} in each split"
    hollow = {"markerfacecolor": "none", "markeredgewidth": 1.1, "marker": "D"}
    for label, means, look, style in (
        ("training", trained, Look(MUTED), hollow),
        ("held out", held, Look(INK), {"marker": "o"}),
    ):
        canvas.dots(range(len(splits)), means, look, **style)
        canvas.key(label, look, linestyle="none", **style)
    canvas.plot_height = 1.8
    canvas.y_axis("Mean", padded([*held, *trained], 0.15))
    _split_axis(canvas, run)
    return f"Held-out means run from {number(min(held))} to {number(max(held))}"
