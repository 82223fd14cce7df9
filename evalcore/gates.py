"""Pass or fail. Missing evidence fails; only a first run passes max_drop without any."""

from collections.abc import Iterator

from evalcore.evidence import Evidence
from evalcore.history import History, change_since, score_of
from evalcore.inference.appraisal import ALPHA
from evalcore.inference.comparisons import compare
from evalcore.inference.estimates import estimate
from evalcore.records import BASELINE
from evalcore.results import GateResult, Result
from evalcore.spec.model import Gate
from evalcore.wording import number, span

_ANCHOR_RUNS = 5

Outcome = tuple[bool, str]


def check_gates(history: History, result: Result, evidence: Evidence) -> list[GateResult]:
    return [_check(gate, history, result, evidence) for gate in evidence.spec.gates]


def _check(gate: Gate, history: History, result: Result, evidence: Evidence) -> GateResult:
    metric, model = gate.metric or result.metric, gate.model or result.verdict.recommended
    label, score = result.metric_info[metric].label, score_of(result, model, metric)
    if model is None or score is None or score.value is None:
        found = result.models.get(model or "")
        why = "no model has a score" if not found else found.error or found.metrics[metric].reason
        message = f"There is no {label} to check for {model or 'any model'}: {why}."
        return GateResult(metric=metric, model=model, passed=False, message=message)
    outcomes = list(_limits(gate, score.value))
    if gate.beats_baseline:
        outcomes.append(_beats_baseline(result, evidence, model, metric))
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


def _beats_baseline(result: Result, evidence: Evidence, model: str, name: str) -> Outcome:
    stage = evidence.reported
    if model == BASELINE or BASELINE not in stage.models:
        return False, "no model is shown to beat the baseline"
    metric = next(metric for metric in evidence.measures.metrics if metric.name == name)
    estimates = {each: estimate(stage, each, [metric])[name] for each in (model, BASELINE)}
    pair = compare(stage, estimates, model, BASELINE)
    if pair.p_value is None or pair.difference is None:
        return False, f"it cannot be compared with the baseline ({pair.reason})"
    # The recommended model was picked from several, and each had its chance to look good.
    rivals = len(result.models) - 1
    ok = metric.sign * pair.difference > 0 and pair.p_value * rivals < ALPHA
    gap = f"{number(pair.difference, signed=True)}, {span(pair.low, pair.high, signed=True)}"
    return ok, f"{'' if ok else 'not '}clearly better than the baseline ({gap})"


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
        passed = [run for run in scored if all(found.passed for found in run.gates)]
        if not passed and history.unreadable:
            yield False, "the earlier runs cannot be read, so a drop cannot be ruled out"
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
        yield (
            ok,
            (
                f"{how} by more than {allowed:g} than {number(change.before)} in {whom} "
                f"(change {number(change.now - change.before, signed=True)}, "
                f"{span(change.low, change.high, signed=True)})"
            ),
        )
