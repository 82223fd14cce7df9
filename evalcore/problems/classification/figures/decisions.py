"""Acting on a score: where to cut, what that costs, and what it gains."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from evalcore.core.wording import number
from evalcore.formats.details import Curve
from evalcore.problems.classification.figures.probabilities import UNIT
from evalcore.report.figures.definition import Run, chart, each, once
from evalcore.report.figures.palette import GREY, INK, MUTED, Look
from evalcore.report.figures.scales import padded

if TYPE_CHECKING:
    from evalcore.report.figures.canvas import Canvas

MOST_MODELS = 4
GUIDE = Look(GREY, (3, 3))


def _mark_threshold(canvas: Canvas, run: Run, model: str, height: Sequence[float]) -> None:
    if (cut := run.result.models[model].threshold) is not None:
        canvas.line([cut, cut], height, Look(INK), linewidth=0.9)
        canvas.key(
            f"threshold {number(cut)}",
            Look(INK),
            linestyle="none",
            marker="|",
            markersize=10,
            markeredgewidth=1,
        )


@chart(
    "decisions",
    "Cost",
    "What mistakes would cost at each threshold. A flat bottom means that the exact one matters "
    "little. One picked from this figure will look a little better here than on new rows.",
    lambda run: each(run.foremost(run.having(lambda t: t.thresholds and t.thresholds.cost))),
)
def cost(canvas: Canvas, run: Run, model: str) -> str:
    table = run.tables(model).thresholds
    assert table is not None
    nothing, (least, at) = (
        table.cost_of_nothing or 0.0,
        min(zip(table.cost, table.threshold, strict=True)),
    )
    limits = padded([0, min(max(table.cost), 2 * nothing), nothing])
    canvas.title = f"{model}: cost per row, by threshold"
    canvas.line(table.threshold, table.cost, run.looks[model])
    canvas.guide(padded(table.threshold), [nothing] * 2)
    canvas.key("flagging none", GUIDE, linewidth=1)
    _mark_threshold(canvas, run, model, limits)
    canvas.y_axis("Cost per row", limits)
    canvas.x_axis("Threshold", padded(table.threshold, 0.02))
    return f"It is least, {number(least)}, at {number(at)}; flagging none costs {number(nothing)}"


@chart(
    "decisions",
    "Thresholds",
    "What moving the cut-off would do: raising it trades recall for precision. A threshold picked "
    "from this figure will look a little better here than on new rows.",
    lambda run: each(run.foremost(run.having(lambda tables: tables.thresholds))),
)
def thresholds(canvas: Canvas, run: Run, model: str) -> str:
    table = run.tables(model).thresholds
    assert table is not None
    colour = run.looks[model].colour
    lines: dict[str, tuple[Sequence[float | None], Look]] = {
        "precision": (table.precision, Look(colour)),
        "recall": (table.recall, Look(colour, (4, 2))),
        "F1": (table.f1, Look(INK)),
        "false positive rate": (table.fpr, Look(MUTED, (1, 1.5))),
    }
    canvas.title = f"{model}: calling a row {run.result.data.positive}, by threshold"
    for label, (values, look) in lines.items():
        canvas.line(table.threshold, values, look, linewidth=1.4)
        canvas.key(label, look, linewidth=1.4)
    _mark_threshold(canvas, run, model, UNIT)
    canvas.y_axis("Rate", UNIT)
    canvas.x_axis("Threshold", padded(table.threshold, 0.02))
    best, at = max(zip(table.f1, table.threshold, strict=True))
    return f"F1 peaks at {number(best)}, at a threshold of {number(at)}"


def _curves(canvas: Canvas, run: Run, table: str) -> dict[str, Curve]:
    found = {model: getattr(run.tables(model), table) for model in run.featured(len(run.finished))}
    curves = dict([(model, curve) for model, curve in found.items() if curve][:MOST_MODELS])
    for model, curve in reversed(curves.items()):
        canvas.curve(curve, run.looks[model])
    for model in curves:
        canvas.key(model, run.looks[model])
    return curves


@chart(
    "decisions",
    "Gains",
    "If you can act on only some rows, and take the highest scores first: the share of the "
    "positives that you reach. The diagonal is picking at random.",
    lambda run: once(run.having(lambda tables: tables.gains)),
)
def gains(canvas: Canvas, run: Run) -> str:
    curves, data = _curves(canvas, run, "gains"), run.result.data
    canvas.title = f"Gains: reaching {data.positive}"
    canvas.guide([0, 1], [0, 1])
    canvas.y_axis("Share of positives", UNIT)
    canvas.x_axis(f"Share of {'the weight' if data.weight else 'rows'} acted on", UNIT)
    return "; ".join(
        f"the top fifth of {model} holds {curve.y[len(curve.y) // 5]:.0%} of the positives"
        for model, curve in curves.items()
    )


@chart(
    "decisions",
    "Decision curve",
    "Positives caught per row, less false alarms at the odds of the threshold. Find the risk from "
    "which you would act: a model helps there if it is above both acting on all and on none.",
    lambda run: once(run.having(lambda tables: tables.net_benefit)),
)
def net_benefit(canvas: Canvas, run: Run) -> str:
    model, curve = next(iter(_curves(canvas, run, "net_benefit").items()))
    share = curve.y[0]
    everyone = [share - (1 - share) * cut / (1 - cut) for cut in curve.x]
    canvas.title = "Net benefit of acting on the probability"
    canvas.line(curve.x, everyone, Look(MUTED), linewidth=1)
    canvas.key("act on all", Look(MUTED), linewidth=1)
    canvas.guide([0, 1], [0, 0])
    canvas.key("act on none", GUIDE, linewidth=1)
    canvas.y_axis("Net benefit", (-0.15 * share, 1.06 * share))
    canvas.x_axis("Threshold", padded(curve.x, 0.02))
    helps = sum(ours > max(0, theirs) for ours, theirs in zip(curve.y, everyone, strict=True))
    return f"{model} beats both at {helps} of {len(curve.x)} thresholds up to {number(curve.x[-1])}"
