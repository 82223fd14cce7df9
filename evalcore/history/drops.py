"""The `max_drop` gate: a model against its own earlier scores."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from evalcore.analysis.evidence import Evidence
from evalcore.documents.result import Result
from evalcore.history.changes import History
from evalcore.history.sureness import change_since, measured_alike, score_of
from evalcore.spec.model import ANCHOR_RUNS, Gate
from evalcore.wording import number, span

_EMPTY = (
    "its history is empty, so there is nothing to drop from. If every run starts on a new machine, "
    "keep the history at an address such as s3://bucket/reports, with --out"
)
_REFRAMED = (
    "earlier runs had another positive class, kind of problem or weight, so they cannot be "
    "compared. Set `positive`, `problem` and `weight` as they were, or use a new `name`"
)


class Outcome(NamedTuple):
    model: str
    passed: bool
    text: str
    unchecked: bool = False


def drops(
    gate: Gate, history: History, result: Result, evidence: Evidence, model: str, metric: str
) -> Iterator[Outcome]:
    """Unless one is named, it checks the model that the earlier run chose: that one is in use."""
    named = gate.model or result.verdict.champion

    def in_use(run: Result) -> str | None:
        if gate.model or score_of(run, named, metric):
            return named
        return run.watched if named else run.focus  # a new champion answers for the old one

    alike = [run for run in history.runs if measured_alike(run, result, metric)]
    scored = [run for run in alike if score_of(run, in_use(run), metric)]
    runs = [r for r in scored if (r.run_id == gate.reference if gate.reference else r.gates_passed)]
    if not runs:
        yield Outcome(model, *_without_a_reference(gate, history), unchecked=True)
        return
    last = runs[-1]
    then = str(in_use(last))
    if named:
        model = named
    elif then in result.models:
        model = then
    elif score_of(last, model, metric):
        then = model
    if not score_of(result, model, metric):
        yield Outcome(model, False, f"it had a score in run {last.run_id}, and has none now")
        return
    whom = f"run {last.run_id}, the last that passed"
    references = {f"the pinned run {last.run_id}" if gate.reference else whom: [last]}
    # Each night of a slow slide is close to the night before, but not to where it began.
    if first := [run for run in runs[:-1] if score_of(run, then, metric)][:ANCHOR_RUNS]:
        references[f"the earliest runs that passed, from {first[0].run_id}"] = first
    for whom, own in references.items():
        whose = whom if then == model else f"{whom}, where it was of {then}"
        yield Outcome(model, *_against(gate, own, then, result, evidence, model, metric, whose))


def _without_a_reference(gate: Gate, history: History) -> tuple[bool, str]:
    if gate.reference:
        return False, f"the pinned run {gate.reference} is not found, or has no such score"
    if history.unreadable:
        return False, "the earlier runs cannot be read, so a drop cannot be ruled out"
    if history.reframed:
        return False, _REFRAMED
    if not history.runs:
        return True, _EMPTY
    if any(run.gates_passed for run in history.runs):
        return True, "no run that passed has this score, measured in this way, to drop from"
    return True, "no earlier run has passed, so there is nothing to drop from"


def _against(
    gate: Gate,
    runs: Sequence[Result],
    then: str,
    result: Result,
    evidence: Evidence,
    model: str,
    metric: str,
    whom: str,
) -> tuple[bool, str]:
    change, allowed = change_since(runs, then, result, evidence, model, metric), gate.max_drop or 0
    sign, moved = evidence.measures.named(metric).sign, change.now - change.before
    reach = f"change {number(moved, signed=True)}, {span(change.low, change.high, signed=True)}"
    than = f"by more than {allowed:g} than {number(change.before)} in {whom} ({reach})"
    if sign * moved >= -allowed:
        return True, f"not worse {than}"
    if change.low is None or change.high is None:
        return False, f"perhaps worse {than}, and the rows or groups are too few to rule that out"
    passed = max(sign * change.low, sign * change.high) >= -allowed
    return passed, f"{'not surely worse' if passed else 'worse'} {than}"
