"""Pass or fail. Missing or void evidence fails; only a first run passes max_drop without any."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from evalcore.analysis.drift import too_few_for_drift
from evalcore.analysis.experiment import Experiment
from evalcore.core.errors import InputError, suggest
from evalcore.core.messages import Message, say
from evalcore.core.predictions import BASELINE
from evalcore.core.wording import listing, number, percent, sentences
from evalcore.formats.changes import ColumnShift, GateResult
from evalcore.formats.result import Result
from evalcore.history.changes import what_changed
from evalcore.history.drops import drops
from evalcore.history.earlier import History, read_history
from evalcore.history.gate_checks import GateCheck, summed_up
from evalcore.history.lately import lately
from evalcore.history.levels import level_checks
from evalcore.history.outages import outages
from evalcore.history.rivals import against_models, against_the_baseline, too_wide
from evalcore.history.unlike_rows import unlike_rows
from evalcore.spec.gates import Gate
from evalcore.spec.model import Spec
from evalcore.statistics.leaderboard import Leaderboard
from evalcore.store.references import score_of
from evalcore.verdict.void import FEWEST_ANSWERED, share_dealt_with, void


def check_named_models(spec: Spec, models: Sequence[str]) -> None:
    if spec.champion not in (None, *models):
        problem = say("The champion '{name}' is no model.", name=spec.champion)
        raise InputError(sentences(problem, suggest(str(spec.champion), models)))
    for gate in spec.gates:
        for name in {gate.model, gate.beats, gate.no_worse_than} - {None, BASELINE, *models}:
            problem = say("A gate names the model '{name}'.", name=name)
            raise InputError(sentences(problem, suggest(str(name), models)))


def check_gates(
    result: Result, experiment: Experiment, leaderboard: Leaderboard, out: Path | None
) -> Result:
    """Check the gates, and say what changed. Without a folder there is no history."""
    history, gates = read_history(out, result, experiment.spec) if out else History(), []
    for gate in experiment.spec.gates:
        if gate.checks_a_score:
            checked = _check_score(gate, history, result, experiment, leaderboard)
            gates.append(_named(checked, gate.model_copy(update={"max_shift": None})))
        if gate.max_shift is not None:
            checked = _check_shift(gate.max_shift, result, too_few_for_drift(experiment.dataset))
            gates.append(_named(checked, Gate(max_shift=gate.max_shift)))
    result = result.model_copy(update={"gates": gates})
    changes = what_changed(history, result, experiment)
    return result.model_copy(update={"changes": changes})


def _named(checked: GateResult, gate: Gate) -> GateResult:
    keys = gate.model_dump(exclude_defaults=True).items()
    written = (f"{key}: {'true' if value is True else value}" for key, value in keys)
    return checked.model_copy(update={"keys": ", ".join(written)})


def _check_score(
    gate: Gate, history: History, result: Result, experiment: Experiment, leaderboard: Leaderboard
) -> GateResult:
    metric, model = gate.metric or result.metric, gate.model or _default_model(gate, result)
    if model is None or not (score := score_of(result, model, metric)):
        return _without_a_score(result, model, metric)
    measure = experiment.measures.named(metric)
    if gate.segment:
        now = [*level_checks(gate, result, experiment.reported, model, measure)]
    else:
        now = [*_limits(gate, score.value or 0)]
    now += against_models(gate, experiment, leaderboard, model, measure)
    if not gate.model and result.verdict.decision == "ship_none":
        now.append(GateCheck(False, say("no model does usefully better than the baseline")))
    if gate.beats_baseline:
        now.append(against_the_baseline(experiment, leaderboard, model, measure))
    if (answered := share_dealt_with(result, model)) < FEWEST_ANSWERED:
        share = percent(answered)
        why = say("mostly the baseline's, as it answered {share} of the rows", share=share)
        now.append(GateCheck(False, why))
    since = [*drops(gate, history, result, experiment, model)] if gate.max_drop is not None else []
    judged = [check.model or model for check in (*now, *since)]
    for name in (*judged, gate.beats, gate.no_worse_than):
        if voided := void(result, name):
            return GateResult(metric=metric, model=model, passed=False, message=voided.message)
    margin = experiment.spec.margin if metric == result.metric else None
    latest = lately(gate, experiment, judged[0], measure, margin, history.runs)
    checks = [*now, *outages(experiment, judged[0]), *latest, *since]
    if all(check.passed for check in checks):
        checks += unlike_rows(gate, history, result, experiment, model)
        checks += too_wide(gate, result, model, metric)
    return summed_up(checks, result, model, metric)


def _without_a_score(result: Result, model: str | None, metric: str) -> GateResult:
    label = result.metric_info[metric].label
    if found := result.models.get(model or ""):
        values = {
            "metric": label,
            "model": model,
            "why": found.error or found.metrics[metric].reason,
        }
        message = say("There is no {metric} to check for {model}: {why}.", **values)
    else:
        message = say(
            "There is no {metric} to check for any model: no model has a score.", metric=label
        )
    return GateResult(metric=metric, model=model, passed=False, message=message)


def _default_model(gate: Gate, result: Result) -> str | None:
    """The champion or the recommended; but never the model that it is to be compared with."""
    preferred = filter(None, (result.verdict.champion, result.focus))
    rest = (name for name, model in result.models.items() if model.status == "ok")
    others = (BASELINE, gate.beats, gate.no_worse_than)
    return next((name for name in (*preferred, *rest) if name not in others), None)


def _limits(gate: Gate, value: float) -> Iterator[GateCheck]:
    if gate.min is not None and value >= gate.min:
        yield GateCheck(True, say("not below the minimum of {limit:g}", limit=gate.min))
    elif gate.min is not None:
        yield GateCheck(False, say("below the minimum of {limit:g}", limit=gate.min))
    if gate.max is not None and value <= gate.max:
        yield GateCheck(True, say("not above the maximum of {limit:g}", limit=gate.max))
    elif gate.max is not None:
        yield GateCheck(False, say("above the maximum of {limit:g}", limit=gate.max))


def _check_shift(most: float, result: Result, too_few: bool) -> GateResult:
    over = [found for found in result.drift if found.distance > most and found.beyond_chance]
    checked = not too_few and any((found.chance or 0) < 1 for found in result.drift)
    if not result.drift:
        message = say(
            "No drift can be measured: `reference_data` shares no feature with the table."
        )
    elif not (checked or over):
        message = say("No drift can be measured: the rows are too few to tell any from chance.")
    else:
        largest = (over or result.drift)[0]
        rows = say("It is measured on {rows}.", rows=largest.rows)
        message = sentences(_drift_over(most, over) if over else _drift_within(most, largest), rows)
    return GateResult(metric="drift", passed=checked and not over, message=message)


def _drift_over(most: float, over: Sequence[ColumnShift]) -> Message:
    each = (say("'{column}' ({drift})", column=o.column, drift=number(o.distance)) for o in over)
    return say(
        "Drift is over {limit:g} in {columns}. In the first, {how}.",
        limit=most,
        columns=listing(each, most=4),
        how=over[0].message,
    )


def _drift_within(most: float, largest: ColumnShift) -> Message:
    values = {"drift": number(largest.distance), "column": largest.column}
    if largest.distance <= most:
        return say(
            "The largest drift is {drift}, in '{column}': not over {limit:g}.", limit=most, **values
        )
    return say(
        "The largest drift is {drift}, in '{column}': too few values to be sure of it.", **values
    )
