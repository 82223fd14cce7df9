"""Gates on the levels of a segment."""

from collections.abc import Iterator, Mapping, Sequence

from evalcore.analysis.bands import bands
from evalcore.analysis.latest import suffice_for_any_model
from evalcore.analysis.segments import ranked_levels, score_segments
from evalcore.core.messages import Message, say
from evalcore.core.wording import listing, number, quoted
from evalcore.formats.base import Interval
from evalcore.formats.breakdowns import Segment
from evalcore.formats.result import Result
from evalcore.history.gate_checks import GateCheck
from evalcore.metrics.metric import Metric
from evalcore.results.withheld.people import People
from evalcore.spec.gates import Gate
from evalcore.statistics.gaps import sureness
from evalcore.statistics.held_out import HeldOutSet
from evalcore.tables.cells.table import column_named

Levels = Mapping[Message, Interval]  # from the lowest score up


def level_checks(
    gate: Gate, result: Result, held_out: HeldOutSet, model: str, metric: Metric
) -> Iterator[GateCheck]:
    column = str(column_named(str(gate.segment), [*held_out.dataset.roles.segments]))
    # The result merges the levels that hold few people, and a gate must see each.
    every = score_segments(held_out, [metric]) if People.of(held_out.dataset) else result.segments
    segments = [segment for segment in every if segment.column == column]
    yield from _undefined(segments, held_out, column, model, metric.name)
    levels = ranked_levels(segments, column, model, metric.name)
    if len(levels) < (1 if gate.max_gap is None else 2):
        why = say("too few levels of '{column}' have rows enough to check", column=column)
        yield GateCheck(False, why)
        return
    unranked = [segment.level for segment in segments if segment.level not in levels]
    for passed, reason in _checks(gate, column, levels):
        if unranked:
            values = {"reason": reason, "levels": quoted(unranked)}
            reason = say("{reason} ({levels}: too few rows to check)", **values)
        yield GateCheck(passed, reason)


def _undefined(
    segments: Sequence[Segment], held_out: HeldOutSet, column: str, model: str, metric: str
) -> Iterator[GateCheck]:
    codes, names = bands(held_out.dataset.roles.segments[column])
    code_of = {name: code for code, name in enumerate(names)}
    for own in segments:
        score, inside = own.models[model][metric], codes[held_out.rows] == code_of.get(own.level)
        if score.value is None and suffice_for_any_model(held_out, model, inside):
            values = {"column": column, "level": own.level, "why": score.reason}
            yield GateCheck(
                False, say("by '{column}' it is undefined for '{level}', as {why}", **values)
            )


def _checks(gate: Gate, column: str, levels: Levels) -> Iterator[tuple[bool, Message]]:
    if gate.min is not None:
        values = {"limit": gate.min, "column": column}
        if low := [name for name in levels if (levels[name].value or 0) < gate.min]:
            at = _scores(levels, low)
            yield (
                False,
                say("below the minimum of {limit:g} by '{column}', at {at}", at=at, **values),
            )
        else:
            yield (
                True,
                say("not below the minimum of {limit:g} in any level of '{column}'", **values),
            )
    if gate.max is not None:
        values = {"limit": gate.max, "column": column}
        if high := [name for name in levels if (levels[name].value or 0) > gate.max]:
            at = _scores(levels, high[::-1])
            yield (
                False,
                say("above the maximum of {limit:g} by '{column}', at {at}", at=at, **values),
            )
        else:
            yield (
                True,
                say("not above the maximum of {limit:g} in any level of '{column}'", **values),
            )
    if gate.max_gap is not None:
        yield _gap(gate.max_gap, column, levels)


def _gap(limit: float, column: str, levels: Levels) -> tuple[bool, Message]:
    lowest, *_, highest = levels
    gap = (levels[highest].value or 0) - (levels[lowest].value or 0)
    scores = _scores(levels, [lowest, highest])
    values = {"column": column, "scores": scores, "gap": number(gap), "limit": limit}
    if gap <= limit:
        return True, say(
            "by '{column}' it is {scores}, a gap of {gap} that is not over {limit:g}", **values
        )
    if sureness(levels[lowest], levels[highest], len(levels) * (len(levels) - 1) // 2) > 1:
        return False, say(
            "by '{column}' it is {scores}, a gap of {gap} that is over {limit:g}", **values
        )
    return False, say(
        "by '{column}' it is {scores}, a gap of {gap} that is over {limit:g}, though it may be "
        "noise",
        **values,
    )


def _scores(levels: Levels, names: Sequence[Message]) -> Message:
    each = (say("{value} for '{level}'", value=number(levels[n].value), level=n) for n in names)
    return listing(each, most=4)
