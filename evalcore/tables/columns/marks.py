"""Which numbers, such as -999, are marks for missing. Their digits alone never decide it."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from evalcore.core.arrays import Array
from evalcore.core.marked import LARGEST_MARK, holding
from evalcore.tables.cells.numbers import are_whole
from evalcore.tables.columns.identifiers import name_words

# Surveys count down from the nines for "refused" and "not asked"; instruments fill their field.
_NINES = re.compile(r"9+[5-9](\.9{1,2})?|9\.99|(8{3,}|7{3,}|6{3,})|999\.25|3276[78]|65535")
_ROUND = re.compile(r"[1-9]|[1-9]0+|88|77")  # a mark only below zero
_AMOUNT = re.compile(r"price|cost|fee|amount|charge|spend|revenue|sales|价|金额")
_MOST_AT_ONE_END = 5


class Certainty(IntEnum):
    LIKELY = 1  # enough for a feature, whose model still sees the mark
    SURE = 2  # enough for the target, whose rows then go unused


@dataclass(frozen=True)
class _Tally:
    values: Array  # each once, in order
    counts: Array

    def __getitem__(self, where: slice | Array) -> "_Tally":
        return _Tally(self.values[where], self.counts[where])

    def __len__(self) -> int:
        return len(self.values)


def spell_mark(mark: float) -> str:
    return f"{mark:.13g}"


def find_marks(name: str, values: Array, real: Collection[float] = ()) -> dict[float, Certainty]:
    """By this column alone. `real` are the numbers that the user vouches for."""
    ends = (np.fmin.reduce(values), np.fmax.reduce(values)) if len(values) else ()
    if not any(has_the_digits(end) for end in ends):
        return {}
    tally = _Tally(*np.unique(values[np.isfinite(values)], return_counts=True))
    lows, highs = _candidates(tally.values, real), _candidates(tally.values[::-1], real)
    found: dict[float, Certainty] = {}
    for low, high in _choices(lows, highs):
        top = len(tally) - high
        if low >= top:
            continue
        rest = tally[low:top]
        judged = [(tally[:low], _judge_low(tally[:low], rest))] if low else []
        judged += [(tally[top:], _judge_high(name, tally[top:], rest))] if high else []
        for marks, certainty in judged:
            found |= dict.fromkeys(map(_as_written, marks.values), certainty) if certainty else {}
        if all(certainty for _, certainty in judged):
            return found
        found.clear()
    return found


def stands_out(name: str, values: Array, mark: float) -> bool:
    """Whether a number that is a mark elsewhere in the table would be one in this column."""
    marked = holding(values, mark)
    rest = _Tally(*np.unique(values[np.isfinite(values) & ~marked], return_counts=True))
    if len(rest) < 2:
        return bool(len(rest)) and abs(mark) >= 99 and abs(rest.values[0]) <= 1  # a ticked box
    if mark > 0 and (_end_in_nine(rest) or _AMOUNT.search(name_words(name))):
        return False
    gap = max(rest.values[0] - mark, mark - rest.values[-1])
    if gap > np.ptp(rest.values) / 2 and gap > 3 * np.diff(rest.values).min():
        return True
    if mark > -9:
        return False
    beside = rest.counts[np.argsort(np.abs(rest.values - mark))[:10]]
    return bool(rest.values[0] >= 0 or (len(rest) >= 20 and marked.sum() >= 5 * beside.max()))


def _as_written(value: float) -> float:
    return float(f"{value:.7g}" if value % 1 else value)  # without what 32 bits add to a fraction


def has_the_digits(value: float) -> bool:
    if not abs(value) < LARGEST_MARK:
        return False
    digits = spell_mark(abs(_as_written(value)))
    return bool(_NINES.fullmatch(digits) or (value < 0 and _ROUND.fullmatch(digits)))


def _candidates(from_one_end: Array, real: Collection[float]) -> int:
    """How many values at this end could be marks: negative at the low end, positive at the high."""
    sign = 1 if len(from_one_end) > 1 and from_one_end[0] > from_one_end[-1] else -1
    for at, value in enumerate(from_one_end[:_MOST_AT_ONE_END]):
        if value * sign <= 0 or not has_the_digits(value) or _as_written(value) in real:
            return at
    return min(len(from_one_end), _MOST_AT_ONE_END)


def _choices(lows: int, highs: int) -> Iterator[tuple[int, int]]:
    """The most marks first, as one that is left among the rest would hide the others."""
    pairs = [(low, high) for low in range(lows + 1) for high in range(highs + 1) if low or high]
    return iter(sorted(pairs, key=sum, reverse=True))


def _judge_low(marks: _Tally, rest: _Tally) -> Certainty | None:
    nearest, times = marks.values[-1], int(marks.counts.sum())
    if len(rest) < 2 or rest.counts.sum() < 10:
        return None
    gap, reach = rest.values[0] - nearest, np.ptp(rest.values)
    never_negative = rest.values[0] >= 0
    if all(_NINES.fullmatch(spell_mark(-_as_written(mark))) for mark in marks.values):
        if never_negative and (times > 1 or gap > reach or nearest <= -999):
            return Certainty.SURE
        if gap > (2 if times > 1 else 10) * reach:
            return Certainty.SURE
        return Certainty.LIKELY if times > 2 and len(rest) >= 10 and gap > reach / 2 else None
    # A round number may be a lost stake, or the first step of a scale.
    if times < 3 or not (len(rest) >= 10 or _is_scale(rest)) or marks.values[0] < 10 * nearest:
        return None
    if never_negative:
        smallest_step = np.diff(rest.values).min()
        apart = gap >= 5 * smallest_step and (nearest < -1 or gap > reach / 10)
    else:
        apart = gap > 2 * reach
    return Certainty.LIKELY if apart else None


def _judge_high(name: str, marks: _Tally, rest: _Tally) -> Certainty | None:
    nearest, times = marks.values[0], int(marks.counts.sum())
    varied = len(rest) >= 10
    if rest.counts.sum() < 10 or not (varied or _is_scale(rest)) or _end_in_nine(rest):
        return None
    gap, reach = nearest - rest.values[-1], np.ptp(rest.values)
    if times == 1:
        return Certainty.LIKELY if nearest >= 999 and gap > 10 * reach else None
    if varied and gap > 5 * reach and nearest >= 999 and not _AMOUNT.search(name_words(name)):
        return Certainty.SURE
    # Beyond a long tail, a large number is more often a cap on real values.
    middle = rest.values[np.searchsorted(rest.counts.cumsum(), rest.counts.sum() / 2)]
    long_tail = rest.values[-1] - middle > 4 * (middle - rest.values[0])
    if long_tail or _AMOUNT.search(name_words(name)):
        return Certainty.LIKELY if gap > 5 * reach else None
    apart = gap > reach / 4 and gap > 5 * np.diff(rest.values[-5:]).max()
    return Certainty.LIKELY if apart and (times > 2 or gap > reach) else None


def _is_scale(tally: _Tally) -> bool:
    """Such as 1 to 5."""
    return len(tally) > 1 and are_whole(tally.values) and np.ptp(tally.values) < len(tally) + 2


def _end_in_nine(tally: _Tally) -> bool:
    """As prices do, among which 999 is one more."""
    some = tally.values[:: max(1, len(tally) // 50)]
    nines = sum(spell_mark(_as_written(value)).endswith("9") for value in some)
    return len(some) > 2 and nines > 0.5 * len(some)
