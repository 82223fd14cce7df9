"""Numbers, lists and users' text as they are written in messages, pages and the terminal."""

import re
from collections.abc import Iterable
from decimal import Decimal

from evalcore.core.messages import Message, joined, say, say_counted

# Control codes, and the marks that reverse the direction of the text after them.
_UNPRINTABLE = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# What starts markup, a list, a link or an emoji.
_MARKUP = re.compile(r"[\\`*_\[\]<>|#@~&!$]|^[-+=](?!\d)|(?<=www)\.|:(?=\S)")


def number(value: float | None, *, signed: bool = False) -> str:
    """Three decimals for everyday scores, and at least two significant digits for any value."""
    if value is None:
        return say("n/a")
    sign = "+" if signed else ""
    size = abs(value)
    if size >= 1e9 or 0 < size < (0.001 if signed else 0.01):
        text = f"{value:{sign}.{2 if signed else 3}g}"
        return f"{Decimal(text):{sign}f}" if 1e-8 <= size < 1 else text
    decimals = 0 if size >= 1000 else 1 if size >= 100 else 2 if size >= 10 else 3
    return f"{value + 0.0:{sign},.{decimals}f}"


def span(low: float | None, high: float | None, *, signed: bool = False) -> Message:
    if low is None or high is None:
        return say("no sound interval")
    return say("{low} to {high}", low=number(low, signed=signed), high=number(high, signed=signed))


def n_rows(amount: int) -> Message:
    return say_counted("{n:,} row", "{n:,} rows", amount)


def n_cells(amount: int) -> Message:
    return say_counted("{n:,} cell", "{n:,} cells", amount)


def n_columns(amount: int) -> Message:
    return say_counted("{n:,} column", "{n:,} columns", amount)


def n_splits(amount: int) -> Message:
    return say_counted("{n:,} split", "{n:,} splits", amount)


def n_groups(amount: int) -> Message:
    return say_counted("{n:,} group", "{n:,} groups", amount)


def sentences(*parts: Message | None) -> Message:
    """Whole sentences, one after another."""
    return joined(say("{a} {b}", a="", b=""), filter(None, parts))


def clauses(*parts: Message | None) -> Message:
    """Statements that each stand alone, with semicolons between them."""
    return joined(say("{a}; {b}", a="", b=""), filter(None, parts))


def commas(items: Iterable[object]) -> Message:
    return joined(say("{a}, {b}", a="", b=""), items)


def listing(items: Iterable[object], *, most: int = 6, last: str = "and") -> Message:
    """'a, b and c', cut short after `most` items."""
    words = list(items)
    if len(words) > most:
        return say("{items} and {more:,} more", items=commas(words[:most]), more=len(words) - most)
    if len(words) < 2:
        return commas(words)
    if last == "or":
        return say("{items} or {last}", items=commas(words[:-1]), last=words[-1])
    return say("{items} and {last}", items=commas(words[:-1]), last=words[-1])


def quoted(items: Iterable[object], *, most: int = 6) -> Message:
    return listing((say("'{item}'", item=item) for item in items), most=most)


def printable(text: object) -> str:
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], str(text))


def markdown(text: str) -> str:
    escaped = _MARKUP.sub(r"\\\g<0>", printable(" ".join(text.split())))
    escaped = re.sub(r"^(\d+)([.)] )", r"\1\\\2", escaped)
    return escaped.replace("@", "@\u2060")  # or a pull request would notify whoever has that name


def percent(share: float) -> str:
    """Never rounded to none or all."""
    return "<1%" if 0 < share < 0.01 else ">99%" if 0.99 < share < 1 else f"{share:.0%}"
