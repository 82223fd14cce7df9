import re
from pathlib import Path
from urllib.parse import urljoin, urlsplit
from urllib.request import url2pathname

import pytest

from evalcore.batch import publish_batch
from evalcore.formats import result as r
from evalcore.formats.batch import BatchEntry
from evalcore.formats.changes import Changes, GateResult
from evalcore.formats.scores import Score
from evalcore.report.figures.palette import model_looks
from evalcore.report.listings import write_listings
from evalcore.report.timelines import timelines
from evalcore.store.runs import run_folder
from tests.report.figures.samples import sample_run, with_score

NAME = "客户 & <u>churn</u> #1 50%?"
SAMPLE = sample_run()


def night(day, value=0.9, *, name=NAME, data="data", changed=None, **fields):
    score = Score(value=value, low=value and value - 0.05, high=value and value + 0.05)
    result = with_score(SAMPLE, "forest", score).result
    origin = {"created": f"2030-01-{day:02}T02:00:00+00:00"}
    changes = changed and Changes(
        run_id="", text="", paired=False, changed=[changed], scores=[], columns=[]
    )
    return result.model_copy(
        update={
            "name": name,
            "changes": changes,
            "run_id": f"203001{day:02}-020000-000000abcd",
            "data": result.data.model_copy(update={"fingerprint": data, "source": data}),
            "provenance": result.provenance.model_copy(update=origin),
        }
        | fields
    )


def store(out, result):
    folder = run_folder(out, result.name, result.run_id)
    folder.mkdir(parents=True)
    (folder / "result.json").write_text(result.model_dump_json(), "utf-8")
    (folder / "report.html").touch()
    return result.model_copy(update={"run_dir": str(folder)})


def linked_files(page):
    links = [a.get_attribute("href") for a in page.locator("a").all()]
    assert not any(link.startswith(("/", "file:")) for link in links)
    return {Path(url2pathname(urlsplit(urljoin(page.url, link)).path)) for link in links}


def test_the_index_and_history_link_every_run_whatever_its_name(tmp_path, visit):
    failed = [GateResult(metric="roc_auc", passed=False, message="It fell.")]
    nights = [night(1), night(2, changed="data"), night(3, 0.6, changed="libraries", gates=failed)]
    reports = {Path(store(tmp_path, result).run_dir, "report.html") for result in nights}
    write_listings(tmp_path, NAME)
    history = run_folder(tmp_path, NAME, "history.html")
    for path, other in ((tmp_path / "index.html", history), (history, tmp_path / "index.html")):
        page, faults = visit(path)
        assert faults == []
        assert linked_files(page) == reports | {other}
        assert page.locator("u").count() == 0
        assert "1 gate failed" in page.inner_text("main")
    assert page.locator(".lane").all_inner_texts() == ["data", "libraries", "gate failed"]


def test_a_failure_is_on_a_phones_first_screen(tmp_path, visit):
    failed = [GateResult(metric="roc_auc", passed=False, message="It fell.")]
    store(tmp_path, night(1, gates=failed))
    for day in range(2, 20):
        store(tmp_path, night(day, name=f"fine {day}"))
    write_listings(tmp_path)
    page, _ = visit(tmp_path / "index.html")
    page.set_viewport_size({"width": 390, "height": 700})
    box = page.get_by_text("It fell.").first.bounding_box()
    assert box["x"] + box["width"] <= 390 and box["y"] + box["height"] <= 700


def test_a_timeline_is_true_to_its_axis_and_breaks_where_a_score_is_undefined():
    runs = [night(1, 0.9), night(2, None), night(3, 0.6), night(4, 0.7)]
    [timeline] = timelines(runs, {"forest": model_looks(["forest"])["forest"]})
    height = {float(label): y for y, label in timeline.ticks}
    [series] = timeline.series
    assert series.line == f"M125 {height[0.9]}M625 {height[0.6]}L875 {height[0.7]}"
    low, high = map(int, re.findall(r"M875 (\d+)V(\d+)", series.intervals)[0])
    assert low - high == pytest.approx(height[0.6] - height[0.7], abs=2)


def test_a_timeline_leaves_out_a_metric_of_another_setting():
    other = {"roc_auc": r.MetricInfo(label="another AUC", higher_is_better=True)}
    runs, looks = [night(1, metric_info=other), night(2)], model_looks(["forest"])
    assert {series.dots.count("M") for series in timelines(runs, looks)[0].series} == {1}


def test_runs_of_another_target_are_listed_but_not_drawn(tmp_path, visit):
    other = night(1)
    store(
        tmp_path, other.model_copy(update={"data": other.data.model_copy(update={"target": "x"})})
    )
    store(tmp_path, night(2))
    write_listings(tmp_path, NAME)
    page, _ = visit(run_folder(tmp_path, NAME, "history.html"))
    assert "Not drawn: 1 run" in page.inner_text("main")
    assert page.locator(".runs tbody tr").count() == 2


def test_a_damaged_run_is_named(tmp_path):
    store(tmp_path, night(1, name="churn"))
    damaged = store(tmp_path, night(2, name="churn"))
    Path(damaged.run_dir, "result.json").write_text("{")
    write_listings(tmp_path, "churn")
    for page in (tmp_path / "index.html", tmp_path / "churn" / "history.html"):
        assert f"churn/{damaged.run_id}" in page.read_text("utf-8")


def test_a_batch_page_names_the_failure_and_draws_the_ranks(tmp_path, visit):
    results = [
        store(tmp_path, night(day, name=f"{NAME} {day}", data=str(day))) for day in range(1, 7)
    ]
    entries = [BatchEntry(spec="good.yaml", result=result) for result in results]
    summary = publish_batch([*entries, BatchEntry(spec="bad.yaml", error="No <u>file")], tmp_path)
    write_listings(tmp_path)
    page, faults = visit(Path(summary.index))
    assert faults == []
    assert page.locator(".alert").inner_text() == "bad.yaml failed. No <u>file"
    assert "forest 1.00, linear 2.00" in page.locator("img").get_attribute("alt")
    assert all(path.is_file() for path in linked_files(page))
    assert Path(summary.index) in linked_files(visit(tmp_path / "index.html")[0])
