"""Fonts are found once in a process, so each case runs in its own."""

import os
import subprocess
import sys

import pytest

from evalcore.report.figures import fonts
from tests.samples import ROOT

WRITE = """
import os, sys
from pathlib import Path
from matplotlib import font_manager
if "MPL_IGNORE_SYSTEM_FONTS" in os.environ:  # matplotlib 3.10 does not read it
    font_manager.findSystemFonts = lambda *_, **__: []
from evalcore.formats.details import Details
from evalcore.report.run import write_report
from tests.report.figures.samples import sample_run
for at, name in enumerate(["\\u68ee\\u6797", "\\u7ebf\\u6027"][: int(sys.argv[2])]):
    write_report(Path(sys.argv[1], str(at)), sample_run([name], ()).result, Details())
"""

needs_cjk = pytest.mark.skipif(fonts.family_of("森") is None, reason="needs a CJK font")


def write_reports(folder, reports, **variables):
    environment = os.environ | {"MPLCONFIGDIR": str(folder / "matplotlib")} | variables
    command = [sys.executable, "-c", WRITE, folder, str(reports)]
    root = ROOT
    done = subprocess.run(command, env=environment, cwd=root, capture_output=True, check=True)
    return done.stderr.decode(), (folder / "0" / "report.html").read_text("utf-8")


@pytest.fixture(scope="module")
def without_fonts(tmp_path_factory):
    """It leaves matplotlib a list that has none of the system's fonts."""
    folder = tmp_path_factory.mktemp("fonts")
    return folder, *write_reports(folder, 1, MPL_IGNORE_SYSTEM_FONTS="1")


def test_with_no_font_there_is_one_notice(without_fonts):
    _, errors, page = without_fonts
    [notice] = errors.splitlines()
    assert "Noto Sans CJK" in notice
    assert page.count("No installed font") == 1


@needs_cjk
def test_a_font_newer_than_matplotlibs_list_gives_real_glyphs(without_fonts):
    folder = without_fonts[0]
    errors, page = write_reports(folder, 2, LC_ALL="C", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0")
    assert errors == ""
    assert "No installed font" not in page
    first, second = ((folder / at / "figures" / "scores.png").read_bytes() for at in "01")
    assert first != second  # boxes would look alike


def test_long_text_keeps_its_start_and_its_end():
    one, two = (fonts.fitted("gradient boosting " * 9 + end, 1.5, 9, 2) for end in "12")
    assert one != two
    assert one.startswith("gradient") and one.count("\n") == 1
    assert fonts.width(one, 9) <= 1.5
