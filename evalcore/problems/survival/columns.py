"""The cells of a duration and of its event."""

import re

import numpy as np

from evalcore.core.arrays import Array
from evalcore.core.errors import InputError
from evalcore.core.messages import say
from evalcore.tables.assembly.target_column import target_cells
from evalcore.tables.cells.arrays import filled, is_date
from evalcore.tables.cells.levels import NO, YES, level_key, matcher, read_levels
from evalcore.tables.columns.identifiers import name_words
from evalcore.tables.columns.source import Source, as_numbers, report_numbers

# A yes in such a column would usually mean that there was no event.
_OPPOSITE = re.compile(
    r"((is|was|still|right) )?(censored|alive|active|survived|retained)|(是否)?(删失|存活)"
)
_UNIT_WORDS = {
    "hours": r"\b(hours?|hrs)\b|小时",
    "days": r"\bdays?\b|天",
    "weeks": r"\b(weeks?|wks)\b|周数",
    "months": r"\bmonths?\b|月数",
    "years": r"\b(years?|yrs)\b|年数",
}


def unit_in_name(name: str) -> str | None:
    found = [unit for unit, words in _UNIT_WORDS.items() if re.search(words, name_words(name))]
    return found[0] if len(found) == 1 else None


def read_durations(source: Source) -> Array:
    """NaN where one is missing."""
    name = source.name
    if source.is_nested or is_date(source.cells):
        raise _no_durations(name)
    if not filled(source.text).any():
        return np.full(len(source.cells), np.nan)
    numbers = as_numbers(source.quietly(), insist=True)
    if not numbers or numbers.mostly_dirty:
        raise _no_durations(name)
    if (negative := numbers.values < 0).any():
        raise source.refusal(
            negative,
            lambda cells: say(
                "A time cannot be negative, and '{name}' holds {cells}. Correct them, or list a "
                "mark that means missing in --na-values.",
                name=name,
                cells=cells,
            ),
        )
    numbers = as_numbers(source := target_cells(source), insist=True)
    assert numbers
    report_numbers(source, numbers)
    return numbers.finite()


def _no_durations(name: str) -> InputError:
    return InputError(
        say(
            "With `event`, the target is a length of time, and '{name}' holds no numbers. Give a "
            "column such as the days from the start to the event, or to the last sighting.",
            name=name,
        )
    )


def read_events(source: Source, label: str | None) -> Array:
    """1, 0, or NaN where it is not known. `label` means the event, in place of a yes."""
    name = source.name
    if source.is_nested or is_date(source.cells):
        raise InputError(say("The event column '{name}' must hold yes or no.", name=name))
    found = read_levels(name, source.cells, source.conventions, source.notes)
    levels = found.categories.tolist()
    if label is not None:
        meant = _by_label(source, levels, found.codes, label)
    elif _OPPOSITE.fullmatch(name_words(name)):
        raise InputError(
            say(
                "By its name, a yes in '{name}' may mean that there was no event. Give the value "
                "that means the event, as in --positive 0 or --positive 1.",
                name=name,
            )
        )
    else:
        meant = [1 if (key := level_key(own)) in YES else 0 if key in NO else -1 for own in levels]
    events = np.array([*meant, np.nan])[found.codes]
    if (odd := events == -1).any():
        raise source.refusal(
            odd,
            lambda cells: say(
                "The event column '{name}' must hold yes or no, or 1 or 0, and it holds {cells}. "
                "Correct them; or if it has two values, give the one that means the event in "
                "--positive.",
                name=name,
                cells=cells,
            ),
        )
    return events


def _by_label(source: Source, levels: list[str], codes: Array, label: str) -> list[int]:
    """The commonest other level means no event. Any third is -1."""
    event = matcher(levels)(label.strip())
    if event is None and len(levels) > 1:
        raise InputError(
            say(
                "--positive is '{label}', which the event column '{name}' never holds. Give the "
                "value that means the event.",
                label=label,
                name=source.name,
            )
        )
    others = [at for at in range(len(levels)) if at != event]
    usual = max(others, key=lambda at: (codes == at).sum(), default=None)
    return [1 if at == event else 0 if at == usual else -1 for at in range(len(levels))]
