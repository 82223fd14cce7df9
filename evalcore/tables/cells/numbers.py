"""Numbers as people write them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalcore.core.arrays import Array
from evalcore.tables.cells.arrays import (
    NO_VALUE,
    Cells,
    as_text,
    distinct,
    filled,
    is_number,
    matches,
    sample,
)

_PLAIN = {
    ".": r"[-+]?(?:(?:\d+|[1-9]\d{0,2}(?:,\d\d)*(?:,\d{3})+)(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?",
    ",": r"[-+]?(?:(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d+)?|,\d+)(?:[eE][-+]?\d+)?",
}
_OTHER = {".": ",", ",": "."}
EITHER_WAY = r"^\D{0,3}[1-9]\d{0,2}[.,]\d{3}\D*$"
_AT_ONCE = 16_000  # numbers that stay in the processor's cache
_CURRENCIES = "$€£¥₹₩元"
_WITH_SIGN_AND_UNIT = re.compile(
    rf"(?P<sign>[-+]?)(?P<before>[{_CURRENCIES}]?) ?(?P<number>[-+]?[\d.,]*\d(?:[eE][-+]?\d+)?)"
    r"(?P<minus>-?) ?(?P<after>(?:[^\W\d]|[%°$€£¥])[^\d\s]{0,7})?"
)
MULTIPLES = {"k": 1e3, "K": 1e3, "m": 1e6, "M": 1e6, "mn": 1e6, "MM": 1e6, "b": 1e9, "B": 1e9}
MULTIPLES |= {"bn": 1e9, "T": 1e12, "千": 1e3, "万": 1e4, "亿": 1e8}
MULTIPLIED = "×"  # starts the unit of a column such as 950K and 1.2M; any currency follows
# Units of a time of day or a duration. 59:50 and 1:00:03 are not alike, as the first may be hours.
CLOCKS = {"h:m:s": "as seconds", "m:s": "in the unit after their colon"}
_CLOCK = re.compile(
    r"(?:(\d{1,5}) days?,? )?(\d{1,4}):([0-5]\d)(?::([0-5]\d(?:\.\d{1,9})?))?", re.A
)


@dataclass(frozen=True)
class Conventions:
    """How a table writes its cells, as far as the user or its other columns tell."""

    decimal: str | None = "."  # None where it is in doubt
    decimal_is_set: bool = False
    date_format: str | None = None
    na_values: frozenset[str] = frozenset()
    gaps: frozenset[str] = frozenset()  # marks such as NA that were seen among numbers
    real: frozenset[float] = frozenset()  # numbers that the user says are no marks for missing
    multiples: bool = False  # whether some column shows that K or M are thousands and millions
    show_rows: bool = False


Reading = tuple[float, str] | None  # a cell's number and its unit


@dataclass(frozen=True)
class Numbers:
    values: Array  # NaN where missing or dirty
    dirty: Array  # cells that hold something else
    decimal: str | None = "."
    unit: str = ""
    respelled: int = 0

    def finite(self) -> Array:
        """A copy of the values, with infinite ones missing too."""
        return np.where(np.isfinite(self.values), self.values, np.nan)

    @property
    def mostly_dirty(self) -> bool:
        return bool(self.dirty.sum() > np.isfinite(self.values).sum())


def decimal_marks(texts: Iterable[str]) -> Counter[str]:
    """How many of these numbers can be read with only one of the decimal marks."""
    votes: Counter[str] = Counter()
    for text in texts:
        if ("." in text or "," in text) and (parts := _split_number(text)):
            possible = [mark for mark in _PLAIN if re.fullmatch(_PLAIN[mark], parts[0])]
            if len(possible) == 1:
                votes[possible[0]] += 1
    return votes


def resembles_number(text: str) -> bool:
    return _read_one(text, ".") is not None


def plain_numbers(cells: Cells, conventions: Conventions) -> Numbers | None:
    """The quick reading of a column that holds nothing but numbers as programs write them."""
    if is_number(cells) or conventions.decimal == ".":
        with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
            cells[:20].cast(pa.float64(), safe=False)  # a cast of words is slow to fail
            values = np.require(cells.cast(pa.float64(), safe=False).to_numpy(), requirements="W")
            return Numbers(_without_marks(values, conventions), np.zeros(len(values), bool))
    return None


def read_numbers(cells: Cells, conventions: Conventions, unit: str | None = None) -> Numbers:
    """`unit` is the one that cells may carry; by default, the one that they share."""
    if quick := plain_numbers(cells, conventions):
        return quick
    text = as_text(cells, NO_VALUE | conventions.na_values)
    if quick := plain_numbers(text, conventions):
        return quick
    votes = Counter() if conventions.decimal_is_set else decimal_marks(sample(text))
    decimal = votes.most_common(1)[0][0] if votes else conventions.decimal
    mark = decimal or "."

    plain = matches(text, f"^(?:{_PLAIN[mark]})$")
    written = text.filter(plain)
    digits = pc.replace_substring(pc.replace_substring(written, _OTHER[mark], ""), ",", ".")
    values = np.full(len(text), np.nan)
    values[plain] = digits.cast(pa.float64()).to_numpy()
    respelled = pc.sum(pc.not_equal(written, digits)).as_py() or 0

    rest = filled(text) & ~plain
    spellings, codes = distinct(text.filter(rest))
    readings = [_read_one(spelling, mark) for spelling in spellings]
    counts, bare = np.bincount(codes), values[plain][values[plain] != 0]
    if unit is None and _are_multiples(readings, counts, bare, conventions):
        unit = MULTIPLIED + _shared_unit([*map(_multiplied, readings)], counts, 0)
    elif unit is None:
        unit = _shared_unit(readings, counts, len(bare))
    if unit.startswith(MULTIPLIED):
        readings = [*map(_multiplied, readings)]
    read = [r[0] if r and r[1] in ("", unit.removeprefix(MULTIPLIED)) else np.nan for r in readings]
    values[rest] = np.array(read)[codes]
    if unit == "%":  # a bare 10 among them is hardly 1000%
        values[plain & (np.abs(values) > 1)] = np.nan
    dirty = (rest | plain) & np.isnan(values)
    respelled += int(np.isfinite(values[rest]).sum())
    return Numbers(_without_marks(values, conventions), dirty, decimal, unit, respelled)


def _without_marks(values: Array, conventions: Conventions) -> Array:
    for mark in conventions.na_values:
        with suppress(ValueError):
            values[values == float(mark)] = np.nan
    return values


def _are_multiples(
    readings: list[Reading], counts: Array, bare: Array, conventions: Conventions
) -> bool:
    """Alone, K may be kelvins, and m metres or months."""
    suffixed = [
        (abs(reading[0]), reading[1], amount)
        for reading, amount in zip(readings, counts, strict=True)
        if reading and reading[1].strip(_CURRENCIES)
    ]
    known = [own for own in suffixed if own[1].strip(_CURRENCIES) in MULTIPLES]
    if not known or sum(own[2] for own in known) < 0.98 * sum(own[2] for own in suffixed):
        return False
    suffixes = {unit.strip(_CURRENCIES) for _, unit, _ in known}
    factors = {MULTIPLES[suffix] for suffix in suffixes}
    if not factors & {1e3, 1e4, 1e6, 1e8}:  # flats 3B and 12B
        return False
    if len(factors) > 1 or any(unit not in MULTIPLES or not unit.isascii() for _, unit, _ in known):
        return True
    if conventions.multiples and suffixes != {"m"}:
        return True
    if not len(bare) or suffixes == {"m"}:
        return False
    # 950 beside 1.2K is short of a thousand, where 295 beside 300K has only lost its unit.
    least, largest_bare = min(number for number, _, _ in known), np.abs(bare).max()
    return bool(largest_bare > least * max(factors) / 10)


def _multiplied(reading: Reading) -> Reading:
    if not reading or (suffix := reading[1].strip(_CURRENCIES)) not in MULTIPLES:
        return reading
    return float(f"{reading[0] * MULTIPLES[suffix]:.15g}"), reading[1].replace(suffix, "")


def _shared_unit(readings: list[Reading], counts: Array, bare: int) -> str:
    """1.5k among bare numbers is not 1.5, so only a currency may be on some cells alone."""
    units: Counter[str] = Counter()
    for reading, amount in zip(readings, counts, strict=True):
        if reading and reading[1]:
            units[reading[1]] += amount
    if not units:
        return ""
    unit, amount = units.most_common(1)[0]
    return unit if amount >= 0.9 * (units.total() + (0 if unit in _CURRENCIES else bare)) else ""


def _split_number(text: str) -> tuple[str, int, str] | None:
    """The digits, the sign and the unit."""
    if len(text) > 60:
        return None
    if not text.isascii():
        # Superscripts would turn 10² into 102 and m² into m2.
        text = "".join(c if c in "²³" else unicodedata.normalize("NFKC", c) for c in text)
        text = text.replace("−", "-").replace("–", "-")
    text = re.sub(r"(?<=\d)[ '’](?=\d{3}(?!\d))", "", text)
    bracketed = text[:1] == "(" and text[-1:] == ")"
    parts = _WITH_SIGN_AND_UNIT.fullmatch(text[1:-1] if bracketed else text)
    if not parts:
        return None
    negative = bracketed or parts["sign"] == "-" or bool(parts["minus"])
    return parts["number"], -1 if negative else 1, parts["before"] + (parts["after"] or "")


def _read_one(text: str, decimal: str) -> Reading:
    if re.fullmatch(r"(?i)[-+]?(inf|infinity|∞)", text):
        return (-np.inf if text[0] == "-" else np.inf), ""
    if clock := _CLOCK.fullmatch(text):
        seconds = float(np.dot([*map(float, clock.groups("0"))], [86_400, 3_600, 60, 1]))
        return (seconds, "h:m:s") if clock[4] else (seconds / 60, "m:s")
    if parts := _split_number(text):
        digits, sign, unit = parts
        for mark in (decimal, _OTHER[decimal]):
            if re.fullmatch(_PLAIN[mark], digits):
                value = sign * float(digits.replace(_OTHER[mark], "").replace(",", "."))
                return (value / 100 if unit == "%" else value), unit
    return None


def are_whole(values: Array) -> bool:
    parts = (values[start : start + _AT_ONCE] for start in range(0, len(values), _AT_ONCE))
    return not any(np.any(np.floor(part) < part) for part in parts)


def count_different(values: Array) -> int:
    """Of numbers with no NaN. Where most differ, sorting is several times quicker than hashing."""
    ordered = np.sort(values)
    return int(np.count_nonzero(ordered[1:] != ordered[:-1])) + bool(len(values))
