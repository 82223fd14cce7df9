"""Pass or fail. Missing or void evidence fails; only a first run passes max_drop without any."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from evalcore.analysis.experiment import Experiment
from evalcore.analysis.latest import latest_period
from evalcore.core.errors import InputError, suggest
from evalcore.core.predictions import BASELINE
from evalcore.core.wording import listing, number, percent, span
from evalcore.formats.result import GateResult, Result
from evalcore.history.changes import what_changed
from evalcore.history.drops import Outcome, drops
from evalcore.history.earlier import History, read_history
from evalcore.history.lately import failures_lately
from evalcore.history.levels import level_checks
from evalcore.results.conclusion import concluded
from evalcore.spec.model import Gate, JudgingOptions
from evalcore.statistics.baseline import compare_with_baseline, guess_proof, with_baseline
from evalcore.statistics.comparisons import default_margin
from evalcore.statistics.estimates import estimate
from evalcore.statistics.leaderboard import Leaderboard
from evalcore.statistics.pairwise import PairwiseTests
from evalcore.store.references import score_of
from evalcore.verdict.void import FEWEST_ANSWERED, void


def check_named_models(spec: JudgingOptions, models: Sequence[str]) -> None:
    if spec.champion not in (None, *models):
        raise InputError(
            f"The champion '{spec.champion}' is no model. {suggest(str(spec.champion), models)}"
        )
    for gate in spec.gates:
        for name in {gate.model, gate.beats, gate.no_worse_than} - {None, BASELINE, *models}:
            raise InputError(f"A gate names the model '{name}'. {suggest(str(name), models)}")


def judge(
    result: Result, experiment: Experiment, leaderboard: Leaderboard, out: Path | None
) -> Result:
    """Check the gates, and say what changed. Without a folder there is no history."""
    history, gates = read_history(out, result, experiment.spec) if out else History(), []
    for gate in experiment.spec.gates:
        if gate.checks_a_score:
            gates.append(_check_score(gate, history, result, experiment, leaderboard))
        if gate.max_shift is not None:
            gates.append(_check_shift(gate.max_shift, result))
    result = result.model_copy(update={"gates": gates})
    changes = what_changed(history, result, experiment)
    return concluded(result.model_copy(update={"changes": changes}), experiment, leaderboard)


def _check_score(
    gate: Gate, history: History, result: Result, experiment: Experiment, leaderboard: Leaderboard
) -> GateResult:
    metric, model = gate.metric or result.metric, gate.model or _default_model(gate, result)
    label, score = result.metric_info[metric].label, score_of(result, model, metric)
    if model is None or score is None or score.value is None:
        found = result.models.get(model or "")
        why = "no model has a score" if not found else found.error or found.metrics[metric].reason
        message = f"There is no {label} to check for {model or 'any model'}: {why}."
        return GateResult(metric=metric, model=model, passed=False, message=message)
    limits = (
        level_checks(gate, result, experiment.reported, model, metric)
        if gate.segment
        else _limits(gate, score.value)
    )
    checks = [*limits, *_against_models(gate, experiment, leaderboard, model, metric)]
    if not gate.model and result.verdict.decision == "ship_none":
        checks.append((False, "no model does usefully better than the baseline"))
    if gate.beats_baseline:
        shown = _beat_the_baseline(experiment, leaderboard, metric)
        checks.append(
            (model in shown, f"{'' if model in shown else 'not '}clearly better than the baseline")
        )
    if (answered := result.models[model].answered) < FEWEST_ANSWERED:
        checks.append(
            (False, f"mostly the baseline's, as it answered {percent(answered)} of the rows")
        )
    outcomes = [Outcome(model, *check) for check in checks]
    if gate.max_drop is not None:
        outcomes += drops(gate, history, result, experiment, model, metric)
    for name in (*(outcome.model for outcome in outcomes), gate.beats, gate.no_worse_than):
        if voided := void(result, name):
            return GateResult(metric=metric, model=model, passed=False, message=voided.message)
    lately = _lately(gate, history, result, experiment, outcomes[0].model, metric)
    outcomes[len(checks) : len(checks)] = lately
    passed = all(outcome.passed for outcome in outcomes)
    said: dict[str, list[str]] = {}
    for outcome in (outcome for outcome in outcomes if outcome.passed == passed):
        said.setdefault(outcome.model, []).append(outcome.text)
    values = {name: own.value if (own := score_of(result, name, metric)) else None for name in said}
    message = " ".join(
        f"The {label} of {name} is {number(values[name])}: {'; '.join(texts)}."
        for name, texts in said.items()
    )
    unchecked = passed and any(outcome.unchecked for outcome in outcomes)
    return GateResult(
        metric=metric, model=next(iter(said)), passed=passed, message=message, unchecked=unchecked
    )


def _lately(
    gate: Gate, history: History, result: Result, experiment: Experiment, model: str, metric: str
) -> list[Outcome]:
    if not (latest := latest_period(experiment, experiment.measures.named(metric), model)):
        return []
    margin = experiment.spec.margin if metric == result.metric else None
    failures = failures_lately(gate, latest, model, margin, history.runs)
    return [Outcome(model, False, text) for text in failures] or [
        Outcome(model, True, f"allowing for noise, it passes in {latest.name}")
    ]


def _default_model(gate: Gate, result: Result) -> str | None:
    """The champion or the recommended; but never the model that it is to be compared with."""
    preferred = filter(None, (result.verdict.champion, result.focus))
    rest = (name for name, model in result.models.items() if model.status == "ok")
    others = (BASELINE, gate.beats, gate.no_worse_than)
    return next((name for name in (*preferred, *rest) if name not in others), None)


def _limits(gate: Gate, value: float) -> Iterator[tuple[bool, str]]:
    if gate.min is not None:
        ok = value >= gate.min
        yield ok, f"{'not ' if ok else ''}below the minimum of {gate.min:g}"
    if gate.max is not None:
        ok = value <= gate.max
        yield ok, f"{'not ' if ok else ''}above the maximum of {gate.max:g}"


def _against_models(
    gate: Gate, experiment: Experiment, leaderboard: Leaderboard, model: str, name: str
) -> Iterator[tuple[bool, str]]:
    metric = experiment.measures.named(name)
    for other, must_win in ((gate.beats, True), (gate.no_worse_than, False)):
        if other is None:
            continue
        held_out = experiment.reported
        if other == BASELINE and metric is not leaderboard.metric:
            held_out = with_baseline(held_out, metric)
        if other not in held_out.models:
            yield False, f"{other} failed, so the two cannot be compared"
            continue
        estimates = {each: estimate(held_out, each, [metric]) for each in (model, other)}
        tests = PairwiseTests.of(held_out, estimates, metric, [model, other])
        if not (ends := tests.lead(model, other)):
            yield False, f"it cannot be compared with {other}: {tests.comparisons[0].reason}"
            continue
        gain = number(tests.gain(model, other), signed=True)
        figures = f"{number(tests.values[other])}; lead {gain}, {span(*ends, signed=True)}"
        if must_win:
            picked = not (gate.model or experiment.final)  # as the best of several, on these rows
            tried = max(1, len(held_out.models.keys() - {BASELINE, other})) if picked else 1
            ok = tests.surely_beats(model, other, tried)
            yield ok, f"{'' if ok else 'not '}clearly better than {other} ({figures})"
        else:
            margin = experiment.spec.margin if metric is leaderboard.metric else None
            within = margin or default_margin(estimates[other][name])
            ok = ends[0] >= -(within := within if gate.within is None else gate.within)
            yield (
                ok,
                f"{'' if ok else 'not '}shown to be within {within:.3g} of {other} ({figures})",
            )


def _beat_the_baseline(experiment: Experiment, leaderboard: Leaderboard, name: str) -> list[str]:
    """By the verdict's own rule, on the gate's metric."""
    if (metric := experiment.measures.named(name)) is leaderboard.metric:
        return leaderboard.against_baseline.shown
    held_out = with_baseline(experiment.reported, metric)
    metrics = [*filter(None, dict.fromkeys((metric, guess_proof(metric, held_out))))]
    estimates = {each: estimate(held_out, each, metrics) for each in held_out.models}
    tests = PairwiseTests.of(held_out, estimates, metric, list(estimates))
    return compare_with_baseline(held_out, estimates, tests).shown


def _check_shift(most: float, result: Result) -> GateResult:
    over = [found for found in result.drift if found.distance > most and found.beyond_chance]
    checked = any((found.chance or 0) < 1 for found in result.drift)
    if not result.drift:
        message = "No drift can be measured: `reference_data` shares no feature with the table."
    elif not checked:
        message = "No drift can be measured: the rows are too few to tell any from chance."
    elif over:
        named = listing((f"'{found.column}' ({number(found.distance)})" for found in over), most=4)
        message = f"Drift is over {most:g} in {named}. In the first, {over[0].message}."
        message += f" It is measured on {over[0].rows}."
    else:
        largest = result.drift[0]
        how = (
            f"not over {most:g}" if largest.distance <= most else "too few values to be sure of it"
        )
        message = f"The largest drift is {number(largest.distance)}, in '{largest.column}': {how}."
        message += f" It is measured on {largest.rows}."
    return GateResult(metric="drift", passed=checked and not over, message=message)
