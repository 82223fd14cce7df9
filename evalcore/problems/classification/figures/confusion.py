"""Which classes are taken for which."""

from __future__ import annotations

from typing import TYPE_CHECKING

from evalcore.core.messages import Message, say, verbatim
from evalcore.core.wording import percent, sentences
from evalcore.problems.classification.figures.counts import confusion_counts
from evalcore.report.figures.definition import Run, Subject, chart, each
from evalcore.report.figures.palette import INK

if TYPE_CHECKING:
    from evalcore.report.figures.canvas import Canvas

ROOMY = 10  # classes; past it a cell has room for its count alone, and one model is drawn
MOST = 50
# White text is only legible on the darker of the models' colours.
DARK = {"#0072b2", "#332288", "#882255"}


def _with_matrix(run: Run) -> list[Subject]:
    models = [name for name in run.contenders if run.result.models[name].confusion]
    return each(models if len(run.result.data.classes) <= ROOMY else run.foremost(models))


@chart(
    "predictions",
    say("Confusion matrix"),
    say(
        "Rows are the truth and columns the prediction, so the diagonal is right and the rest are "
        "mistakes. Cells count rows; shades and percentages are shares of the row."
    ),
    _with_matrix,
)
def confusion(canvas: Canvas, run: Run, model: str) -> Message:
    every, matrix = run.result.models[model].confusion or [], confusion_counts(run, model)
    classes = list(run.result.data.classes)
    totals = [sum(row) for row in matrix]
    kept = sorted(sorted(range(len(classes)), key=lambda at: -totals[at])[:MOST])
    counts = [[matrix[truth][called] for called in kept] for truth in kept]
    shares = [
        [every[truth][called] / (sum(every[truth]) or 1) for called in kept] for truth in kept
    ]
    if weighted := run.tables(model).confusion:
        shares = [[weighted[truth][called] for called in kept] for truth in kept]
    names = [classes[at] for at in kept]
    roomy = len(kept) <= ROOMY
    size = 9 if len(kept) <= 5 else 8 if roomy else 7
    digits = len(f"{max(map(max, counts)):,}")
    cell = max(0.44 if roomy else 0.21, digits * size / 110 + 0.05)
    canvas.width = max(canvas.width, len(kept) * cell + (1.7 if roomy else 2.3))
    height = max(0.36, 1.7 / len(kept)) if roomy else 0.2
    colour = run.looks[model].colour
    canvas.title = say("{model}: confusion matrix", model=model)
    canvas.shades(shares, colour)
    canvas.rows(names, say("Truth"), height, size)
    canvas.columns(names, say("Prediction"), size)
    for row, truth in enumerate(kept):
        for column, (amount, share) in enumerate(zip(counts[row], shares[row], strict=True)):
            if amount or roomy:
                text = f"{amount:,}"
                if roomy and totals[truth] and (amount or len(kept) <= 3):
                    text += f"\n{percent(share)}"
                ink = "white" if colour in DARK and share > 0.6 else INK
                canvas.text(column, row, verbatim(text), size, ha="center", colour=ink)
    canvas.note = _note(run, every != matrix, len(kept))
    right = sum(matrix[at][at] for at in range(len(matrix)))
    return say("{right:,} of {rows:,} rows are on the diagonal", right=right, rows=sum(totals))


def _note(run: Run, scaled: bool, shown: int) -> Message | None:
    data, notes = run.result.data, []
    if scaled:
        notes.append(say("Rows were held out several times, so the counts are averages."))
    if data.weight:
        notes.append(say("Shades and percentages are weighted, and counts are not."))
    if shown < len(data.classes):
        notes.append(
            say(
                "The {shown} largest of {classes:,} classes.",
                shown=shown,
                classes=len(data.classes),
            )
        )
    if shown > ROOMY and len(run.contenders) > 1:
        notes.append(say("The other models' matrices are in result.json."))
    return sentences(*notes) if notes else None
