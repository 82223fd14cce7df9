"""The command that ranks the models of stored runs."""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

from evalcore.core.errors import InputError
from evalcore.core.messages import say
from evalcore.core.wording import clauses, number, span
from evalcore.locale.languages import Language
from evalcore.store.remote import place
from foldwise.flows.cli.flags import json_option, language_option, out_option
from foldwise.flows.cli.terminal import Terminal, speak

if TYPE_CHECKING:
    from evalcore.history.comparing.ranking import Ranking

_SHOWN = 20


@click.command(short_help="Rank the models of stored runs. Fits nothing.")
@click.argument("runs", metavar="NAME_OR_RUN...", nargs=-1, required=True)
@click.option("--metric", metavar="NAME", help="Default: the one that ranks most of the runs.")
@click.option(
    "--to",
    type=click.Path(dir_okay=False),
    metavar="FILE",
    help="The page to write. Default: compare.html in --out.",
)
@language_option
@out_option
@json_option
def compare(
    runs: tuple[str, ...],
    metric: str | None,
    to: str | None,
    language: Language | None,
    out: Path,
    as_json: bool,
) -> None:
    """Rank the models of stored runs on one metric, and say what differed. Fits nothing.

    NAME_OR_RUN is a name (for all its runs, trials too), a run's folder, or a run's id.
    """
    from evalcore.history.comparing.ranking import rank_runs
    from evalcore.report.ranking_page import as_data, notes, verdict, write_page
    from evalcore.store.runs import COMPARE_PAGE
    from evalcore.store.trials import newest_language

    if to and not to.lower().endswith((".html", ".htm")):  # a slip must not cover a table
        raise InputError(say("--to names the page to write, so it must end in .html."))
    terminal, page = Terminal(as_json), place(to) if to else out / COMPARE_PAGE
    speak(language or "en")
    ranking = rank_runs(runs, out, metric)
    speak(language or newest_language(ranking.runs))
    write_page(ranking, page)
    terminal.line(verdict(ranking), "bold")
    terminal.line()
    listed = json.dumps(as_data(ranking), indent=2, ensure_ascii=False)
    terminal.result(listed, lambda: _show(terminal, ranking))
    for note in notes(ranking):
        terminal.item(say("Note"), note)
    terminal.aligned(say("Page"), page.absolute())


def _show(terminal: Terminal, ranking: Ranking) -> None:
    from evalcore.report.ranking_page import more, settings_of, shown_runs, standing_of

    places, interval = ranking.places[:_SHOWN], say("95% interval")
    rows: list[list[str]] = [
        [say("Run"), say("Model"), ranking.info.label, interval, say("Behind"), say("Standing")]
    ]
    for own in places:
        entry, score = own.entry, own.entry.score
        behind = number(own.behind.value, signed=True)
        scores = [number(score.value), span(score.low, score.high), behind]
        rows.append(
            [ranking.labels[entry.run.run_id], entry.model, *scores, standing_of(ranking, own)]
        )
    rows[1][4] = ""
    terminal.table(rows, range(2, 5))
    if rest := more(ranking, len(places)):
        terminal.line(rest)
    terminal.line()
    settings = [
        [ranking.labels[run.run_id], clauses(*settings_of(ranking, run))]
        for run in shown_runs(places)
    ]
    if any(own for _, own in settings):
        terminal.table([[say("Run"), say("What differed")], *settings])
        terminal.line()
