"""A name that no installed font can draw is drawn as a number, and the page gives the key."""

import re

from evalcore.core.messages import Message, say
from evalcore.core.wording import clauses
from evalcore.report.figures import fonts


class StandIns:
    def __init__(self, known: str = "") -> None:
        """The names in `known` are numbered first, so figures that share it agree on them."""
        self._known = known
        self._numbers: dict[str, int] = {}
        self._used: set[str] = set()

    @property
    def missing(self) -> frozenset[str]:
        return frozenset(_lacking("".join(self._used)))

    def drawable(self, text: str) -> str:
        lacking = _lacking(text)
        return _words(lacking).sub(self._stand_in, text) if lacking else text

    def key(self) -> Message | None:
        numbered = sorted((self._numbers[name], name) for name in self._used)
        told = [say("[{number}] is {name}", number=at, name=name) for at, name in numbered]
        return say("{text}.", text=clauses(*told)) if told else None

    def _stand_in(self, word: re.Match[str]) -> str:
        if not _lacking(name := word[0]):
            return name
        known, self._known = self._known, ""
        for own in filter(_lacking, [*_words(_lacking(known)).findall(known), name]):
            self._numbers.setdefault(own, len(self._numbers) + 1)
        self._used.add(name)
        return f"[{self._numbers[name]}]"


def _lacking(text: str) -> str:
    return "".join(c for c in set(text) if c.isprintable() and not fonts.family_of(c))


def _words(lacking: str) -> re.Pattern[str]:
    return re.compile(rf"[\w{re.escape(lacking)}]+", re.ASCII)
