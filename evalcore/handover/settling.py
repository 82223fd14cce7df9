"""What a saved model would decide from the rows in hand is decided once, for a whole file."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from evalcore.core.arrays import Array
from evalcore.core.errors import InputError
from evalcore.core.marked import as_missing
from evalcore.core.messages import say
from evalcore.tables.cells.arrays import Cells, filled, is_text, joined, sample
from evalcore.tables.cells.dates import find_dates, read_dates
from evalcore.tables.cells.numbers import (
    CLOCKS,
    MULTIPLES,
    Conventions,
    decimal_marks,
    read_numbers,
)
from evalcore.tables.cells.zones import in_zone
from evalcore.tables.columns.conform import Conform, DateRule, LevelRule, NumberRule, Rule
from evalcore.tables.files.blocks import Block
from evalcore.tables.options import FileOptions

_SAMPLE_ROWS = 20_000
_SAMPLE_CELLS = 1_000_000


@dataclass(frozen=True)
class _Numbers(NumberRule):
    divisor: float = 1

    def read(self, cells: Cells) -> Array:
        numbers = read_numbers(cells, self.conventions, self.unit)
        values = numbers.finite()
        if self.unit == "%" and not numbers.unit:  # as they would be, were others in their block
            values[np.abs(values) > 1] = np.nan
        values = as_missing(values, self.marks)
        return np.where(np.isnan(values), values, values / self.divisor)


@dataclass(frozen=True)
class _Dates(DateRule):
    def read(self, cells: Cells) -> Any:
        dates = read_dates(cells, self.format, self.na_values)
        return dates.values if self.in_utc else in_zone(dates, self.zone)


def sample_of(blocks: Iterable[Block], numeric: Iterable[str]) -> Block:
    """Every nth row, and those with a column's least or greatest number, where a mark would be."""
    kept: Block = {}
    places, rows, step = np.empty(0, int), 0, 1
    numbers = dict.fromkeys(numeric, np.empty(0))
    for block in blocks:
        count = len(next(iter(block.values())))
        kept = {n: joined([kept[n], cells]) if kept else cells for n, cells in block.items()}
        places, rows = np.append(places, np.arange(rows, rows + count)), rows + count
        while rows > step * min(_SAMPLE_ROWS, max(200, _SAMPLE_CELLS // len(block))):
            step *= 2
        wanted = places % step == 0
        for name, known in numbers.items():
            more = read_numbers(block[name], Conventions(decimal_is_set=True), "").values
            numbers[name] = own = np.append(known, more)
            if not np.isnan(own).all():
                wanted[[np.nanargmin(own), np.nanargmax(own)]] = True
        kept = {n: pa.chunked_array([c.filter(wanted).combine_chunks()]) for n, c in kept.items()}
        numbers, places = {name: own[wanted] for name, own in numbers.items()}, places[wanted]
    return kept


def settled(conform: Conform, some: Block, options: FileOptions) -> Conform:
    """Rules that read a cell alike in any company. `some` is a sample of the file."""
    numeric = {name: rule for name, rule in conform.rules.items() if isinstance(rule, NumberRule)}
    overall = decimal_votes(some[name] for name in numeric)
    rules: dict[str, Rule] = dict(conform.rules)
    for name, rule in conform.rules.items():
        if isinstance(rule, NumberRule):
            decimal = decimal_of(some[name], options, overall)
            rules[name] = _numbers(rule, some[name], decimal or rule.conventions.decimal)
        elif isinstance(rule, DateRule):
            rules[name] = _dates(name, rule, some[name], options.date_format)
        elif isinstance(rule, LevelRule):  # in a file, an empty cell is not the level 'None'
            rules[name] = replace(rule, complete=False)
    return Conform(rules | _with_new_marks(numeric, rules, some))


def decimal_of(cells: Cells, options: FileOptions, overall: Counter[str]) -> str | None:
    """As the user says; or as the column shows, or else the whole file."""
    shown = (_votes(cells) or overall).most_common(1)
    return {"comma": ",", "point": "."}.get(options.decimal or "", shown[0][0] if shown else None)


def decimal_votes(columns: Iterable[Cells]) -> Counter[str]:
    return sum(map(_votes, columns), Counter())


def _votes(cells: Cells) -> Counter[str]:
    return decimal_marks(sample(cells)) if is_text(cells) else Counter()


def _numbers(rule: NumberRule, cells: Cells, decimal: str | None) -> _Numbers:
    conventions = replace(rule.conventions, decimal=decimal, decimal_is_set=True)
    numbers, unit = read_numbers(cells, conventions, rule.unit), rule.unit
    if not unit and numbers.dirty.any():
        shared = read_numbers(cells, conventions).unit
        if shared == "%" and rule.usual:  # 24% was 0.24 or 24, as training's own sizes tell
            shares = _Numbers(conventions, "%", rule.marks)
            as_shares, as_points = (rule.usual.off_scale(shares.read(cells) * n) for n in (1, 100))
            if as_shares != as_points:
                return replace(shares, divisor=1 if as_shares < as_points else 0.01)
        unit = "" if shared in ("%", *MULTIPLES, *CLOCKS) else shared
    if unit == "%" and rule.usual and read_numbers(cells, conventions).unit != "%":
        bare = _Numbers(conventions, "", rule.marks)
        values, off_scale = bare.read(cells), rule.usual.off_scale
        if not np.isnan(values).all():
            return replace(bare, divisor=100 if off_scale(values / 100) < off_scale(values) else 1)
    return _Numbers(conventions, unit, rule.marks)


def _dates(name: str, rule: DateRule, cells: Cells, told: str | None) -> _Dates:
    form = told or rule.format
    if not told and (unread := read_dates(cells, form, rule.na_values).dirty.sum()):
        other = find_dates(cells, None, rule.na_values, insist=True)
        if other and other.dirty.sum() < unread:
            if other.rival and unread > filled(cells).sum() / 2:
                raise unclear_dates(name)
            form = form if other.rival else other.format
    return _Dates(form, rule.na_values, rule.zone, rule.in_utc)


def unclear_dates(column: str) -> InputError:
    return InputError(
        say(
            "The dates in '{column}' may have the day or the month first. Set --date-format, such "
            "as %d/%m/%Y.",
            column=column,
        )
    )


def _with_new_marks(
    saved: Mapping[str, NumberRule], rules: Mapping[str, Any], some: Block
) -> dict[str, Rule]:
    read = {name: replace(rules[name], divisor=1).read(some[name]) for name in saved}
    known = {m for n, rule in saved.items() for m in (*rule.marks, *rule.new_marks(n, read[n]))}
    return {
        name: replace(rules[name], marks=(*rule.marks, *rule.new_marks(name, read[name], known)))
        for name, rule in (saved.items() if known else ())
    }
