"""Reports of real evaluations, in a real browser."""

import pandas as pd
import pytest

import evalcore
from evalcore.report.run import write_report
from evalcore.store.runs import open_run
from tests import samples
from tests.samples import ROOT

DATA = ROOT / "data"
QUICK = {"models": ["linear", "tree"], "folds": 3, "repeats": 1, "jobs": 1}
ALWAYS = {"scores", "differences", "spread", "learning"}
CLASSES = {"confusion", "roc", "precision_recall", "calibration", "class_shares"}


def report_of(evaluation, out):
    evaluation.save(out)
    [path] = out.glob("*/*/report.html")
    return path


def charts(page):
    return {f.get_attribute("id").removeprefix("figure-") for f in page.locator("figure").all()}


@pytest.mark.parametrize(
    ("table", "target", "expected"),
    [
        ("breast_cancer.csv", "diagnosis", CLASSES | {"thresholds", "gains", "net_benefit"}),
        ("wine.csv", "cultivar", CLASSES),
        ("diabetes.csv", "progression", {"predicted", "residuals", "target_means"}),
    ],
)
def test_a_report_opens_cleanly(tmp_path, visit, table, target, expected):
    evaluation = evalcore.evaluate(DATA / table, target=target, **QUICK)
    path = report_of(evaluation, tmp_path)
    page, faults = visit(path)
    assert faults == []
    assert charts(page) >= ALWAYS | expected
    assert page.locator("img").count() == len(list(path.parent.glob("figures/*.png")))
    assert page.locator(".says").inner_text() == evaluation.result.verdict.text
    assert str(DATA) not in page.content() and page.locator("a:not([href^='#'])").count() == 0
    board = page.locator(".leaderboard").bounding_box()
    assert board["y"] + board["height"] < 800
    before_footnotes = "cells => cells.map(cell => cell.firstChild.textContent)"
    shown = [*map(float, page.locator(".leaderboard td b").evaluate_all(before_footnotes))]
    scores = [m.metrics[evaluation.result.metric].value for m in evaluation.result.models.values()]
    assert shown == pytest.approx(scores, rel=2e-3)


def test_the_sine_figure_runs_from_underfit_to_overfit(tmp_path, visit):
    page, _ = visit(report_of(evalcore.evaluate(DATA / "sine.yaml", jobs=1), tmp_path))
    alts = [image.get_attribute("alt") for image in page.locator("#figure-fitted img").all()]
    titles = [alt.partition(". ")[0] for alt in alts]
    assert titles == ["degree 1: underfit", "degree 4: good fit", "degree 15: overfit"]


@pytest.mark.parametrize(
    ("given", "present", "absent"),
    [({"predictions": ["said"]}, "confusion", "roc"), ({"scores": ["level"]}, "roc", "confusion")],
)
def test_labels_or_scores_alone_give_what_they_can(tmp_path, visit, given, present, absent):
    frame = pd.DataFrame(
        {"truth": list("否否是") * 20, "said": list("否是是") * 20, "level": range(60)}
    )
    path = report_of(evalcore.score(frame, truth="truth", **given), tmp_path / "out")
    page, faults = visit(path)
    assert faults == []
    assert present in charts(page) and absent not in charts(page)
    write_report(tmp_path / "again", *open_run(path.parent))
    assert (tmp_path / "again" / "report.html").read_bytes() == path.read_bytes()


def test_weights_costs_and_segments_fit_a_phone(tmp_path, visit, run):
    frame = samples.classes(1500).assign(
        w=range(1, 1501), amount=range(1500, 0, -1), who=["<b>甲</b>", "乙"] * 750
    )
    frame.loc[frame.who == "乙", "y"] = frame.y.sample(750, random_state=0).to_numpy()  # mere noise
    keys = {"costs": {"fp": 100, "fn": "amount"}, "threshold": "cost", "segments": ["who"]}
    evaluation = run(frame, weight="w", folds=3, repeats=1, **keys)
    page, faults = visit(report_of(evaluation, tmp_path))
    page.set_viewport_size({"width": 390, "height": 800})
    assert faults == [] and page.evaluate("document.documentElement.scrollWidth") <= 390
    assert charts(page) >= {"cost", "gains", "net_benefit", "segments", "slices"}
    assert "<b>甲</b>" in page.locator("#segments").inner_text()
    shown = float(page.locator("#decisions p b").inner_text())
    assert shown == pytest.approx(evaluation.result.models["linear"].threshold, abs=1e-3)
