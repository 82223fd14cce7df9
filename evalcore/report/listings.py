"""The pages around the reports: the index, each evaluation's history, and a batch's page."""

from collections import defaultdict
from functools import partial
from pathlib import Path

from evalcore.documents.batch import BatchSummary
from evalcore.documents.result import Result
from evalcore.report import timelines
from evalcore.report.figures.drawing import take_picture
from evalcore.report.figures.palette import model_looks
from evalcore.report.figures.ranks import WIDTH, critical_difference
from evalcore.report.pages import font_notice, link, render
from evalcore.store.files import locked, write_atomically
from evalcore.store.runs import batch_folder, run_folder, survey

CHARTED_RUNS = 90
RECENT_RUNS = 30


def write_listings(out: Path, name: str | None = None) -> None:
    """Write out/index.html, and the history of `name`, or of every evaluation when it is None."""
    with locked(out):
        runs, unreadable = survey(out)
        batches = sorted(batch_folder(out, "any").parent.glob("[!.]*/index.html"), reverse=True)
        by_name: dict[str, list[Result]] = defaultdict(list)
        for run in runs:
            by_name[run.name].append(run)
        for each, its_runs in by_name.items():
            page = _history_path(out, each)
            if name in (None, each) or not page.exists():
                lost = [folder for folder in unreadable if folder.parent == page.parent]
                write_atomically(page, _history(its_runs, lost, page.parent))
        index = render(
            "index.html",
            evaluations=sorted(by_name.values(), key=lambda its: its[-1].run_id, reverse=True),
            recent=runs[::-1][:RECENT_RUNS],
            batches={page.parent.name: link(page, out) for page in batches},
            unreadable=unreadable,
            report_link=partial(_report_link, start=out),
            history_link=lambda run: link(_history_path(out, run.name), out),
        )
        write_atomically(out / "index.html", index)


def write_batch_page(folder: Path, summary: BatchSummary) -> Path:
    """Write index.html into a batch's folder, with the diagram's PNG when models were ranked."""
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
        report_link=partial(_report_link, start=folder),
    )
    write_atomically(folder / "index.html", page)
    return folder / "index.html"


def _history_path(out: Path, name: str) -> Path:
    return run_folder(out, name, "any").parent / "history.html"


def _report_link(run: Result, start: Path) -> str | None:
    return link(run.report_page, start) if run.run_dir else None


def _history(runs: list[Result], unreadable: list[Path], folder: Path) -> str:
    latest = runs[-1]
    alike = [run for run in runs if run.data.question == latest.data.question]
    charted = alike[-CHARTED_RUNS:]
    names = timelines.charted_models(charted)
    every_look = model_looks(latest.models, retired=names)
    looks = {name: every_look[name] for name in names}
    marks = timelines.changes(charted)
    lanes = {
        what: [timelines.place(at, len(charted)) for at, found in enumerate(marks) if what in found]
        for what in timelines.CHANGES
    }
    return render(
        "history.html",
        runs=list(zip(runs, timelines.changes(runs), strict=True)),
        charted=charted,
        unreadable=unreadable,
        unlike=len(runs) - len(alike),
        looks=looks,
        timelines=timelines.timelines(charted, looks),
        lanes={what: places for what, places in lanes.items() if places},
        failures=[
            timelines.place(at, len(charted))
            for at, run in enumerate(charted)
            if not run.gates_passed
        ],
        report_link=partial(_report_link, start=folder),
    )
