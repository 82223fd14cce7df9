"""The pages around the reports: the index, each evaluation's history, and a batch's page."""

from collections import defaultdict
from contextlib import suppress
from functools import partial
from pathlib import Path

from evalcore.documents.attempt import Attempt
from evalcore.documents.batch import BatchSummary
from evalcore.documents.result import Result
from evalcore.errors import InputError
from evalcore.report import timelines
from evalcore.report.figures.drawing import take_picture
from evalcore.report.figures.palette import model_looks
from evalcore.report.figures.ranks import WIDTH, critical_difference
from evalcore.report.pages import font_notice, render
from evalcore.store.attempts import list_attempts, record_killed
from evalcore.store.files import locked, write_atomically
from evalcore.store.remote import for_each, is_remote, place, reaching
from evalcore.store.runs import (
    batch_folder,
    batch_folders,
    link,
    read_document,
    run_folder,
    stored_entries,
    survey,
)
from evalcore.store.staging import RESULT_FILE

CHARTED_RUNS = 90
RECENT_RUNS = 30
RECENT_BATCHES = 10
BATCH_FILE = "batch.json"


def write_listings(out: Path, name: str | None = None) -> None:
    """Write out/index.html, and the history of `name`, or of every evaluation when it is None."""
    with reaching(out), locked(out):
        killed, stored = record_killed(out), None
        # With no lock, a slower writer could cover a later page. So each looks again when done.
        while stored != (now := _state(out)):
            _write_pages(out, None if killed else name)
            stored = now


def rewrite_batch_pages(out: Path, deleted: list[Result]) -> None:
    """Those that link to a run that is gone."""
    gone = {run.run_id for run in deleted}
    for folder in batch_folders(out):
        summary = _open_batch(folder)
        if summary and any(e.result and e.result.run_id in gone for e in summary.entries):
            write_batch_page(folder, summary, out)


def write_batch_page(folder: Path, summary: BatchSummary, out: Path) -> None:
    """Write index.html into a batch's folder, with the diagram's PNG when models were ranked."""

    def report_link(run: Result) -> str | None:
        page = run_folder(out, run.name, run.run_id) / "report.html"
        return link(page, batch_folder(out, summary.batch_id)) if page.exists() else None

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


def _state(out: Path) -> object:
    if not is_remote(out):
        return True
    folders = [entry for entry in stored_entries(out) if entry.name != "history.html"]
    files = [folder / RESULT_FILE for folder in folders]
    files += [folder / BATCH_FILE for folder in batch_folders(out)]
    return dict(zip(map(str, files), for_each(lambda file: file.exists(), files), strict=True))


def _write_pages(out: Path, name: str | None) -> None:
    runs, unreadable = survey(out)
    every: list[Result | Attempt] = [*runs, *list_attempts(out)]
    every.sort(key=lambda run: run.run_id)
    by_name: dict[str, list[Result | Attempt]] = defaultdict(list)
    for run in every:
        by_name[run.name].append(run)
    for each, its_runs in by_name.items():
        page = _history_path(out, each)
        if name in (None, each) or not page.exists():
            lost = [folder for folder in unreadable if folder.parent == page.parent]
            write_atomically(page, _history(its_runs, lost, page.parent))
    batches = {f: link(f / "index.html", out) for f in reversed(batch_folders(out))}
    latest, older = [*batches][:RECENT_BATCHES], [*batches][RECENT_BATCHES:]
    index = render(
        "index.html",
        evaluations=sorted(by_name.values(), key=lambda its: its[-1].run_id, reverse=True),
        recent=every[::-1][:RECENT_RUNS],
        batches=[(batches[folder], found) for folder in latest if (found := _open_batch(folder))],
        older_batches={folder.name: batches[folder] for folder in older},
        unreadable=unreadable,
        report_link=partial(_report_link, start=out),
        history_link=lambda run: link(_history_path(out, run.name), out),
    )
    write_atomically(out / "index.html", index)


def _open_batch(folder: Path) -> BatchSummary | None:
    with suppress(InputError):
        return read_document(folder / BATCH_FILE, BatchSummary)
    return None


def _history_path(out: Path, name: str) -> Path:
    return run_folder(out, name, "any").parent / "history.html"


def _report_link(run: Result, start: Path) -> str | None:
    return link(place(run.report_page), start) if run.run_dir else None


def _history(every: list[Result | Attempt], unreadable: list[Path], folder: Path) -> str:
    runs = [run for run in every if isinstance(run, Result)]
    alike = [run for run in runs if run.data.question == runs[-1].data.question]
    changed = dict(zip((run.run_id for run in runs), timelines.changes(runs), strict=True))
    charted = alike[-CHARTED_RUNS:]
    names = timelines.charted_models(charted) if runs else []
    every_look = model_looks(runs[-1].models if runs else [], retired=names)
    looks = {name: every_look[name] for name in names}
    marks = timelines.changes(charted)
    lanes = {
        what: [timelines.place(at, len(charted)) for at, found in enumerate(marks) if what in found]
        for what in timelines.CHANGES
    }
    return render(
        "history.html",
        runs=[(run, changed.get(run.run_id)) for run in every],
        charted=charted,
        unreadable=unreadable,
        unlike=len(runs) - len(alike),
        uncharted=len(alike) - len(charted),
        looks=looks,
        timelines=timelines.timelines(charted, looks) if runs else [],
        lanes={what: places for what, places in lanes.items() if places},
        failures=[
            timelines.place(at, len(charted))
            for at, run in enumerate(charted)
            if not run.gates_passed
        ],
        report_link=partial(_report_link, start=folder),
    )
