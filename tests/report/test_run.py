"""The report of invented runs: the extremes of size, text and absence."""

import pickle
import subprocess
import sys

from evalcore.core.notes import Finding
from evalcore.formats import result as r
from evalcore.formats.changes import Changes, ColumnShift, GateResult, ScoreChange
from evalcore.formats.details import Details
from evalcore.formats.scores import ModelResult, Score
from evalcore.report import run as report
from evalcore.report.run import main_figures, summary_html, write_report
from tests.report.figures.samples import AWKWARD, changed, sample_run, with_score


def written(folder, run):
    write_report(folder, run.result, run.details)
    return folder / "report.html"


def only_tables(folder, run):
    write_report(folder, run.result, Details())
    return folder / "report.html"


def test_the_browser_check_sees_planted_faults(tmp_path, visit):
    page = tmp_path / "page.html"
    page.write_text('<img src="gone.png" alt="lost"><p style="width:900px">wide<script>x</script>')
    kinds = {fault.split(":")[0] for fault in visit(page)[1]}
    assert kinds == {"console", "error", "request", "sideways scroll", "image"}


def test_the_policy_blocks_a_planted_script_and_image(tmp_path, visit):
    path = only_tables(tmp_path, sample_run())
    planted = '<script>document.title = "ran"</script><img alt="file" src="figures/scores.png">'
    path.write_text(path.read_text("utf-8").replace("</main>", planted), "utf-8")
    page, faults = visit(path)
    assert page.title() != "ran"
    assert "image: file" in faults


def test_twelve_models_and_forty_classes_fit_the_page_and_the_limit(tmp_path, visit):
    run = sample_run([f"model_{n}" for n in range(12)], [f"class {n}" for n in range(40)])
    path = written(tmp_path, run)
    page, faults = visit(path)
    assert faults == []
    assert path.stat().st_size < 3_000_000
    assert page.locator("img").count() == len(list(tmp_path.glob("figures/*.png")))


def test_figures_past_the_budget_are_named(tmp_path, visit, monkeypatch):
    monkeypatch.setattr(report, "EMBEDDED_BYTES", 30_000)
    page, _ = visit(only_tables(tmp_path, sample_run()))
    links = page.locator("figure code").all_inner_texts()
    assert links and all((tmp_path / link).is_file() for link in links)
    assert page.locator("img").count() + len(links) == len(list(tmp_path.glob("figures/*.png")))


def test_a_folded_table_is_printed(tmp_path, visit):
    page, _ = visit(only_tables(tmp_path, sample_run()))
    page.locator("summary:visible").first.click()
    assert page.locator(".folded:visible").count() == page.locator(".folded").count() - 1
    page.emulate_media(media="print")
    assert page.locator(".folded:visible").count() == page.locator(".folded").count()


def test_users_text_stays_text(tmp_path, visit):
    markup = "\"'><u id=planted>{{7*7}}</u>" + "unbroken" * 20
    run = sample_run([markup, *AWKWARD[:4]], [AWKWARD[3], markup], word=markup)
    page, faults = visit(written(tmp_path, run))
    assert faults == []
    assert page.locator("u").count() == 0
    assert page.locator("h1").inner_text() == markup
    assert "<u " not in summary_html(run.result)


def test_the_first_screen_holds_what_qualifies_the_verdict(tmp_path, visit):
    doubts = {"decision": "ship_with_doubts", "text": "Do not trust it: 'a' gives it away."}
    run = changed(
        sample_run(),
        verdict=sample_run().result.verdict.model_copy(update=doubts),
        findings=[Finding("target_leak", "serious", ("a",), "'a' gives it away.", "Drop it.")],
        gates=[GateResult(metric="recall", passed=False, message="Recall is under 0.5.")],
    )
    page, _ = visit(only_tables(tmp_path, run))
    for text in (
        "Check before you decide",
        "gives it away",
        "Recall is under 0.5",
        "0.880 to 0.920",
    ):
        box = page.get_by_text(text).first.bounding_box()
        assert box["y"] + box["height"] < 800


def test_what_is_missing_is_explained_and_never_zero(tmp_path, visit):
    run = with_score(sample_run(), "linear", Score(value=None, reason="no positive row"))
    run = with_score(run, "forest", Score(value=0.9, reason="too few rows"))
    failed = ModelResult(status="failed", error="ValueError: bad kernel")
    run = changed(run, models=run.result.models | {"svm": failed})
    page, faults = visit(only_tables(tmp_path, run))
    forest, linear, _, svm = page.locator(".leaderboard tbody tr").all_inner_texts()
    assert faults == []
    assert "no sound interval" in forest
    assert "undefined" in linear and "0" not in linear
    assert "bad kernel" in svm
    assert page.locator("main > ul li").all_inner_texts() == ["a too few rows", "b no positive row"]


def test_a_run_in_which_nothing_finished_has_a_report(tmp_path, visit):
    run = changed(
        sample_run(),
        models={"svm": ModelResult(status="failed", error="boom")},
        comparisons=[],
        segments=[],
        gaps=[],
        verdict=r.Verdict(
            decision="no_score", best=None, clear=False, recommended=None, text="No model finished."
        ),
    )
    page, faults = visit(only_tables(tmp_path, run))
    assert faults == []
    assert "No model has a score" in page.locator(".verdict").inner_text()
    assert main_figures(tmp_path, "binary") == []


def test_changes_on_other_rows_are_not_presented_as_paired(tmp_path, visit):
    changes = Changes(
        run_id="earlier",
        text="AUC fell.",
        paired=False,
        changed=["data"],
        scores=[ScoreChange(model="forest", before=0.95, now=0.9, low=-0.08, high=-0.02)],
        columns=[ColumnShift(column="age", distance=0.4, message="rows got older")],
    )
    page, _ = visit(only_tables(tmp_path, changed(sample_run(), changes=changes)))
    text = page.locator("#changes").inner_text()
    assert all(part in text for part in ("-0.050", "-0.080 to -0.020", "not paired", "got older"))


def test_workers_draw_the_same_report_and_spare_the_parent_matplotlib(tmp_path):
    run = sample_run(["forest"])
    (tmp_path / "run.pickle").write_bytes(pickle.dumps(run))
    script = """
import pickle, sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from evalcore.report import listings, run
folder = Path(sys.argv[1])
given = pickle.loads((folder / "run.pickle").read_bytes())
with ProcessPoolExecutor(2) as pool:
    run.write_report(folder / "parallel", given.result, given.details, pool.map)
listings.write_listings(folder / "out")
assert "matplotlib" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script, tmp_path], check=True)
    alone = written(tmp_path / "alone", run)
    assert alone.read_bytes() == (tmp_path / "parallel" / "report.html").read_bytes()
    names = [path.name for path in main_figures(alone.parent, "binary")]
    assert names == ["periods.png", "scores.png", "differences.png"]
