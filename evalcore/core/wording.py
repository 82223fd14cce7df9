"""Numbers, lists and users' text as they are written in messages, pages and the terminal."""

import re
from collections.abc import Iterable

# Control codes, and the marks that reverse the direction of the text after them.
_UNPRINTABLE = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# What starts markup, a list, a link or an emoji.
_MARKUP = re.compile(r"[\\`*_\[\]<>|#@~&!$]|^[-+=](?!\d)|(?<=www)\.|:(?=\S)")


def number(value: float | None, *, signed: bool = False) -> str:
    """Three decimals for everyday scores, and at least two significant digits for any value."""
    if value is None:
        return "n/a"
    sign = "+" if signed else ""
    size = abs(value)
    if size >= 1e9 or 0 < size < (0.001 if signed else 0.01):
        return f"{value:{sign}.{2 if signed else 3}g}"
    decimals = 0 if size >= 1000 else 1 if size >= 100 else 2 if size >= 10 else 3
    return f"{value + 0.0:{sign},.{decimals}f}"


def span(low: float | None, high: float | None, *, signed: bool = False) -> str:
    if low is None or high is None:
        return "no sound interval"
    return f"{number(low, signed=signed)} to {number(high, signed=signed)}"


def count(amount: int, noun: str, plural: str | None = None) -> str:
    return f"{amount:,} {noun if amount == 1 else plural or noun + 's'}"


def listing(items: Iterable[object], *, most: int = 6, last: str = "and") -> str:
    """'a, b and c', cut short after `most` items."""
    words = [str(item) for item in items]
    if len(words) > most:
        return f"{', '.join(words[:most])} and {len(words) - most:,} more"
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def quoted(items: Iterable[object], *, most: int = 6) -> str:
    return listing((f"'{item}'" for item in items), most=most)


def printable(text: object) -> str:
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], str(text))


def markdown(text: str) -> str:
    escaped = _MARKUP.sub(r"\\\g<0>", printable(" ".join(text.split())))
    escaped = re.sub(r"^(\d+)([.)] )", r"\1\\\2", escaped)
    return escaped.replace("@", "@\u2060")  # or a pull request would notify whoever has that name


def percent(share: float) -> str:
    """Never rounded to none or all."""
    return "<1%" if 0 < share < 0.01 else ">99%" if 0.99 < share < 1 else f"{share:.0%}"
