"""New raw rows, read by the rules that were learnt from the table. Saved with a model."""

import datetime as dt
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from evalcore.core.arrays import Array
from evalcore.core.dataset import ColumnType
from evalcore.core.errors import InputError
from evalcore.core.marked import as_missing
from evalcore.core.wording import quoted
from evalcore.tables.cells.arrays import DOUBTFUL, MISSING, Cells, as_text, distinct_text, filled
from evalcore.tables.cells.dates import find_dates, read_dates
from evalcore.tables.cells.frames import new_rows
from evalcore.tables.cells.levels import matcher
from evalcore.tables.cells.numbers import CLOCKS, MULTIPLES, Conventions, read_numbers
from evalcore.tables.cells.table import from_frame, match_name
from evalcore.tables.cells.zones import in_zone


@dataclass(frozen=True)
class NumberRule:
    kind: ClassVar[ColumnType] = "numeric"
    conventions: Conventions
    unit: str
    marks: tuple[float, ...] = ()  # numbers that mean missing

    def read(self, cells: Cells) -> Array:
        numbers = read_numbers(cells, self.conventions, self.unit)
        if not self.unit and numbers.dirty.any():  # 24 may now be written '24 months'
            shared = read_numbers(cells, self.conventions)
            # 24% may have been 24 or 0.24, 24M may be 24 or millions, and 1:30 any number.
            numbers = numbers if shared.unit in ("%", *MULTIPLES, *CLOCKS) else shared
        values = numbers.values
        return as_missing(np.where(np.isfinite(values), values, np.nan), self.marks)


@dataclass(frozen=True)
class DateRule:
    kind: ClassVar[ColumnType] = "datetime"
    format: str | None
    na_values: frozenset[str]
    zone: dt.tzinfo | None = None
    in_utc: bool = False  # with no zone, whatever offsets the cells have

    def read(self, cells: Cells) -> Any:
        dates = read_dates(cells, self.format, self.na_values)
        other = find_dates(cells, None, self.na_values) if np.isnat(dates.values).all() else None
        dates = other if other and not other.rival else dates
        return dates.values if self.in_utc else in_zone(dates, self.zone)


@dataclass(frozen=True)
class LevelRule:
    kind: ClassVar[ColumnType] = "categorical"
    levels: tuple[str, ...]
    na_values: frozenset[str]
    complete: bool  # no cell was missing

    def read(self, cells: Cells) -> pd.Categorical:
        """Known levels keep their codes; unseen ones follow them."""
        gaps = (MISSING | DOUBTFUL | self.na_values) - set(self.levels)
        spellings, codes = distinct_text(cells, gaps)
        match, levels = matcher(self.levels), list(self.levels)
        recode = []
        for spelling in spellings:
            if (at := match(spelling)) is None:
                at = len(levels)
                levels.append(spelling)
            recode.append(at)
        codes = np.array([*recode, -1])[codes]
        # pandas.read_csv turns a level such as None into a null.
        lost = [at for at, level in enumerate(self.levels) if level in DOUBTFUL | {"None"}]
        if self.complete and len(lost) == 1 and lost[0] not in recode:
            codes[~filled(cells)] = lost[0]
        return pd.Categorical.from_codes(codes, pd.Index(levels, dtype="str"))


@dataclass(frozen=True)
class TextRule:
    kind: ClassVar[ColumnType] = "text"
    na_values: frozenset[str]

    def read(self, cells: Cells) -> Any:
        return pd.array(as_text(cells, MISSING | DOUBTFUL | self.na_values), dtype="str")


Rule = NumberRule | DateRule | LevelRule | TextRule


def feature_frame(columns: Mapping[str, Any], rows: int) -> pd.DataFrame:
    # Copying joins the columns into one block, without which a wide frame is slow to slice.
    return pd.DataFrame(columns, index=pd.RangeIndex(rows), copy=len(columns) > 100)


@dataclass(frozen=True)
class Conform:
    rules: Mapping[str, Rule]
    has_header: bool = True

    def __call__(self, rows: pd.DataFrame) -> pd.DataFrame:
        frame = new_rows(rows)
        if not self.has_header:
            frame = frame.rename(columns=lambda c: f"column_{c + 1}" if isinstance(c, int) else c)
        columns = from_frame(frame, "the rows").columns
        found = {name: match_name(name, columns) for name in self.rules}
        if lacking := [name for name, twin in found.items() if twin is None]:
            raise InputError(f"The rows lack {quoted(lacking)}. Give every feature of the model.")
        read = {name: self.rules[name].read(columns[twin]) for name, twin in found.items() if twin}
        return feature_frame(read, len(frame)).set_axis(frame.index)
