"""The languages that foldwise speaks. Each but English has a .po file here, read as it is."""

from contextlib import AbstractContextManager
from functools import cache
from gettext import NullTranslations
from importlib.resources import files
from typing import Literal, get_args

from evalcore.core.messages import speaking

Language = Literal["en", "zh"]
LANGUAGES: tuple[Language, ...] = get_args(Language)


class Catalogue(NullTranslations):
    """Unlike gettext's own, it pickles, so a worker that draws need not read the file again."""

    def __init__(self, language: str, words: dict[str | tuple[str, str], tuple[str, ...]]) -> None:
        super().__init__()
        self._info, self._words = {"language": language}, words

    def gettext(self, message: str) -> str:
        return self._words.get(message, (message,))[0]

    def ngettext(self, msgid1: str, msgid2: str, n: int) -> str:
        return self._words.get((msgid1, msgid2), (msgid1, msgid2))[n != 1]


def in_language(language: Language) -> AbstractContextManager[None]:
    return speaking(None if language == "en" else _catalogue(language))


@cache
def _catalogue(language: Language) -> Catalogue:
    from babel.messages.pofile import read_po  # late, as English needs none of it

    with (files(__package__) / f"{language}.po").open("rb") as file:
        entries = read_po(file)
    words: dict[str | tuple[str, str], tuple[str, ...]] = {}
    for entry in entries:
        forms = (entry.string,) if isinstance(entry.string, str) else tuple(entry.string or [""])
        if entry.id and all(forms):
            words[entry.id if isinstance(entry.id, str) else (entry.id[0], entry.id[1])] = forms
            words.setdefault(entry.id if isinstance(entry.id, str) else entry.id[0], forms)
    return Catalogue(str(entries.locale), words)
