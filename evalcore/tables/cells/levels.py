"""The levels of a category, and the labels of classes."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from evalcore.core.disclosure import FEWEST_TO_SHOW
from evalcore.core.messages import say
from evalcore.core.wording import n_cells, quoted, sentences
from evalcore.tables.cells.arrays import DOUBTFUL, MISSING, Cells, distinct_text, loose_key
from evalcore.tables.cells.notes import Notes, excerpt
from evalcore.tables.cells.numbers import Conventions

YES = frozenset({"1", "true", "t", "yes", "y", "positive", "pos", "on", "是", "有", "真", "阳性"})
NO = frozenset({"0", "false", "f", "no", "n", "negative", "neg", "off", "否", "无", "假", "阴性"})
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d\d?)?")


def as_written(text: str) -> str:
    """A level as it is shown: 1.0 is 1, and accents are composed."""
    if whole := re.fullmatch(r"([-+]?\d+)\.0+", text):
        return whole[1]
    return unicodedata.normalize("NFC", text)


def as_number(text: str) -> float | None:
    return float(text) if _NUMBER.fullmatch(text) else None


def level_key(text: str) -> str:
    """What the spellings of one level share. Codes keep their leading zeros."""
    key = loose_key(text).rstrip(".。")
    if re.fullmatch(r"0\d+|\d{16,}|\d+e\d+", key) or (number := as_number(key)) is None:
        return key
    return as_written(repr(number + 0.0))


def matcher(levels: Sequence[str]) -> Callable[[str], int | None]:
    """Finds the level that a spelling means, by ever more forgiving comparisons."""

    def yes_or_no(text: str) -> object:
        key = level_key(text)
        return None if len(levels) > 2 or key not in YES | NO else key in YES

    lookups = []
    for key in (as_written, level_key, as_number, yes_or_no):
        keys = [key(level) for level in levels]
        counts = Counter(keys)
        unique = {k: at for at, k in enumerate(keys) if k is not None and counts[k] == 1}
        # With 1 and 2 as levels, 'yes' is no spelling of 1.
        if key is not yes_or_no or len(unique) == len(levels):
            lookups.append((key, unique))

    def match(text: str) -> int | None:
        return next((found[k] for key, found in lookups if (k := key(text)) in found), None)

    return match


def read_levels(
    name: str, cells: Cells, conventions: Conventions, notes: Notes, verbatim: bool = False
) -> pd.Categorical:
    """Unless `verbatim`, spellings of one level are merged, and NA may mean missing."""
    spellings, codes = distinct_text(cells, MISSING | conventions.na_values)
    counts = np.bincount(codes + 1, minlength=len(spellings) + 1)[1:]
    written = [as_written(spelling) for spelling in spellings]
    tally: Counter[str] = Counter()
    for level, amount in zip(written, counts.tolist(), strict=True):
        tally[level] += amount
    for mark in conventions.na_values | (
        set() if verbatim else _gaps(name, tally, conventions, notes)
    ):
        del tally[mark]

    alike = defaultdict(list)
    for level in tally:
        alike[level if verbatim else level_key(level)].append(level)
    meant = {}
    for group in alike.values():
        usual = min(group, key=lambda level: (-tally[level], len(level), level))
        meant.update(dict.fromkeys(group, usual))
    if merged := [level for level, usual in meant.items() if level != usual]:
        amount = sum(tally[level] for level in merged)
        # Another spelling tells no more of a row than the level does.
        shown = max(merged, key=lambda level: tally[meant[level]])
        if tally[meant[shown]] + tally[shown] < FEWEST_TO_SHOW and not conventions.show_rows:
            message = say(
                "{cells} of '{name}' took the usual spelling of their level.",
                cells=n_cells(amount),
                name=name,
            )
        else:
            usual, other = excerpt(meant[shown]), excerpt(shown)
            message = say(
                "{cells} of '{name}' took the usual spelling of their level, such as '{usual}' for "
                "'{other}'.",
                cells=n_cells(amount),
                name=name,
                usual=usual,
                other=other,
            )
        setting = f"types: {{{name}: categorical}}"
        remedy = say("To keep them apart, set {setting}.", setting=setting)
        notes.repair("merged_spellings", name, amount, sentences(message, remedy))
    levels = sorted(set(meant.values()))
    position = {level: at for at, level in enumerate(levels)}
    recode = [position[meant[level]] if level in meant else -1 for level in written]
    narrow = np.array([*recode, -1], np.min_scalar_type(-len(levels) - 1))
    return pd.Categorical.from_codes(narrow[codes], pd.Index(levels, dtype="str"))


def _gaps(name: str, tally: Counter[str], conventions: Conventions, notes: Notes) -> set[str]:
    """The marks like NA that mean missing here. Among EU and APAC, NA is North America."""
    marks = sorted(DOUBTFUL & tally.keys())
    if not marks:
        return set()
    others = [level for level in tally if level not in DOUBTFUL]
    closed = all(level_key(level) in YES | NO or as_number(level) is not None for level in others)
    among_codes = not closed and all(re.fullmatch("[A-Z]{2,5}", level) for level in others)

    def is_gap(mark: str) -> bool:
        if len(others) < 2 or (mark == "NA" and among_codes):
            return not others
        return closed or mark in conventions.gaps or tally[mark] < 0.15 * tally.total()

    gaps = {mark for mark in marks if is_gap(mark)}
    if gaps:
        setting = f"types: {{{name}: categorical}}"
        notes.decide(
            say(
                "In '{name}', {names} means missing. To keep it as a level, set {setting}.",
                name=name,
                names=quoted(sorted(gaps)),
                setting=setting,
            )
        )
    if kept := [mark for mark in marks if mark not in gaps]:
        notes.decide(
            say(
                "In '{name}', {names} is a level. Override with --na-values.",
                name=name,
                names=quoted(kept),
            )
        )
    return gaps
