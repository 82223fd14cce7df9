"""A run in Markdown: `summary.md`, and the artifact in the Prefect UI."""

from collections.abc import Iterable

from evalcore.core.wording import count, markdown
from evalcore.formats.result import Result
from evalcore.report.alternatives import beside
from evalcore.report.plain import headline, leaderboard, watch_lines

_MOST_NOTES = 30


def summary_text(result: Result) -> str:
    about = f"{count(result.data.rows, 'row')}; {result.method.description}; run {result.run_id}"
    title = f"### {markdown(result.name)}: {markdown(headline(result))}"
    parts = [title, markdown(result.verdict.text), *findings_and_scores(result), markdown(about)]
    return "\n\n".join(filter(None, parts)) + "\n"


def findings_and_scores(result: Result) -> list[str]:
    gates = sorted(result.gates, key=lambda gate: gate.passed)
    notes = [f"Gate {gate.outcome}: {gate.message}" for gate in gates]
    notes += [f"{name} failed: {m.error}" for name, m in result.models.items() if m.error]
    notes += [f"{label}: {text}" for label, text in watch_lines(result)]
    others = beside(result)
    unasked = [f for f in result.findings if f not in (other.question for other in others)]
    notes += [f"{found.severity.capitalize()}: {found.message}" for found in unasked]
    if len(notes) > _MOST_NOTES:
        notes[_MOST_NOTES:] = [f"{len(notes) - _MOST_NOTES:,} more are in the report."]
    listed = "\n".join(f"- {markdown(note)}" for note in notes)
    return [*(markdown(other.text) for other in others), table(leaderboard(result)), listed]


def table(rows: Iterable[list[str]]) -> str:
    header, *body = ([markdown(cell) for cell in row] for row in rows)
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *body])
