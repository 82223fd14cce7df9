"""How well scores rank the classes, and whether probabilities mean what they say."""

from __future__ import annotations

from statistics import fmean
from typing import TYPE_CHECKING

from evalcore.core.messages import Message, say, verbatim
from evalcore.core.wording import clauses, number, sentences
from evalcore.formats.base import Curve
from evalcore.report.figures.definition import Run, Subject, chart, each, once
from evalcore.report.figures.palette import INK, Look
from evalcore.report.figures.scales import padded

if TYPE_CHECKING:
    from evalcore.report.figures.canvas import Canvas

UNIT = (-0.02, 1.02)
MOST_CLASSES = 6
MOST_CALIBRATED = 4


def _measured(run: Run, model: str, metric: str) -> float | None:
    """The score that a curve of held-out predictions shows: a bootstrap's is out of bag."""
    score = run.score(model, metric)
    return score.value if score.oob is None else score.oob


def _auc(run: Run, model: str, label: str) -> float | None:
    if run.result.data.problem == "binary":
        return _measured(run, model, "roc_auc")
    scores = run.result.models[model].per_class.get(label)
    return scores.roc_auc if scores else None


def _hardest_first(run: Run, model: str, labels: list[str]) -> list[str]:
    return sorted(labels, key=lambda label: 2 if (auc := _auc(run, model, label)) is None else auc)


def _classes(run: Run, table: str) -> list[Subject]:
    for model in run.foremost(run.having(lambda tables: getattr(tables, table))):
        labels = list(getattr(run.tables(model), table))
        few = len(labels) <= MOST_CLASSES
        return each(labels if few else _hardest_first(run, model, labels)[:3])
    return []


def _overlay(canvas: Canvas, run: Run, curves: dict[str, Curve], **style: object) -> None:
    banded = run.foremost(list(curves))  # overlapping bands turn to mud
    for model, curve in reversed(curves.items()):  # the leader ends up on top
        canvas.curve(curve, run.looks[model], band=model in banded, **style)
    if len(curves) > 1 and curves[banded[0]].low:
        canvas.note = say("The band is that of {model}.", model=banded[0])
    elif len(run.tables(banded[0]).roc) > MOST_CLASSES and not curves[banded[0]].low:
        canvas.note = say("These are the classes that {model} finds hardest.", model=banded[0])


def _of_class(run: Run, table: str, label: str) -> dict[str, Curve]:
    found = {model: getattr(run.tables(model), table) for model in run.contenders}
    return {model: curves[label] for model, curves in found.items() if label in curves}


def _measure(name: str, measure: Message, value: float | None) -> Message:
    return say("{name}, {measure} {value}", name=name, measure=measure, value=number(value))


def _keys(canvas: Canvas, run: Run, values: dict[str, float | None], measure: Message) -> Message:
    labels = [verbatim(m) if v is None else _measure(m, measure, v) for m, v in values.items()]
    for model, label in zip(values, labels, strict=True):
        canvas.key(label, run.looks[model])
    return clauses(*labels)


def _class_title(run: Run, curve: Message, label: str) -> Message:
    if run.result.data.problem == "binary":
        return say("{curve}, with {label} as positive", curve=curve, label=label)
    return say("{curve}: {label} against the rest", curve=curve, label=label)


def _roc_axes(canvas: Canvas) -> None:
    canvas.guide([0, 1], [0, 1])
    canvas.y_axis(say("True positive rate"), UNIT)
    canvas.x_axis(say("False positive rate"), UNIT)


@chart(
    "predictions",
    say("ROC"),
    say(
        "Each point is a threshold: the share of positives caught against the share of negatives "
        "falsely flagged. Nearer the top left is better, the diagonal is chance, and a band is a "
        "95% interval."
    ),
    lambda run: _classes(run, "roc"),
)
def roc(canvas: Canvas, run: Run, label: str) -> Message:
    curves = _of_class(run, "roc", label)
    canvas.title = _class_title(run, say("ROC"), label)
    _overlay(canvas, run, curves)
    _roc_axes(canvas)
    return _keys(canvas, run, {model: _auc(run, model, label) for model in curves}, say("AUC"))


@chart(
    "predictions",
    say("Precision and recall"),
    say(
        "How many of the flagged rows are right, as more of the positives are caught. Higher is "
        "better. The dashed line is the share of positives, which guessing would reach."
    ),
    lambda run: _classes(run, "precision_recall"),
)
def precision_recall(canvas: Canvas, run: Run, label: str) -> Message:
    curves = _of_class(run, "precision_recall", label)
    data = run.result.data
    canvas.title = _class_title(run, say("Precision and recall"), label)
    _overlay(canvas, run, curves)
    # Held-out rows may hold the classes in other shares than the whole table does.
    per_class = run.result.models[next(iter(curves))].per_class
    sizes = {name: scores.support for name, scores in per_class.items()} or data.classes
    benefit = run.tables(next(iter(curves))).net_benefit
    if benefit or not data.weight:  # the counts are not weighted
        share = benefit.y[0] if benefit else sizes[label] / sum(sizes.values())
        canvas.guide([0, 1], [share] * 2)
    canvas.y_axis(say("Precision"), UNIT)
    canvas.x_axis(say("Recall"), UNIT)
    if run.result.method.splits > 1:
        pooled = say("It pools the splits. Average precision is their mean, so it can differ.")
        canvas.note = sentences(canvas.note, pooled)
    return _keys(canvas, run, {m: fmean(curve.y[1:]) for m, curve in curves.items()}, say("area"))


@chart(
    "predictions",
    say("ROC of every class"),
    say(
        "One line for each class against all the others. The dark line is the class that the model "
        "separates worst."
    ),
    lambda run: each(run.foremost(run.having(lambda tables: len(tables.roc) > MOST_CLASSES))),
)
def roc_by_class(canvas: Canvas, run: Run, model: str) -> Message:
    curves, look = run.tables(model).roc, run.looks[model]
    hardest, *others = _hardest_first(run, model, list(curves))
    canvas.title = say(
        "{model}: ROC of each of {classes:,} classes", model=model, classes=len(curves)
    )
    for label in others:
        canvas.curve(curves[label], look, band=False, linewidth=0.8, alpha=0.45)
    canvas.curve(curves[hardest], Look(INK), band=False)
    _roc_axes(canvas)
    worst = _measure(hardest, say("AUC"), _auc(run, model, hardest))
    canvas.key(worst, Look(INK))
    canvas.key(say("other classes"), look, linewidth=0.8)
    return say("The hardest class is {hardest}", hardest=worst)


@chart(
    "predictions",
    say("Calibration"),
    say(
        "How often the event came about, at each predicted probability. On the diagonal, a "
        "probability means what it says; below it the model promises too much, and above it too "
        "little."
    ),
    lambda run: once(run.having(lambda tables: tables.calibration)),
)
def calibration(canvas: Canvas, run: Run) -> Message:
    models = run.having(lambda tables: tables.calibration)
    shown = list(dict.fromkeys(run.foremost(models) + models))[:MOST_CALIBRATED]
    curves = {m: curve for m in models if m in shown and (curve := run.tables(m).calibration)}
    if run.result.data.problem == "binary":
        canvas.title = say(
            "Calibration of the probability of {label}", label=run.result.data.positive
        )
    else:
        canvas.title = say("Calibration of the probability of the most likely class")
    top = max(max(*curve.x, *curve.y) for curve in curves.values())
    limits = UNIT if top > 0.7 else padded([0, top], 0.03)  # rare events would sit in a corner
    canvas.guide([0, 1], [0, 1])
    _overlay(canvas, run, curves)
    if len(shown) < len(models):
        leading = say(
            "The leading {shown} of {models} models.", shown=len(shown), models=len(models)
        )
        canvas.note = sentences(leading, canvas.note)
    canvas.y_axis(say("Observed share"), limits)
    canvas.x_axis(say("Predicted probability"), limits)
    numbers = {model: run.result.models[model].calibration for model in curves}
    return _keys(
        canvas, run, {m: n.slope.value if n else None for m, n in numbers.items()}, say("slope")
    )
