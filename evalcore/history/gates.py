"""Pass or fail. Missing evidence fails; only a first run passes max_drop without any."""

from collections.abc import Iterator
from pathlib import Path

from evalcore.analysis.evidence import Evidence
from evalcore.documents.result import GateResult, Result
from evalcore.errors import InputError, suggest
from evalcore.history.changes import History, change_since, read_history, score_of, what_changed
from evalcore.inference.baseline import against_baseline, guess_proof, with_baseline
from evalcore.inference.estimates import estimate
from evalcore.inference.standing import Standing
from evalcore.records import BASELINE
from evalcore.spec.model import Gate, JudgingOptions
from evalcore.wording import number, span

_ANCHOR_RUNS = 5
_REFRAMED = (
    "earlier runs had another positive class or kind of problem, so they cannot be compared. "
    "Set `positive` and `problem` as they were, or use a new `name`"
)

Outcome = tuple[bool, str]


def check_gated_models(spec: JudgingOptions, models: list[str]) -> None:
    for gate in spec.gates:
        if gate.model not in (None, BASELINE, *models):
            raise InputError(
                f"A gate names the model '{gate.model}'. {suggest(str(gate.model), models)}"
            )


def judge(result: Result, evidence: Evidence, out: Path | None) -> Result:
    """Check the gates, and say what changed. Without a folder there is no history."""
    history = read_history(out, result) if out else History()
    gates = [_check(gate, history, result, evidence) for gate in evidence.spec.gates]
    changes = what_changed(history.runs, result, evidence)
    return result.model_copy(update={"gates": gates, "changes": changes})


def _check(gate: Gate, history: History, result: Result, evidence: Evidence) -> GateResult:
    metric, model = gate.metric or result.metric, gate.model or result.focus
    label, score = result.metric_info[metric].label, score_of(result, model, metric)
    if model is None or score is None or score.value is None:
        found = result.models.get(model or "")
        why = "no model has a score" if not found else found.error or found.metrics[metric].reason
        message = f"There is no {label} to check for {model or 'any model'}: {why}."
        return GateResult(metric=metric, model=model, passed=False, message=message)
    outcomes = list(_limits(gate, score.value))
    if not gate.model and result.verdict.decision == "ship_none":
        outcomes.append((False, "no model does usefully better than the baseline"))
    if gate.beats_baseline:
        outcomes.append(_beats_baseline(evidence, model, metric))
    if gate.max_drop is not None:
        outcomes += _drops(gate, history, result, evidence, metric)
    passed = all(ok for ok, _ in outcomes)
    said = "; ".join(text for ok, text in outcomes if ok == passed)
    message = f"The {label} of {model} is {number(score.value)}: {said}."
    return GateResult(metric=metric, model=model, passed=passed, message=message)


def _limits(gate: Gate, value: float) -> Iterator[Outcome]:
    if gate.min is not None:
        ok = value >= gate.min
        yield ok, f"{'not ' if ok else ''}below the minimum of {gate.min:g}"
    if gate.max is not None:
        ok = value <= gate.max
        yield ok, f"{'not ' if ok else ''}above the maximum of {gate.max:g}"


def _beats_baseline(evidence: Evidence, model: str, name: str) -> Outcome:
    """By the verdict's own rule, on the gate's metric."""
    stage = evidence.reported
    metric = next(metric for metric in evidence.measures.metrics if metric.name == name)
    metrics = [*filter(None, dict.fromkeys((metric, guess_proof(metric, stage))))]
    if metric is not evidence.measures.rankings[0]:
        stage = with_baseline(stage, metric)
    estimates = {each: estimate(stage, each, metrics) for each in stage.models}
    standing = Standing.of(stage, estimates, metric, list(estimates))
    ok = model in against_baseline(stage, estimates, standing).shown
    return ok, f"{'' if ok else 'not '}clearly better than the baseline"


def _drops(
    gate: Gate, history: History, result: Result, evidence: Evidence, metric: str
) -> Iterator[Outcome]:
    scored = [run for run in history.runs if score_of(run, gate.model, metric)]
    if gate.reference:
        pinned = [run for run in scored if run.run_id == gate.reference]
        if not pinned:
            yield False, f"the pinned run {gate.reference} is not found, or has no such score"
            return
        references = {f"the pinned run {gate.reference}": pinned}
    else:
        passed = [run for run in scored if run.gates_passed]
        if not passed and history.unreadable:
            yield False, "the earlier runs cannot be read, so a drop cannot be ruled out"
            return
        if not passed and history.reframed:
            yield False, _REFRAMED
            return
        if not passed:
            yield True, "no earlier run has passed, so there is nothing to drop from"
            return
        references = {f"run {passed[-1].run_id}, the last that passed": passed[-1:]}
        # Each night of a slow slide is close to the night before, but not to where it began.
        if first := passed[:-1][:_ANCHOR_RUNS]:
            references[f"the earliest runs that passed, from {first[0].run_id}"] = first
    sign = 1 if result.metric_info[metric].higher_is_better else -1
    allowed = gate.max_drop or 0.0
    for whom, runs in references.items():
        change = change_since(runs, result, evidence, gate.model, metric)
        ends = (
            [change.now - change.before] if change.low is None else [change.low, change.high or 0.0]
        )
        ok = max(sign * end for end in ends) >= -allowed
        how = "not surely worse" if ok else "worse"
        moved = number(change.now - change.before, signed=True)
        reach = f"change {moved}, {span(change.low, change.high, signed=True)}"
        yield ok, f"{how} by more than {allowed:g} than {number(change.before)} in {whom} ({reach})"
