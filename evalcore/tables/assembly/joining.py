"""A model's predictions may stand in a file of their own. Its columns join the table on `id`."""

import itertools
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pyarrow as pa

from evalcore.core.messages import say
from evalcore.core.seam.reading import Clues, GivenColumns
from evalcore.tables.assembly.draft import Draft
from evalcore.tables.assembly.matching import matching_rows
from evalcore.tables.cells.arrays import loose_key
from evalcore.tables.cells.table import Table, column_named
from evalcore.tables.columns.source import find_conventions
from evalcore.tables.files.reading import read_table
from evalcore.tables.options import FileOptions


class _JoinedFile(FileOptions):
    named: list[str]  # as the table's, so that its ids are read alike and may be a stored index

    def named_columns(self) -> list[str]:
        return self.named


def join_files(draft: Draft, clues: Clues) -> Clues:
    """The columns come in as "FILE:COLUMN", and the clues then name them so."""
    logged, models_in = dict(clues.logged), defaultdict[str, list[str]](list)
    for model, given in logged.items():
        if file := getattr(given.entry, "file", None):
            models_in[file].append(model)
    for file, models in models_in.items():
        other = _opened(file, draft)
        names = (f"{other.table.name}{f' ({n})' * (n > 1)}:" for n in itertools.count(1))
        prefix = next(p for p in names if not any(c.startswith(p) for c in draft.table.columns))
        written = (name for model in models for name in _written(logged[model]))
        columns = dict.fromkeys(own for name in written for own in _meant(other.table, name))
        _join(draft, other, list(columns), prefix)
        logged |= {model: _renamed(logged[model], other.table, prefix) for model in models}
    return replace(clues, logged=logged)


def _opened(file: str, draft: Draft) -> Draft:
    """Another program wrote it, so how the table is laid out says nothing of it."""
    options = draft.options
    table = read_table(_JoinedFile(data=file, named=options.named_columns()), options.id)
    conventions = find_conventions(table, options.model_copy(update={"decimal": None}))
    return Draft(table, options, (), conventions if conventions.decimal else None)


def _beside(given: GivenColumns) -> dict[str, str]:
    """The entry's other keys that name columns, such as `low`."""
    own = (pair for pair in given.entry or () if pair[0] not in ("column", "holds", "file"))
    return {key: value for key, value in own if isinstance(value, str)}


def _written(given: GivenColumns) -> list[str]:
    return [*given.names, *_beside(given).values()]


def _meant(table: Table, written: str) -> list[str]:
    """A column, or all that start so."""
    if found := column_named(written, list(table.columns)):
        return [found]
    starting = [n for n in table.columns if loose_key(n[: len(written)]) == loose_key(written)]
    return starting or [table.find(written)]


def _renamed(given: GivenColumns, table: Table, prefix: str) -> GivenColumns:
    def joined(name: str) -> str:
        return prefix + (column_named(name, list(table.columns)) or name)

    assert given.entry
    entry = given.entry.model_copy(update={k: joined(v) for k, v in _beside(given).items()})
    return replace(given, names=tuple(map(joined, given.names)), entry=entry)


def _join(draft: Draft, other: Draft, columns: list[str], prefix: str) -> None:
    table, file = draft.table, other.table
    rows = matching_rows(draft, other, columns)
    # What is said of a cell must point to its own file and line.
    origin = replace(file, columns={}, places=file.places[rows], appended=(0, file.name))
    for name in columns:
        table.columns[prefix + name] = file.columns[name].take(pa.array(rows, mask=rows < 0))
        table.joined[prefix + name] = origin, other.conventions
    for repair in file.notes.repairs:
        message = say("In {file}: {note}", file=file.name, note=repair.message)
        draft.notes.repair(repair.code, None, repair.count, message)
    draft.notes.decide(
        say(
            "{file} is joined on '{id}', and has a line for {found:,} of the {rows:,} rows.",
            file=file.name,
            id=table.find(str(draft.options.id)),
            found=int(np.count_nonzero(rows >= 0)),
            rows=len(table),
        )
    )
