"""The pages around the reports: the index, and each evaluation's history."""

from collections import defaultdict
from functools import partial
from pathlib import Path

from evalcore.formats.attempt import Attempt
from evalcore.formats.result import Result
from evalcore.locale.languages import Language, in_language
from evalcore.report import timelines
from evalcore.report.batch_page import BATCH_FILE, open_batch
from evalcore.report.figures.palette import model_looks
from evalcore.report.one_metric import by_metric, on_one_metric
from evalcore.report.pages import render
from evalcore.store.attempts import read_attempts, record_killed
from evalcore.store.files import locked, write_atomically
from evalcore.store.remote import exists, for_each, is_remote, place, reaching
from evalcore.store.runs import (
    batch_folders,
    history_page,
    link,
    stored_entries,
    survey,
)
from evalcore.store.staging import RESULT_FILE
from evalcore.store.trials import latest_of_each, newest_language, standing

CHARTED_RUNS = 90
RECENT_RUNS = 30
RECENT_BATCHES = 10


def write_listings(out: Path, name: str | None = None, language: Language | None = None) -> None:
    """Write out/index.html, and the history of `name`, or of every evaluation when it is None.

    The default `language` of a page is that of the newest run on it.
    """
    with reaching(out), locked(out):
        killed, stored = record_killed(out), None
        # With no lock, a slower writer could cover a later page. So each looks again when done.
        while stored != (now := _state(out)):
            _write_pages(out, None if killed else name, language)
            stored = now


def _state(out: Path) -> object:
    if not is_remote(out):
        return True
    folders = [entry for entry in stored_entries(out) if entry.name != "history.html"]
    files = [folder / RESULT_FILE for folder in folders]
    files += [folder / BATCH_FILE for folder in batch_folders(out)]
    return dict(zip(map(str, files), for_each(exists, files), strict=True))


def _write_pages(out: Path, name: str | None, language: Language | None) -> None:
    runs, unreadable = survey(out)
    attempts, unread = read_attempts(out, None)
    unreadable += sorted(unread, key=str)
    every: list[Result | Attempt] = [*runs, *attempts]
    every.sort(key=lambda run: run.run_id)
    by_name: dict[str, list[Result | Attempt]] = defaultdict(list)
    for run in every:
        by_name[run.name].append(run)
    for each, its_runs in by_name.items():
        page = history_page(out, each)
        if name in (None, each) or not exists(page):
            lost = [folder for folder in unreadable if folder.parent == page.parent]
            with in_language(language or newest_language(its_runs)):
                write_atomically(page, _history(its_runs, lost, page.parent))
    with in_language(language or newest_language(every)):
        _write_index(out, every, by_name, unreadable)


def _write_index(
    out: Path,
    every: list[Result | Attempt],
    by_name: dict[str, list[Result | Attempt]],
    unreadable: list[Path],
) -> None:
    batches = {f: link(f / "index.html", out) for f in reversed(batch_folders(out))}
    latest, older = [*batches][:RECENT_BATCHES], [*batches][RECENT_BATCHES:]
    index = render(
        "index.html",
        evaluations=(newest := sorted(latest_of_each(every), key=lambda run: run.run_id))[::-1],
        tables=by_metric(newest)[::-1],
        counts={each: len(its_runs) for each, its_runs in by_name.items()},
        recent=on_one_metric(every[::-1][:RECENT_RUNS]),
        batches=[(batches[folder], found) for folder in latest if (found := open_batch(folder))],
        older_batches={folder.name: batches[folder] for folder in older},
        unreadable=unreadable,
        report_link=partial(_report_link, start=out),
        history_link=lambda run: link(history_page(out, run.name), out),
    )
    write_atomically(out / "index.html", index)


def _report_link(run: Result, start: Path) -> str | None:
    return link(place(run.report_page), start) if run.run_dir else None


def _history(every: list[Result | Attempt], unreadable: list[Path], folder: Path) -> str:
    results = [run for run in every if isinstance(run, Result)]
    runs = standing(results)
    alike = [run for run in runs if run.data.question == runs[-1].data.question]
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
        runs=every,
        newest=standing(every)[-1],
        tables=by_metric(every)[::-1],
        trials=len(results) - len(runs),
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
