"""Cells that a fitted model can make nothing of: new levels, and numbers written otherwise."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any, Literal

import numpy as np
import pandas as pd
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, TargetEncoder

from evalcore.core.marked import holding
from evalcore.core.messages import Message, say
from evalcore.core.wording import n_rows
from evalcore.models.anatomy import parts_of, runs_own_code
from evalcore.tables.cells.arrays import NO_VALUE, as_text, filled, is_text
from evalcore.tables.cells.frames import new_rows
from evalcore.tables.cells.table import from_frame, match_name
from evalcore.tables.columns.conform import Conform, LevelRule
from evalcore.tables.columns.marks import Certainty, find_marks
from evalcore.tables.columns.usual import Usual, numbers_in

Cause = Literal["new_level", "unreadable", "rescaled", "emptied", "mark"]
Oddity = tuple[Any, Cause, Callable[[pd.Series], int]]  # a column, and what counts its odd cells

_NOTABLE = 0.1  # of the rows; most tables have a few new levels and stray cells
_COLUMNS = 200  # or a wide matrix would take longer to look over than to predict


@dataclass(frozen=True)
class Unfamiliar:
    column: str
    cause: Cause
    cells: int
    rows: int

    @property
    def notable(self) -> bool:
        return self.cells >= _NOTABLE * self.rows

    def sentence(self, model: str | None = None) -> Message:
        values = {"cells": self.cells, "rows": n_rows(self.rows), "column": self.column}
        values["model"] = model or say("the model")
        return {
            "new_level": say(
                "In {cells:,} of {rows}, '{column}' holds a level that {model} never saw in "
                "training.",
                **values,
            ),
            "unreadable": say(
                "In {cells:,} of {rows}, '{column}' is not written as it was in training, so "
                "{model} takes it for missing.",
                **values,
            ),
            "rescaled": say(
                "In {cells:,} of {rows}, '{column}' is far larger or smaller than {model} knew it "
                "in training. Its unit or its decimal mark may have changed.",
                **values,
            ),
            "emptied": say(
                "In {cells:,} of {rows}, '{column}' is missing, which is far more often than when "
                "{model} was trained.",
                **values,
            ),
            "mark": say(
                "In {cells:,} of {rows}, '{column}' seems to hold a mark for missing, which "
                "{model} gets as a number.",
                **values,
            ),
        }[self.cause]


def summed(found: Iterable[Unfamiliar], rows: int) -> list[Unfamiliar]:
    """Over the parts of a table that has that many rows."""
    cells: Counter[tuple[str, Cause]] = Counter()
    for own in found:
        cells[own.column, own.cause] += own.cells
    return [Unfamiliar(*key, amount, rows) for key, amount in cells.items()]


def lost_in_reading(conform: Conform, rows: Any, read: pd.DataFrame) -> Iterator[Unfamiliar]:
    """`read` is what `conform` made of the rows."""
    rules = conform.rules
    levels = {name: rule.levels for name, rule in rules.items() if isinstance(rule, LevelRule)}
    yield from new_levels(levels, read)
    gappy = [n for n, rule in rules.items() if rule.kind != "text" and n not in levels]
    gappy = [name for name in gappy if read[name].hasnans]
    written = from_frame(new_rows(rows), "the rows").columns if gappy else {}
    for name in gappy:
        # A table with no header has its columns by position.
        column = written[match_name(name, written) or str(int(name.rpartition("_")[2]) - 1)]
        if not is_text(column):
            continue
        rule: Any = rules[name]
        text = as_text(column, NO_VALUE | getattr(rule, "conventions", rule).na_values)
        lost = text.filter(filled(text) & read[name].isna().to_numpy()).to_pandas()
        # A plain number that was read as missing is a mark, such as -999.
        marks = pd.to_numeric(lost, errors="coerce").notna().sum() if rule.kind == "numeric" else 0
        if cells := len(lost) - int(marks):
            yield Unfamiliar(name, "unreadable", cells, len(read))


def usual_in(frame: pd.DataFrame) -> dict[Any, Usual]:
    return {label: Usual.of(column) for label, column in islice(frame.items(), _COLUMNS)}


def unlike_training(usual: Mapping[Any, Usual], frame: pd.DataFrame) -> Iterator[Unfamiliar]:
    return counted(oddities(usual, frame), frame)


def oddities(usual: Mapping[Any, Usual], frame: pd.DataFrame) -> list[Oddity]:
    """`frame` is what the model gets. Of a column with no record, only marks can be told."""
    found: list[Oddity] = []
    for label, column in islice(frame.items(), _COLUMNS):
        name, numbers, known = str(label), numbers_in(column), usual.get(label)
        if known:
            marks = [
                m for m in find_marks(name, np.append(known.sample, numbers)) if not known.spans(m)
            ]
        else:
            marks = [m for m, how in find_marks(name, numbers).items() if how == Certainty.SURE]
        if _marked(marks, column):
            found.append((label, "mark", partial(_marked, marks)))
        elif known and known.is_rescaled(numbers):
            found.append((label, "rescaled", partial(_off_scale, known)))
        elif known and known.is_emptied(int(column.isna().sum()), len(frame)):
            found.append((label, "emptied", lambda column: int(column.isna().sum())))
    return found


def counted(odd: Iterable[Oddity], frame: pd.DataFrame) -> Iterator[Unfamiliar]:
    for label, cause, cells_in in odd:
        yield Unfamiliar(str(label), cause, cells_in(frame[label]), len(frame))


def _marked(marks: list[float], column: pd.Series) -> int:
    return sum(int(holding(numbers_in(column), mark).sum()) for mark in marks)


def _off_scale(usual: Usual, column: pd.Series) -> int:
    return usual.off_scale(numbers_in(column))


def new_levels(known: Mapping[Any, Any], frame: pd.DataFrame) -> Iterator[Unfamiliar]:
    for name, levels in known.items():
        if name in frame and (
            cells := int((frame[name].notna() & ~frame[name].isin(levels)).sum())
        ):
            yield Unfamiliar(str(name), "new_level", cells, len(frame))


def encoded_levels(estimator: Any) -> dict[str, Any]:
    """Those that its encoders know; none if code of the user's may change the cells first."""
    if runs_own_code(estimator):
        return {}
    return {
        name: levels
        for part in parts_of([estimator], fitted=True)
        if isinstance(part, OneHotEncoder | OrdinalEncoder | TargetEncoder)
        if hasattr(part, "feature_names_in_")
        for name, levels in zip(part.feature_names_in_, part.categories_, strict=True)
        if levels.dtype.kind != "f"  # which an earlier step may have binned or scaled
    }
