"""What the commands print."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime

from evalcore.core.dataset import Dataset
from evalcore.core.notes import Finding, ReadingNotes
from evalcore.core.wording import count, listing, number, span
from evalcore.formats.attempt import Attempt
from evalcore.formats.batch import BatchSummary
from evalcore.formats.result import DataSummary, Result
from evalcore.report.alternatives import beside
from evalcore.report.plain import (
    batch_rows,
    focus_score,
    inputs,
    leaderboard,
    recommendation,
    watch_lines,
)
from evalcore.resampling.design import Design
from foldwise.flows.cli.terminal import SEVERITY_STYLES, Terminal


def show_dataset(terminal: Terminal, dataset: Dataset) -> None:
    _show_table(terminal, dataset.notes.source, len(dataset), dataset.types.values())
    _show_choices(terminal, dataset.notes)
    if dataset.notes.dropped:
        left = (f"{column} ({reason})" for column, reason in dataset.notes.dropped.items())
        terminal.item("Left out", listing(left))


def show_scored(terminal: Terminal, dataset: Dataset) -> None:
    terminal.item("Table", f"{dataset.notes.source}: {count(len(dataset), 'row')}")
    _show_choices(terminal, dataset.notes)
    terminal.say()


def show_design(terminal: Terminal, design: Design) -> None:
    method = f"{design.description[:1].upper()}{design.description[1:]}. {design.reason or ''}"
    terminal.item("Method", method.strip())
    terminal.say()


def show_result(terminal: Terminal, result: Result) -> None:
    terminal.say(result.verdict.text, "bold")
    terminal.say()
    for other in (others := beside(result)):
        terminal.say(other.text, "yellow" if other.question else "")
        terminal.say()
    rows = leaderboard(result)
    terminal.table(rows, range(1, len(rows[0]) - 1), bold=result.choice or "")
    terminal.say()
    for index, line in enumerate(inputs(result)):
        terminal.item("" if index else "Given", line)
    for name, model in result.models.items():
        if model.status == "failed":
            terminal.item("Failed", f"{name}: {model.error}", "bold red")
    asked = [other.question for other in others]
    _show_findings(terminal, [found for found in result.findings if found not in asked])
    for label, line in watch_lines(result):
        terminal.item(label, line)
    for gate in result.gates:
        style = "bold red" if not gate.passed else "yellow" if gate.unchecked else "green"
        terminal.item("Gate", f"{gate.outcome}: {gate.message}", style)
    if result.fits.computed or result.fits.reused:
        terminal.item("Fits", f"{result.fits.computed:,} computed, {result.fits.reused:,} reused")
    if result.saved_model:
        terminal.labelled("Model    ", result.file(result.saved_model))
    terminal.labelled("Report   ", result.report_page)


def show_inspection(terminal: Terminal, data: DataSummary, findings: Sequence[Finding]) -> None:
    _show_table(terminal, data.source, data.rows, data.features.values())
    _show_choices(terminal, data)
    classes = listing((f"{label} ({rows:,})" for label, rows in data.classes.items()), most=20)
    about = classes or f"mean {number(data.mean)}"
    terminal.item("Target", f"{data.target}, {data.problem}: {about}")
    terminal.say()
    used = [[column, kind] for column, kind in data.features.items()]
    left = [[column, f"left out: {reason}"] for column, reason in data.dropped.items()]
    terminal.table([["Column", "Read as"], *used, *left])
    terminal.say()
    _show_findings(terminal, findings)
    if not findings:
        terminal.say("No findings.")


def show_batch(terminal: Terminal, summary: BatchSummary) -> None:
    terminal.table(batch_rows(summary))
    terminal.say()
    if summary.ranking:
        terminal.item("Ranking", summary.ranking.text)
    terminal.labelled("Index    ", summary.index)


def show_history(terminal: Terminal, runs: Sequence[Result | Attempt], named: bool) -> None:
    header = ["Name", "Run", "Started", "Recommended", "Score", "95% interval", "Gates", "Changed"]
    rows = [header, *map(_history_row, runs)]
    terminal.table([row[1:] if named else [row[0], *row[2:]] for row in rows])
    failed = [run for run in runs if isinstance(run, Attempt)]
    for run in failed[-5:] if named else failed:
        terminal.item(
            run.outcome.capitalize(),
            f"{run.run_id if named else run.name}: {run.error}",
            "bold red",
        )


def _started(created: str) -> str:
    return f"{datetime.fromisoformat(created).astimezone():%Y-%m-%d %H:%M}"


def _history_row(run: Result | Attempt) -> list[str]:
    if isinstance(run, Attempt):
        return [run.name, run.run_id, _started(run.created), run.outcome.upper(), *[""] * 4]
    value = interval = ""
    if found := focus_score(run):
        value, interval = f"{found[0]} {number(found[1].value)}", span(found[1].low, found[1].high)
    worst = min(run.gates, key=lambda gate: (gate.passed, not gate.unchecked), default=None)
    changed = ", ".join(run.changes.changed) if run.changes else ""
    cells = [recommendation(run), value, interval, worst.outcome if worst else "", changed]
    return [run.name, run.run_id, _started(run.provenance.created), *cells]


def _show_table(terminal: Terminal, source: str, rows: int, kinds: Iterable[str]) -> None:
    tally = Counter(kinds)
    features = count(tally.total(), "feature")
    mix = listing(f"{amount:,} {kind}" for kind, amount in tally.most_common())
    terminal.item("Table", f"{source}: {count(rows, 'row')}, {features}{mix and f' ({mix})'}")


def _show_choices(terminal: Terminal, data: ReadingNotes | DataSummary) -> None:
    repairs = [repair.message for repair in data.repairs]
    for label, lines in (("Decided", data.decisions), ("Repaired", repairs)):
        for index, line in enumerate(lines):
            terminal.item("" if index else label, line)


def _show_findings(terminal: Terminal, findings: Sequence[Finding]) -> None:
    for finding in findings:
        text = f"{finding.message} {finding.remedy} [{finding.code}]"
        terminal.item(finding.severity.capitalize(), text, SEVERITY_STYLES[finding.severity])
