"""The `max_drop` gate: a model against its own earlier scores."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from evalcore.analysis.experiment import Experiment
from evalcore.core.wording import number, span
from evalcore.formats.result import Result
from evalcore.history.earlier import History
from evalcore.history.sureness import change_since
from evalcore.spec.model import ANCHOR_RUNS, Gate
from evalcore.store.references import DropCheck, is_void, score_of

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
    gate: Gate, history: History, result: Result, experiment: Experiment, model: str, metric: str
) -> Iterator[Outcome]:
    """Unless one is named, it checks the model that the earlier run chose: that one is in use."""
    if any(run.run_id == gate.reference for run in history.split_otherwise):
        yield Outcome(
            model, True, f"the pinned run {gate.reference} had another split, so it is set aside"
        )
        gate = gate.model_copy(update={"reference": None})
    check = DropCheck(gate, result)
    if not (runs := check.references(history.runs)):
        if why := _unread_reference(gate, history, [], None):
            yield Outcome(model, False, why)
        else:
            yield Outcome(model, *_without_a_reference(check, history), unchecked=True)
        return
    last = runs[-1]
    then = str(check.in_use(last))
    if check.named:
        model = check.named
    elif then in result.models:
        model = then
    elif check.can_use(last, model):
        then = model
    if not score_of(result, model, metric):
        yield Outcome(model, False, f"it had a score in run {last.run_id}, and has none now")
        return
    whom = f"run {last.run_id}, the last that passed"
    references = {f"the pinned run {last.run_id}" if gate.reference else whom: [last]}
    if first := check.earliest(runs, then):
        references[f"the earliest runs that passed, from {first[0].run_id}"] = first
    for whom, own in references.items():
        whose = whom if then == model else f"{whom}, where it was of {then}"
        yield Outcome(model, *_against(gate, own, then, result, experiment, model, metric, whose))
    if why := _unread_reference(gate, history, first, last):
        yield Outcome(model, False, why)


def _unread_reference(
    gate: Gate, history: History, first: Sequence[Result], last: Result | None
) -> str | None:
    """Only a run that lies between the earliest references and the last can be neither."""
    for run_id, why in history.unread.items():
        if gate.reference:
            matters = run_id == gate.reference
        else:
            anchored = len(first) == ANCHOR_RUNS and first[-1].run_id < run_id
            matters = not (last and anchored and run_id < last.run_id)
        if matters:
            return f"run {run_id} cannot be read, so a drop cannot be ruled out. {why.rstrip('.')}"
    return None


def _without_a_reference(check: DropCheck, history: History) -> tuple[bool, str]:
    def is_unsound(run: Result) -> bool:
        return is_void(run, check.in_use(run), check.result)

    if pinned := check.gate.reference:
        if any(run.run_id == pinned and is_unsound(run) for run in history.runs):
            return False, f"the score of the pinned run {pinned} is void. Pin another"
        return False, f"the pinned run {pinned} is not found, or has no such score"
    if passed := [run for run in history.runs if run.gates_passed]:
        if all(map(is_unsound, passed)):
            return True, "the earlier scores were void, so the history starts afresh with this run"
        return True, "no run that passed has this score, measured in this way, to drop from"
    if any(run.gates_passed for run in history.split_otherwise):
        return True, (
            "the split has changed, so earlier scores cannot be compared, and the history starts "
            "afresh with this run"
        )
    if history.reframed:
        return False, _REFRAMED
    if history.runs or history.split_otherwise:
        return True, "no earlier run has passed, so there is nothing to drop from"
    if history.other_targets:
        return True, "earlier runs had another target, so there is nothing to drop from"
    return True, _EMPTY


def _against(
    gate: Gate,
    runs: Sequence[Result],
    then: str,
    result: Result,
    experiment: Experiment,
    model: str,
    metric: str,
    whom: str,
) -> tuple[bool, str]:
    change, allowed = (
        change_since(runs, then, result, experiment, model, metric),
        gate.max_drop or 0,
    )
    sign, moved = experiment.measures.named(metric).sign, change.now - change.before
    reach = f"change {number(moved, signed=True)}, {span(change.low, change.high, signed=True)}"
    than = f"by more than {allowed:g} than {number(change.before)} in {whom} ({reach})"
    if sign * moved >= -allowed:
        return True, f"not worse {than}"
    if change.low is None or change.high is None:
        return False, f"perhaps worse {than}, and the rows or groups are too few to rule that out"
    passed = max(sign * change.low, sign * change.high) >= -allowed
    if passed and change.unread:  # paired, the same drop may be sure
        return False, (
            f"perhaps worse {than}, and that run's rows cannot be read to rule it out. "
            f"{change.unread.rstrip('.')}"
        )
    return passed, f"{'not surely worse' if passed else 'worse'} {than}"
