"""What is drawn is what the run holds."""

import matplotlib
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evalcore.core.messages import say
from evalcore.core.wording import percent
from evalcore.formats.scores import Score
from evalcore.report.figures.canvas import Canvas
from evalcore.report.figures.charts import charts_of
from evalcore.report.figures.drawing import HALF
from evalcore.report.figures.palette import GREY, model_looks
from evalcore.report.figures.scales import padded, tick_labels, window
from tests.report.figures.samples import changed, sample_run, with_score


def drawn(name, run, *subject):
    canvas = Canvas(HALF)
    charts_of(run.result.data.problem)[name].draw(canvas, run, *subject)
    canvas.finish()
    return canvas


def lines(canvas, colour):
    found = [line for line in canvas.axes.lines if line.get_color() == colour]
    return [line.get_xydata().tolist() for line in found]


def test_a_score_is_drawn_on_its_own_row_with_its_interval():
    run = with_score(sample_run(), "linear", Score(value=0.8, low=0.7, high=0.85))
    canvas = drawn("scores", run)
    assert canvas.axes.get_yticklabels()[1].get_text() == "linear"
    assert lines(canvas, run.looks["linear"].colour) == [[[0.7, 1], [0.85, 1]], [[0.8, 1]]]


def test_an_undefined_score_is_not_drawn_as_a_number():
    run = with_score(sample_run(), "linear", Score(value=None, reason="one class"))
    canvas = drawn("scores", run)
    assert lines(canvas, run.looks["linear"].colour) == []
    assert "undefined" in canvas.texts()


def test_a_score_without_an_interval_does_not_pass_for_a_sure_one():
    assert "no sound interval" not in drawn("scores", sample_run()).texts()
    run = with_score(sample_run(), "linear", Score(value=0.89))
    assert "no sound interval" in drawn("scores", run).texts()


def test_a_wild_score_leaves_the_scale_and_keeps_its_number():
    run = with_score(sample_run(classes=()), "linear", Score(value=4e4, low=1, high=9e4))
    canvas = drawn("scores", run)
    assert canvas.axes.get_xlim()[1] < 2
    assert {"40,000", "off the scale"} <= set(canvas.texts())


def test_confusion_has_truth_down_and_prediction_across():
    run = sample_run()
    model = run.result.models["forest"].model_copy(update={"confusion": [[1500, 500], [1, 999]]})
    data = run.result.data.model_copy(update={"classes": {"no": 2000, "yes": 1000}})
    canvas = drawn("confusion", changed(run, models={"forest": model}, data=data), "forest")
    cells = {text.get_position(): text.get_text() for text in canvas.axes.texts}
    assert cells == {
        (0, 0): "1,500\n75%",
        (1, 0): "500\n25%",
        (0, 1): "1\n<1%",
        (1, 1): "999\n>99%",
    }
    assert canvas.axes.yaxis_inverted()


def test_a_residual_is_actual_minus_predicted():
    run = sample_run(classes=())
    points = run.tables("forest").predicted
    [dots] = lines(drawn("residuals", run, "forest"), run.looks["forest"].colour)
    assert dots[7] == [points.y[7], points.x[7] - points.y[7]]


def test_names_reach_the_legend_as_written():
    legend = drawn("calibration", sample_run(["_hidden", "$a^{$"])).texts()
    assert {"_hidden", "$a^{$"} <= set(legend)


def test_a_users_matplotlib_settings_do_not_change_the_text():
    plain = drawn("scores", sample_run(["$a_b$"])).png()
    with matplotlib.rc_context({"text.usetex": True, "font.size": 30, "figure.autolayout": True}):
        assert drawn("scores", sample_run(["$a_b$"])).png() == plain


def test_looks_are_distinct_and_ignore_the_ranking():
    names = [f"m{n}" for n in range(24)]
    looks = model_looks([*names, "baseline"])
    assert len(set(looks.values())) == 25
    assert looks == model_looks(reversed(names))
    assert looks["baseline"].colour == GREY
    assert model_looks(["b"], retired=["a", "b"])["b"] == model_looks(["b"])["b"]


@given(st.lists(st.floats(-1e12, 1e12).map(lambda v: round(v, 12)), min_size=1, max_size=6))
def test_the_window_always_shows_the_leader(values):
    low, high = window([Score(value=value) for value in values])
    assert low < values[0] < high


@given(st.floats(-1e9, 1e9).map(lambda v: round(v, 6)), st.integers(-6, 9))
def test_tick_labels_read_back_as_their_values(start, power):
    canvas = Canvas(HALF)
    low, high = padded([start, start + 10.0**power])
    canvas.y_axis(say("y"), (low, high))
    ticks = canvas.axes.get_yticks()
    read = [float(text.replace("−", "-").replace(",", "")) for text in tick_labels(ticks)]
    assert read == pytest.approx(ticks, rel=0, abs=(high - low) / 1000)


def test_a_share_is_never_rounded_to_none_or_all():
    assert [percent(share) for share in (0, 0.001, 0.999, 1)] == ["0%", "<1%", ">99%", "100%"]
