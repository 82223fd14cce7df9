"""Users' text, made to stay text in a terminal, a log or Markdown."""

import re
import string

# Control codes, and the marks that reverse the direction of the text after them.
_UNPRINTABLE = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_PUNCTUATION = re.compile(f"[{re.escape(string.punctuation)}]")


def printable(text: object) -> str:
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], str(text))


def markdown(text: str) -> str:
    return _PUNCTUATION.sub(r"\\\g<0>", printable(" ".join(text.split())))
