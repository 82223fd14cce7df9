"""Stored runs of each kind are drawn in Chinese: no English is left, and no number differs."""

import json
import re
import struct
from collections import defaultdict
from functools import partial
from unittest.mock import patch

import pytest
from matplotlib.layout_engine import ConstrainedLayoutEngine

from evalcore.core.chinese import has_chinese
from evalcore.core.seam.registry import PROBLEMS
from evalcore.report import publishing
from evalcore.report.batch_page import open_batch, write_batch_page
from evalcore.report.figures import fonts
from evalcore.report.figures.canvas import Canvas
from evalcore.report.listings import write_listings
from evalcore.report.run import write_report
from evalcore.store.runs import batch_folders, open_run
from tests.commands import invoke
from tests.locale.reading import markdown_texts, numbers, page_texts, untranslated
from tests.locale.stored_runs import FEW, LINE, customers, store_runs

pytestmark = pytest.mark.slow
needs_cjk = pytest.mark.skipif(fonts.family_of("森") is None, reason="needs a CJK font")
SECTIONS = {
    *("findings", "gates", "changes", "time", "drift", "segments", "comparison", "predictions"),
    *("decisions", "intervals", "learnt", "fit", "weaknesses", "data", "provenance"),
}


@pytest.fixture(scope="module")
def out(run, tmp_path_factory):
    out = tmp_path_factory.mktemp("reports")
    with patch.object(publishing, "write_report"):
        store_runs(run, tmp_path_factory.mktemp("tables"), out)
    return out


def shown(folder, write):
    """The texts that `write` puts in the folder's pages and in figures, by their place."""
    texts = defaultdict(list)

    def words_and_no_pixels(canvas):
        canvas.finish()
        texts["a figure"] += canvas.texts()
        return bytes(16) + struct.pack(">II", 700, 400)

    with (
        patch.object(Canvas, "png", words_and_no_pixels),
        patch.object(fonts, "fitted", lambda text, *_: text),
        patch.object(ConstrainedLayoutEngine, "execute"),
    ):
        write()
    for pattern, read in (("*.html", page_texts), ("*.md", markdown_texts)):
        for path in folder.rglob(pattern):
            texts[path.relative_to(folder).as_posix()] += read(path.read_text("utf-8"))
    return texts


def english_in(texts):
    return {words: place for place, own in texts.items() for words in untranslated(own)}


@needs_cjk
def test_no_english_is_left_and_no_number_differs(out):
    runs = {file.parent: open_run(file.parent) for file in out.glob("*/*/result.json")}
    assert {result.data.problem for result, _ in runs.values()} == {*PROBLEMS}

    def write_all(language):
        for folder, run in runs.items():
            write_report(folder, *run, language=language)
        for folder in batch_folders(out):
            write_batch_page(
                folder, open_batch(folder).model_copy(update={"language": language}), out
            )
        write_listings(out, language=language)
        assert invoke("compare", "отток", "--out", out, "--language", language).exit_code == 0

    english, chinese = (shown(out, partial(write_all, language)) for language in ("en", "zh"))
    assert english_in(chinese) == {}
    for place in english:
        assert numbers(chinese[place]) == numbers(english[place]), place
    pages = "".join(page.read_text("utf-8") for page in out.glob("*/*/report.html"))
    assert set(re.findall(r'<section id="(\w+)"', pages)) >= SECTIONS
    assert pages.count('<html lang="zh-Hans">') == len(runs)
    assert not re.search(r"。\s+[\u4e00-\u9fff]|\ufdd1", pages)


def test_a_plain_string_is_found_in_the_page_the_summary_and_a_figure(out, tmp_path):
    result, details = open_run(next(out.glob("цена/*/result.json")).parent)
    info = result.metric_info[result.metric].model_copy(update={"label": "planted"})
    result = result.model_copy(update={"metric_info": result.metric_info | {result.metric: info}})
    texts = shown(tmp_path, lambda: write_report(tmp_path, result, details, language="zh"))
    found = {place for place, own in texts.items() if "planted" in untranslated(own)}
    assert found == {"report.html", "summary.md", "a figure"}


def test_without_a_chinese_font_the_figures_are_english_and_the_page_says_why(out, tmp_path):
    run, drawn = open_run(next(out.glob("поиск/*/result.json")).parent), []

    def words(canvas):
        canvas.finish()
        drawn.extend(canvas.texts())
        return bytes(16) + struct.pack(">II", 700, 400)

    def family_of(character):
        return None if has_chinese(character) else fonts.BUNDLED

    with patch.object(fonts, "family_of", family_of), patch.object(Canvas, "png", words):
        write_report(tmp_path, *run, language="zh")
    assert drawn and not has_chinese("".join(drawn))
    assert "图中文字为英文。请安装 Noto Sans CJK" in (tmp_path / "report.html").read_text("utf-8")


def test_the_key_changes_the_words_and_nothing_else(run, tmp_path):
    keys = FEW | {"models": LINE, "gates": [{"max_drop": 0.01}]}
    runs = [run(customers(120), **keys, language=language) for language in ("en", "zh")]
    with patch.object(publishing, "write_report"):
        for own in runs:
            own.save(tmp_path)
    english, chinese = (json.loads(own.result.model_dump_json()) for own in runs)
    assert (chinese["language"], chinese["changes"]["changed"]) == ("zh", [])
    assert chinese["verdict"] == english["verdict"]
    assert runs[1].metrics().equals(runs[0].metrics())
    pages = [(tmp_path / "index.html").read_text("utf-8"), runs[1]._repr_html_(), runs[1].verdict]
    assert all(map(has_chinese, [*pages, invoke("history", "--out", tmp_path).output]))
