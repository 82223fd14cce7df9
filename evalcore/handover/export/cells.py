"""The rule for a column, said with pandas. A cell that it does not foresee is an error."""

import operator
import re
from collections.abc import Iterable, Iterator
from functools import partial
from operator import attrgetter, methodcaller

import numpy as np
import pandas as pd

from evalcore.core.functions import Function, chain, combined
from evalcore.tables.cells.arrays import DOUBTFUL, MISSING, NO_VALUE, SPACES, spell
from evalcore.tables.cells.levels import NO, YES, as_number, matcher
from evalcore.tables.columns.conform import DateRule, LevelRule, NumberRule, Rule

_MOST_STRAYS = 1_000
_NULLS = DOUBTFUL | {"None"}  # levels that pandas reads as missing
_CLOCKS = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")
_OFFSET = r"(?:Z|UTC|[-+]\d\d(?::?\d\d)?)"


def _str(name: str, *args: object, **keywords: object) -> Function:
    return chain(attrgetter("str"), methodcaller(name, *args, **keywords))


def _sub(pattern: str, new: str) -> Function:
    """Changes text, and leaves a column of numbers as it is."""
    return methodcaller("replace", re.compile(pattern), new, regex=True)


def without(values: Iterable[object]) -> Function:
    return methodcaller("mask", methodcaller("isin", sorted(values, key=str)))


_TEXT = chain(methodcaller("astype", "str"), _str("strip", SPACES))
_WHOLE = _str("replace", r"^([-+]?\d+)\.0+$", r"\1", regex=True)  # a gap makes floats of codes
_LOOSE = chain(
    _str("normalize", "NFKC"),
    _str("casefold"),
    _str("replace", r"\s+", " ", regex=True),
    _str("rstrip", ".。"),
)


def readers(rule: Rule, column: pd.Series, read: pd.Series) -> Iterator[Function]:
    """Ways that may give `read`, which is what the rule made of the column. Marks stay numbers."""
    if isinstance(rule, LevelRule):
        yield (levels := _levels(rule, column))
        for lost in _NULLS.intersection(rule.levels) if rule.complete else ():
            yield chain(methodcaller("astype", "str"), methodcaller("fillna", lost), levels)
        return
    if not isinstance(rule, NumberRule | DateRule):
        yield chain(_TEXT, without(MISSING | DOUBTFUL | rule.na_values))
        return
    strays = set() if column.dtype.kind in "iufM" else set(_TEXT(column[read.isna()]).dropna())
    strays = {text for text in strays if as_number(text) is None}
    gaps = NO_VALUE | (strays if len(strays) <= _MOST_STRAYS else set())
    if isinstance(rule, NumberRule):
        yield _numbers(rule, gaps)
    else:
        yield from (_dates(rule, gaps, clock) for clock in _CLOCKS)


def has_unchecked_level(rule: Rule, read: pd.Series) -> bool:
    """One that pandas would change, such as NA or 07, and that lies below the rows in `read`."""
    unseen = set(rule.levels) - set(read.unique()) if isinstance(rule, LevelRule) else ()
    return any(
        level in _NULLS or ((number := as_number(level)) is not None and spell(number) != level)
        for level in unseen
    )


def plain_reader(rule: Rule) -> Function | None:
    """For numbers or dates that the user has read."""
    if isinstance(rule, NumberRule):
        return methodcaller("astype", "float64")
    if isinstance(rule, DateRule):
        return _dates(DateRule(None, frozenset(), rule.zone, rule.in_utc), NO_VALUE, "")
    return None


def _numbers(rule: NumberRule, gaps: frozenset[str]) -> Function:
    told = rule.conventions.na_values
    # Not `without`, as Arrow's numbers refuse to be searched for text.
    missing: Function = methodcaller("replace", sorted(gaps | told), np.nan)
    steps = [_sub(f"^[{SPACES}]+|[{SPACES}]+$", ""), missing]
    if rule.unit == "%":  # a bare 12 may be 12% or 1200%
        steps = [_TEXT, *steps[1:], _sub(r"^([^%]*[1-9][^%]*)$", r"\1 with no percent sign")]
    if rule.unit:
        steps += [_sub(rf"\s*{re.escape(rule.unit)}\s*", "")]
    steps += [_sub(r"^(?:\((.+)\)|(.+)-|\u2212(.+))$", r"-\1\2\3")]  # other ways to write a minus
    if rule.conventions.decimal_is_set:
        comma = rule.conventions.decimal == ","
        grouping = f"[{'.' if comma else ','} '’\xa0\u202f]"
        steps += [_sub(rf"(?<=\d)(?<!^0)(?<!^-0){grouping}(?=\d{{3}}(?!\d))", "")]
        steps += [_sub(",", ".")] if comma else []
    marks = {number for text in told if (number := as_number(text)) is not None}
    steps += [methodcaller("astype", "float64"), without({np.inf, -np.inf, *marks})]
    return chain(*steps, *([methodcaller("div", 100)] if rule.unit == "%" else []))


def _dates(rule: DateRule, gaps: frozenset[str], clock: str) -> Function:
    form = rule.format if rule.format and "%" in rule.format else "ISO8601"
    steps = [_TEXT, without(gaps | rule.na_values), _WHOLE]
    if rule.zone:  # pandas would take a time with no offset for UTC
        steps += [_sub(rf"^(?!.*:\d\d.*{_OFFSET}$)(.*)$", r"\1 with no offset")]
    elif not rule.in_utc and "%z" not in form:
        steps += [_sub(rf"(:\d\d(?:\.\d+)?) ?{_OFFSET}$", r"\1")]
    steps += [partial(pd.to_datetime, format=form + clock, utc=True), attrgetter("dt")]
    steps += [
        methodcaller("tz_convert", rule.zone),
        attrgetter("dt"),
        methodcaller("as_unit", "us"),
    ]
    return chain(*steps)


def _levels(rule: LevelRule, column: pd.Series) -> Function:
    """A level by its spelling, or else by its spelling in any case. A new one stays as it is."""
    gaps = (MISSING | DOUBTFUL | rule.na_values) - set(rule.levels)
    text, match = chain(_TEXT, without(gaps), _WHOLE), matcher(rule.levels)
    numbers = [str(spell(n)) for level in rule.levels if (n := as_number(level)) is not None]
    spellings = [
        *rule.levels,
        *numbers,
        *sorted(YES | NO),
        *text(column.drop_duplicates()).dropna(),
    ]

    def meaning(spellings: Iterable[str]) -> Function:
        known = {own: rule.levels[at] for own in spellings if (at := match(own)) is not None}
        return chain(methodcaller("map", known), methodcaller("astype", "str"))

    loosely = chain(_LOOSE, meaning(_LOOSE(pd.Series(spellings, dtype="str"))))
    return chain(text, combined(pd.Series.fillna, meaning(spellings), loosely, chain()))


def as_categories(levels: list[object], ordered: bool = False) -> Function:
    """Known levels keep their codes, and new ones follow them."""
    new = chain(methodcaller("dropna"), list, partial(operator.add, levels), dict.fromkeys, list)
    return combined(
        pd.Series.astype, chain(), chain(new, partial(pd.CategoricalDtype, ordered=ordered))
    )
