"""Gates that hold a model against another, or against the baseline."""

from collections.abc import Iterator

from evalcore.analysis.experiment import Experiment
from evalcore.core.messages import say
from evalcore.core.predictions import BASELINE
from evalcore.core.wording import number, span
from evalcore.formats.result import Result
from evalcore.history.gate_checks import GateCheck
from evalcore.metrics.intervals import COVERAGE, SCORE, WIDTH
from evalcore.metrics.metric import Metric
from evalcore.spec.gates import Gate
from evalcore.statistics.baseline import compare_with_baseline, guess_proof, with_baseline
from evalcore.statistics.comparisons import default_margin
from evalcore.statistics.estimates import estimate
from evalcore.statistics.leaderboard import Leaderboard
from evalcore.statistics.pairwise import PairwiseTests
from evalcore.store.references import score_of


def against_models(
    gate: Gate, experiment: Experiment, leaderboard: Leaderboard, model: str, metric: Metric
) -> Iterator[GateCheck]:
    for other, must_win in ((gate.beats, True), (gate.no_worse_than, False)):
        if other is None:
            continue
        held_out = experiment.reported
        if other == BASELINE and metric is not leaderboard.metric:
            held_out = with_baseline(held_out, metric)
        if other not in held_out.models:
            yield GateCheck(
                False, say("{other} failed, so the two cannot be compared", other=other)
            )
            continue
        estimates = {each: estimate(held_out, each, [metric]) for each in (model, other)}
        tests = PairwiseTests.of(held_out, estimates, metric, [model, other])
        if not (ends := tests.lead(model, other)):
            why = tests.comparisons[0].reason
            yield GateCheck(
                False, say("it cannot be compared with {other}: {why}", other=other, why=why)
            )
            continue
        figures = say(
            "{value}; lead {lead}, {interval}",
            value=number(tests.values[other]),
            lead=number(tests.gain(model, other), signed=True),
            interval=span(*ends, signed=True),
        )
        if must_win:
            picked = not (gate.model or experiment.final)  # as the best of several, on these rows
            tried = max(1, len(held_out.models.keys() - {BASELINE, other})) if picked else 1
            yield _better(tests.surely_beats(model, other, tried), other=other, figures=figures)
        else:
            margin = experiment.spec.margin if metric is leaderboard.metric else None
            within = margin or default_margin(estimates[other][metric.name])
            within = within if gate.within is None else gate.within
            yield _close(ends[0] >= -within, within=within, other=other, figures=figures)


def against_the_baseline(
    experiment: Experiment, leaderboard: Leaderboard, model: str, metric: Metric
) -> GateCheck:
    """By the verdict's own rule, on the gate's metric."""
    against, values = leaderboard.against_baseline, leaderboard.reported.values
    if metric is not leaderboard.metric:
        held_out = with_baseline(experiment.reported, metric)
        metrics = [*filter(None, dict.fromkeys((metric, guess_proof(metric, held_out))))]
        estimates = {each: estimate(held_out, each, metrics) for each in held_out.models}
        tests = PairwiseTests.of(held_out, estimates, metric, list(estimates))
        against, values = compare_with_baseline(held_out, estimates, tests), tests.values
    if model in against.shown:
        return GateCheck(True, say("clearly better than the baseline"))
    if values.get(BASELINE) is None:
        return GateCheck(False, say("it cannot be compared with the baseline, which has no score"))
    return GateCheck(False, say("not clearly better than the baseline"))


def too_wide(gate: Gate, result: Result, model: str, metric: str) -> Iterator[GateCheck]:
    """Any interval covers if it is wide enough. Its score tells whether the width is earned."""

    def doubles_the_baselines(name: str) -> bool:
        own, theirs = (score_of(result, each, name) for each in (model, BASELINE))
        return bool(own and theirs and (own.value or 0) > 2 * (theirs.value or 0))

    if metric != COVERAGE or not gate.min:
        return
    if not score_of(result, model, WIDTH):
        why = say("that says little until its infinite ends are clipped to what the target can be")
        yield GateCheck(False, why)
    elif all(map(doubles_the_baselines, (WIDTH, SCORE))):
        why = say("that says little, as its intervals are over twice as wide as the baseline's")
        yield GateCheck(False, why)


def _better(passed: bool, **values: object) -> GateCheck:
    if passed:
        return GateCheck(True, say("clearly better than {other} ({figures})", **values))
    return GateCheck(False, say("not clearly better than {other} ({figures})", **values))


def _close(passed: bool, **values: object) -> GateCheck:
    if passed:
        return GateCheck(
            True, say("shown to be within {within:.3g} of {other} ({figures})", **values)
        )
    reason = say("not shown to be within {within:.3g} of {other} ({figures})", **values)
    return GateCheck(False, reason)
