"""The contract that every registered figure keeps."""

import io
import warnings
from itertools import combinations

import pytest
from matplotlib.text import Text
from PIL import Image

from evalcore.formats.details import Details
from evalcore.formats.result import Score
from evalcore.report.figures.canvas import Canvas
from evalcore.report.figures.definition import Run
from evalcore.report.figures.drawing import HALF, THIRD, Panel, plan_panels
from evalcore.report.figures.registry import CHARTS
from tests.report.figures.samples import AWKWARD, sample_run, with_score

TWELVE = [f"model {n}" for n in range(12)]
RUNS = {
    "twelve models": sample_run(TWELVE),
    "forty classes": sample_run(classes=[f"class {n}" for n in range(40)]),
    "awkward names": sample_run(AWKWARD[::-1], AWKWARD, word=AWKWARD[4] + AWKWARD[0]),
    "huge numbers": sample_run(AWKWARD[3:], (), word=AWKWARD[3], scale=1e12),
    "tiny numbers": with_score(sample_run(classes=(), scale=1e-9), "linear", Score(value=None)),
}


def misplaced_text(canvas):
    """Words that leave the picture or touch other words, as the renderer itself measures them."""
    figure = canvas.figure
    texts = [text for text in figure.findobj(Text) if text.get_visible() and text.get_text()]
    boxes = [(text.get_text(), text.get_window_extent().padded(-0.5)) for text in texts]
    clipped = [
        words for words, box in boxes if not all(figure.bbox.contains(*p) for p in box.corners())
    ]
    touching = [(a, b) for (a, one), (b, two) in combinations(boxes, 2) if one.overlaps(two)]
    return clipped + touching


@pytest.mark.parametrize("name", CHARTS)
def test_every_figure_is_described_and_legible(name):
    chart = CHARTS[name]
    panels = [
        (run, panel)
        for run in RUNS.values()
        for panel in [panel for panel in plan_panels(run) if panel.chart == name][:2]
    ]
    assert panels, "give tests/report/figures/samples.py what this figure draws"
    assert chart.title and chart.reading.endswith(".")
    for run, panel in panels:
        canvas = Canvas(panel.width)
        with warnings.catch_warnings(action="error"):
            alt = chart.draw(canvas, run, *panel.subject)
            image = Image.open(io.BytesIO(canvas.png())).convert("RGB")
        assert canvas.title and alt
        assert misplaced_text(canvas) == []
        assert image.getpixel((0, 0)) == (255, 255, 255)


def test_the_legibility_check_sees_clipping_and_overlap():
    canvas = Canvas(THIRD)
    canvas.y_axis("y", (0, 1))
    canvas.x_axis("x", (0, 1))
    canvas.text(0.5, 0.5, "over")
    canvas.text(0.5, 0.5, "under")
    canvas.text(0.99, 0.2, "out of the picture")
    canvas.png()
    assert misplaced_text(canvas) == ["out of the picture", ("over", "under")]


def test_figures_of_absent_tables_do_not_apply():
    bare = Run(sample_run().result, Details())
    from_result = {
        "scores",
        "differences",
        "bootstrap",
        "validation_and_test",
        "confusion",
        "tuning",
        "periods",
        "segments",
    }
    assert {panel.chart for panel in plan_panels(bare)} == from_result


def test_file_names_are_safe_and_distinct():
    names = [*AWKWARD, "a", "A", "a/", "../a", "森林", "线性", ""]
    files = [Panel("roc", (name,), HALF).file_name for name in names]
    assert len({file.casefold() for file in files}) == len(names)
    assert all(file.isascii() and "/" not in file and len(file) < 80 for file in files)
    assert Panel("confusion", ("naive_bayes",), HALF).file_name == "confusion-naive_bayes.png"
