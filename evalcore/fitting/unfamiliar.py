"""Cells that a fitted model can make nothing of: new levels, and text where it knew numbers."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import pandas as pd
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, TargetEncoder

from evalcore.core.wording import count
from evalcore.models.anatomy import parts_of, runs_own_code
from evalcore.tables.cells.arrays import NO_VALUE, as_text, filled, is_text
from evalcore.tables.cells.frames import new_rows
from evalcore.tables.cells.table import from_frame, match_name
from evalcore.tables.columns.conform import Conform, LevelRule

Cause = Literal["new_level", "unreadable"]

_NOTABLE = 0.1  # of the rows; most tables have a few new levels and stray cells


@dataclass(frozen=True)
class Unfamiliar:
    column: str
    cause: Cause
    cells: int
    rows: int

    @property
    def notable(self) -> bool:
        return self.cells >= _NOTABLE * self.rows

    def sentence(self, model: str) -> str:
        where = f"In {self.cells:,} of {count(self.rows, 'row')}, '{self.column}'"
        if self.cause == "new_level":
            return f"{where} holds a level that {model} never saw in training."
        return f"{where} is not written as it was in training, so {model} takes it for missing."


def summed(found: Iterable[Unfamiliar], rows: int) -> list[Unfamiliar]:
    """Over the parts of a table that has that many rows."""
    cells: Counter[tuple[str, Cause]] = Counter()
    for own in found:
        cells[own.column, own.cause] += own.cells
    return [Unfamiliar(*key, amount, rows) for key, amount in cells.items()]


def lost_in_reading(conform: Conform, rows: Any, read: pd.DataFrame) -> Iterator[Unfamiliar]:
    """`read` is what `conform` made of the rows."""
    rules = conform.rules
    levels = {name: rule.levels for name, rule in rules.items() if isinstance(rule, LevelRule)}
    yield from new_levels(levels, read)
    gappy = [n for n, rule in rules.items() if rule.kind != "text" and n not in levels]
    gappy = [name for name in gappy if read[name].hasnans]
    written = from_frame(new_rows(rows), "the rows").columns if gappy else {}
    for name in gappy:
        # A table with no header has its columns by position.
        column = written[match_name(name, written) or str(int(name.rpartition("_")[2]) - 1)]
        if not is_text(column):
            continue
        rule: Any = rules[name]
        text = as_text(column, NO_VALUE | getattr(rule, "conventions", rule).na_values)
        lost = text.filter(filled(text) & read[name].isna().to_numpy()).to_pandas()
        # A plain number that was read as missing is a mark, such as -999.
        marks = pd.to_numeric(lost, errors="coerce").notna().sum() if rule.kind == "numeric" else 0
        if cells := len(lost) - int(marks):
            yield Unfamiliar(name, "unreadable", cells, len(read))


def new_levels(known: Mapping[Any, Any], frame: pd.DataFrame) -> Iterator[Unfamiliar]:
    for name, levels in known.items():
        if name in frame and (
            cells := int((frame[name].notna() & ~frame[name].isin(levels)).sum())
        ):
            yield Unfamiliar(str(name), "new_level", cells, len(frame))


def encoded_levels(estimator: Any) -> dict[str, Any]:
    """Those that its encoders know; none if code of the user's may change the cells first."""
    if runs_own_code(estimator):
        return {}
    return {
        name: levels
        for part in parts_of([estimator], fitted=True)
        if isinstance(part, OneHotEncoder | OrdinalEncoder | TargetEncoder)
        if hasattr(part, "feature_names_in_")
        for name, levels in zip(part.feature_names_in_, part.categories_, strict=True)
        if levels.dtype.kind != "f"  # which an earlier step may have binned or scaled
    }
