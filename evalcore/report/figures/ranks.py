"""Demšar's critical-difference diagram. It is of a batch, so it is not among a run's figures."""

from __future__ import annotations

from typing import TYPE_CHECKING

from evalcore.core.messages import Message, joined, say, say_counted
from evalcore.core.wording import commas, listing
from evalcore.formats.batch import Ranking
from evalcore.report.figures.palette import INK, MUTED, Look, model_looks

if TYPE_CHECKING:
    from evalcore.report.figures.canvas import Canvas

WIDTH = 5.2


def critical_difference(canvas: Canvas, ranking: Ranking) -> Message:
    """Each model's line runs from its name to its rank, then up through the bars that join it."""
    ranks, distance = ranking.mean_ranks, ranking.critical_difference
    groups = [group for group in ranking.groups if len(group) > 1]
    looks = model_looks(ranks)
    start, top = 0.85, -0.6 - 0.4 * len(groups)
    canvas.title = say_counted(
        "Mean rank over {n:,} table", "Mean rank over {n:,} tables", len(ranking.tables)
    )
    canvas.rows(list(ranks))
    canvas.row_values([f"{rank:.2f}" for rank in ranks.values()])
    canvas.x_axis(
        say("Mean rank (1 is best)"), (start, max(len(ranks), 1 + distance) + 0.15), whole=True
    )
    canvas.axes.set_ylim(len(ranks) - 0.5, top - 1.3)
    canvas.plot_height *= (len(ranks) - top + 0.8) / len(ranks)
    for row, (name, rank) in enumerate(ranks.items()):
        canvas.line([start, rank, rank], [row, row, top], Look(looks[name].colour), linewidth=1)
        canvas.dots([rank], [row], looks[name], markersize=7)
    for level, group in enumerate(groups):
        ends = [ranks[group[0]] - 0.04, ranks[group[-1]] + 0.04]
        canvas.line(ends, [top + 0.3 + 0.4 * level] * 2, Look(INK), linewidth=3.5)
    ruler = {"marker": "|", "markeredgewidth": 1.2, "linewidth": 1.2}
    canvas.line([1, 1 + distance], [top - 0.45] * 2, Look(MUTED), **ruler)
    label = say("critical difference {distance:.2f}", distance=distance)
    canvas.text(1, top - 0.95, label, colour=MUTED)
    told = commas(say("{name} {value}", name=name, value=f"{r:.2f}") for name, r in ranks.items())
    alike = (say("The data cannot tell apart {models}", models=listing(group)) for group in groups)
    return joined(say("{a}. {b}", a="", b=""), [told, *alike])
