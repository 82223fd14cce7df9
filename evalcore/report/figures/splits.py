"""Whether the splits resemble the table."""

from __future__ import annotations

from typing import TYPE_CHECKING

from evalcore.core.wording import number
from evalcore.report.figures.definition import Run, chart, once
from evalcore.report.figures.palette import HOLLOW, INK, MUTED, Look
from evalcore.report.figures.scales import padded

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


def _has_mixes(run: Run) -> bool:
    """Splits that hold out a row or two have no mix to show."""
    shares = run.details.shares
    return any(own.test_rows > 2 for own in shares) and all(own.test for own in shares)


def _split_axis(canvas: Canvas, run: Run, *first: str) -> None:
    """`first` names what is drawn before the splits."""
    method, splits = run.result.method, run.details.shares
    names = [str(s.split) if s.part != "test" or not method.final_test else "test" for s in splits]
    if len(names) > 8:
        clear = range(5 * len(first), len(names) - 3 * method.final_test, 5)
        names = [name if at in clear or name == "test" else "" for at, name in enumerate(names)]
    shown = len(splits) - method.final_test
    label = f"Split (the first {shown})" if method.splits > len(splits) else "Split"
    canvas.columns([*first, *names], label)


@chart(
    "splits",
    "Class shares",
    "The first bar is the whole table and each other the held-out rows of one split, divided by "
    "class. Level bands mean that every split tested on the table's own mix.",
    lambda run: once(_has_mixes(run) and run.result.data.classes),
)
def class_shares(canvas: Canvas, run: Run) -> str:
    classes, splits = run.result.data.classes, run.details.shares
    names = list(classes)
    largest = sorted(sorted(range(len(names)), key=lambda at: -classes[names[at]])[: len(SHADES)])
    mixes = [[rows / run.result.data.rows for rows in classes.values()], *(s.test for s in splits)]
    edges = [at + side for at in range(len(mixes)) for side in (-0.4, 0.4, 0.4)]
    floor = [0.0] * len(mixes)

    def stack(label: str, tops: list[float], colour: str) -> None:
        # One shape for all the bars of a class: a patch for each would be many times slower.
        low, high = ([y for v in ys for y in (v, v, float("nan"))] for ys in (floor, tops))
        canvas.axes.fill_between(edges, low, high, color=colour, linewidth=0)
        canvas.key(label, Look(colour), linewidth=8)
        floor[:] = tops

    for at, shade in zip(largest, SHADES, strict=False):
        stack(names[at], [y + mix[at] for y, mix in zip(floor, mixes, strict=True)], shade)
    if len(names) > len(largest):
        stack(f"{len(names) - len(largest):,} more", [1.0] * len(mixes), OTHERS)
    canvas.title = "Classes among the held-out rows of each split"
    canvas.plot_height = 1.8
    canvas.y_axis("Share of rows", (0, 1))
    _split_axis(canvas, run, "all")
    held = {names[at]: [shares.test[at] for shares in splits] for at in largest[: len(SHADES)]}
    return "; ".join(f"{name} from {min(v):.1%} to {max(v):.1%}" for name, v in held.items())


@chart(
    "splits",
    "The target in each split",
    "The target's mean in the training and the held-out rows. A held-out mean far from the "
    "training one tests the model on rows unlike those it learned from.",
    lambda run: once(_has_mixes(run) and not run.result.data.classes),
)
def target_means(canvas: Canvas, run: Run) -> str:
    splits = run.details.shares
    held = [shares.test[0] for shares in splits]
    trained = [shares.train[0] if shares.train else None for shares in splits]
    canvas.title = f"Mean {run.result.data.target} in each split"
    for label, means, look, style in (
        ("training", trained, Look(MUTED), HOLLOW | {"marker": "D"}),
        ("held out", held, Look(INK), {"marker": "o"}),
    ):
        canvas.dots(range(len(splits)), means, look, **style)
        canvas.key(label, look, linestyle="none", **style)
    canvas.plot_height = 1.8
    canvas.y_axis("Mean", padded([*held, *trained], 0.15))
    _split_axis(canvas, run)
    return f"Held-out means run from {number(min(held))} to {number(max(held))}"
