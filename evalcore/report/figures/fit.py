"""Underfitting, overfitting and tuning."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from evalcore.core.messages import Message, say, verbatim
from evalcore.core.wording import clauses, commas, listing, n_rows, n_splits, number, sentences
from evalcore.report.figures.definition import Run, Subject, chart, each, once
from evalcore.report.figures.palette import INK, MUTED, Look
from evalcore.report.figures.scales import padded

if TYPE_CHECKING:
    from evalcore.report.figures.canvas import Canvas

TRAINING_DASHES = (2, 1.6)
MOST_VALUES = 12


def _called(run: Run, model: str) -> Message:
    return {
        "underfit": say("{model}: underfit", model=model),
        "good": say("{model}: good fit", model=model),
        "overfit": say("{model}: overfit", model=model),
        None: verbatim(model),
    }[run.result.models[model].fit]


def _fitted_models(run: Run) -> list[Subject]:
    models = run.having(lambda tables: tables.fitted) if run.details.points else []
    order = {"underfit": 0, "good": 1, "overfit": 2, None: 3}
    return each(sorted(models, key=lambda model: order[run.result.models[model].fit]))


@chart(
    "fit",
    say("Fitted curves"),
    say(
        "Each model, fitted on all rows, over the rows themselves. An underfit curve misses the "
        "shape; an overfit one chases the noise and swings between the points."
    ),
    _fitted_models,
)
def fitted(canvas: Canvas, run: Run, model: str) -> Message:
    points, curve, score = run.details.points, run.tables(model).fitted, run.score(model)
    assert points is not None and curve is not None
    canvas.title, canvas.title_heads = _called(run, model), False
    canvas.cloud(points.x, points.y, points.weights, Look(MUTED))
    canvas.curve(curve, Look(run.looks[model].colour), linewidth=2)
    canvas.y_axis(verbatim(run.result.data.target), padded(points.y, 0.18))
    canvas.x_axis(verbatim(run.details.feature or ""), padded(points.x, 0.03))
    scores = say(
        "{metric}: {train} in training, {held_out} held out",
        metric=run.metric_label,
        train=number(score.train),
        held_out=number(score.value),
    )
    canvas.note = say("{statement}.", statement=scores)
    return scores


def _score_axis(
    canvas: Canvas, run: Run, held_out: Sequence[float | None], others: Sequence[float | None]
) -> None:
    """Linear, unless one wild held-out score would flatten all the rest."""
    scores = [score for score in held_out if score is not None] or [0.0]
    shown = scores + [score for score in others if score is not None]
    low, high = min(scores), max(scores)
    if run.higher_is_better and low < -10:
        canvas.y_axis(run.metric_label, (low * 3, max(1.2, *shown)), log_beyond=1)
    elif not run.higher_is_better and high > 30 * low > 0:
        unit = 10.0 ** math.floor(math.log10(low))
        canvas.y_axis(run.metric_label, (-unit / 10, high * 3), log_beyond=unit)
    else:
        canvas.y_axis(run.metric_label, padded(shown))


def _training_and_held_out(canvas: Canvas, colour: str, held_out: Message) -> tuple[Look, Look]:
    looks = Look(colour, TRAINING_DASHES), Look(colour)
    canvas.key(say("training"), looks[0])
    canvas.key(held_out, looks[1], marker="o", markersize=4.5)
    return looks


@chart(
    "fit",
    say("Learning curves"),
    say(
        "Scores as the training set grows, with bands for their uncertainty; each panel has its "
        "own scale. A held-out line that is still improving asks for more data. Two poor lines "
        "that meet mean underfitting, and a lasting gap means overfitting."
    ),
    lambda run: each(run.having(lambda tables: tables.learning)),
)
def learning(canvas: Canvas, run: Run, model: str) -> Message:
    curves = run.tables(model).learning
    assert curves is not None
    train, held_out = curves.train, curves.held_out
    canvas.title, canvas.title_heads = _called(run, model), False
    dashed, solid = _training_and_held_out(canvas, run.looks[model].colour, say("held out"))
    canvas.curve(train, dashed)
    canvas.curve(held_out, solid, marker="o", markersize=4.5)
    _score_axis(canvas, run, held_out.y, [*train.y, *(held_out.low or []), *(held_out.high or [])])
    canvas.x_axis(say("Training rows"), padded(held_out.x), whole=True)
    canvas.note = curves.text
    if curves.splits < run.result.method.splits:
        measured = say("Measured on {splits:,} of the splits.", splits=curves.splits)
        canvas.note = sentences(curves.text, measured)
    steps = commas(
        say("{score} at {rows}", score=number(score), rows=n_rows(round(rows)))
        for rows, score in zip(held_out.x, held_out.y, strict=True)
    )
    return say("Held-out {metric}: {scores}", metric=run.metric_label, scores=steps)


@chart(
    "fit",
    say("Validation curves"),
    say(
        "Scores as one setting changes, with a band of one standard deviation over the splits. "
        "Where training improves and the other line worsens, the model starts to overfit. A best "
        "value at either end calls for a wider range."
    ),
    lambda run: [
        (m, curve.parameter) for m in run.contenders for curve in run.tables(m).validation
    ],
)
def validation(canvas: Canvas, run: Run, model: str, parameter: str) -> Message:
    curve = next(c for c in run.tables(model).validation if c.parameter == parameter)
    colour, places = run.looks[model].colour, range(len(curve.values))
    name = say("held out in tuning") if curve.inner else say("held out")
    canvas.title = say("{model}: {parameter}", model=model, parameter=parameter)
    canvas.title_heads = False
    dashed, solid = _training_and_held_out(canvas, colour, name)
    canvas.line(places, curve.train, dashed)
    canvas.line(places, curve.held_out, solid, marker="o", markersize=4.5)
    band = [
        (at, score - spread, score + spread)
        for at, score, spread in zip(places, curve.held_out, curve.spread, strict=True)
        if score is not None and spread is not None
    ]
    if band:
        x, low, high = zip(*band, strict=True)
        canvas.axes.fill_between(x, low, high, color=colour, alpha=0.15, linewidth=0)
    ends = [end for _, *both in band for end in both]
    _score_axis(canvas, run, curve.held_out, [*curve.train, *ends])
    every = math.ceil(len(places) / MOST_VALUES)
    names = [value if at % every == 0 else "" for at, value in enumerate(curve.values)]
    canvas.columns(names, verbatim(parameter))
    told = (
        say("{score} at {value}", score=number(score), value=value)
        for value, score in zip(curve.values, curve.held_out, strict=True)
    )
    scores = listing(told, most=MOST_VALUES)
    return say("{metric}, {line}: {scores}", metric=run.metric_label, line=name, scores=scores)


def _tuned(run: Run) -> list[Subject]:
    choices = ((model, run.result.models[model].tuning) for model in run.contenders)
    tuned = ((m, name) for m, made in choices if len(made) > 1 for c in made for name in c.params)
    return list(dict.fromkeys(tuned))


@chart(
    "fit",
    say("Tuning choices"),
    say(
        "How often the search inside each training fold chose each value. Scattered choices mean "
        "that the setting matters little, or that there are too few rows to tune it."
    ),
    _tuned,
)
def tuning(canvas: Canvas, run: Run, model: str, parameter: str) -> Message:
    choices = [
        c.params[parameter] for c in run.result.models[model].tuning if parameter in c.params
    ]
    if all(isinstance(value, int | float) for value in choices):
        choices.sort()
    tally = Counter(f"{v:.4g}" if isinstance(v, float) else str(v) for v in choices)
    common = dict(tally.most_common(MOST_VALUES))
    shown = {value: times for value, times in tally.items() if value in common}
    if len(shown) < len(tally):
        canvas.note = say(
            "The {shown} most frequent of {values:,} values chosen.",
            shown=len(shown),
            values=len(tally),
        )
    canvas.title = say("{model}: {parameter} chosen", model=model, parameter=parameter)
    canvas.axes.barh(range(len(shown)), list(shown.values()), 0.6, color=run.looks[model].colour)
    canvas.rows(list(shown), height=0.26)
    canvas.row_values([f"{times:,}" for times in shown.values()])
    canvas.x_axis(say("Splits"), (0, len(choices)), whole=True)
    return clauses(
        *(say("{value} in {splits}", value=v, splits=n_splits(n)) for v, n in shown.items())
    )


@chart(
    "fit",
    say("Bias and variance"),
    say(
        "Bias is error that stays whatever rows are drawn, and includes the noise in the target. "
        "Variance is error from the luck of the training rows. Under 0/1 loss the two need not add "
        "up to the total."
    ),
    lambda run: once(run.having(lambda tables: tables.bias_variance)),
)
def bias_variance(canvas: Canvas, run: Run) -> Message:
    parts = {m: found for m in run.contenders if (found := run.tables(m).bias_variance)}
    squared = next(iter(parts.values())).loss == "squared"
    sizes = sorted(max(part.bias, part.variance) for part in parts.values())
    # One model's wild variance must not flatten the others; its numbers are still written out.
    reach = max(size for size in sizes if size <= 20 * sizes[0] or not sizes[0]) * 1.1 or 1
    canvas.title = say("Bias and variance of each model")
    for row, (model, part) in enumerate(parts.items()):
        colour = run.looks[model].colour
        for y, size, alpha in ((row - 0.18, part.bias, 1), (row + 0.18, part.variance, 0.4)):
            canvas.axes.barh(y, min(size, reach), 0.32, color=colour, alpha=alpha)
            if size > reach:
                canvas.dots([0.98 * reach], [y], Look(INK, marker=">"))
    if sizes[-1] > reach:
        canvas.note = say("A bar with an arrow runs off the scale.")
    canvas.rows(list(parts), height=0.46)
    canvas.row_values([f"{number(p.bias)}\n{number(p.variance)}" for p in parts.values()])
    canvas.x_axis(say("Squared loss") if squared else say("0/1 loss"), (0, reach))
    bias = say("bias² and noise") if squared else say("bias and noise")
    canvas.key(bias, Look(MUTED), linewidth=7)
    canvas.key(say("variance"), Look(MUTED), linewidth=7, alpha=0.4)
    told = (
        say(
            "{model}: {bias_label} {bias}, variance {variance}, total {total}",
            model=model,
            bias_label=bias,
            bias=number(part.bias),
            variance=number(part.variance),
            total=number(part.total),
        )
        for model, part in parts.items()
    )
    return clauses(*told)
