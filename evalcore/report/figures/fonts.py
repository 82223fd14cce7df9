"""Finding an installed font for each character, and measuring text without laying it out."""

import contextlib
import dataclasses
import unicodedata
from functools import cache, lru_cache

from matplotlib import font_manager
from matplotlib.font_manager import FontEntry, fontManager
from matplotlib.ft2font import FT2Font, LoadFlags

from evalcore.core.chinese import has_chinese, unbroken

BUNDLED = "DejaVu Sans"
PREFERRED = (
    BUNDLED,
    "Noto Sans CJK SC",
    "Noto Sans SC",
    "Source Han Sans SC",
    "PingFang SC",
    "Hiragino Sans GB",
    "Microsoft YaHei",
    "SimHei",
    "WenQuanYi Micro Hei",
    "WenQuanYi Zen Hei",
)


@cache
def family_of(character: str) -> str | None:
    """The font family that draws a character; None when no installed font has it."""
    if _bundled().get_char_index(ord(character)):
        return BUNDLED
    for entry in _installed():
        if _opened(entry.fname).get_char_index(ord(character)):
            return _regular_alias(entry)
    return None


def width(text: str, size: float) -> float:
    """In inches, at a size in points. Kerning is ignored, so it errs on the wide side."""
    return max(sum(map(_advance, line)) for line in text.split("\n")) * size / 72


def fitted(text: str, room: float, size: float, lines: int = 1) -> str:
    """Text wrapped to a width. What is still too long loses its middle: names differ at the end."""
    if lines == 2 and text.count("\n") == 1:
        return "\n".join(fitted(line, room, size) for line in text.split("\n"))
    rest = " ".join(text.split())
    done: list[str] = []
    while width(rest, size) > room and len(done) < lines - 1:
        head = _start(rest, room, size)
        word, part = head.rfind(" ") + 1, max(map(head.rfind, " _-")) + 1
        if has_chinese(head):
            head = "".join(unbroken(rest[: len(head) + 1])[:-1]) or head
        elif word and width(rest[word:], size) <= room:  # a date is not broken at its hyphens
            head = head[:word]
        elif part > len(head) / 2:
            head = head[:part]
        done.append(head.rstrip())
        rest = rest[len(head) :].lstrip()
    if width(rest, size) > room:
        half = (room - width("…", size)) / 2
        rest = f"{_start(rest, half, size)}…{_start(rest[::-1], half, size)[::-1]}"
    return "\n".join([*done, rest])


def _start(text: str, room: float, size: float) -> str:
    for at, character in enumerate(text):
        room -= _advance(character) * size / 72
        if room < 0:
            return text[:at]
    return text


@cache
def _advance(character: str) -> float:
    """In ems. Glyphs of other fonts are taken as square, as Chinese ones are."""
    if unicodedata.combining(character):
        return 0.0
    font = _bundled()
    if not font.get_char_index(ord(character)):
        return 1.0
    return font.load_char(ord(character), LoadFlags.NO_HINTING).linearHoriAdvance / 65536 / 100


@cache
def _bundled() -> FT2Font:
    font = FT2Font(font_manager.findfont(font_manager.FontProperties(family=[BUNDLED])))
    font.set_size(100, 72)
    return font


@lru_cache(maxsize=32)
def _opened(path: str) -> FT2Font:
    return FT2Font(path)


@cache
def _installed() -> list[FontEntry]:
    """Upright system fonts, best first. Matplotlib's own list may be older than a font."""
    present = set(font_manager.findSystemFonts())
    for path in present - {entry.fname for entry in fontManager.ttflist}:
        with contextlib.suppress(OSError, RuntimeError):  # bitmap fonts and broken files
            fontManager.addfont(path)

    def rank(entry: FontEntry) -> tuple[int, bool, str]:
        place = PREFERRED.index(entry.name) if entry.name in PREFERRED else len(PREFERRED)
        return place, entry.weight not in (400, "normal", "regular"), entry.name

    upright = (e for e in fontManager.ttflist if e.fname in present and e.style == "normal")
    # Apple's LastResort claims every character, and draws each as a box.
    return sorted((e for e in upright if "lastresort" not in e.name.lower()), key=rank)


@cache
def _regular_alias(entry: FontEntry) -> str:
    """Some CJK fonts have no regular weight, and matplotlib would log that for every size."""
    alias = dataclasses.replace(entry, name=f"{entry.name} for foldwise", weight=400)
    fontManager.ttflist.append(alias)
    return alias.name
