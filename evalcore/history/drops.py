"""The `max_drop` gate: a model against its own earlier scores."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from evalcore.analysis.experiment import Experiment
from evalcore.core.messages import Message, say
from evalcore.core.wording import listing, number, span
from evalcore.formats.result import Result
from evalcore.history.earlier import History
from evalcore.history.gate_checks import GateCheck
from evalcore.history.sureness import Change, change_since
from evalcore.spec.gates import ANCHOR_RUNS, Gate
from evalcore.store.references import DropCheck, is_void, score_of

_EMPTY = say(
    "its history is empty, so there is nothing to drop from. If every run starts on a new machine, "
    "keep the history at an address such as s3://bucket/reports, with --out"
)


class _References(NamedTuple):
    now: Result  # with its scores under their split
    runs: Sequence[Result]
    own_split: bool


def drops(
    gate: Gate, history: History, result: Result, experiment: Experiment, model: str
) -> Iterator[GateCheck]:
    """Unless one is named, it checks the model that the earlier run chose: that one is in use."""
    if gate.reference in history.incomparable:
        why = say("the pinned run {run} had another split, so it is set aside", run=gate.reference)
        yield GateCheck(True, why)
        gate = gate.model_copy(update={"reference": None})
    check = DropCheck(gate, result)
    offered = [_References(result, check.references(history.runs), True)]
    offered += [
        _References(s.now, check.references(s.earlier), False) for s in history.like_for_like
    ]
    if not (offered := [own for own in offered if own.runs]):
        yield _unread_reference(gate, history, [], None) or _without_a_reference(check, history)
        return
    last = max((own.runs[-1] for own in offered), key=lambda run: run.run_id)
    then = str(check.in_use(last))
    if check.named:
        model = check.named
    elif then in result.models:
        model = then
    elif check.can_use(last, model):
        then = model
    sign, anchors = experiment.measures.named(check.metric).sign, list[Result]()
    for own in offered:
        if not (now := score_of(own.now, model, check.metric)):
            why = say("it had a score in run {run}, and has none now", run=own.runs[-1].run_id)
            yield GateCheck(False, why, model)
            return
        compared, first = _to_compare(check, own, last, then, anchors)
        anchors, told = first or anchors, set()
        for whom, runs in compared:
            if then != model:
                whom = say("{runs}, where it was of {model}", runs=whom, model=then)
            pairings = history.pairings if own.own_split else None
            change = change_since(runs, then, own.now, experiment, model, check.metric, pairings)
            outcome = _judged(change, sign, gate.max_drop or 0, whom)._replace(model=model)
            if (gist := (number(change.before), outcome.passed)) in told:
                continue  # the earliest runs say what the last one said
            told.add(gist)
            if not own.own_split:
                why = say(
                    "the split has changed, but split alike it is {value}, {comparison}",
                    value=number(now.value),
                    comparison=outcome.reason,
                )
                outcome = outcome._replace(reason=why)
            yield outcome
    if unread := _unread_reference(gate, history, anchors, last):
        yield unread._replace(model=model)


def _to_compare(
    check: DropCheck, own: _References, last: Result, then: str, anchors: Sequence[Result]
) -> tuple[list[tuple[Message, list[Result]]], list[Result]]:
    """Runs of another split count where they are the last, or earlier than the `anchors` so far."""
    latest, compared = own.runs[-1], []
    if latest is last:
        compared.append((_named(last, pinned=bool(check.gate.reference)), [last]))
    elif own.own_split and check.can_use(latest, then):  # it can be paired, and so is surer
        compared.append((say("run {run}, the last of this split", run=latest.run_id), [latest]))
    first = check.earliest(own.runs if compared else [*own.runs, last], then)
    if not first or (anchors and anchors[0].run_id < first[0].run_id):
        return compared, []
    whom = say("the earliest runs that passed, from {run}", run=first[0].run_id)
    return [*compared, (whom, first)], first


def _named(last: Result, pinned: bool) -> Message:
    if pinned:
        return say("the pinned run {run}", run=last.run_id)
    return say("run {run}, the last that passed", run=last.run_id)


def _unread_reference(
    gate: Gate, history: History, first: Sequence[Result], last: Result | None
) -> GateCheck | None:
    """Only a run that lies between the earliest references and the last can be neither."""
    for run_id, error in history.unread.items():
        if gate.reference:
            matters = run_id == gate.reference
        else:
            anchored = len(first) == ANCHOR_RUNS and first[-1].run_id < run_id
            matters = not (last and anchored and run_id < last.run_id)
        if matters:
            why = say("run {run} cannot be read, so a drop cannot be ruled out", run=run_id)
            return GateCheck(False, why, note=error)
    return None


def _without_a_reference(check: DropCheck, history: History) -> GateCheck:
    def is_unsound(run: Result) -> bool:
        return is_void(run, check.in_use(run), check.result)

    if pinned := check.gate.reference:
        why = say("the pinned run {run} is not found, or has no such score", run=pinned)
        if any(
            run.run_id == pinned and is_unsound(run)
            for run in (*history.runs, *history.split_otherwise)
        ):
            why = say("the score of the pinned run {run} is void. Pin another", run=pinned)
        if pinned in history.trials:
            why = say("the pinned run {run} is a trial, and so no reference", run=pinned)
        return GateCheck(False, why)
    if passed := [run for run in history.runs if run.gates_passed]:
        why = say("no run that passed has this score, measured in this way, to drop from")
        if all(map(is_unsound, passed)):
            why = say("the earlier scores were void, so the history starts afresh with this run")
    elif any(run.gates_passed for run in history.split_otherwise):
        why = say(
            "the split has changed, so earlier scores cannot be compared, and the history starts "
            "afresh with this run"
        )
    elif history.reframed:
        why = say(
            "earlier runs differed in {keys}, so they cannot be compared. Make them alike, or use "
            "a new `name`",
            keys=listing(say("`{key}`", key=key) for key in history.reframed),
        )
        return GateCheck(False, why)
    elif history.runs or history.split_otherwise:
        why = say("no earlier run has passed, so there is nothing to drop from")
    elif history.other_targets:
        why = say("earlier runs had another target, so there is nothing to drop from")
    elif history.trials:
        why = say(
            "every earlier run is a trial, so there is nothing to drop from. Run it on the main "
            "branch, or set `trial: false`"
        )
    else:
        why = _EMPTY
    return GateCheck(True, why, unchecked=True)


def _judged(change: Change, sign: int, allowed: float, whom: Message) -> GateCheck:
    moved = change.now - change.before
    values = {
        "before": number(change.before),
        "runs": whom,
        "allowed": allowed,
        "change": say(
            "change {moved}, {interval}",
            moved=number(moved, signed=True),
            interval=span(change.low, change.high, signed=True),
        ),
    }
    if sign * moved >= -allowed:
        why = say(
            "not worse than {before} in {runs}, by more than {allowed:g} ({change})", **values
        )
        return GateCheck(True, why)
    if change.low is None or change.high is None:
        why = say(
            "perhaps worse than {before} in {runs}, by more than {allowed:g} ({change}), and the "
            "rows or groups are too few to rule that out",
            **values,
        )
        return GateCheck(False, why)
    if max(sign * change.low, sign * change.high) < -allowed:
        why = say("worse than {before} in {runs}, by more than {allowed:g} ({change})", **values)
        return GateCheck(False, why)
    if change.erupted:
        why = say(
            "worse than {before} in {runs}, by more than {allowed:g} ({change}), and far beyond "
            "how much it varied between origins then",
            **values,
        )
        return GateCheck(False, why)
    if change.unread:  # paired, the same drop may be sure
        why = say(
            "perhaps worse than {before} in {runs}, by more than {allowed:g} ({change}), and that "
            "run's rows cannot be read to rule it out",
            **values,
        )
        return GateCheck(False, why, note=change.unread)
    why = say(
        "not surely worse than {before} in {runs}, by more than {allowed:g} ({change})", **values
    )
    return GateCheck(True, why)
