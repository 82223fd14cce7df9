"""On real runs, a figure's words describe what it draws."""

import re

import numpy as np
import pandas as pd
import pytest

from evalcore.problems.classification.figures.counts import class_counts, confusion_counts
from evalcore.report.figures.definition import Run
from tests import samples
from tests.report.figures.test_content import drawn, lines


def to_draw(evaluation):
    return Run(evaluation.result, evaluation.details)


def test_the_legend_gives_the_area_of_the_drawn_curve(run):
    tiny = to_draw(run(samples.classes(rows=17)))
    canvas = drawn("precision_recall", tiny, tiny.result.data.positive)
    recall, precision = np.array(lines(canvas, tiny.looks["linear"].colour)[0]).T
    [area] = re.findall(r"linear, area ([\d.]+)", " ".join(canvas.texts()))
    assert float(area) == pytest.approx(np.trapezoid(precision, recall), abs=0.01)


def test_the_largest_error_of_any_repeat_is_drawn(run, examples):
    evaluation = run(examples / "sine.yaml", show_rows=True)
    rows = evaluation.predictions().query("model == 'degree 15'")
    points = to_draw(evaluation).tables("degree 15").predicted
    drawn_errors = np.abs(np.subtract(points.x, points.y))
    assert drawn_errors.max() == pytest.approx((rows.truth - rows.prediction).abs().max(), rel=1e-3)


def test_confusion_counts_add_up_to_the_table(run):
    repeated = to_draw(run(frame := samples.classes(), folds=3, repeats=5))
    cells = [re.fullmatch(r"(\d+)\n.*%", w) for w in drawn("confusion", repeated, "linear").texts()]
    assert sum(int(cell[1]) for cell in cells if cell) == len(frame)
    assert {sum(counts) for counts in class_counts(repeated, "linear").values()} == {len(frame)}


def test_a_repeated_hold_out_counts_the_rows_that_it_tested(run):
    evaluation = run(samples.classes(), method="holdout", repeats=3)
    counted = sum(map(sum, confusion_counts(to_draw(evaluation), "linear")))
    assert counted == evaluation.predictions()["row"].nunique()


def test_many_classes_have_a_legend_and_their_averages_a_label(run):
    labels = [*"abcdef"] * 12 + [*"gghh"]
    frame = pd.DataFrame({"x": np.random.default_rng(0).normal(size=len(labels)), "y": labels})
    many = to_draw(run(frame, folds=4, repeats=1))
    assert {*"abcdefgh"} <= set(drawn("class_shares", many).texts())
    assert many.label("f1") == "F1 (macro)"
    assert "hold no row of a rare class" in drawn("spread", many).note
    assert many.score("baseline", "kappa").value == 0
