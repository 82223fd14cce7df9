"""A table before its columns have kinds."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa

from evalcore.core.arrays import Array
from evalcore.core.dataset import ColumnType
from evalcore.core.errors import InputError, suggest
from evalcore.core.messages import Message, say, say_counted
from evalcore.core.options import split_commas
from evalcore.core.wording import listing
from evalcore.tables.cells.arrays import SPACES, Cells, from_values, joined, loose_key
from evalcore.tables.cells.limits import check_shape
from evalcore.tables.cells.notes import Notes, excerpt
from evalcore.tables.cells.numbers import Conventions

Unit = Literal["row", "line", "record", "position"]
_PLACES: dict[Unit, Callable[[int, Message], Message]] = {
    "row": lambda n, at: say_counted("row {at}", "rows {at}", n, at=at),
    "line": lambda n, at: say_counted("line {at}", "lines {at}", n, at=at),
    "record": lambda n, at: say_counted("record {at}", "records {at}", n, at=at),
    "position": lambda n, at: say_counted("position {at}", "positions {at}", n, at=at),
}


@dataclass
class Table:
    name: str
    columns: dict[str, Cells]
    places: Array  # where the user finds each row
    unit: Unit = "row"  # what `places` counts
    notes: Notes = field(default_factory=Notes)
    categorical: set[str] = field(default_factory=set)  # declared so by the format
    levels: dict[str, pd.CategoricalDtype] = field(default_factory=dict)  # in its declared order
    types: dict[str, ColumnType] = field(default_factory=dict)  # as the user set them
    separator: str | None = None
    has_header: bool = True
    appended: tuple[int, str] | None = None  # the first row of a second file, and its name
    # For each column from another file: its rows' places there, and how that file is written.
    joined: dict[str, tuple[Table, Conventions]] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.places)

    def where(self, rows: Array) -> Message:
        """Rows as the user would look them up: 'lines 4 and 17'."""
        start, other = self.appended or (len(self), "")
        shown: list[object] = [
            say("{place} of {file}", place=self.places[r], file=other)
            if r >= start
            else self.places[r]
            for r in rows[:5]
        ]
        if len(rows) > 5:
            shown.append(say("{more:,} more", more=len(rows) - 5))
        return _PLACES[self.unit](max(len(rows), 1), listing(shown))

    def find(self, wanted: str) -> str:
        if found := column_named(wanted, list(self.columns)):
            return found
        if not self.has_header:
            hint = say(
                "It seems to have no header, so its columns are column_1 to column_{amount}, or "
                "`last`. If it has one, give its line in --header.",
                amount=len(self.columns),
            )
        elif len(self.columns) == 1 and self.separator:
            only = excerpt(next(iter(self.columns)))
            hint = say(
                "It has the one column '{only}'. Set --separator if that is several.", only=only
            )
        else:
            hint = suggest(wanted, self.columns)
        raise InputError(
            say(
                "Column '{wanted}' is not in {name}. {hint}",
                wanted=wanted,
                name=self.name,
                hint=hint,
            )
        )

    def keep(self, mask: Array) -> None:
        if mask.all():
            return
        kept = int(mask.sum())
        for name, cells in self.columns.items():
            self.columns[name] = cells[:kept] if mask[:kept].all() else cells.filter(mask)
        self.places = self.places[mask]

    def append(self, other: Table) -> list[str]:
        """Add the rows of a second table. Returns the columns that it lacks."""
        lacking = []
        for name, cells in self.columns.items():
            if twin := match_name(name, other.columns):
                more = other.columns.pop(twin)
            else:
                lacking.append(name)
                more = pa.chunked_array([pa.nulls(len(other), cells.type)])
            self.columns[name] = joined([cells, more])
        self.appended = len(self), other.name
        self.places = np.concatenate([self.places, other.places])
        self.notes.add(other.notes)
        self.notes.dropped |= dict.fromkeys(other.columns, say("only in {file}", file=other.name))
        return lacking


def match_name(wanted: str, names: Iterable[str]) -> str | None:
    """The name itself, or else the only one that differs from it in case or spaces."""
    if wanted in names:
        return wanted
    key = loose_key(wanted)
    alike = [name for name in names if loose_key(name) == key]
    return alike[0] if len(alike) == 1 else None


def column_named(wanted: str, names: Sequence[str]) -> str | None:
    ends = {"first": names[0], "last": names[-1]}
    return match_name(wanted, names) or ends.get(loose_key(wanted))


def columns_meant(wanted: str, names: Sequence[str]) -> list[str]:
    """`a,b` is one column if the table has one of that name, or neither of those; else two."""
    parts = split_commas(wanted)
    several = len(parts) > 1 and any(match_name(part, names) for part in parts)
    return parts if several and not match_name(wanted, names) else [wanted]


def clean_names(written: Sequence[object], notes: Notes) -> list[str]:
    """Distinct, trimmed names. Blank and repeated ones are named as pandas names them."""
    # JSON and Python allow half an emoji, and Arrow does not.
    texts = (str(name).encode(errors="replace").decode() for name in written)
    tidy = [
        re.sub(r"\s*[\r\n]\s*", " ", unicodedata.normalize("NFC", name).strip(SPACES))
        or f"Unnamed: {position}"
        for position, name in enumerate(texts)
    ]
    taken = set(tidy)
    copies: dict[str, int] = {}
    names = []
    for name in tidy:
        new = name
        while name in copies and new in taken:
            copies[name] += 1
            new = f"{name}.{copies[name]}"
        if new != name:
            notes.repair(
                "renamed",
                new,
                1,
                say("Another column named '{name}' was renamed '{new}'.", name=name, new=new),
            )
        copies.setdefault(name, 0)
        taken.add(new)
        names.append(new)
    return names


def from_frame(frame: pd.DataFrame, name: str) -> Table:
    check_shape(len(frame), len(frame.columns), name)
    table = Table(name, {}, np.arange(len(frame)), unit="position")
    written = [" ".join(map(str, c)) if isinstance(c, tuple) else c for c in frame.columns]
    for column, (_, values) in zip(clean_names(written, table.notes), frame.items(), strict=True):
        plain = isinstance(values.dtype, np.dtype) and values.dtype.kind in "iuf"
        table.columns[column] = from_values(values.to_numpy() if plain else values)
        arrow_type = getattr(values.dtype, "pyarrow_dtype", None)
        if isinstance(values.dtype, pd.CategoricalDtype) or isinstance(
            arrow_type, pa.DictionaryType
        ):
            table.categorical.add(column)
    return table
