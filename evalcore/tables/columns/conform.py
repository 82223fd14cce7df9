"""New raw rows, read by the rules that were learnt from the table. Saved with a model."""

import datetime as dt
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from evalcore.core.arrays import Array
from evalcore.core.dataset import ColumnType
from evalcore.core.errors import InputError
from evalcore.core.marked import as_missing, holding
from evalcore.core.messages import say
from evalcore.core.wording import quoted
from evalcore.tables.cells.arrays import DOUBTFUL, MISSING, Cells, as_text, distinct_text, filled
from evalcore.tables.cells.dates import find_dates, read_dates
from evalcore.tables.cells.frames import new_rows
from evalcore.tables.cells.levels import matcher
from evalcore.tables.cells.numbers import CLOCKS, MULTIPLES, Conventions, read_numbers
from evalcore.tables.cells.table import from_frame, match_name
from evalcore.tables.cells.zones import in_zone
from evalcore.tables.columns.marks import find_marks, stands_out
from evalcore.tables.columns.usual import Usual


@dataclass(frozen=True)
class NumberRule:
    kind: ClassVar[ColumnType] = "numeric"
    conventions: Conventions
    unit: str
    marks: tuple[float, ...] = ()  # numbers that mean missing
    usual: Usual | None = None  # in a saved model

    def read(self, cells: Cells) -> Array:
        numbers = read_numbers(cells, self.conventions, self.unit)
        if not self.unit and numbers.dirty.any():  # 24 may now be written '24 months'
            shared = read_numbers(cells, self.conventions)
            # 24% may have been 24 or 0.24, 24M may be 24 or millions, and 1:30 any number.
            numbers = numbers if shared.unit in ("%", *MULTIPLES, *CLOCKS) else shared
        values = as_missing(numbers.finite(), self.marks)
        if self.unit == "%" and self.usual and not numbers.unit:  # 12% may now be 0.12, or 12
            values = as_missing(values, self.new_marks("", values))
            hundredths = np.where(np.isnan(values), values, values / 100)
            return min(values, hundredths, key=self.usual.off_scale)
        return values

    def new_marks(self, name: str, values: Array, elsewhere: Iterable[float] = ()) -> list[float]:
        """Marks for missing that training lacked, judged as if it had had these rows too."""
        if not (usual := self.usual):
            return []
        both, real = np.append(usual.sample, values), self.conventions.real
        found = {*find_marks(name, both, real)}
        found |= {m for m in elsewhere if holding(values, m).any() and stands_out(name, both, m)}
        return [mark for mark in found if not usual.spans(mark)]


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


def lacking_columns(names: Iterable[object]) -> InputError:
    return InputError(
        say("The rows lack {columns}. Give every feature of the model.", columns=quoted(names))
    )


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
            raise lacking_columns(lacking)
        read = {name: self.rules[name].read(columns[twin]) for name, twin in found.items() if twin}
        return feature_frame(read | self._with_new_marks(read), len(frame)).set_axis(frame.index)

    def _with_new_marks(self, read: Mapping[str, Any]) -> dict[str, Array]:
        """A mark of one column is also one in any other where it would stand out."""
        rules = {name: rule for name, rule in self.rules.items() if isinstance(rule, NumberRule)}
        known = {m for n, rule in rules.items() for m in (*rule.marks, *rule.new_marks(n, read[n]))}
        return {
            name: as_missing(read[name], rule.new_marks(name, read[name], known))
            for name, rule in (rules.items() if known else ())
        }
