"""Two tables' columns, read so that equal values are equal however each table typed them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from evalcore.core.dataset import ColumnType
from evalcore.core.marked import holding
from evalcore.core.messages import Message, say
from evalcore.tables.assembly.as_written import feature_or_none
from evalcore.tables.assembly.draft import Draft
from evalcore.tables.cells.arrays import filled
from evalcore.tables.cells.levels import NO, YES, level_key
from evalcore.tables.cells.numbers import MULTIPLIED
from evalcore.tables.cells.table import match_name
from evalcore.tables.columns.conform import LevelRule, NumberRule, Rule
from evalcore.tables.columns.features import ColumnRequest
from evalcore.tables.columns.marks import find_marks, stands_out
from evalcore.tables.columns.source import Source
from evalcore.tables.options import TableOptions


@dataclass(frozen=True)
class Form:
    """The category that stands for a filled cell whose value cannot be compared."""

    change: Message | None = None  # in how it is written, since the reference


def compared_columns(
    whole: Draft, reference: Draft | None, names: Sequence[str], types: Mapping[str, ColumnType]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Of the table, and of the reference. A column that the table has lost is in the second alone.

    With no reference, the table is its own.
    """
    earlier, now, before = reference or whole, {}, {}
    for name in names:
        if twin := match_name(name, earlier.table.columns):
            sources = earlier.source(twin), whole.source(name)
            request = ColumnRequest(types.get(name), name in types)
            if not any(source.is_nested for source in sources):
                before[name], now[name] = _alike(sources[0], sources[1], request)
    _read_marks_alike(before, now, whole)
    before |= {source.name: _presence(source) for source in _lost(whole, earlier)}
    return (
        pd.DataFrame(now, pd.RangeIndex(len(whole.rows))),
        pd.DataFrame(before, pd.RangeIndex(len(earlier.rows))),
    )


def _read_marks_alike(before: dict[str, Any], now: dict[str, Any], whole: Draft) -> None:
    """In place. A blank, -999 and -9999 all say the same."""
    numeric = [name for name in now if isinstance(now[name], np.ndarray)]
    real = whole.conventions.real
    own = {n: {*find_marks(n, before[n], real), *find_marks(n, now[n], real)} for n in numeric}
    for name in numeric:
        both = np.concatenate([before[name], now[name]])
        own[name] |= set(find_marks(name, both, real))
        for mark in set().union(*own.values()):
            if mark in own[name] or stands_out(name, both, mark):
                for columns in (before, now):
                    columns[name] = np.where(holding(columns[name], mark), np.nan, columns[name])


def _lost(whole: Draft, reference: Draft) -> list[Source]:
    """Not one that `features` leaves out anyway, nor one that is empty or numbers the rows."""
    if isinstance(whole.options, TableOptions) and whole.options.features:
        return []
    names = (name for name in reference.table.columns if not match_name(name, whole.table.columns))
    sources = (reference.source(name) for name in names if name not in reference.targets)
    return [own for own in sources if feature_or_none(own, ColumnRequest()) and _has_values(own)]


def _alike(before: Source, now: Source, request: ColumnRequest) -> tuple[Any, Any]:
    old = _rule(before, request)
    # Tonight's few rows may look like an identifier, where the reference shows that they are none.
    new = old if now is before else _rule(now, ColumnRequest(request.kind, listed=bool(old)))
    if not _has_values(before):
        old = new
    if isinstance(old, LevelRule):
        return old.read(before.cells), old.read(now.cells)
    if not isinstance(old, NumberRule):  # dates always move on, as do texts and identifiers
        return _presence(before), _presence(now)
    numbers = old.read(before.cells)
    if isinstance(new, NumberRule) and len({_unit(old), _unit(new)} - {""}) < 2:
        return numbers, new.read(now.cells)
    if isinstance(new, LevelRule) and {*map(level_key, new.levels)} <= YES | NO:
        flags = new.read(now.cells)
        meant = [float(level_key(level) in YES) for level in flags.categories]
        return numbers, np.array([*meant, np.nan])[flags.codes]
    others = old.read(now.cells)
    if isinstance(new, NumberRule):
        change = say("the unit changed from '{old}' to '{new}'", old=_unit(old), new=_unit(new))
    elif np.isfinite(others).any() or not _has_values(now):
        return numbers, others
    else:
        change = say("it held numbers, and now holds none")
    changed = np.where(filled(now.text), np.isnan(others), -1)
    return _presence(before), pd.Categorical.from_codes(changed, pd.Index([Form(), Form(change)]))


def _unit(rule: NumberRule) -> str:
    """$5K is read as 5,000 dollars."""
    return rule.unit.removeprefix(MULTIPLIED)


def _rule(source: Source, request: ColumnRequest) -> Rule | None:
    feature = feature_or_none(source, request)
    return feature.rule if feature else None


def _has_values(source: Source) -> bool:
    return source.text.null_count < len(source.cells)


def _presence(source: Source) -> pd.Categorical:
    return pd.Categorical.from_codes(filled(source.text).astype(int) - 1, pd.Index([Form()]))
