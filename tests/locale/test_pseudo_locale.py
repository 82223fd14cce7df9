"""Stored runs are drawn again in another language, and no English may be left."""

import re
import struct
from collections import defaultdict
from unittest.mock import patch

import pytest

from evalcore.core.messages import speaking
from evalcore.report import publishing
from evalcore.report.batch_page import open_batch, write_batch_page
from evalcore.report.figures import fonts
from evalcore.report.figures.canvas import Canvas
from evalcore.report.listings import write_listings
from evalcore.report.run import write_report
from evalcore.store.runs import batch_folders, open_run
from tests.locale.pseudo import markdown_texts, page_texts, pseudo_locale, untranslated
from tests.locale.stored_runs import store_runs

pytestmark = pytest.mark.slow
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


def english_in(folder, write):
    """Each stretch of English that `write` puts in the folder or in a figure, and where."""
    figures, found = [], defaultdict(set)

    def words_and_no_pixels(canvas):
        canvas.finish()
        figures.extend(canvas.texts())
        return bytes(16) + struct.pack(">II", 700, 400)

    with (
        speaking(pseudo_locale()),
        patch.object(Canvas, "png", words_and_no_pixels),
        patch.object(fonts, "fitted", lambda text, *_: text),
    ):
        write()
    texts = defaultdict(list, {"a figure": figures})
    for pattern, read in (("*.html", page_texts), ("*.md", markdown_texts)):
        for path in folder.rglob(pattern):
            texts[f"{path.relative_to(folder).parts[0]} {path.name}"] += read(
                path.read_text("utf-8")
            )
    for place, shown in texts.items():
        for words in untranslated(shown):
            found[words].add(place)
    return found


def test_no_english_is_left(out):
    def write_all():
        for stored in out.glob("*/*/result.json"):
            write_report(stored.parent, *open_run(stored.parent))
        for folder in batch_folders(out):
            write_batch_page(folder, open_batch(folder), out)
        write_listings(out)

    found = english_in(out, write_all)
    if found:
        lines = (f"{words!r} in {', '.join(sorted(at)[:2])}" for words, at in sorted(found.items()))
        pytest.fail("\n".join(lines), pytrace=False)
    pages = "".join(page.read_text("utf-8") for page in out.glob("*/*/report.html"))
    assert set(re.findall(r'<section id="(\w+)"', pages)) == SECTIONS


def test_a_plain_string_is_found_in_the_page_the_summary_and_a_figure(out, tmp_path):
    result, details = open_run(next(out.glob("цена/*/result.json")).parent)
    info = result.metric_info[result.metric].model_copy(update={"label": "planted"})
    result = result.model_copy(update={"metric_info": result.metric_info | {result.metric: info}})
    found = english_in(tmp_path, lambda: write_report(tmp_path / "run", result, details))
    assert found["planted"] == {"run report.html", "run summary.md", "a figure"}
