"""How Chinese is set: no space between its words, and one beside Latin letters or digits."""

import re
from collections.abc import Iterable

HAN = "\u4e00-\u9fff"
OPENING, CLOSING = "（“《", "，。、；：？！）”》"
_TAG = re.compile(r"</?[a-z][^<>]*>")
_MEETING = re.compile(rf"[{HAN}][\w`+<>±~/$-](?<![{HAN}])|(?![{HAN}])[\w`%)\]][{HAN}]")
_UNBROKEN = re.compile(rf"[{OPENING}]*(?:[{HAN}]|[^\s{HAN}{OPENING}{CLOSING}]+|.)[{CLOSING}]* *")


def set_together(pieces: Iterable[str]) -> str:
    """A template cannot hold these spaces, as a value may be of either script."""
    text = last = ""
    for piece in pieces:
        seen = _TAG.sub("", piece)
        text += " " * bool(_MEETING.fullmatch(last + seen[:1])) + piece
        last = seen[-1:] or last
    return text


def has_chinese(text: str) -> bool:
    return bool(re.search(f"[{HAN}]", text))


def unbroken(line: str) -> list[str]:
    """The pieces between which a line may break. Punctuation stays with its word."""
    return _UNBROKEN.findall(line)
