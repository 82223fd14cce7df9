"""Which line of another file belongs to each row, by ids as different programs save them."""

import logging
import re
from decimal import Decimal

import numpy as np
import pandas as pd

from evalcore.core.arrays import Array
from evalcore.core.errors import InputError
from evalcore.core.messages import Message, say, say_counted
from evalcore.core.seam.declaring import declared_keys
from evalcore.core.wording import quoted
from evalcore.tables.assembly.draft import Draft
from evalcore.tables.cells.arrays import as_text, loose_key
from evalcore.tables.cells.notes import excerpt
from evalcore.tables.cells.table import match_name
from evalcore.tables.columns.roles import read_names

log = logging.getLogger(__name__)
_WHOLE_NUMBER = re.compile(r"[-+]?\d{1,40}|\d(\.\d+)?e\+\d\d")  # R saves 100000 as 1e+05
_MOMENT = re.compile(r"(\d{4}-\d\d-\d\d)[t ](\d\d:\d\d)(:\d\d)?(?:\.0+)?(?:z|\+00:?00)?")
_APART = " / "  # between the parts of an id


def matching_rows(draft: Draft, other: Draft, columns: list[str]) -> Array:
    """For each row of the table, a row of the other, or -1. `columns` hold its predictions."""
    keys = _keys(draft, other)
    ours, theirs = _ids(draft, keys), _ids(other, keys)
    _refuse_repeated_rows(draft, other, keys[0], ours)
    row_of = _rows_named(ours, theirs)
    if (row_of < 0).all():
        raise _nothing_in_common(draft, other, keys[0], ours, theirs)
    if respelled := int((ours.to_numpy()[row_of] != theirs.to_numpy())[row_of >= 0].sum()):
        message = say_counted(
            "{n:,} id of {file} was matched without regard to leading zeros, notation or case.",
            "{n:,} ids of {file} were matched without regard to leading zeros, notation or case.",
            respelled,
            file=other.table.name,
        )
        draft.notes.repair("respelled_ids", keys[0], respelled, message)
    _check_repeated_lines(draft, other, keys[0], row_of, columns)
    _tell_of_unknown(draft, other, keys[0], theirs, row_of < 0)
    lines, known = np.full(len(ours), -1), np.flatnonzero(row_of >= 0)[::-1]
    lines[row_of[known]] = known
    return lines


def _keys(draft: Draft, other: Draft) -> list[str]:
    """`id`; and where that repeats, what tells its rows apart in both files, such as the time."""
    options, table = draft.options, draft.table
    other.table.find(first := table.find(str(options.id)))
    if not _ids(draft, [first]).dropna().duplicated().any():
        return [first]
    of_kinds = (getattr(options, key) for keys in declared_keys() for key in keys.naming_columns)
    written = (*of_kinds, options.group, options.time, *options.series)
    names = (table.find(name) for name in written if name and isinstance(name, str))
    return [*dict.fromkeys([first, *(n for n in names if match_name(n, other.table.columns))])]


def _ids(draft: Draft, keys: list[str]) -> pd.Series:
    first, *others = (
        pd.Series(read_names(draft.source(draft.table.find(key))), dtype="str") for key in keys
    )
    return first.str.cat(others, _APART) if others else first


def _rows_named(ours: pd.Series, theirs: pd.Series) -> Array:
    """Exactly, or else loosely where that leaves no doubt."""
    known = ours.dropna()
    row_of = np.append(known.index, -1)[pd.Index(known).get_indexer(theirs)]
    if len(left := theirs[(row_of < 0)].dropna()):
        loose = known.map(_loosely).drop_duplicates(keep=False)
        loose = loose[~loose.index.isin(row_of)]
        found = pd.Index(loose).get_indexer(left.map(_loosely))
        row_of[left.index] = np.append(loose.index, -1)[found]
    return row_of


def _loosely(text: str) -> str:
    return _APART.join(map(_in_one_notation, loose_key(text).split(_APART)))


def _in_one_notation(part: str) -> str:
    if moment := _MOMENT.fullmatch(part):  # as a typed date is spelled, with no time at midnight
        return f"{moment[1]} {moment[2]}{moment[3] or ':00'}".removesuffix(" 00:00:00")
    return f"{Decimal(part):f}".lstrip("+") if _WHOLE_NUMBER.fullmatch(part) else part


def _refuse_repeated_rows(draft: Draft, other: Draft, key: str, ours: pd.Series) -> None:
    if (repeated := (ours.duplicated(keep=False) & ours.notna()).to_numpy()).any():
        raise draft.source(key).refusal(
            repeated,
            lambda cells: say(
                "{file} cannot be joined, as '{id}' repeats in {table}: {cells}. Give each row an "
                "id of its own.",
                file=other.table.name,
                id=key,
                table=draft.table.name,
                cells=cells,
            ),
        )


def _nothing_in_common(
    draft: Draft, other: Draft, key: str, ours: pd.Series, theirs: pd.Series
) -> InputError:
    names = {"id": key, "file": other.table.name, "table": draft.table.name}
    shown = say(
        "No '{id}' of {file} is in {table}: it has {theirs}, and the table has {ours}. Check that "
        "both are of the same rows, and write their ids alike.",
        theirs=_named(theirs.head(3)),
        ours=_named(ours.head(3)),
        **names,
    )
    return InputError(shown, mailed=say("No '{id}' of {file} is in {table}.", **names))


def _check_repeated_lines(
    draft: Draft, other: Draft, key: str, row_of: Array, columns: list[str]
) -> None:
    """A line that is there twice does no harm. Of two answers, neither can be chosen."""
    repeated = pd.Index(row_of).duplicated(keep=False) & (row_of >= 0)
    if not len(lines := np.flatnonzero(repeated)):
        return
    source, file = other.source(other.table.find(key)), other.table.name
    cells = [as_text(other.table.columns[name].take(lines)).to_pylist() for name in columns]
    answers = pd.DataFrame([*zip(row_of[lines], *cells, strict=True)]).drop_duplicates()[0]
    if len(differing := answers[answers.duplicated()]):
        raise source.refusal(
            np.isin(row_of, differing),
            lambda cells: say(
                "{file} has different predictions for the same '{id}': {cells}. Keep one line for "
                "each.",
                file=file,
                id=key,
                cells=cells,
            ),
        )
    message = say(
        "{file} repeats an id with the same prediction, which counts once: {cells}.",
        file=file,
        cells=source.cite(repeated),
    )
    draft.notes.repair("repeated_ids", key, len(lines) - len(answers), message)
    ids = _named(_ids(other, [key])[repeated])
    log.warning(say("{file} repeats {ids}.", file=file, ids=ids))


def _tell_of_unknown(draft: Draft, other: Draft, key: str, ids: pd.Series, unknown: Array) -> None:
    """The report gives their lines, and only the terminal their cells."""
    if not unknown.any():
        return
    names = {"file": other.table.name, "table": draft.table.name}
    message = say_counted(
        "{n:,} line of {file} has an id that is not in {table}, and is not scored: {cells}.",
        "{n:,} lines of {file} have an id that is not in {table}, and are not scored: {cells}.",
        int(unknown.sum()),
        cells=other.source(other.table.find(key)).cite(unknown),
        **names,
    )
    remedy = say("Check that both files are of the same rows, and write their ids alike.")
    draft.notes.warn("unknown_ids", key, message, remedy)
    log.warning(say("{table} lacks these ids of {file}: {ids}.", ids=_named(ids[unknown]), **names))


def _named(ids: pd.Series) -> Message:
    return quoted(map(excerpt, ids.fillna("").unique()))
