"""The figure of several labels."""

from __future__ import annotations

from typing import TYPE_CHECKING

from evalcore.core.messages import Message, say
from evalcore.core.seam.drawing import Drawing
from evalcore.formats.base import Interval
from evalcore.problems.multilabel.stored import MultilabelModelResult
from evalcore.report.figures.definition import Run, chart, each
from evalcore.report.figures.intervals import IntervalRow, draw_intervals

if TYPE_CHECKING:
    from evalcore.report.figures.canvas import Canvas

_MOST_DRAWN = 20


def _scores(run: Run, model: str) -> tuple[str, dict[str, Interval]]:
    """On the ranking metric, if a label has it; or else on the first that is defined."""
    labels = MultilabelModelResult.of(run.result.models[model]).per_label
    for metric in (run.result.metric, "roc_auc", "f1"):
        scores = {label: own[metric] for label, own in labels.items() if metric in own}
        if any(score.value is not None for score in scores.values()):
            return metric, scores
    return "", {}


@chart(
    "labels",
    say("The score of each label"),
    say("The weakest come first, with 95% intervals. A rare label has a wide one."),
    lambda run: each([name for name in run.foremost(run.contenders) if _scores(run, name)[1]]),
)
def label_scores(canvas: Canvas, run: Run, model: str) -> Message:
    metric, scores = _scores(run, model)
    name = run.result.metric_info[metric].label
    weakest = sorted(scores.items(), key=lambda pair: pair[1].value or 0)[:_MOST_DRAWN]
    rows = [IntervalRow(label, run.looks[model], s.value, s.low, s.high) for label, s in weakest]
    canvas.title = say("{model}: {metric} of each label", model=model, metric=name)
    if len(scores) > _MOST_DRAWN:
        canvas.note = say("These are the {n} weakest of {all:,}.", n=_MOST_DRAWN, all=len(scores))
    chance = 0.5 if metric == "roc_auc" else None
    return draw_intervals(canvas, rows, name, reference=chance)


class MultilabelDrawing(Drawing):
    charts = (label_scores,)
