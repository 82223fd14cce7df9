"""A ranking of stored runs in words, as a page, and as data."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from evalcore.core.messages import Message, say, say_counted
from evalcore.core.wording import listing, n_rows, number, sentences, span
from evalcore.formats.result import Result
from evalcore.history.comparing.ranking import Place, Ranking
from evalcore.history.comparing.scoring import Entry
from evalcore.report.figures.scales import window
from evalcore.report.pages import render
from evalcore.store.files import write_atomically
from evalcore.store.remote import is_remote, place
from evalcore.store.runs import link

_ON_THE_PAGE = 100


def named(ranking: Ranking, entry: Entry) -> Message:
    return say("{model} in '{run}'", model=entry.model, run=ranking.labels[entry.run.run_id])


def verdict(ranking: Ranking) -> Message:
    best, others = ranking.places[0].entry, ranking.places[1:]
    values = {"model": named(ranking, best), "metric": ranking.info.label}
    values |= {"interval": span(best.score.low, best.score.high)}
    told = [
        say(
            "The best {metric} is that of {model}: {value} ({interval}).",
            value=number(best.score.value),
            **values,
        )
    ]
    if level := [named(ranking, own.entry) for own in others if not own.is_behind]:
        told.append(
            say("It is not shown to be better than {models}.", models=listing(level, most=3))
        )
    elif others:
        told.append(say("It is clearly better than every other."))
    if ranking.corrected is not None and number(ranking.corrected) != number(best.score.value):
        told.append(
            say(
                "As it was picked from {n:,} models, expect about {value} on new rows.",
                n=len(ranking.places),
                value=number(ranking.corrected),
            )
        )
    if not best.run.choice:
        own = best.run.metric_info[best.run.metric].label
        told.append(say("On {metric}, its run showed no model to beat the baseline.", metric=own))
    if doubt := best.run.distrust:
        told += [say("Its run has a serious finding."), doubt.message]
    if not best.run.gates_passed:
        told.append(say("Its run failed a gate."))
    return sentences(*told)


def notes(ranking: Ranking) -> list[Message]:
    """On the rows, and on each model that was scored again, is not paired or is left out."""
    entries, rows = [own.entry for own in ranking.places], n_rows(ranking.shared_rows)
    found = [say("All are scored on the same {rows}.", rows=rows)]
    if ranking.was_cut:
        found = [
            say(
                "The runs tested different rows. All are scored on the {rows} that they share, so "
                "a score may differ from that in its report.",
                rows=rows,
            )
        ]
    elif not ranking.shared_rows:
        found = [
            say(
                "Each is scored on the rows that its own run tested. Those are not known to be the "
                "same, so a gap may come from the rows and not from the models."
            )
        ] * (len({run.method.fingerprint for run in ranking.runs}) > 1)
    if len({run.method.name == "bootstrap" for run in ranking.runs}) > 1:
        found.append(
            say(
                "Only some runs use the bootstrap, so a gap may come from the method and not from "
                "the models."
            )
        )
    if (again := [named(ranking, e) for e in entries if e.rescored]) and not ranking.was_cut:
        found.append(say("Scored again from stored predictions: {models}.", models=listing(again)))
    for why, models in _by_reason(ranking, ((e, e.unpaired) for e in entries)):
        found.append(sentences(say("Not paired: {models}.", models=models), why))
    for why, models in _by_reason(ranking, ((e, e.score.reason) for e in ranking.left_out)):
        found.append(sentences(say("Left out: {models}.", models=models), why))
    return [*found, *ranking.notes]


def _by_reason(
    ranking: Ranking, reasons: Iterable[tuple[Entry, Message | None]]
) -> list[tuple[Message, Message]]:
    alike = defaultdict(list)
    for entry, why in reasons:
        if why:
            alike[why].append(named(ranking, entry))
    return [(why, listing(models, most=3)) for why, models in alike.items()]


def standing_of(ranking: Ranking, own: Place) -> Message:
    if own is ranking.places[0]:
        return say("best")
    if own.entry.fingerprint and own.entry.fingerprint == ranking.places[0].entry.fingerprint:
        return say("the same predictions")
    return say("clearly behind") if own.is_behind else say("may be as good")


def settings_of(ranking: Ranking, run: Result) -> list[Message]:
    """Those that tell it from the other runs."""
    own = ranking.differences[run.run_id]
    return [*filter(None, own.values())] or ([say("the defaults")] if own else [])


def shown_runs(places: Iterable[Place]) -> list[Result]:
    return list({own.entry.run.run_id: own.entry.run for own in places}.values())


def more(ranking: Ranking, shown: int) -> Message | None:
    if (rest := len(ranking.places) - shown) <= 0:
        return None
    return say_counted(
        "{n:,} more model ranks lower; --json lists all.",
        "{n:,} more models rank lower; --json lists all.",
        rest,
    )


def as_data(ranking: Ranking) -> list[dict[str, Any]]:
    def line(own: Place) -> dict[str, Any]:
        run, score = own.entry.run, own.entry.score
        return {
            "run_id": run.run_id,
            "model": own.entry.model,
            **score.model_dump(include={"value", "low", "high"}),
            "name": run.name,
            "metric": ranking.metric,
            "behind": own.behind.model_dump(exclude={"reason"}),
            "paired": own.paired,
            "rescored": own.entry.rescored,
            "corrected": ranking.corrected if own is ranking.places[0] else None,
            "keys": list(ranking.differences[run.run_id]),
        }

    return [*map(line, ranking.places)]


def write_page(ranking: Ranking, page: Path) -> None:
    places = ranking.places[:_ON_THE_PAGE]
    start, end = window([own.entry.score for own in places])

    def address(run: Result) -> str | None:
        report = place(run.report_page)
        return link(report, page.parent) if is_remote(report) == is_remote(page) else None

    html = render(
        "ranking.html",
        ranking=ranking,
        places=[(own, standing_of(ranking, own)) for own in places],
        best=named(ranking, places[0].entry),
        verdict=verdict(ranking),
        notes=notes(ranking),
        more=more(ranking, len(places)),
        runs=[(run, settings_of(ranking, run)) for run in shown_runs(places)],
        across=lambda value: round(100 * (value - start) / (end - start), 1),
        address=address,
    )
    write_atomically(page, html)
