"""A run from before `show_rows` quotes cells in its sentences, and names bands and days by them.

Its table is gone, so whatever may be a cell is taken for one.
"""

from typing import Any

import numpy as np

from evalcore.core.disclosure import FEWEST_TO_SHOW, quoted_in, without_quoted
from evalcore.formats.details import Details, OverTime
from evalcore.formats.result import Result

_NOTES_WITH_CELLS = (
    *("ambiguous_dates", "dirty_cells", "label_spellings", "merged_spellings", "mixed_column"),
    *("unknown_label", "curve_failed", "preprocessed", "refit_failed", "setting_failed"),
)


def without_older_cells(result: Result, details: Details) -> tuple[Result, Details]:
    if (lines := details.over_time) and result.data.rows < 2 * FEWEST_TO_SHOW * len(lines.times):
        details = details.model_copy(update={"over_time": _in_stretches(lines)})
    bands, keys = _numbered_bands(result, details), result.model_dump(mode="json")
    _mask_quotes(keys, result.names)
    return (
        Result.model_validate(_renamed(keys, bands)),
        Details.model_validate(_renamed(details.model_dump(mode="json"), bands)),
    )


def _mask_quotes(keys: dict[str, Any], names: set[str]) -> None:
    """In place. The gates and the verdict repeat what the notes and the errors say."""
    notes = (*keys["findings"], *keys["data"]["repairs"])
    places = [(note, "message") for note in notes if note["code"] in _NOTES_WITH_CELLS]
    places += [(model, "error") for model in keys["models"].values() if model["error"]]
    cells = {cell for part, key in places for cell in quoted_in(part[key])} - names
    places += [(keys["verdict"], "text"), *((gate, "message") for gate in keys["gates"])]
    for part, key in places:
        part[key] = without_quoted(part[key], cells)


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


def _numbered_bands(result: Result, details: Details) -> dict[str, str]:
    """A band was named by its least and its greatest cell."""
    slices = details.slices.weakest if details.slices else []
    levels = [(own.column, own.level) for own in result.segments]
    levels += [(own.column, own.level) for own in slices]
    bands = [
        level
        for column, level in dict.fromkeys(levels)
        if result.data.features.get(column) != "categorical" and " to " in level
    ]
    return {level: f"band {at + 1}" for at, level in enumerate(bands)}


def _renamed(value: Any, names: dict[str, str]) -> Any:
    if isinstance(value, dict):
        return {key: _renamed(item, names) for key, item in value.items()}
    if isinstance(value, list):
        return [_renamed(item, names) for item in value]
    for old, new in names.items() if isinstance(value, str) else ():
        value = new if value == old else value.replace(f"'{old}'", f"'{new}'")
    return value
