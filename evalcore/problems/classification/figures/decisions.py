"""Acting on a score: where to cut, what that costs, and what it gains."""

from __future__ import annotations

from collections.abc import Sequence
from operator import itemgetter
from typing import TYPE_CHECKING

from evalcore.core.messages import Message, say, verbatim
from evalcore.core.wording import clauses, number
from evalcore.formats.base import Curve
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
            say("threshold {threshold}", threshold=number(cut)),
            Look(INK),
            linestyle="none",
            marker="|",
            markersize=10,
            markeredgewidth=1,
        )


@chart(
    "decisions",
    say("Cost"),
    say(
        "What mistakes would cost at each threshold. A flat bottom means that the exact one "
        "matters little. One picked from this figure will look a little better here than on new "
        "rows."
    ),
    lambda run: each(run.foremost(run.having(lambda t: t.thresholds and t.thresholds.cost))),
)
def cost(canvas: Canvas, run: Run, model: str) -> Message:
    table = run.tables(model).thresholds
    assert table is not None
    nothing = table.cost_of_nothing or 0.0
    least, at = min(zip(table.cost[::-1], table.threshold[::-1], strict=True), key=itemgetter(0))
    limits = padded([0, min(max(table.cost), 2 * nothing), nothing])
    canvas.title = say("{model}: cost per row, by threshold", model=model)
    canvas.line(table.threshold, table.cost, run.looks[model])
    canvas.guide(padded(table.threshold), [nothing] * 2)
    canvas.key(say("flagging none"), GUIDE, linewidth=1)
    _mark_threshold(canvas, run, model, limits)
    canvas.y_axis(say("Cost per row"), limits)
    canvas.x_axis(say("Threshold"), padded(table.threshold, 0.02))
    return say(
        "It is least, {least}, at {threshold}; flagging none costs {nothing}",
        least=number(least),
        threshold=number(at),
        nothing=number(nothing),
    )


@chart(
    "decisions",
    say("Thresholds"),
    say(
        "What moving the cut-off would do: raising it trades recall for precision. A threshold "
        "picked from this figure will look a little better here than on new rows."
    ),
    lambda run: each(run.foremost(run.having(lambda tables: tables.thresholds))),
)
def thresholds(canvas: Canvas, run: Run, model: str) -> Message:
    table = run.tables(model).thresholds
    assert table is not None
    colour = run.looks[model].colour
    lines: dict[Message, tuple[Sequence[float | None], Look]] = {
        say("precision"): (table.precision, Look(colour)),
        say("recall"): (table.recall, Look(colour, (4, 2))),
        say("F1"): (table.f1, Look(INK)),
        say("false positive rate"): (table.fpr, Look(MUTED, (1, 1.5))),
    }
    canvas.title = say(
        "{model}: calling a row {label}, by threshold", model=model, label=run.result.data.positive
    )
    for label, (values, look) in lines.items():
        canvas.line(table.threshold, values, look, linewidth=1.4)
        canvas.key(label, look, linewidth=1.4)
    _mark_threshold(canvas, run, model, UNIT)
    canvas.y_axis(say("Rate"), UNIT)
    canvas.x_axis(say("Threshold"), padded(table.threshold, 0.02))
    best, at = max(zip(table.f1, table.threshold, strict=True))
    return say(
        "F1 peaks at {best}, at a threshold of {threshold}", best=number(best), threshold=number(at)
    )


def _curves(canvas: Canvas, run: Run, table: str) -> dict[str, Curve]:
    found = {model: getattr(run.tables(model), table) for model in run.featured(len(run.finished))}
    curves = dict([(model, curve) for model, curve in found.items() if curve][:MOST_MODELS])
    for model, curve in reversed(curves.items()):
        canvas.curve(curve, run.looks[model])
    for model in curves:
        canvas.key(verbatim(model), run.looks[model])
    return curves


@chart(
    "decisions",
    say("Gains"),
    say(
        "If you can act on only some rows, and take the highest scores first: the share of the "
        "positives that you reach. The diagonal is picking at random."
    ),
    lambda run: once(run.having(lambda tables: tables.gains)),
)
def gains(canvas: Canvas, run: Run) -> Message:
    curves, data = _curves(canvas, run, "gains"), run.result.data
    canvas.title = say("Gains: reaching {label}", label=data.positive)
    canvas.guide([0, 1], [0, 1])
    canvas.y_axis(say("Share of positives"), UNIT)
    acted = say("Share of the weight acted on") if data.weight else say("Share of rows acted on")
    canvas.x_axis(acted, UNIT)
    told = (
        say(
            "the top fifth of {model} holds {share:.0%} of the positives",
            model=model,
            share=curve.y[len(curve.y) // 5],
        )
        for model, curve in curves.items()
    )
    return clauses(*told)


@chart(
    "decisions",
    say("Decision curve"),
    say(
        "Positives caught per row, less false alarms at the odds of the threshold. Find the risk "
        "from which you would act: a model helps there if it is above both acting on all and on "
        "none."
    ),
    lambda run: once(run.having(lambda tables: tables.net_benefit)),
)
def net_benefit(canvas: Canvas, run: Run) -> Message:
    model, curve = next(iter(_curves(canvas, run, "net_benefit").items()))
    share = curve.y[0]
    everyone = [share - (1 - share) * cut / (1 - cut) for cut in curve.x]
    canvas.title = say("Net benefit of acting on the probability")
    canvas.line(curve.x, everyone, Look(MUTED), linewidth=1)
    canvas.key(say("act on all"), Look(MUTED), linewidth=1)
    canvas.guide([0, 1], [0, 0])
    canvas.key(say("act on none"), GUIDE, linewidth=1)
    canvas.y_axis(say("Net benefit"), (-0.15 * share, 1.06 * share))
    canvas.x_axis(say("Threshold"), padded(curve.x, 0.02))
    helps = sum(ours > max(0, theirs) for ours, theirs in zip(curve.y, everyone, strict=True))
    return say(
        "{model} beats both at {helps} of {thresholds} thresholds up to {highest}",
        model=model,
        helps=helps,
        thresholds=len(curve.x),
        highest=number(curve.x[-1]),
    )
