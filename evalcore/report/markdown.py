"""A run in Markdown: `summary.md`, and the artifact in the Prefect UI."""

from collections.abc import Iterable

from evalcore.core.codes import SEVERITIES
from evalcore.core.messages import Message, say, say_counted, translate
from evalcore.core.wording import clauses, markdown, n_rows
from evalcore.formats.changes import GateResult
from evalcore.formats.result import Result
from evalcore.report.alternatives import beside
from evalcore.report.plain import failed_gates, headline, leaderboard
from evalcore.report.watch_lines import watch_lines

_MOST_NOTES = 30


def written(text: str) -> str:
    """In the language being spoken, and never read as markup."""
    return markdown(translate(text))


def summary_text(result: Result) -> str:
    run = say("run {id}", id=result.run_id)
    about = clauses(n_rows(result.data.rows), result.method.description, run)
    title = f"### {written(result.name)}: {written(headline(result))}"
    parts = [title, written(result.verdict.text), *findings_and_scores(result), written(about)]
    return "\n\n".join(filter(None, parts)) + "\n"


def findings_and_scores(result: Result) -> list[str]:
    notes = [
        say_counted("Gate FAILED: {why}", "{n:,} gates FAILED: {why}", n, why=why)
        for why, n in failed_gates(result).items()
    ]
    notes += [_passed(gate) for gate in result.gates if gate.passed]
    notes += [
        say("{model} failed: {error}", model=name, error=model.error)
        for name, model in result.models.items()
        if model.error
    ]
    others = beside(result)
    unasked = [f for f in result.findings if f not in (other.question for other in others)]
    labelled = [*watch_lines(result), *((SEVERITIES[f.severity], f.message) for f in unasked)]
    notes += [say("{label}: {text}", label=label, text=text) for label, text in labelled]
    if (more := len(notes) - _MOST_NOTES) > 0:
        notes[_MOST_NOTES:] = [say("{more:,} more are in the report.", more=more)]
    listed = "\n".join(f"- {written(note)}" for note in notes)
    return [*(written(other.text) for other in others), table(leaderboard(result)), listed]


def table(rows: Iterable[list[str]]) -> str:
    header, *body = ([written(cell) for cell in row] for row in rows)
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *body])


def _passed(gate: GateResult) -> Message:
    if gate.unchecked:
        return say("Gate not checked: {why}", why=gate.message)
    return say("Gate passed: {why}", why=gate.message)
