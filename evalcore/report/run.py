"""A run's report: one HTML file that holds its figures, and the same figures as PNGs."""

import logging
from itertools import zip_longest
from pathlib import Path

from evalcore.core.seam.registry import problem_named
from evalcore.formats.details import Details
from evalcore.formats.result import Result
from evalcore.locale.languages import Language, in_language
from evalcore.metrics.registry import built_in_metrics
from evalcore.report.figures.charts import main_charts
from evalcore.report.figures.definition import Chart, Run
from evalcore.report.figures.drawing import Map, Picture, draw_run
from evalcore.report.leaderboard import Footnotes, bars, companions, leaderboard_notes
from evalcore.report.markdown import summary_text
from evalcore.report.pages import font_notice, render
from evalcore.report.plain import answered_note
from evalcore.report.sections import sections
from evalcore.results.withheld.stored import as_mailed
from evalcore.store.files import write_atomically
from evalcore.store.remote import entries

# Of PNG bytes. Embedding adds a third, and the page's tables need the rest of the 3 MB.
EMBEDDED_BYTES = 1_700_000

log = logging.getLogger(__name__)


def write_report(
    folder: Path,
    result: Result,
    details: Details,
    map_: Map | None = None,
    show_rows: bool = False,
    language: Language | None = None,
) -> None:
    """Write report.html, summary.md and figures/*.png. Figures are drawn through `map_`.

    `show_rows` is for a run that was stored before its spec could say so.
    The default `language` is the run's own.
    """
    if not show_rows:
        result, details = as_mailed(result, details)
    with in_language(language or result.language):
        _write(folder, Run(result, details), map_)


def _write(folder: Path, run: Run, map_: Map | None) -> None:
    charts = draw_run(run, map_)
    pictures = [picture for drawn in charts.values() for picture in drawn]
    for picture in pictures:
        write_atomically(folder / "figures" / picture.file_name, picture.png)
    if notice := font_notice(pictures):
        log.warning(notice)
    page = _render(
        "report.html",
        run,
        charts=list(charts.items()),
        sections=sections(run, {chart.section for chart in charts}),
        embedded=_within_budget(charts),
        notice=notice,
    )
    write_atomically(folder / "report.html", page)
    write_atomically(folder / "summary.md", summary_text(run.result))


def summary_html(result: Result) -> str:
    """The verdict, what qualifies it and the leaderboard, as a fragment for a notebook."""
    with in_language(result.language):
        return _render("summary.html", Run(result, Details()))


def main_figures(folder: Path, problem: str) -> list[Path]:
    """Up to three of a run's PNGs, the most telling first."""
    figures, names = entries(folder / "figures"), main_charts(problem)
    found = ([file for file in figures if file.stem.partition("-")[0] == c] for c in names)
    return [files[0] for files in found if files][:3]


def _render(template: str, run: Run, **context: object) -> str:
    kind = problem_named(run.result.data.problem)
    return render(
        template,
        run=run,
        result=run.result,
        details=run.details,
        presenting=kind.presenting,
        neutral=[name for name, metric in built_in_metrics().items() if metric.neutral],
        leaderboard_notes=leaderboard_notes(run),
        bars=bars(run),
        companions=companions(run),
        Footnotes=Footnotes,
        answered_note=answered_note,
        **context,
    )


def _within_budget(charts: dict[Chart, list[Picture]]) -> set[str]:
    """The files that the page embeds: every chart's first panel, then every second, and so on."""
    chosen, spent = set(), 0
    for rank in zip_longest(*charts.values()):
        for picture in filter(None, rank):
            spent += len(picture.png)
            if spent <= EMBEDDED_BYTES:
                chosen.add(picture.file_name)
    return chosen
