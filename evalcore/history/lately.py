"""A gate's limits, on the latest period. That has few rows, so it fails only beyond its noise."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from evalcore.analysis.latest import Latest, fell
from evalcore.analysis.segments import ranked_levels, score_segments
from evalcore.core.predictions import BASELINE
from evalcore.core.wording import number, span
from evalcore.formats.result import Interval, Result
from evalcore.spec.model import Gate
from evalcore.statistics.comparisons import default_margin
from evalcore.statistics.estimates import estimate
from evalcore.statistics.gaps import sureness
from evalcore.store.references import score_of
from evalcore.tables.cells.table import column_named


def failures_lately(
    gate: Gate, latest: Latest, model: str, margin: float | None, runs: Sequence[Result]
) -> Iterator[str]:
    """`margin` is the user's own, where it is of the gate's metric."""
    earlier, now = latest.scores(model)
    if now.value is None:
        yield f"in {latest.name} it is undefined, as {now.reason}"
        return
    faults = [*(_of_levels(gate, latest, model) if gate.segment else _beyond_limits(gate, now))]
    if gate.max_drop is not None:
        pinned = next((run for run in runs if run.run_id == gate.reference), None)
        before = _last_measured(pinned, model, latest.metric.name) if pinned else earlier
        whose = "in the pinned run" if pinned else "in the earlier periods"
        if fell(before, now, latest.metric.sign, gate.max_drop):
            faults.append(
                f"worse by more than {gate.max_drop:g} than {number(before.value)} {whose}"
            )
    for other in dict.fromkeys((BASELINE if gate.beats_baseline else None, gate.beats)):
        if other in latest.now.models and latest.lost_its_lead(model, str(other)):
            faults.append(f"no longer better than {'the baseline' if other == BASELINE else other}")
    if (other := gate.no_worse_than) in latest.now.models:
        theirs = estimate(latest.now, str(other), [latest.metric])[latest.metric.name]
        within = (margin or default_margin(theirs)) if gate.within is None else gate.within
        most = latest.lead(model, str(other)).high
        if most is not None and most < -within:
            faults.append(f"more than {within:.3g} behind {other}")
    if faults:
        score = f"{number(now.value)} ({span(now.low, now.high)})"
        yield f"in {latest.name} it is {score}, {'; '.join(faults)}"


def _beyond_limits(gate: Gate, score: Interval, looked_at: int = 1) -> Iterator[str]:
    for limit, sign, words in (
        (gate.min, 1, "below the minimum"),
        (gate.max, -1, "above the maximum"),
    ):
        if limit is not None and sign * ((score.value or 0) - limit) < 0:
            line = Interval(value=limit, low=limit, high=limit)
            if score.low is None or sureness(score, line, looked_at) > 1:
                yield f"{words} of {limit:g}"


def _of_levels(gate: Gate, latest: Latest, model: str) -> Iterator[str]:
    segments = score_segments(latest.now, [latest.metric])
    column = str(column_named(str(gate.segment), [*latest.now.dataset.roles.segments]))
    levels = ranked_levels(segments, column, model, latest.metric.name)
    for level, score in levels.items():
        for fault in _beyond_limits(gate, score, len(levels)):
            yield f"and by '{column}' {number(score.value)} for '{level}', {fault}"
    pairs = [*combinations(levels, 2)] if gate.max_gap is not None else []
    for lower, higher in pairs:
        if fell(levels[higher], levels[lower], 1, gate.max_gap or 0, len(pairs)):
            yield f"and by '{column}' the gap from '{lower}' to '{higher}' is over {gate.max_gap:g}"
            return


def _last_measured(run: Result, model: str, metric: str) -> Interval:
    """Pinning a run accepts the level at which it ended."""
    model = model if model in run.models else run.watched or ""
    scores = [period.models.get(model, {}).get(metric) for period in reversed(run.periods)]
    if whole := score_of(run, model, metric):
        scores.append(Interval(value=whole.value, low=whole.low, high=whole.high))
    return next((own for own in scores if own and own.low is not None), Interval(value=None))
