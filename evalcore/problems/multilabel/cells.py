"""Labels as tables hold them: a column of yes or no for each, or one cell of tags such as `a;b`."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from evalcore.core.arrays import Array
from evalcore.core.errors import InputError
from evalcore.core.messages import Message, say
from evalcore.tables.cells.arrays import DOUBTFUL, MISSING, distinct_text, is_text, sample, spell
from evalcore.tables.cells.levels import NO, YES, as_written, level_key
from evalcore.tables.columns.source import Source

JOINER = ";"
_SLIPS = 0.1  # of the rows
_FEW_CELLS = 50  # distinct ones, which could each be a class
_SEPARATORS = ("[;；]", r"\|", "[,，、]")  # the first that some cell has is the column's
_TICKS = "x✓✔√"  # in a column that is otherwise blank
_NO_TAGS = frozenset({"none", "-", "无", "[]", "{}", "()", "set()"})
_LIST = re.compile(r"\[.*\]|\{.*\}|\(\s*['\"].*\)", re.DOTALL)  # as Python, JSON or SQL prints one
_NUMBER = re.compile(r"[^\d,;|\[]*\d+(,\d+|([.,\s]\d{3})+([.,]\d+)?)[^\d,;|]*")  # 1,5 or $1,200
_WORD = re.compile(r"\[[^\W\d][^,;|，；、]*\]")
_BAND = re.compile(r"\[(-?\d+(?:\.\d+)?)[,;-] ?(-?\d+(?:\.\d+)?)\]")
_ITEM = re.compile(r"""'([^']*)'|"([^"]*)"|([^,;|\s][^,;|]*)""")


def yes_or_no(source: Source) -> Array:
    """1, 0, or NaN where a cell is blank."""
    if source.is_nested:
        raise InputError(_not_yes_or_no(source.name, say("lists")))
    texts, codes = distinct_text(source.cells, MISSING | DOUBTFUL | source.conventions.na_values)
    keys = [level_key(text.replace(",", ".")) for text in texts]
    if any({text.casefold() for text in texts} == {mark} for mark in _TICKS):
        return np.asarray(codes >= 0, float)
    values = np.array([1 if key in YES else 0 if key in NO else -1 for key in keys] + [np.nan])
    if (odd := values[codes] < 0).any():
        raise source.refusal(odd, lambda cells: _not_yes_or_no(source.name, cells))
    return values[codes]


def _not_yes_or_no(name: str, cells: Message) -> Message:
    return say(
        "Each of several labels must be a column of 1 and 0, or of yes and no, but '{name}' holds "
        "{cells}. Correct it, or predict it in a run of its own.",
        name=name,
        cells=cells,
    )


@dataclass(frozen=True, eq=False)
class Tags:
    """A column of them."""

    sets: list[tuple[str, ...]]  # of each distinct cell
    codes: Array  # each row's place among those, or -1 where it is blank
    listed: bool  # whether the cells are lists, and so can be nothing but tags
    parts: list[tuple[str, ...]]  # of each distinct cell, with any that it repeats

    @staticmethod
    def of(source: Source) -> "Tags":
        if source.is_nested:
            return _of_lists(source)
        texts, codes = distinct_text(source.cells, MISSING | source.conventions.na_values)
        listed = bool(texts) and all(map(_LIST.fullmatch, texts))
        separator = next((own for own in _SEPARATORS if re.search(own, "\n".join(texts))), JOINER)

        def split(text: str) -> Iterable[str]:
            if text.casefold() in _NO_TAGS:
                return ()
            if _LIST.fullmatch(text):
                return map("".join, _ITEM.findall(text[1:-1]))
            return re.split(separator, text)

        parts = [_trimmed(split(text)) for text in texts]
        sets = [*map(_tidy, parts)]
        return Tags(sets if listed else _parted_further(sets), codes, listed, parts)

    @property
    def counts(self) -> Array:
        return np.bincount(self.codes + 1, minlength=len(self.sets) + 1)[1:]

    @property
    def spellings(self) -> Counter[str]:
        found = Counter[str]()
        for tags, rows in zip(self.sets, self.counts.tolist(), strict=True):
            found.update(dict.fromkeys(tags, rows))
        return found

    def matrix(self, labels: Sequence[str]) -> Array:
        """rows x labels, with NaN where a cell is blank."""
        place = {tag_key(label): at for at, label in enumerate(labels)}
        table = np.zeros((len(self.sets) + 1, len(labels)), np.float32)
        for at, tags in enumerate(self.sets):
            table[at, [place[key] for key in map(tag_key, tags) if key in place]] = 1
        table[-1] = np.nan
        return table[self.codes]

    @property
    def recur(self) -> bool:
        """Whether most cells of several parts share a part with some other cell."""
        cells = Counter(tag for tags in self.sets for tag in tags)
        return self._mostly([any(cells[tag] > 1 for tag in tags) for tags in self.sets])

    @property
    def mingle(self) -> bool:
        """Whether a part that comes later in one cell opens another. 'Salem, OR' never does so."""
        opening = {tags[0] for tags in self.sets if tags}
        return self._mostly([not opening.isdisjoint(tags[1:]) for tags in self.sets])

    @property
    def repeat(self) -> bool:
        """Whether cells hold a part twice, as the genotype 1|1 does, too often for a slip."""
        twice = self.counts @ np.array([len(set(own)) < len(own) for own in self.parts])
        return (self._are_few or self._have_one_length) and bool(twice > _SLIPS * self.counts.sum())

    @property
    def are_sequences(self) -> bool:
        """Whether a part's place or count matters, which a set of tags would lose."""
        cells = {*self.parts}
        reordered = len({frozenset(own) for own in cells}) < len(cells)
        return self.repeat or (reordered and self._are_few and self._have_one_length)

    @property
    def _are_few(self) -> bool:
        return len({*self.parts}) <= _FEW_CELLS

    @property
    def _have_one_length(self) -> bool:
        return len({len(own) for own in self.parts if own}) == 1

    def _mostly(self, holds: list[bool]) -> bool:
        rows = self.counts * [len(tags) > 1 for tags in self.sets]
        return bool(rows.sum() and 2 * (rows @ np.array(holds)) >= rows.sum())


def may_hold_tags(source: Source) -> bool:
    """A quick look, since every run's target gets it."""
    if not is_text(source.cells):
        return pa.types.is_list(source.cells.type) or pa.types.is_large_list(source.cells.type)
    texts = {text for text in sample(source.cells, 2_000) if not _NUMBER.fullmatch(text)}
    if not re.search(r"[;；|,，、\[]", "".join(texts).replace("&amp;", "&")):
        return False
    return not _are_bracketed_classes({text for text in texts if text.strip() not in MISSING})


def _are_bracketed_classes(texts: set[str]) -> bool:
    """Words such as [spam], or bands that do not overlap, such as [0, 10] and [10, 20]."""
    if all(map(_WORD.fullmatch, texts)):
        return True
    bands = [(float(band[1]), float(band[2])) for band in map(_BAND.fullmatch, texts) if band]
    ends = [end for band in sorted(bands) for end in band]
    return len(bands) == len(texts) and ends == sorted(ends)


def tag_key(tag: str) -> str:
    """What the spellings of one tag share. 3.1 and 3.10 are two."""
    return " ".join(tag.casefold().split())


def joined_tags(labels: Sequence[str], values: Array) -> pd.Categorical:
    """Each row's labels in one cell."""
    packed = np.ascontiguousarray(np.packbits(values.astype(bool), axis=1))
    _, first, codes = np.unique(packed.view(f"V{packed.shape[1]}").ravel(), True, True)
    names = np.array([*map(in_a_cell, labels)], object)
    texts = [JOINER.join(names[own == 1]) for own in values[first]]
    return pd.Categorical(pd.array(texts, dtype="str")).take(codes)


def in_a_cell(label: str) -> str:
    return label.replace(JOINER, ",")


def _trimmed(parts: Iterable[str]) -> tuple[str, ...]:
    return tuple(as_written(part.strip()) for part in parts if part.strip())


def _tidy(parts: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(_trimmed(parts)))


def _parted_further(sets: list[tuple[str, ...]]) -> list[tuple[str, ...]]:
    """Hands differ in their separators. A tag that is only a list of other tags is those."""
    known = {tag_key(tag) for tags in sets for tag in tags}

    def parts(tag: str) -> tuple[str, ...]:
        own = _tidy(re.split("|".join(_SEPARATORS), tag))
        return own if known.issuperset(map(tag_key, own)) else (tag,)

    return [_tidy(part for tag in tags for part in parts(tag)) for tags in sets]


def _of_lists(source: Source) -> Tags:
    if not may_hold_tags(source):
        raise InputError(
            say(
                "The tags in '{name}' cannot be read. Save them as text, such as a;b.",
                name=source.name,
            )
        )
    parts: dict[tuple[str, ...], int] = {}
    codes = [
        -1 if cell is None else parts.setdefault(_trimmed(spell(t) or "" for t in cell), len(parts))
        for cell in source.cells.to_pylist()
    ]
    return Tags([*map(_tidy, parts)], np.array(codes, int), True, [*parts])
