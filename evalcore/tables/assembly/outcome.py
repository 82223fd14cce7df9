"""The target: which problem it poses, its classes and the positive one."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from evalcore.core.arrays import Array
from evalcore.core.dataset import ColumnType
from evalcore.core.errors import InputError, suggest
from evalcore.core.marked import holding
from evalcore.core.target import ProblemName, Target
from evalcore.core.wording import count, quoted
from evalcore.tables.cells import limits
from evalcore.tables.cells.arrays import filled, from_values, is_date, is_text, loose_key, spell
from evalcore.tables.cells.levels import YES, as_number, level_key, matcher, read_levels
from evalcore.tables.cells.notes import Notes, excerpt
from evalcore.tables.cells.numbers import Numbers, are_whole
from evalcore.tables.columns.as_given import plain_values
from evalcore.tables.columns.marking import target_marks
from evalcore.tables.columns.source import Source, as_numbers, report_numbers
from evalcore.tables.options import OutcomeOptions

_CLASS_NAME = re.compile(r".*(class|label|category|cluster|digit|type|类别|标签|分类)(e?s|.?id)?")
_FEW_LEVELS = 10


def read_outcome(
    source: Source, problem: ProblemName | None, kind: ColumnType | None = None
) -> Any:
    """Floats for regression, or else a Categorical. Rows without a target are missing in it."""
    name = source.name
    if source.is_nested or is_date(source.cells):
        raise InputError(f"The target '{name}' holds neither labels nor numbers. Choose another.")
    wants_numbers = problem == "regression" or (kind == "numeric" and not problem)
    wants_labels = bool(problem or kind) or name in source.table.categorical
    verbatim = kind == "categorical" or name in source.table.categorical
    if not verbatim and (marks := target_marks(source)):
        source = _without(source, marks)
    if wants_numbers and source.text.null_count == len(source.cells):
        return np.full(len(source.cells), np.nan)
    if wants_numbers:
        numbers = as_numbers(source, insist=True)
        assert numbers
        if numbers.dirty.sum() > np.isfinite(numbers.values).sum():
            raise source.refusal(
                numbers.dirty,
                lambda cells: (
                    f"Regression needs numbers, but '{name}' holds {cells}. "
                    "Leave out --problem, or choose another target."
                ),
            )
    else:
        numbers = None if wants_labels else as_numbers(source)
    if numbers and (wants_numbers or _is_measurement(name, numbers)):
        if not wants_numbers:
            source.notes.decide(
                f"'{name}' holds numbers, so the problem is regression. Override with --problem."
            )
        report_numbers(source, numbers)
        return np.where(np.isfinite(numbers.values), numbers.values, np.nan)

    repairs = len(source.notes.repairs)
    cells = source.cells
    if numbers and numbers.decimal == "," and not numbers.dirty.any():
        cells = from_values(numbers.values)
    conventions = source.conventions
    if numbers and not numbers.dirty.any() and pd.Series(numbers.values).nunique() > 1:
        conventions = replace(conventions, na_values=conventions.na_values | {".", "-"})
    labels = read_levels(name, cells, conventions, source.notes, verbatim)
    for merged in source.notes.repairs[repairs:]:
        source.notes.warn("label_spellings", name, merged.message, "Check that they are one class.")
    infinite = [level for level in labels.categories if re.fullmatch("-?(inf|Inf(inity)?)", level)]
    if infinite and (numbers or not is_text(source.cells)):
        labels = labels.remove_categories(infinite)
    if len(labels.categories) > max(20, filled(source.cells).sum() / 2) and not problem:
        raise source.refusal(
            filled(source.cells),
            lambda cells: (
                f"The target '{name}' has {len(labels.categories):,} different labels in "
                f"{count(len(labels), 'row')}, such as {cells}. Choose another, or set --problem "
                "regression if they are numbers."
            ),
        )
    return labels


def _without(source: Source, marks: list[float]) -> Source:
    numbers = as_numbers(source.quietly())
    assert numbers
    marked = pa.array(np.any([holding(numbers.values, mark) for mark in marks], axis=0))
    return replace(source, cells=pc.if_else(marked, None, source.cells))


def _is_measurement(name: str, numbers: Numbers) -> bool:
    values = numbers.values[np.isfinite(numbers.values)]
    levels = len(pd.unique(values))
    if levels <= 2:
        return False
    few = limits.MAX_CLASSES if _CLASS_NAME.fullmatch(loose_key(name)) else _FEW_LEVELS
    return not (are_whole(values) and levels <= min(few, len(values) / 2))


def make_target(
    name: str, values: Any, options: OutcomeOptions, notes: Notes, more: tuple[str, ...] = ()
) -> tuple[Target, Array]:
    """The target of the rows that are used. `more` are classes that none of them has."""
    if not isinstance(values, pd.Categorical):
        if options.positive is not None:
            raise InputError(
                f"'{name}' is a regression target, which has no positive class. "
                "Leave out --positive, or set --problem."
            )
        if len(values) and np.ptp(values) == 0:
            raise _one_value(name, spell(float(values[0])))
        return Target(name, "regression"), values

    classes = sorted({*values.remove_unused_categories().categories.tolist(), *more})
    if numeric := all(as_number(label) is not None for label in classes):
        classes.sort(key=float)
    if not classes:
        raise InputError(
            f"No row has a '{name}', so its classes are not known. Give --reference-data with "
            "rows that have one."
        )
    if len(classes) == 1:
        raise _one_value(name, classes[0])
    if len(classes) > limits.MAX_CLASSES:
        raise InputError(
            f"The target '{name}' has {len(classes):,} classes, and the limit is "
            f"{limits.MAX_CLASSES}. Merge rare ones, or set --problem regression for numbers."
        )
    y = values.set_categories(classes).codes.astype(np.int64)
    labels = tuple(plain_values(classes))
    if len(classes) == 2:
        if options.problem != "binary":
            notes.decide(f"'{name}' has two classes, so the problem is binary.")
        positive = _positive(name, classes, y, options.positive, notes)
        return Target(name, "binary", tuple(classes), positive, labels), y

    if options.problem == "binary" or options.positive is not None:
        raise InputError(
            f"'{name}' has {len(classes)} classes, not two: {quoted(map(excerpt, classes))}. Leave "
            f"out --{'problem' if options.problem == 'binary' else 'positive'}, or list labels "
            "that mean missing in --na-values."
        )
    if not options.problem:
        what = "different whole numbers" if numeric else "classes"
        override = " Override with --problem regression." if numeric else ""
        notes.decide(f"'{name}' has {len(classes)} {what}, so the problem is multiclass.{override}")
    return Target(name, "multiclass", tuple(classes), labels=labels), y


def _one_value(name: str, value: str | None) -> InputError:
    return InputError(
        f"The target '{name}' has only one class or value, '{excerpt(value or '')}', so there is "
        "nothing to predict. Choose another target, or add rows with other outcomes."
    )


def _positive(name: str, classes: list[str], y: Array, wanted: str | None, notes: Notes) -> int:
    if wanted is not None:
        if (found := matcher(classes)(wanted.strip())) is None:
            raise InputError(f"'{wanted}' is not a class of '{name}'. {suggest(wanted, classes)}")
        return found
    affirming = [at for at, label in enumerate(classes) if level_key(label) in YES]
    first, second = np.bincount(y, minlength=2)
    if len(affirming) == 1:
        positive, why = affirming[0], ""
    else:
        positive, why = int(second <= first), ", the rarer one" if first != second else ""
    notes.decide(f"The positive class is '{classes[positive]}'{why}. Override with --positive.")
    return positive
