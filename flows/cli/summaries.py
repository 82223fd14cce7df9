"""What the commands print."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime

from evalcore.core.codes import COLUMN_TYPES, INGREDIENTS, OUTCOMES, SEVERITIES
from evalcore.core.dataset import Dataset
from evalcore.core.messages import say, say_counted, translate
from evalcore.core.notes import Finding, ReadingNotes
from evalcore.core.seam.registry import problem_named
from evalcore.core.wording import commas, listing, n_rows, sentences, span
from evalcore.formats.attempt import Attempt
from evalcore.formats.batch import BatchSummary
from evalcore.formats.result import DataSummary, Result
from evalcore.report.alternatives import beside
from evalcore.report.one_metric import by_metric
from evalcore.report.plain import (
    batch_rows,
    failed_gates,
    focus_score,
    inputs,
    labelled_score,
    leaderboard,
    pipeline_notes,
    recommendation,
)
from evalcore.report.watch_lines import watch_lines
from evalcore.resampling.design import Design
from foldwise.flows.cli.terminal import SEVERITY_STYLES, Terminal


def show_dataset(terminal: Terminal, dataset: Dataset) -> None:
    _show_table(terminal, dataset.notes.source, len(dataset), dataset.types.values())
    _show_choices(terminal, dataset.notes)
    if dataset.notes.dropped:
        left = (_aside(column, reason) for column, reason in dataset.notes.dropped.items())
        terminal.item(say("Left out"), listing(left))


def show_scored(terminal: Terminal, dataset: Dataset) -> None:
    terminal.item(say("Table"), _about(dataset.notes.source, n_rows(len(dataset))))
    _show_choices(terminal, dataset.notes)
    terminal.line()


def show_design(terminal: Terminal, design: Design) -> None:
    method = translate(sentences(say("{text}.", text=design.description), design.reason))
    terminal.item(say("Method"), method[:1].upper() + method[1:])
    terminal.line()


def show_result(terminal: Terminal, result: Result) -> None:
    terminal.line(result.verdict.text, "bold")
    terminal.line()
    for other in (others := beside(result)):
        terminal.line(other.text, "yellow" if other.question else "")
        terminal.line()
    rows = leaderboard(result)
    terminal.table(rows, range(1, len(rows[0]) - 1), bold=result.choice or "")
    terminal.line()
    for index, line in enumerate(inputs(result)):
        terminal.item("" if index else say("Given"), line)
    for name, model in result.models.items():
        if model.status == "failed":
            terminal.item(say("Failed"), _about(name, model.error), "bold red")
    asked = [other.question for other in others]
    _show_findings(terminal, [found for found in result.findings if found not in asked])
    for label, line in watch_lines(result):
        terminal.item(label, line)
    for gate in (gate for gate in result.gates if gate.passed):
        style = "yellow" if gate.unchecked else "green"
        terminal.item(say("Gate"), _about(_outcome(gate.outcome), gate.message), style)
    for why in failed_gates(result):
        terminal.item(say("Gate"), _about(_outcome("failed"), why), "bold red")
    if result.fits.computed or result.fits.reused:
        fits = say(
            "{computed:,} computed, {reused:,} reused",
            computed=result.fits.computed,
            reused=result.fits.reused,
        )
        terminal.item(say("Fits"), fits)
    if result.saved_model:
        terminal.aligned(say("Model"), result.file(result.saved_model))
    if result.pipeline and result.pipeline.file:
        terminal.aligned(say("Pipeline"), result.file(result.pipeline.file))
    for note in pipeline_notes(result):
        terminal.item("", note)
    terminal.aligned(say("Report"), result.report_page)


def show_inspection(terminal: Terminal, data: DataSummary, findings: Sequence[Finding]) -> None:
    _show_table(terminal, data.source, data.rows, data.features.values())
    _show_choices(terminal, data)
    terminal.item(say("Target"), problem_named(data.problem).presenting.target_in_full(data))
    terminal.line()
    used: list[list[str]] = [
        [column, COLUMN_TYPES[read_as]] for column, read_as in data.features.items()
    ]
    left = [
        [column, say("left out: {reason}", reason=reason)]
        for column, reason in data.dropped.items()
    ]
    terminal.table([[say("Column"), say("Read as")], *used, *left])
    terminal.line()
    _show_findings(terminal, findings)
    if not findings:
        terminal.line(say("No findings."))


def show_batch(terminal: Terminal, summary: BatchSummary) -> None:
    terminal.table(batch_rows(summary))
    terminal.line()
    if summary.ranking:
        terminal.item(say("Ranking"), summary.ranking.text)
    terminal.aligned(say("Index"), summary.index)


def show_history(terminal: Terminal, runs: Sequence[Result | Attempt], named: bool) -> None:
    header: list[str] = [say("Name"), say("Run"), say("Started"), say("Recommended"), say("Score")]
    header += [say("95% interval"), say("Gates"), say("Changed")]
    for at, alike in enumerate(by_metric(runs)):
        rows = [header, *map(_history_row, alike)]
        if any(run.trial for run in alike):
            marks = [say("Trial"), *map(_trial_mark, alike)]
            rows = [[*row, mark] for row, mark in zip(rows, marks, strict=True)]
        if at:
            terminal.line()
        terminal.table([row[1:] if named else [row[0], *row[2:]] for row in rows])
    failed = [run for run in runs if isinstance(run, Attempt)]
    for run in failed[-5:] if named else failed:
        terminal.item(
            translate(OUTCOMES[run.outcome]).capitalize(),
            _about(run.run_id if named else run.name, run.error),
            "bold red",
        )


def _trial_mark(run: Result | Attempt) -> str:
    branch = run.provenance.branch if isinstance(run, Result) else None
    return (branch or say("trial")) if run.trial else ""


def _started(created: str) -> str:
    return f"{datetime.fromisoformat(created).astimezone():%Y-%m-%d %H:%M}"


def _history_row(run: Result | Attempt) -> list[str]:
    if isinstance(run, Attempt):
        return [run.name, run.run_id, _started(run.created), _outcome(run.outcome), *[""] * 4]
    interval = span(found[1].low, found[1].high) if (found := focus_score(run)) else ""
    worst = min(run.gates, key=lambda gate: (gate.passed, not gate.unchecked), default=None)
    gates = _outcome(worst.outcome) if worst else ""
    changed = commas(INGREDIENTS[what] for what in run.changes.changed) if run.changes else ""
    cells = [recommendation(run), labelled_score(run), interval, gates, changed]
    return [run.name, run.run_id, _started(run.provenance.created), *cells]


def _outcome(code: str) -> str:
    """A bad one is in capitals, since a log has no colour."""
    word = translate(OUTCOMES[code])
    return word if code in ("passed", "unchecked") else word.upper()


def _about(label: str, text: str | None) -> str:
    return say("{label}: {text}", label=label, text=text)


def _aside(text: str, aside: str) -> str:
    return say("{text} ({aside})", text=text, aside=aside)


def _show_table(terminal: Terminal, source: str, rows: int, types: Iterable[str]) -> None:
    tally = Counter(types)
    features = say_counted("{n:,} feature", "{n:,} features", tally.total())
    mix = listing(
        say("{n:,} {type}", n=n, type=COLUMN_TYPES[each]) for each, n in tally.most_common()
    )
    terminal.item(
        say("Table"),
        _about(source, commas([n_rows(rows), _aside(features, mix) if mix else features])),
    )


def _show_choices(terminal: Terminal, data: ReadingNotes | DataSummary) -> None:
    repairs = [repair.message for repair in data.repairs]
    for label, lines in ((say("Decided"), data.decisions), (say("Repaired"), repairs)):
        for index, line in enumerate(lines):
            terminal.item("" if index else label, line)


def _show_findings(terminal: Terminal, findings: Sequence[Finding]) -> None:
    for finding in findings:
        text = f"{translate(sentences(finding.message, finding.remedy))} [{finding.code}]"
        terminal.item(SEVERITIES[finding.severity], text, SEVERITY_STYLES[finding.severity])
