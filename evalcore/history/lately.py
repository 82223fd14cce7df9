"""A gate's limits, on the latest period. That has few rows, so it fails only beyond its noise."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from evalcore.analysis.experiment import Experiment
from evalcore.analysis.latest import NOT_OVER, Latest, fell, recent_periods
from evalcore.analysis.segments import ranked_levels, score_segments
from evalcore.core.messages import Message, say
from evalcore.core.predictions import BASELINE
from evalcore.core.wording import clauses, number, span
from evalcore.formats.base import Interval
from evalcore.formats.result import Result
from evalcore.history.gate_checks import GateCheck
from evalcore.history.unlike_rows import FAR, limit_of
from evalcore.metrics.metric import Metric
from evalcore.spec.gates import Gate
from evalcore.statistics.comparisons import default_margin
from evalcore.statistics.estimates import estimate
from evalcore.statistics.gaps import sureness
from evalcore.store.references import score_of
from evalcore.tables.cells.table import column_named


def lately(
    gate: Gate,
    experiment: Experiment,
    model: str,
    metric: Metric,
    margin: float | None,
    runs: Sequence[Result],
) -> list[GateCheck]:
    """`margin` is the user's own, where it is of the gate's metric."""
    passes: list[GateCheck] = []
    for period in recent_periods(experiment, metric, model):
        if failure := _failure(gate, period, model, margin, runs):
            return [GateCheck(False, failure, model, note=NOT_OVER if period.superseded else None)]
        why = say("allowing for noise, it passes in {period}", period=period.name)
        passes.append(GateCheck(True, why, model))
    return passes[:1]


def _failure(
    gate: Gate, latest: Latest, model: str, margin: float | None, runs: Sequence[Result]
) -> Message | None:
    earlier, now = latest.scores(model)
    if now.value is None:
        return say("in {period} it is undefined, as {why}", period=latest.name, why=now.reason)
    faults = [*(_of_levels(gate, latest, model) if gate.segment else _beyond_limits(gate, now))]
    if gate.max_drop is not None:
        pinned = next((run for run in runs if run.run_id == gate.reference), None)
        before = _last_measured(pinned, model, latest.metric.name) if pinned else earlier
        if fell(before, now, latest.metric.sign, gate.max_drop):
            values = {"before": number(before.value), "allowed": gate.max_drop}
            faults.append(
                say("worse than {before} in the pinned run, by more than {allowed:g}", **values)
                if pinned
                else say(
                    "worse than {before} in the earlier periods, by more than {allowed:g}", **values
                )
            )
        elif _sank(latest, model, before, now, gate.max_drop):
            faults.append(say("no longer better than the baseline"))
    faults += _behind_others(gate, latest, model, margin)
    if not faults and _too_easy(gate, latest, model):
        faults.append(say("on rows so much easier than before that the baseline does as well"))
    if not faults:
        return None
    return say(
        "in {period} it is {value} ({interval}), {faults}",
        period=latest.name,
        value=number(now.value),
        interval=span(now.low, now.high),
        faults=clauses(*dict.fromkeys(faults)),
    )


def _sank(latest: Latest, model: str, before: Interval, now: Interval, allowed: float) -> bool:
    """Origins can vary so much that no fall is sure. But hard times hit the baseline too."""
    if not latest.earlier.blocks or BASELINE not in latest.now.models:
        return False
    sign, guess = latest.metric.sign, latest.scores(BASELINE)[0]
    if before.value is None or now.value is None or guess.value is None:
        return False
    was_ahead = sign * (before.value - guess.value) > 0
    is_worse = sign * (before.value - now.value) > allowed
    return was_ahead and is_worse and latest.lost_its_lead(model, BASELINE)


def _too_easy(gate: Gate, latest: Latest, model: str) -> bool:
    """An error with no bound is left alone, as a quiet season lowers the baseline's too."""
    metric, dataset = latest.metric, latest.now.dataset
    if gate.segment or (limit_of(gate, metric), gate.max_drop) == (None, None):
        return False
    if metric.neutral or not metric.bounded or dataset.target.kind.scoring.guess_proof(metric):
        return False
    if model == BASELINE or BASELINE not in latest.now.models:
        return False
    earlier, now = latest.scores(BASELINE)
    leapt = fell(now, earlier, metric.sign, FAR * abs(metric.perfect - (earlier.value or 0)))
    return leapt and latest.lost_its_lead(model, BASELINE)


def _behind_others(
    gate: Gate, latest: Latest, model: str, margin: float | None
) -> Iterator[Message]:
    for other in dict.fromkeys((BASELINE if gate.beats_baseline else None, gate.beats)):
        if other in latest.now.models and latest.lost_its_lead(model, str(other)):
            if other == BASELINE:
                yield say("no longer better than the baseline")
            else:
                yield say("no longer better than {other}", other=other)
    if (other := gate.no_worse_than) in latest.now.models:
        theirs = estimate(latest.now, str(other), [latest.metric])[latest.metric.name]
        within = (margin or default_margin(theirs)) if gate.within is None else gate.within
        most = latest.lead(model, str(other)).high
        if most is not None and most < -within:
            yield say("more than {within:.3g} behind {other}", within=within, other=other)


def _beyond_limits(gate: Gate, score: Interval, looked_at: int = 1) -> Iterator[Message]:
    def is_past(limit: float, sign: int) -> bool:
        line = Interval(value=limit, low=limit, high=limit)
        sure = score.low is None or sureness(score, line, looked_at) > 1
        return sign * ((score.value or 0) - limit) < 0 and sure

    if gate.min is not None and is_past(gate.min, 1):
        yield say("below the minimum of {limit:g}", limit=gate.min)
    if gate.max is not None and is_past(gate.max, -1):
        yield say("above the maximum of {limit:g}", limit=gate.max)


def _of_levels(gate: Gate, latest: Latest, model: str) -> Iterator[Message]:
    segments = score_segments(latest.now, [latest.metric])
    column = str(column_named(str(gate.segment), [*latest.now.dataset.roles.segments]))
    levels = ranked_levels(segments, column, model, latest.metric.name)
    for level, score in levels.items():
        for fault in _beyond_limits(gate, score, len(levels)):
            values = {"column": column, "value": number(score.value), "level": level}
            yield say("and by '{column}' {value} for '{level}', {fault}", fault=fault, **values)
    pairs = [*combinations(levels, 2)] if gate.max_gap is not None else []
    for lower, higher in pairs:
        if fell(levels[higher], levels[lower], 1, gate.max_gap or 0, len(pairs)):
            yield say(
                "and by '{column}' the gap from '{lower}' to '{higher}' is over {limit:g}",
                column=column,
                lower=lower,
                higher=higher,
                limit=gate.max_gap,
            )
            return


def _last_measured(run: Result, model: str, metric: str) -> Interval:
    """Pinning a run accepts the level at which it ended."""
    model = model if model in run.models else run.watched or ""
    scores = [period.models.get(model, {}).get(metric) for period in reversed(run.periods)]
    if whole := score_of(run, model, metric):
        scores.append(Interval(value=whole.value, low=whole.low, high=whole.high))
    return next((own for own in scores if own and own.low is not None), Interval(value=None))
