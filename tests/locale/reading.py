"""What a reader finds on a page: its texts, their numbers, and any English."""

import re
from collections import Counter
from html.parser import HTMLParser

from evalcore.core.predictions import BASELINE

# What is the same in every language, outside <code>.
_NO_WORDS = re.compile(
    "|".join(
        [
            r"`[^`]*`",  # a key
            r"--[a-z][a-z-]*( (none|drop|keep|lag=N)\b)?",  # a flag
            r"\b(importance：true|models：)",  # keys that differ between runs
            r"^(drop|keep|lag=N)\b",  # a value, after a flag that is set as code
            r"列入 drop",  # a key
            r"s3://\S+",  # an address
            r"[\w./-]*\.(csv|json|md|parquet|yaml|html|png|pkl)\b",  # a file
            r"\b[a-z0-9]+(_+[A-Za-z0-9]+)+\b",  # a code or a parameter
            r"\b([A-Z]+[a-z]+){2,}\b",  # a class
            r"\b\d{8}-\d{6}-[0-9a-f]+\b",  # a run
            r"\de[+-]\d",  # a number
            rf"\b({BASELINE}|foldwise|Python)\b",  # names
            r"\b([A-Z]{2,}|F\d|R|sMAPE|p|t)\b",  # a metric or a statistic
            r"\b(Nadeau-Bengio|Iman-Davenport)\b",
            r"\b(Brier|Friedman|Hand|Holm|Jaccard|Kappa|Nemenyi|Till|Uno|Wilson)\b",  # people
        ]
    ),
    re.ASCII,
)


def numbers(texts):
    return Counter(found for text in texts for found in re.findall(r"\d+(?:[.,]\d+)*%?", text))


def untranslated(texts):
    """Each stretch of English words."""
    left = (_NO_WORDS.sub("…", text) for text in texts)
    stretch = r"[A-Za-z](?:[ -~…]*[A-Za-z])?"
    return {found for text in left for found in re.findall(stretch, text)}


def page_texts(html):
    """What a reader sees or hears, but for code, and for the letters that mark footnotes."""
    reader = _Reader()
    reader.feed(html)
    return reader.texts


def markdown_texts(markdown):
    return re.split(r"\n| \| ", re.sub(r"\\(.)", r"\1", markdown))


class _Reader(HTMLParser):
    SKIPPED = ("style", "code", "pre", "sup")

    def __init__(self):
        super().__init__()
        self.texts, self._depth = [], 0

    def handle_starttag(self, tag, attrs):
        self._depth += tag in self.SKIPPED
        self.texts += [text for name, text in attrs if name in ("alt", "title", "aria-label")]

    def handle_endtag(self, tag):
        self._depth -= tag in self.SKIPPED

    def handle_data(self, data):
        if not self._depth:
            self.texts.append(" ".join(data.split()))
