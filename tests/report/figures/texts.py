"""Every word of a figure, in the language that is being spoken, with no PNG made."""

from unittest.mock import patch

from evalcore.core.messages import translate
from evalcore.report.figures import fonts
from evalcore.report.figures.canvas import Canvas
from evalcore.report.figures.charts import charts_of
from evalcore.report.figures.drawing import HALF, plan_panels


def texts_of(draw, *about):
    """What matplotlib holds, neither wrapped nor shortened, and then the alt text and the note."""
    canvas = Canvas(HALF)
    with patch.object(fonts, "fitted", lambda text, *_: text):
        description = draw(canvas, *about)
        canvas.finish()
    return [*canvas.texts(), *map(translate, filter(None, [description, canvas.note]))]


def drawn_texts(run):
    """For each of the run's PNGs, by its file name, with its chart's title and reading."""
    charts, found = charts_of(run.result.data.problem), {}
    for panel in plan_panels(run):
        chart = charts[panel.chart]
        caption = map(translate, [chart.title, chart.reading])
        found[panel.file_name] = [*texts_of(chart.draw, run, *panel.subject), *caption]
    return found
