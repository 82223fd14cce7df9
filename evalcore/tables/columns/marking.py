"""Marks for missing are read as missing, in the target and the features, and the user is told."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from evalcore.core.arrays import Array
from evalcore.core.errors import InputError
from evalcore.core.marked import as_missing, holding
from evalcore.core.messages import say
from evalcore.core.wording import n_cells, n_rows, quoted
from evalcore.tables.cells.notes import Notes
from evalcore.tables.columns.conform import NumberRule
from evalcore.tables.columns.features import Feature
from evalcore.tables.columns.marks import (
    Certainty,
    find_marks,
    has_the_digits,
    spell_mark,
    stands_out,
)
from evalcore.tables.columns.source import Source, as_numbers

_COLUMNS_ASKED, _ROWS_ASKED = 100, 20_000


def read_marks(features: dict[str, Feature], notes: Notes) -> None:
    """In place. A mark of one column is also one in any other where it would stand out."""
    rules = {n: f.rule for n, f in features.items() if isinstance(f.rule, NumberRule)}
    own = {n: find_marks(n, features[n].values, rule.conventions.real) for n, rule in rules.items()}
    known = sorted({mark for marks in own.values() for mark in marks})
    columns = defaultdict(list)
    for name, rule in rules.items():
        values = features[name].values
        if not (marks := [m for m in known if m in own[name] or stands_out(name, values, m)]):
            continue
        # The rule keeps a mark that only new rows may hold.
        rule = replace(rule, marks=tuple(marks))
        features[name] = replace(features[name], values=as_missing(values, marks), rule=rule)
        for mark in marks:
            if amount := int(holding(values, mark).sum()):
                columns[mark].append(name)
                _count_repair(notes, name, mark, amount)
    for mark, names in columns.items():
        notes.decide(
            say(
                "In {names}, {mark} is read as missing, and models still see which cells had it. "
                "If it is a real value, set --keep-values={mark}.",
                names=quoted(names),
                mark=spell_mark(mark),
            )
        )


def target_marks(source: Source) -> list[float]:
    """Those that are sure enough to leave rows out for. The user is asked about the others."""
    name, values = source.name, _quiet_numbers(source)
    if not np.isfinite(values).any():
        return []
    real, sure = source.conventions.real, []
    own = find_marks(name, values, real)
    ends = {float(np.nanmin(values)), float(np.nanmax(values))} - real
    odd = {end for end in ends if has_the_digits(end) and stands_out(name, values, end)}
    elsewhere = list(_marks_of_other_columns(source)) if own or odd else []
    for mark in sorted({*own, *odd}):
        amount, text = int(holding(values, mark).sum()), spell_mark(mark)
        support = sum(marks.get(mark, 0) for marks in elsewhere)
        if own.get(mark) == Certainty.SURE or support >= Certainty.SURE:
            sure.append(mark)
            _count_repair(source.notes, name, mark, amount)
            source.notes.decide(
                say(
                    "In the target '{name}', {text} is read as missing, so those rows are not "
                    "scored. If it is a real value, set --keep-values={text}.",
                    name=name,
                    text=text,
                )
            )
        elif mark in own:
            source.notes.warn(
                "sentinel_values",
                name,
                say(
                    "The target '{name}' is {text} in {rows}, apart from all its other values. "
                    "That may be a mark for missing, but it was taken for a real value.",
                    name=name,
                    text=text,
                    rows=n_rows(amount),
                ),
                say(
                    "If it means missing, set --na-values={text}. If it is real, set "
                    "--keep-values={text}.",
                    text=text,
                ),
                "serious",
            )
    return sure


def _marks_of_other_columns(source: Source) -> Iterator[dict[float, Certainty]]:
    step = max(1, len(source.table) // _ROWS_ASKED)
    rows = np.arange(0, len(source.table), step)
    for name in [name for name in source.table.columns if name != source.name][:_COLUMNS_ASKED]:
        other = replace(source, name=name, cells=source.table.columns[name], rows=rows)
        if not other.is_nested and name not in source.table.categorical:
            yield find_marks(name, _quiet_numbers(replace(other, cells=other.cells.take(rows))))


def _quiet_numbers(source: Source) -> Array:
    with suppress(InputError):  # which reading the column in earnest will raise
        if numbers := as_numbers(source.quietly()):
            return numbers.finite()
    return np.empty(0)


def _count_repair(notes: Notes, name: str, mark: float, amount: int) -> None:
    message = say(
        "{cells} of '{name}' held {mark} and became missing.",
        cells=n_cells(amount),
        name=name,
        mark=spell_mark(mark),
    )
    notes.repair("missing_marks", name, amount, message)
