"""Rows and columns that are not data are left out: blanks, repeated headers, totals and notes."""

import re

import numpy as np
import pyarrow.compute as pc

from evalcore.core.messages import say, say_counted
from evalcore.core.wording import n_columns
from evalcore.tables.cells.arrays import (
    SPACES,
    as_text,
    filled,
    is_text,
    looks_like_value,
    loose_key,
    spell,
)
from evalcore.tables.cells.numbers import Conventions, read_numbers
from evalcore.tables.cells.table import Table
from evalcore.tables.files.layout import Row, is_note

_TOTAL = re.compile(
    r"((grand |sub)?totals?|sum|summe|gesamt|average|mean|合 ?计|总 ?计|小计|汇总|平均值?)\W*"
)


def trim(table: Table, header: Row | None) -> None:
    """Leave out the rows that are not data, and the columns with neither a name nor a value."""
    empty = np.ones(len(table), bool)
    # Numbers first: they need no trimming, and leave few rows to look at.
    for cells in sorted(table.columns.values(), key=is_text):
        if empty.any():
            cells = cells if empty.all() else cells.filter(empty)
            empty[empty] = ~filled(as_text(cells, [""]) if is_text(cells) else cells)
    message = say_counted(
        "{n:,} empty row of {file} left out.",
        "{n:,} empty rows of {file} left out.",
        int(empty.sum()),
        file=table.name,
    )
    table.notes.repair("empty_rows", None, empty.sum(), message)
    table.keep(~empty)
    if header:
        _drop_repeated_headers(table, header)
    _drop_footer(table)
    blank = [
        name
        for name, cells in table.columns.items()
        if (name.startswith("Unnamed: ") or not header)
        and not as_text(cells[:20], [""]).drop_null()
        and not as_text(cells, [""]).drop_null()
    ]
    for name in blank:
        del table.columns[name]
    message = say(
        "{columns} of {file} with no name and no values left out.",
        columns=n_columns(len(blank)),
        file=table.name,
    )
    table.notes.repair("empty_columns", None, len(blank), message)


def _drop_repeated_headers(table: Table, header: Row) -> None:
    repeats = np.ones(len(table), bool)
    named = zip(table.columns.values(), header.cells, strict=False)
    for cells, name in sorted(named, key=lambda pair: is_text(pair[0])):
        if name and repeats.any():
            same = is_text(cells) and not all(map(looks_like_value, header.words))
            repeats &= same and pc.equal(as_text(cells, ()), name).fill_null(False).to_numpy()
    if repeats.any():
        message = say(
            "The header comes again at {place}; left out.",
            place=table.where(np.flatnonzero(repeats)),
        )
        table.notes.repair("repeated_header", None, repeats.sum(), message)
        table.keep(~repeats)


def _drop_footer(table: Table) -> None:
    for _ in range(min(20, len(table) - 2)):
        last = [(spell(cells[-1].as_py()) or "").strip(SPACES) for cells in table.columns.values()]
        words = [cell for cell in last if cell]
        if len(words) == 1 and len(last) > 2 and is_note(words[0]):
            code, what = "note_rows", say("a note")
        elif _is_total(table, last):
            code, what = "total_row", say("a row of totals")
        else:
            return
        place = table.where(np.array([len(table) - 1]))
        table.notes.repair(
            code, None, 1, say("Left out {what} at {place}.", what=what, place=place)
        )
        table.keep(np.arange(len(table)) < len(table) - 1)


def names_a_total(cell: str) -> bool:
    return bool(_TOTAL.fullmatch(loose_key(cell)))


def _is_total(table: Table, last: list[str]) -> bool:
    pairs = [
        (cell, cells) for cell, cells in zip(last, table.columns.values(), strict=True) if cell
    ]
    label, labels = pairs[0]
    if labelled := names_a_total(label):
        above = as_text(labels[:-1])
        if pc.any(pc.equal(above, label)).as_py():
            return False
        if len(pairs) < len(last) or looks_like_value(above[0].as_py() or ""):
            return True
    elif len(pairs) == len(last) or len(table) < 10:
        return False

    def adds_up(at: int) -> bool:
        values = read_numbers(pairs[at][1], Conventions()).values
        summed = np.count_nonzero(np.nan_to_num(values[:-1])) > 1
        return bool(summed and np.isclose(np.nansum(values[:-1]), values[-1], rtol=1e-4))

    sums = map(adds_up, range(labelled, len(pairs)))
    return any(sums) if labelled else all(sums)
