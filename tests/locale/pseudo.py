"""A language in which none of our words has an ASCII letter, and a search for those that do."""

import re
from functools import cache
from gettext import GNUTranslations
from html.parser import HTMLParser
from io import BytesIO
from string import ascii_letters

from babel.messages.mofile import write_mo

from evalcore.core.predictions import BASELINE
from evalcore.locale.extraction import extracted

_ACCENTED = str.maketrans(ascii_letters, "áƀçđéƒğĥíĵķłɱñóƥɋŕšţúʋŵẋýžÁƁÇĐÉƑĞĤÍĴĶŁṀÑÓƤɊŔŠŢÚƲŴẊÝŽ")
_PLACEHOLDER_OR_TAG = re.compile(r"(\{[^{}]*\}|%\(\w+\)s|</?[a-z][^<>]*>)")

# What is the same in every language, outside <code>.
_NO_WORDS = re.compile(
    "|".join(
        [
            r"`[^`]*`",  # a key
            r"--[a-z][a-z-]*( none\b)?",  # a flag
            r"[\w./-]*\.(csv|json|yaml|html|png|pkl)\b",  # a file
            r"\b[a-z0-9]+(_+[A-Za-z0-9]+)+\b",  # a code or a parameter
            r"\b([A-Z]+[a-z]+){2,}\b",  # a class
            r"\b\d{8}-\d{6}-[0-9a-f]+\b",  # a run
            r"\de[+-]\d",  # a number
            rf"\b({BASELINE}|foldwise|UTC)\b",  # names
        ]
    )
)


@cache
def pseudo_locale():
    def accented(words):
        pieces = _PLACEHOLDER_OR_TAG.split(words)
        return "".join(p if at % 2 else p.translate(_ACCENTED) for at, p in enumerate(pieces))

    catalogue, file = extracted(), BytesIO()
    for entry in filter(lambda entry: entry.id, catalogue):
        entry.string = tuple(map(accented, entry.id)) if entry.pluralizable else accented(entry.id)
    write_mo(file, catalogue)
    return GNUTranslations(BytesIO(file.getvalue()))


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
