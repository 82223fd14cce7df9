"""One column's cells, and whether they are numbers or prose. For dates, see `dated`."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from evalcore.core.arrays import Array
from evalcore.core.dataset import ColumnType
from evalcore.core.disclosure import FEWEST_TO_SHOW
from evalcore.core.errors import InputError
from evalcore.core.messages import Message, say, say_counted
from evalcore.core.wording import commas, n_cells, quoted
from evalcore.tables.cells.arrays import (
    DOUBTFUL,
    MISSING,
    Cells,
    as_text,
    is_date,
    is_number,
    is_text,
    matches,
    sample,
)
from evalcore.tables.cells.levels import as_number
from evalcore.tables.cells.notes import Notes, excerpt
from evalcore.tables.cells.numbers import (
    EITHER_WAY,
    MULTIPLES,
    MULTIPLIED,
    Conventions,
    Numbers,
    are_whole,
    decimal_marks,
    plain_numbers,
    read_numbers,
    resembles_number,
)
from evalcore.tables.cells.table import Table
from evalcore.tables.options import RoleOptions


def find_conventions(table: Table, options: RoleOptions) -> Conventions:
    votes: Counter[str] = Counter()
    gaps: set[str] = set()
    multiples = False
    for cells in [cells[:5000] for cells in table.columns.values() if is_text(cells)][:100]:
        some = sample(cells, 30)
        if sum(map(resembles_number, some)) > 0.8 * len(some):
            votes.update(decimal_marks(some))
            text = as_text(cells)
            gaps.update(text.filter(pc.is_in(text, pa.array(DOUBTFUL))).unique().to_pylist())
            if any(cell[-1] in MULTIPLES for cell in some):
                multiples |= read_numbers(text, Conventions()).unit.startswith(MULTIPLIED)
    decimal: str | None = "."
    if options.decimal:
        decimal = "," if options.decimal == "comma" else "."
    elif votes[","] > votes["."]:
        decimal = ","
        table.notes.decide(say("Numbers have a decimal comma. Override with --decimal point."))
    elif not votes and table.separator == ";":
        decimal = None
    return Conventions(
        decimal,
        bool(options.decimal),
        options.date_format,
        frozenset(options.na_values),
        frozenset(gaps),
        frozenset(map(_kept_number, options.keep_values)),
        multiples,
        options.show_rows,
    )


def _kept_number(text: str) -> float:
    if (number := as_number(text)) is None:
        raise InputError(
            say("--keep-values takes numbers, such as -999, and '{text}' is none.", text=text)
        )
    return number


@dataclass(frozen=True)
class Source:
    """Some rows of one column, with what is needed to read them and to tell of it."""

    name: str
    cells: Cells
    rows: Array  # positions in the table
    table: Table
    conventions: Conventions
    notes: Notes

    @property
    def text(self) -> Cells:
        return as_text(self.cells, MISSING | self.conventions.na_values)

    @property
    def is_nested(self) -> bool:
        return not (is_text(self.cells) or is_number(self.cells) or is_date(self.cells))

    def cite(self, mask: Array) -> Message:
        """Where the cells are, and such of them as a report may hold."""
        at = np.flatnonzero(mask)
        texts = Counter(as_text(self.cells.take(at[:5000]), ()).to_pylist())
        fewest = 1 if self.conventions.show_rows else FEWEST_TO_SHOW
        examples = [excerpt(text or "") for text, amount in texts.items() if amount >= fewest]
        place = self.table.where(self.rows[at])
        if examples:
            return say("{cells} at {place}", cells=quoted(examples[:3]), place=place)
        return say_counted("the cell at {place}", "the cells at {place}", len(at), place=place)

    def refusal(self, mask: Array, message: Callable[[Message], Message]) -> InputError:
        """Whoever ran it sees the cells. `message` is given their citation."""
        openly = replace(self, conventions=replace(self.conventions, show_rows=True))
        return InputError(message(openly.cite(mask)), mailed=message(self.cite(mask)))

    def quietly(self) -> "Source":
        """For a look at the column that leaves no notes."""
        return replace(self, notes=Notes())

    def override(self, kind: ColumnType) -> str:
        return f"types: {{{self.name}: {kind}}}"


def as_numbers(source: Source, insist: bool = False) -> Numbers | None:
    """The column as numbers, unless it holds words or codes."""
    cells = source.cells
    if is_date(cells) or source.is_nested:
        return None
    numbers = plain_numbers(cells, source.conventions)
    if numbers is None:
        some = [text for text in sample(cells) if text not in source.conventions.na_values]
        if not insist and sum(map(resembles_number, some)) < max(1, 0.3 * len(some)):
            return None
        numbers = read_numbers(cells, source.conventions)
    if not insist and (_are_codes(source, numbers) or not _mostly_numbers(source, numbers)):
        return None
    if numbers.decimal is None and (doubtful := matches(source.text, EITHER_WAY)).any():
        raise source.refusal(
            doubtful,
            lambda cells: say(
                "In '{column}', the mark in {cells} may set off decimals or thousands. Set "
                "--decimal point or --decimal comma.",
                column=source.name,
                cells=cells,
            ),
        )
    return numbers


def _are_codes(source: Source, numbers: Numbers) -> bool:
    if not is_text(source.cells) or numbers.respelled or not are_whole(numbers.values):
        return False
    cells = source.cells
    suspects = pc.and_(pc.less(cells, "1"), pc.greater(pc.binary_length(cells), 1))
    if matches(cells.filter(suspects), r"^\s*0\d+\s*$").any():
        why = say("leading zeros")
    elif np.any(numbers.values > 2**53) and matches(cells, r"^\s*\d{17,}\s*$").any():
        why = say("too many digits for a number")
    else:
        return False
    source.notes.decide(
        say(
            "'{column}' holds codes ({why}). Override with {setting}.",
            column=source.name,
            why=why,
            setting=source.override("numeric"),
        )
    )
    return True


def _mostly_numbers(source: Source, numbers: Numbers) -> bool:
    """Among 0, 1 and 2, a frequent '3+' is a level. Among measurements, a word is dirt."""
    dirty = int(numbers.dirty.sum())
    if not dirty:
        return True
    good = numbers.values[~np.isnan(numbers.values)]
    if dirty <= max(1, len(good) / 100) and len(good) >= 2 * dirty:
        return True
    if len(pd.unique(good)) <= 10 and are_whole(good):
        return False
    words = pc.count_distinct(source.cells.filter(numbers.dirty)).as_py()
    if dirty <= len(good) / 4 or (words <= 3 and len(pd.unique(good)) > 20):
        return True
    amount = say_counted("{n:,} number", "{n:,} numbers", len(good))
    others = say_counted("{n:,} other cell", "{n:,} other cells", dirty)
    source.notes.warn(
        "mixed_column",
        source.name,
        say(
            "'{column}' mixes {amount} with {others}, such as {cells}, so it was not read as "
            "numbers.",
            column=source.name,
            amount=amount,
            others=others,
            cells=source.cite(numbers.dirty),
        ),
        say("If it is a measurement, set {setting}.", setting=source.override("numeric")),
    )
    return False


def report_numbers(source: Source, numbers: Numbers) -> None:
    amount = numbers.respelled
    message = say_counted(
        "{n:,} formatted number of '{column}' read {how}.",
        "{n:,} formatted numbers of '{column}' read {how}.",
        amount,
        column=source.name,
        how=_how_read(numbers),
    )
    source.notes.repair("number_format", source.name, amount, message)
    report_dirty(source, numbers.dirty, say("a number"))


def _how_read(numbers: Numbers) -> Message:
    clocks = {"h:m:s": say("as seconds"), "m:s": say("in the unit after their colon")}
    if numbers.unit in clocks:
        return clocks[numbers.unit]
    mark = say("with a decimal comma") if numbers.decimal == "," else say("with a decimal point")
    if numbers.unit.startswith(MULTIPLIED):
        return commas([mark, say("with thousands and millions such as K and M multiplied out")])
    if numbers.unit == "%":
        return commas([mark, say("as fractions")])
    return commas([mark, say("without '{unit}'", unit=numbers.unit)]) if numbers.unit else mark


def report_dirty(source: Source, dirty: Array, wanted: Message) -> None:
    if amount := int(dirty.sum()):
        message = say(
            "{cells} of '{column}' could not be read as {wanted} and became missing: {cited}.",
            cells=n_cells(amount),
            column=source.name,
            wanted=wanted,
            cited=source.cite(dirty),
        )
        source.notes.repair("dirty_cells", source.name, amount, message)
        remedy = say("Correct them, or list marks that mean missing in --na-values.")
        source.notes.warn("dirty_cells", source.name, message, remedy)


def is_prose(text: Cells) -> bool:
    some = sample(text)
    if len(some) < 5:
        return False
    # A Chinese word is about two characters long.
    words = np.mean([len(s.split()) + len(re.findall("[\u3040-\u9fff]", s)) / 2.5 for s in some])
    variety = len(set(some)) / len(some)
    return bool((words >= 3 and variety > 0.9) or (words >= 4 and len(set(some)) > 30))


def with_decimal_fixed(conventions: Conventions, numbers: Numbers) -> Conventions:
    """The conventions by which more rows of this column are to be read."""
    return replace(conventions, decimal=numbers.decimal or ".", decimal_is_set=True)
