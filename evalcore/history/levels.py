"""Gates on the levels of a segment."""

from collections.abc import Iterator

from evalcore.analysis.bands import bands
from evalcore.analysis.latest import suffice_for_any_model
from evalcore.analysis.segments import ranked_levels
from evalcore.core.wording import listing, number, quoted
from evalcore.formats.result import Result
from evalcore.spec.model import Gate
from evalcore.statistics.gaps import sureness
from evalcore.statistics.held_out import HeldOutSet
from evalcore.tables.cells.table import column_named


def level_checks(
    gate: Gate, result: Result, held_out: HeldOutSet, model: str, metric: str
) -> Iterator[tuple[bool, str]]:
    columns = [*dict.fromkeys(segment.column for segment in result.segments)]
    column = str(column_named(str(gate.segment), columns))
    levels = ranked_levels(result.segments, column, model, metric)
    unranked = [s.level for s in result.segments if s.column == column and s.level not in levels]
    codes, names = bands(held_out.dataset.roles.segments[column])
    code_of = {name: code for code, name in enumerate(names)}
    for own in (segment for segment in result.segments if segment.column == column):
        score, inside = own.models[model][metric], codes[held_out.rows] == code_of.get(own.level)
        if score.value is None and suffice_for_any_model(held_out, model, inside):
            yield False, f"by '{column}' it is undefined for '{own.level}', as {score.reason}"
    aside = f" ({quoted(unranked)}: too few rows to check)" if unranked else ""
    if len(levels) < (1 if gate.max_gap is None else 2):
        yield False, f"too few levels of '{column}' have rows enough to check"
        return

    def told(names: list[str]) -> str:
        return listing((f"{number(levels[name].value)} for '{name}'" for name in names), most=4)

    for limit, sign, word in (
        (gate.min, 1, "below the minimum"),
        (gate.max, -1, "above the maximum"),
    ):
        if limit is not None:
            past = [
                name for name in [*levels][::sign] if sign * ((levels[name].value or 0) - limit) < 0
            ]
            where = f"by '{column}', at {told(past)}" if past else f"in any level of '{column}'"
            yield not past, f"{'' if past else 'not '}{word} of {limit:g} {where}{aside}"
    if gate.max_gap is not None:
        lowest, *_, highest = levels
        gap = (levels[highest].value or 0) - (levels[lowest].value or 0)
        passed, pairs = gap <= gate.max_gap, len(levels) * (len(levels) - 1) // 2
        sure = passed or sureness(levels[lowest], levels[highest], pairs) > 1
        size = f"a gap of {number(gap)} that is {'not ' * passed}over {gate.max_gap:g}"
        doubt = "" if sure else ", though it may be noise"
        yield passed, f"by '{column}' it is {told([lowest, highest])}, {size}{doubt}{aside}"
