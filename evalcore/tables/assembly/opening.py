"""A spec's tables are opened, and its columns sorted into the target, features and the rest."""

from dataclasses import dataclass

import pandas as pd
import pyarrow as pa

from evalcore.core.errors import InputError
from evalcore.core.messages import say
from evalcore.core.seam.reading import Clues
from evalcore.core.sparse_rows import MATRIX, packed_width
from evalcore.core.wording import quoted
from evalcore.tables.assembly.draft import Draft
from evalcore.tables.cells.frames import Frames, stacked
from evalcore.tables.cells.table import Table, column_named, columns_meant, match_name
from evalcore.tables.files.reading import read_table
from evalcore.tables.options import TableOptions


@dataclass(frozen=True, eq=False)
class Opened:
    draft: Draft  # of the table, with the rows of `test_data` after its own
    reference: Draft | None
    candidates: list[str]  # the columns that may be features
    listed: set[str]  # those that `features` names
    frames: list[tuple[pd.DataFrame, list[str]]]  # with our names; none, if any part is a file

    def in_frames(self, wanted: list[str]) -> pd.DataFrame:
        """These columns, as the user's frames hold them."""
        parts = []
        for frame, names in self.frames:
            known = dict.fromkeys(names)
            places = pd.Index(names).get_indexer([match_name(name, known) for name in wanted])
            parts.append(frame.iloc[:, places])
        return stacked(parts)

    @property
    def target_in_frames(self) -> pd.Series | None:
        target = self.draft.target
        if not (self.frames and all(match_name(target, names) for _, names in self.frames)):
            return None
        return self.in_frames([target]).iloc[:, 0]


def open_tables(options: TableOptions, frames: Frames, clues: Clues, table: Table | None) -> Opened:
    table = table or read_table(options, options.targets[0], frames.data)
    table.has_header &= frames.container not in ("array", "sparse", "vector")
    given = [(frames.data, list(table.columns))]
    reference = _reference(options, frames)
    targets = _targets(table, options, reference, clues)
    options = options.model_copy(update={"target": targets}) if targets[1:] else options
    table.types = {table.find(name): own for name, own in options.types.items()}
    if packed_width(frames.data):
        table.types[MATRIX] = "text"  # its rows are read as their hashes
    listed, unwanted = set(map(table.find, options.features)), set(map(table.find, options.drop))
    for target in (name for name in targets if name in listed | unwanted):
        raise InputError(
            say("'{name}' is the target. Take it out of --features.", name=target)
            if target in listed
            else say("'{name}' is the target. Take it out of --drop.", name=target)
        )
    steering = {table.find(name) for name in (*options.roles.values(), options.weight) if name}
    candidates = [
        name
        for name in table.columns
        if name not in targets and name not in unwanted and (name in listed or not listed)
        if name in listed or name not in steering
    ]
    if options.test_data:
        test = read_table(_of(options.test_data, options), options.targets[0], frames.test)
        given.append((frames.test, list(test.columns)))
        lacking = table.append(test)
        needed = {*steering, *candidates} | set(map(table.find, options.named_columns())) - unwanted
        _refuse_lacking([name for name in lacking if name in needed], test, table)
    draft = Draft(table, options, targets)
    for name in table.columns.keys() - {*targets, *candidates}:
        why = say("listed in drop") if name in unwanted else say("not in features")
        draft.notes.dropped[name] = why
    whole = [(frame, names) for frame, names in given if frame is not None]
    return Opened(draft, reference, candidates, listed, whole if len(whole) == len(given) else [])


def _of(location: str, options: TableOptions) -> TableOptions:
    return options.model_copy(update={"data": location, "query": None})


def _reference(options: TableOptions, frames: Frames) -> Draft | None:
    if not options.reference_data:
        return None
    own = _of(options.reference_data, options)
    table = read_table(own, options.targets[0], frames.reference)
    wanted = _wanted(options, list(table.columns))
    found = [twin for name in wanted if (twin := match_name(name, table.columns))]
    return Draft(table, own, found if len(found) == len(wanted) else [])


def _wanted(options: TableOptions, names: list[str]) -> list[str]:
    given = options.target
    return columns_meant(given, names) if isinstance(given, str) else given


def _targets(
    table: Table, options: TableOptions, reference: Draft | None, clues: Clues
) -> list[str]:
    """Tonight's table may lack it, where the reference or a saved model knows the name."""
    known = [name for own in clues.fitted_targets for name in own.columns or [own.name]]
    known += reference.targets if reference else ()
    wanted, names = _wanted(options, [*table.columns, *known]), list(table.columns)
    if not clues.trains and all(n in known and not column_named(n, names) for n in wanted):
        table.columns |= dict.fromkeys(
            wanted, pa.chunked_array([pa.nulls(len(table), pa.string())])
        )
    found = [*map(table.find, wanted)]
    for name in (name for name in found if found.count(name) > 1):
        raise InputError(say("`target` names '{name}' twice. Name each column once.", name=name))
    return found


def _refuse_lacking(columns: list[str], test: Table, table: Table) -> None:
    if columns:
        raise InputError(
            say(
                "{test} lacks {columns}. Test rows need the same columns as {table}, the target "
                "included; leave others out with --drop.",
                test=test.name,
                columns=quoted(columns),
                table=table.name,
            )
        )
