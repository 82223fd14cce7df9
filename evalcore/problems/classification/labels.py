"""The target's cells become labels."""

import re
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from evalcore.core.messages import say
from evalcore.core.seam.reading import Clues
from evalcore.core.wording import n_rows
from evalcore.tables.assembly.draft import Draft
from evalcore.tables.assembly.target_column import is_declared_categorical, target_cells
from evalcore.tables.cells.arrays import filled, from_values, is_text
from evalcore.tables.cells.levels import NO, YES, matcher, read_levels
from evalcore.tables.columns.source import as_numbers


def read_truth(draft: Draft, clues: Clues) -> pd.Categorical:
    """Its categories are all the labels that are known, whether or not a row has them."""
    sure = clues.kind_is_given or any(own.holds == "probabilities" for own in clues.logged.values())
    truth = read_labels(draft, sure)
    labels = truth.categories.tolist()
    for target in clues.fitted_targets:
        labels += _lacking(labels, target.classes)
    if not clues.trains:
        if len(labels) < 2 and (reference := clues.labelled_reference):
            labels += _lacking(labels, read_labels(reference, sure).categories.tolist())
        named = draft.options.positive
        if named and len(labels) == 1 and matcher(labels)(named.strip()) is None:
            labels.append(named.strip())  # a quiet night has no positive row
    return pd.Categorical.from_codes(truth.codes, pd.Index([*dict.fromkeys(labels)]))


def read_labels(draft: Draft, sure: bool) -> pd.Categorical:
    """`sure`: they are known to be labels, however many, and however like numbers."""
    source = target_cells(draft.source(name := draft.target))
    declared = is_declared_categorical(source)
    numbers = None if sure or declared or name in source.table.types else as_numbers(source)
    cells, conventions, notes = source.cells, source.conventions, source.notes
    if numbers and not numbers.dirty.any():
        if numbers.decimal == ",":
            cells = from_values(numbers.values)
        if pd.Series(numbers.values).nunique() > 1:
            conventions = replace(conventions, na_values=conventions.na_values | {".", "-"})
    repairs = len(notes.repairs)
    labels = read_levels(name, cells, conventions, notes, declared)
    words = {label.casefold() for label in labels.categories}
    yes_or_no = len(words) == 2 and words & YES and words & NO  # 'yes' can only mean 'Yes'
    for merged in [] if yes_or_no else notes.repairs[repairs:]:
        notes.warn("label_spellings", name, merged.message, say("Check that they are one class."))
    infinite = [level for level in labels.categories if re.fullmatch("-?(inf|Inf(inity)?)", level)]
    if infinite and (numbers or not is_text(source.cells)):
        labels = labels.remove_categories(infinite)
    if len(labels.categories) > max(20, filled(source.cells).sum() / 2) and not sure:
        raise source.refusal(
            filled(source.cells),
            lambda cells: say(
                "The target '{name}' has {labels:,} different labels in {rows}, such as {cells}. "
                "Choose another, or set --problem regression if they are numbers.",
                name=name,
                labels=len(labels.categories),
                rows=n_rows(len(labels)),
                cells=cells,
            ),
        )
    return labels


def _lacking(labels: Sequence[str], known: Sequence[str]) -> list[str]:
    """A night may lack a class. Labels that have nothing in common are another matter."""
    met = [*map(matcher(known), labels)]
    return [] if None in met else [label for at, label in enumerate(known) if at not in met]
