"""The contract that every figure of every kind of problem keeps."""

import io
import warnings
from concurrent.futures import ThreadPoolExecutor
from gettext import NullTranslations
from itertools import combinations

import pytest
from matplotlib.text import Text
from PIL import Image

from evalcore.core.messages import Message, say, speaking
from evalcore.core.seam.registry import PROBLEMS
from evalcore.formats.batch import Ranking
from evalcore.formats.details import Details
from evalcore.formats.scores import Score
from evalcore.report.figures.canvas import Canvas
from evalcore.report.figures.charts import SHARED, charts_of
from evalcore.report.figures.definition import Run
from evalcore.report.figures.drawing import HALF, THIRD, Panel, draw_run, plan_panels
from evalcore.report.figures.ranks import WIDTH, critical_difference
from tests.report.figures.forecast_samples import run_with_horizons
from tests.report.figures.label_samples import run_with_labels
from tests.report.figures.list_samples import run_with_a_top, run_with_queries
from tests.report.figures.samples import AWKWARD, changed, sample_run, with_score
from tests.report.figures.survival_samples import run_with_events

TWELVE = [f"model {n}" for n in range(12)]
RUNS = {
    "twelve models": sample_run(TWELVE),
    "forty classes": sample_run(classes=[f"class {n}" for n in range(40)]),
    "awkward names": sample_run(AWKWARD[::-1], AWKWARD, word=AWKWARD[4] + AWKWARD[0]),
    "many labels": run_with_labels([*AWKWARD, *(f"label {n}" for n in range(30))]),
    "huge numbers": sample_run(AWKWARD[3:], (), word=AWKWARD[3], scale=1e12),
    "forecasts": run_with_horizons(),
    "times to an event": run_with_events(),
    "tiny numbers": with_score(sample_run(classes=(), scale=1e-9), "linear", Score(value=None)),
}
FOR_ONE_CHART = {"ndcg_by_depth": run_with_queries(), "top_gains": run_with_a_top()}
# A shared figure is drawn for runs of every kind, and a kind's own for the runs of that kind.
CHARTS = [pytest.param(chart, None, id=chart.name) for chart in SHARED] + [
    pytest.param(chart, name, id=f"{name}-{chart.name}")
    for name, problem in PROBLEMS.items()
    for chart in problem.drawing.charts
]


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


@pytest.mark.parametrize(("chart", "problem"), CHARTS)
def test_every_figure_is_described_and_legible(chart, problem):
    panels = [
        (run, panel)
        for run in filter(None, [*RUNS.values(), FOR_ONE_CHART.get(chart.name)])
        if problem in (None, run.result.data.problem)
        for panel in [panel for panel in plan_panels(run) if panel.chart == chart.name][:2]
    ]
    assert panels, "give tests/report/figures/samples.py what this figure draws"
    assert chart.title and chart.reading.endswith(".")
    for run, panel in panels:
        canvas = Canvas(panel.width)
        with warnings.catch_warnings(action="error"):
            alt = chart.draw(canvas, run, *panel.subject)
            image = Image.open(io.BytesIO(canvas.png())).convert("RGB")
        told = [chart.title, chart.reading, canvas.title, alt, canvas.note or alt]
        assert all(isinstance(text, Message) and text for text in told)
        assert misplaced_text(canvas) == []
        assert image.getpixel((0, 0)) == (255, 255, 255)


@pytest.mark.parametrize("problem", PROBLEMS)
def test_a_kinds_figures_have_names_of_their_own(problem):
    drawing = PROBLEMS[problem].drawing
    assert len(charts_of(problem)) == len(SHARED) + len(drawing.charts)
    assert set(drawing.main_charts) <= set(drawing.charts)


def legible(run, name, *subject):
    canvas = Canvas(HALF)
    charts_of(run.result.data.problem)[name].draw(canvas, run, *subject)
    canvas.png()
    assert misplaced_text(canvas) == []
    return canvas.texts()


@pytest.mark.parametrize("name", ["week of 2030-01-07", "rows 1,100,001 to 1,150,000"])
def test_a_periods_name_is_drawn_whole(name):
    run = sample_run()
    periods = [period.model_copy(update={"period": name}) for period in run.result.periods]
    texts = legible(changed(run, periods=periods), "periods")
    assert name in [text.replace("\n", " ") for text in texts]


def test_a_batchs_diagram_is_legible():
    ranks = {name: 1 + at / 2 for at, name in enumerate(AWKWARD)}
    groups = [AWKWARD[:3], AWKWARD[2:]]
    ranking = Ranking.model_construct(
        tables=[*"abc"], mean_ranks=ranks, critical_difference=1.5, groups=groups
    )
    canvas = Canvas(WIDTH)
    assert "The data cannot tell apart" in critical_difference(canvas, ranking)
    canvas.png()
    assert misplaced_text(canvas) == []


class Wordy(NullTranslations):
    def gettext(self, message):
        return f"{message} and then a great many more words"


def test_a_translation_is_what_is_wrapped_and_shortened():
    with speaking(Wordy()):
        assert any(text.endswith("more words") for text in legible(sample_run(), "differences"))


def test_the_language_travels_with_the_job():
    run = Run(changed(sample_run(classes=()), periods=[], gaps=[]).result, Details())
    with ThreadPoolExecutor(1) as pool, speaking(Wordy()):  # its thread has a context of its own
        there = draw_run(run, pool.map)
    for chart, pictures in draw_run(run).items():
        assert pictures[0].png != there[chart][0].png


def test_the_legibility_check_sees_clipping_and_overlap():
    canvas = Canvas(THIRD)
    canvas.y_axis(say("y"), (0, 1))
    canvas.x_axis(say("x"), (0, 1))
    canvas.text(0.5, 0.5, say("over"))
    canvas.text(0.5, 0.5, say("under"))
    canvas.text(0.99, 0.2, say("out of the picture"))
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
        "effects",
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
