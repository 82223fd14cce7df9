"""With no font for users' names, figures hold numbers, and a key says which is which."""

import re

from evalcore.core.messages import verbatim
from evalcore.report.figures import drawing, fonts
from evalcore.report.figures.canvas import Canvas
from evalcore.report.figures.palette import INK, Look
from tests.report.figures.samples import sample_run


def bundled_only(character):
    return fonts.BUNDLED if character < "\u2e80" else None


def without_fonts(monkeypatch):
    """Gives the list that gets each figure's texts."""
    drawn = []

    def words(canvas):
        canvas.finish()
        drawn.append(canvas.texts())

    monkeypatch.setattr(fonts, "family_of", bundled_only)
    monkeypatch.setattr(Canvas, "png", words)
    return drawn


def test_every_place_of_a_figure_holds_a_number_that_the_key_explains(monkeypatch):
    drawn, long = without_fonts(monkeypatch), "很长的名字" * 9

    def draw(canvas):
        canvas.title = verbatim("森林: age > 30")
        canvas.rows(["买", "卖", f"{long}1", f"{long}2"], verbatim("类别"))
        canvas.row_values(["是", "否", "", ""])
        canvas.columns(["买", "卖"], verbatim("预测"))
        canvas.text(0, 0, verbatim("最佳"))
        canvas.key(verbatim("线性_v2"), Look(INK))
        return verbatim("")

    picture = drawing.take_picture("x.png", drawing.HALF, draw)
    key = dict(re.findall(r"(\[\d+\]) is (\w+)", picture.note))
    assert all(text.isascii() for text in drawn[0])
    assert {re.sub(r"\[\d+\]", lambda found: key[found[0]], text) for text in drawn[0]} == {
        *("森林: age > 30", "买", "卖", f"{long}1", f"{long}2"),
        *("类别", "是", "否", "预测", "最佳", "线性_v2"),
    }


def test_a_name_has_one_number_in_all_figures(monkeypatch):
    without_fonts(monkeypatch)
    run = sample_run(["森林", "线性"])
    panels = [drawing.Panel("confusion", (name,), drawing.HALF) for name in ("森林", "线性")]
    notes = [picture.note for picture in drawing._draw_panels(run, None, panels)]
    assert "[1] is 森林" in notes[0] and "[2] is 线性" in notes[1]


def test_the_prefect_artifact_gives_the_key_too(monkeypatch, tmp_path):
    from foldwise.flows.server.artifacts import _picture

    def draw(canvas):
        canvas.rows(["森林", "线性"])
        return verbatim("")

    monkeypatch.setattr(fonts, "family_of", bundled_only)
    (file := tmp_path / "x.png").write_bytes(drawing.take_picture("", drawing.HALF, draw).png)
    assert _picture(file).replace("\\", "").endswith("[1] is 森林; [2] is 线性.")
