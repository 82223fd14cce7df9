"""Which model wins, and how sure that is."""

from __future__ import annotations

from statistics import median
from typing import TYPE_CHECKING

from evalcore.core.messages import Message, say, verbatim
from evalcore.core.wording import clauses, commas, number
from evalcore.formats.scores import Comparison
from evalcore.report.figures.definition import Run, chart, once
from evalcore.report.figures.intervals import IntervalRow, draw_intervals, mark_off_scale
from evalcore.report.figures.palette import GRID, HOLLOW, INK, MUTED, Look
from evalcore.report.figures.scales import window

if TYPE_CHECKING:
    from evalcore.report.figures.canvas import Canvas


@chart(
    "comparison",
    say("Scores"),
    say(
        "A dot is a model's held-out score and its line the 95% interval. Intervals can overlap "
        "though one model is reliably ahead: the paired differences settle that."
    ),
    lambda run: once(any(run.score(name).value is not None for name in run.finished)),
)
def scores(canvas: Canvas, run: Run) -> Message:
    found = {name: run.score(name) for name in run.finished}
    rows = [
        IntervalRow(n, run.looks[n], s.value, *([s.value] * 2 if s.exact else [s.low, s.high]))
        for n, s in found.items()
    ]
    canvas.title = say("Held-out {metric}, with 95% intervals", metric=run.metric_label)
    return draw_intervals(canvas, rows, run.metric_axis, window(rows))


def _against_leader(run: Run) -> list[Comparison]:
    pairs = [pair for pair in run.result.comparisons if pair.a == run.result.verdict.best]
    return pairs if any(pair.difference is not None for pair in pairs) else []


@chart(
    "comparison",
    say("Paired differences"),
    say(
        "The leader's score minus each other model's, on the same rows. Where a line crosses zero, "
        "the data cannot tell the two apart. Lines are 95% intervals for one pair at a time."
    ),
    lambda run: once(_against_leader(run)),
)
def differences(canvas: Canvas, run: Run) -> Message:
    pairs = _against_leader(run)
    rows = [IntervalRow(p.b, run.looks[p.b], p.difference, p.low, p.high) for p in pairs]
    canvas.title = say(
        "{model} minus each other model, on {metric}", model=pairs[0].a, metric=run.metric_label
    )
    limits = window(rows, including=0)
    if margin := pairs[0].margin:
        canvas.axes.axvspan(-margin, margin, color=GRID, linewidth=0, zorder=0)
        label = say("negligible: within {margin}", margin=number(margin))
        canvas.key(label, Look(GRID), linewidth=8)
    if run.higher_is_better:
        label = say("Difference (right of zero favours the leader)")
    else:
        label = say("Difference (left of zero favours the leader)")
    return draw_intervals(canvas, rows, label, limits, reference=0, signed=True)


def _with_splits(run: Run) -> dict[str, list[float]]:
    found = {name: run.tables(name).by_split for name in run.finished}
    return {name: values for name, values in found.items() if len(values) > 1}


@chart(
    "comparison",
    say("Spread over the splits"),
    say(
        "Each dot is one split and the bar their median. A wide scatter means that a single split "
        "could have told another story. This is not an interval for the score."
    ),
    lambda run: once(_with_splits(run)),
)
def spread(canvas: Canvas, run: Run) -> Message:
    found = _with_splits(run)
    rows = [
        IntervalRow(name, run.looks[name], median(v), min(v), max(v)) for name, v in found.items()
    ]
    limits = window(rows)
    if _any_has(run, "oob"):
        canvas.title = say("Out-of-bag {metric}, by split", metric=run.metric_label)
    elif run.result.method.final_test:
        canvas.title = say("Validation {metric}, by split", metric=run.metric_label)
    else:
        canvas.title = say("Held-out {metric}, by split", metric=run.metric_label)
    canvas.rows(list(found))
    canvas.x_axis(run.metric_axis, limits)
    for row, (name, values) in enumerate(found.items()):
        middle, look = median(values), run.looks[name]
        if not mark_off_scale(canvas, row, middle, look, limits):
            # Each split keeps its own height, so equal scores do not hide one another.
            heights = [row - 0.24 + 0.48 * at / (len(values) - 1) for at in range(len(values))]
            canvas.dots(values, heights, look, alpha=0.65, markersize=4.5)
            canvas.line([middle] * 2, [row - 0.32, row + 0.32], Look(INK), linewidth=1.1)
    canvas.note = run.drawing.spread_note(run)
    return clauses(
        *(
            say("{name} from {low} to {high}", name=r.name, low=number(r.low), high=number(r.high))
            for r in rows
        )
    )


def _side_by_side(canvas: Canvas, run: Run, fields: dict[str, tuple[Message, str]]) -> Message:
    """Several fields of each model's Score, as marks on one row. `fields` gives name and mark."""
    found = {name: run.score(name) for name in run.finished if run.score(name).value is not None}
    marks = {
        name: {field: value for field in fields if (value := getattr(score, field)) is not None}
        for name, score in found.items()
    }
    ranges = [
        IntervalRow(name, run.looks[name], at["value"], min(at.values()), max(at.values()))
        for name, at in marks.items()
    ]
    limits = window(ranges)
    canvas.rows(list(found))
    canvas.x_axis(run.metric_axis, limits)
    styles = {
        field: {"marker": marker, "markersize": 7} | ({} if field == "value" else HOLLOW)
        for field, (_, marker) in fields.items()
    }
    for row, (extent, at) in enumerate(zip(ranges, marks.values(), strict=True)):
        if not mark_off_scale(canvas, row, at["value"], extent.look, limits):
            canvas.line([extent.low, extent.high], [row] * 2, extent.look, linewidth=0.7)
            for field, value in at.items():
                canvas.dots([value], [row], extent.look, **styles[field])
    for field, (label, _) in fields.items():
        canvas.key(label, Look(MUTED), linestyle="none", **styles[field])
    told = {
        name: commas(
            say("{name} {value}", name=fields[field][0], value=number(value))
            for field, value in at.items()
        )
        for name, at in marks.items()
    }
    return clauses(*(say("{model}: {scores}", model=m, scores=own) for m, own in told.items()))


def _any_has(run: Run, field: str) -> bool:
    found = map(run.score, run.finished)
    return any(score.value is not None and getattr(score, field) is not None for score in found)


@chart(
    "comparison",
    say("Bootstrap estimates"),
    say(
        "The training score flatters and the out-of-bag score is too harsh. The .632 estimate "
        "mixes them; .632+, the one reported, moves towards out-of-bag as far as the model "
        "overfits."
    ),
    lambda run: once(_any_has(run, "oob")),
)
def bootstrap(canvas: Canvas, run: Run) -> Message:
    canvas.title = say("Bootstrap estimates of {metric}", metric=run.metric_label)
    fields = {
        "value": (verbatim(".632+"), "o"),
        "e632": (verbatim(".632"), "s"),
        "oob": (say("out of bag"), "D"),
        "train": (say("training"), "^"),
    }
    return _side_by_side(canvas, run, fields)


@chart(
    "comparison",
    say("Validation against test"),
    say(
        "Models were chosen on the validation rows, and the test rows were used once, afterwards. "
        "A test score far worse than validation means a lucky choice, or rows that differ."
    ),
    lambda run: once(_any_has(run, "validation")),
)
def validation_and_test(canvas: Canvas, run: Run) -> Message:
    canvas.title = say("Validation and test {metric}", metric=run.metric_label)
    fields = {"validation": (say("validation"), "D"), "value": (say("test"), "o")}
    return _side_by_side(canvas, run, fields)
