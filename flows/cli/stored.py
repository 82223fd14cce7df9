"""The commands that work on stored runs: predict, history and report."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

from evalcore.core.errors import InputError, suggest
from evalcore.core.messages import say, say_counted
from evalcore.locale.languages import Language
from evalcore.store.remote import place
from evalcore.tables.options import FileOptions
from foldwise.flows.cli.flags import json_option, language_option, out_option, spec_flags
from foldwise.flows.cli.terminal import Terminal, complain, speak

if TYPE_CHECKING:
    from evalcore.formats.attempt import Attempt
    from evalcore.formats.result import Result

    Runs = list[Result | Attempt]

_FILE_KEYS = ("query", "encoding", "separator", "sheet", "header", "decimal", "date_format")


@click.command(short_help="Apply a saved model to a new table.")
@click.argument("model", metavar="RUN_OR_MODEL")
@click.argument("table")
@click.option(
    "--to",
    type=click.Path(path_type=Path),
    default="predictions.csv",
    show_default=True,
    metavar="FILE",
    help="The CSV file to write.",
)
@spec_flags({key: FileOptions.model_fields[key] for key in _FILE_KEYS})
@out_option
def predict(model: str, table: str, to: Path, out: Path, **flags: str | None) -> None:
    """Write a prediction for each row of TABLE.

    RUN_OR_MODEL is a run's folder, a run's name (for its latest run), or a model.pkl.
    """
    from evalcore.handover.predicting import predict_table

    predicted, terminal = predict_table(model, table, to, out, flags, speak), Terminal()
    terminal.aligned(say("Model"), predicted.model)
    terminal.aligned(say("Rows"), f"{predicted.rows:,}")
    terminal.aligned(say("Written"), to.absolute())


@click.command(short_help="List past runs, or prune them.")
@click.argument("name", required=False)
@click.option(
    "--keep",
    type=click.IntRange(min=0),
    metavar="N",
    help="Delete all but the newest N runs of NAME (of each name, if none is given). "
    "Trials are counted apart.",
)
@click.option("--clear-cache", is_flag=True, help="Delete the fold cache, which all names share.")
@language_option
@out_option
@json_option
def history(
    name: str | None,
    keep: int | None,
    clear_cache: bool,
    language: Language | None,
    out: Path,
    as_json: bool,
) -> None:
    """List the past runs of NAME, oldest first; without NAME, the latest run of each name."""
    from evalcore.store.attempts import record_killed
    from evalcore.store.trials import newest_language

    terminal, killed, runs = Terminal(as_json), record_killed(out), _stored(out, name)
    speak(language or newest_language(runs))
    if name is not None and not runs:
        raise _unknown(out, name)
    if keep is not None:
        _prune(terminal, out, name, keep)
    if killed or ((keep is not None or language) and runs):
        from evalcore.report.listings import write_listings

        write_listings(out, language=language)
        runs = _stored(out, name)
    if clear_cache:
        from evalcore.execution.cache import FoldCache

        size = FoldCache.of(out).clear() / 1e6
        terminal.line(say("Cleared the fold cache: {size:,.1f} MB.", size=size))
    _list(terminal, runs, out, name, as_json)


def _stored(out: Path, name: str | None) -> "Runs":
    from evalcore.store.attempts import runs_and_attempts
    from evalcore.store.runs import list_runs

    return runs_and_attempts(list_runs(out, name), out, name)


def _unknown(out: Path, name: str) -> InputError:
    names = sorted({run.name for run in _stored(out, None)})
    remedy = suggest(name, names) if names else say("Check --out.")
    told = {"name": name, "out": out, "remedy": remedy}
    return InputError(say("There are no runs named '{name}' in {out}. {remedy}", **told))


def _prune(terminal: Terminal, out: Path, name: str | None, keep: int) -> None:
    from evalcore.report.batch_page import rewrite_batch_pages
    from evalcore.store.pruning import prune

    deleted = prune(out, name, keep)
    terminal.line(say_counted("Deleted {n:,} run.", "Deleted {n:,} runs.", len(deleted)))
    rewrite_batch_pages(out, deleted)


def _list(terminal: Terminal, runs: "Runs", out: Path, name: str | None, as_json: bool) -> None:
    from evalcore.formats.attempt import Attempt
    from evalcore.formats.result import Result
    from evalcore.store.runs import history_page
    from evalcore.store.trials import latest_of_each

    results = [run for run in runs if isinstance(run, Result)]
    if name is None:
        runs, results = latest_of_each(runs), latest_of_each(results)

    def show() -> None:
        from foldwise.flows.cli.summaries import show_history

        if not runs:
            terminal.line(
                say("No runs of {name} in {out}.", name=name, out=out)
                if name
                else say("No runs in {out}.", out=out)
            )
            return
        show_history(terminal, runs, named=name is not None)
        page = history_page(out, name) if name else out / "index.html"
        terminal.line()
        if len(results) > 1:
            terminal.line(say("To rank the models of several runs: foldwise compare NAME ..."))
        terminal.labelled(say("Page"), page.absolute())

    for latest in latest_of_each(runs) if as_json else ():
        if isinstance(latest, Attempt):  # the JSON is a list of results, and has no place for it
            complain(f"The latest run of {latest.name} gave no report: {latest.error}", "")
    listed = [run.model_dump(mode="json") for run in results]
    terminal.result(json.dumps(listed, indent=2, ensure_ascii=False), show)


@click.command(short_help="Rebuild a run's report. Fits nothing.")
@click.argument("folder", metavar="RUN_FOLDER", callback=lambda context, flag, given: place(given))
@click.option(
    "--show-rows",
    is_flag=True,
    help="For a run from before `show_rows`: show cells of single rows.",
)
@language_option
@json_option
def report(folder: Path, show_rows: bool, language: Language | None, as_json: bool) -> None:
    """Rebuild report.html and the figures from what the run stored. Fits nothing."""
    from evalcore.store.runs import open_run

    terminal, page = Terminal(as_json), folder / "report.html"
    result, details = open_run(folder)
    from evalcore.report.run import write_report

    speak(language or result.language)
    write_report(folder, result, details, show_rows=show_rows, language=language)
    terminal.result(
        result.model_dump_json(indent=2), lambda: terminal.labelled(say("Report"), page)
    )
