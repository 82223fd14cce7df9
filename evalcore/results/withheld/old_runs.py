"""A run that was stored before `show_rows` holds cells, which its report must not repeat."""

from typing import Any

import numpy as np

from evalcore.core.disclosure import FEWEST_TO_SHOW
from evalcore.formats.details import Details, OverTime
from evalcore.formats.result import Result
from evalcore.results.withheld.figures import without_cells
from evalcore.results.withheld.quotes import without_quoted_cells
from evalcore.results.withheld.scores import without_small_sets

_NOTES_WITH_CELLS = (
    "ambiguous_dates",
    "dirty_cells",
    "label_spellings",
    "merged_spellings",
    "mixed_column",
    "unknown_label",
)


def as_mailed(result: Result, details: Details) -> tuple[Result, Details]:
    """Its table is gone, so whatever may be a cell is taken for one."""
    if details.show_rows is not None:
        return result, details
    result = without_quoted_cells(without_small_sets(result), set, _NOTES_WITH_CELLS)
    details = without_cells(details)
    if (lines := details.over_time) and result.data.rows < 2 * FEWEST_TO_SHOW * len(lines.times):
        details = details.model_copy(update={"over_time": _in_stretches(lines)})
    return _without_band_ends(result, details)


def _in_stretches(lines: OverTime) -> OverTime | None:
    if (stretches := len(lines.times) // FEWEST_TO_SHOW) < 3:
        return None

    def means(values: list[float]) -> list[float]:
        return [float(some.mean()) for some in np.array_split(values, stretches)]

    return OverTime(
        times=[str(some[0]) for some in np.array_split(lines.times, stretches)],
        actual=means(lines.actual),
        predicted={name: means(values) for name, values in lines.predicted.items()},
    )


def _without_band_ends(result: Result, details: Details) -> tuple[Result, Details]:
    """A band was named by its least and its greatest cell."""
    slices = details.slices.weakest if details.slices else []
    levels = [(own.column, own.level) for own in result.segments]
    levels += [(own.column, own.level) for own in slices]
    bands = [
        level
        for column, level in dict.fromkeys(levels)
        if result.data.features.get(column) != "categorical" and " to " in level
    ]
    names = {level: f"band {at + 1}" for at, level in enumerate(bands)}

    def renamed(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: renamed(item) for key, item in value.items()}
        if isinstance(value, list):
            return [*map(renamed, value)]
        for old, new in names.items() if isinstance(value, str) else ():
            value = new if value == old else value.replace(f"'{old}'", f"'{new}'")
        return value

    if not names:
        return result, details
    return (
        Result.model_validate(renamed(result.model_dump(mode="json"))),
        Details.model_validate(renamed(details.model_dump(mode="json"))),
    )
