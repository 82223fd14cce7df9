"""A batch's page."""

from contextlib import suppress
from functools import partial
from pathlib import Path

from evalcore.core.errors import InputError
from evalcore.formats.batch import BatchSummary
from evalcore.formats.result import Result
from evalcore.locale.languages import in_language
from evalcore.report.figures.drawing import take_picture
from evalcore.report.figures.ranks import WIDTH, critical_difference
from evalcore.report.pages import font_notice, render
from evalcore.store.files import write_atomically
from evalcore.store.remote import exists
from evalcore.store.runs import (
    batch_folder,
    batch_folders,
    link,
    read_document,
    run_folder,
)

BATCH_FILE = "batch.json"


def rewrite_batch_pages(out: Path, deleted: list[Result]) -> None:
    """Those that link to a run that is gone."""
    gone = {run.run_id for run in deleted}
    for folder in batch_folders(out):
        summary = open_batch(folder)
        if summary and any(e.result and e.result.run_id in gone for e in summary.entries):
            write_batch_page(folder, summary, out)


def write_batch_page(folder: Path, summary: BatchSummary, out: Path) -> None:
    """Write index.html into a batch's folder, with the diagram's PNG when models were ranked."""
    with in_language(summary.language):
        _write(folder, summary, out)


def _write(folder: Path, summary: BatchSummary, out: Path) -> None:
    def report_link(run: Result) -> str | None:
        page = run_folder(out, run.name, run.run_id) / "report.html"
        return link(page, batch_folder(out, summary.batch_id)) if exists(page) else None

    pictures = []
    if summary.ranking:
        draw = partial(critical_difference, ranking=summary.ranking)
        pictures.append(take_picture("critical_difference.png", WIDTH, draw))
        write_atomically(folder / "figures" / pictures[0].file_name, pictures[0].png)
    page = render(
        "batch.html",
        summary=summary,
        pictures=pictures,
        notice=font_notice(pictures),
        report_link=report_link,
    )
    write_atomically(folder / "index.html", page)


def open_batch(folder: Path) -> BatchSummary | None:
    """None if it is half uploaded or damaged. A failed read is an error."""
    with suppress(InputError):
        return read_document(folder / BATCH_FILE, BatchSummary)
    return None
