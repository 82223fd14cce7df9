"""Texts of a word or two, which mostly differ from row to row, as names and codes do."""

import re
from collections import Counter

import numpy as np
import pyarrow.compute as pc

from evalcore.tables.cells.arrays import Cells, as_text, sample
from evalcore.tables.columns import names
from evalcore.tables.columns.identifiers import has_identifying_name, name_words

_LONE_SHARE = 0.3
_FEWEST_LONE = 50
_PERSONAL = re.compile(
    r"name|\b(nom|nombre|by|who)\b|mail|phone|address|street|contact|owner|manager|agent|assignee|"
    r"sender|recipient|doctor|teacher|applicant|candidate|guest|passenger|artist|login|password|"
    r"author|reviewer|user|名|人$|者$|员$|地址|住址|电话|邮箱"
)
_WRITTEN = re.compile(
    r"(.* )?(title|text|query|search|headline|summary|description|comment|review|message|note|"
    r"reason|product|product name)s?"
)
_UNSPACED = re.compile(r"[\u3040-\u9fff]")
_WORD = re.compile(r"[\u3040-\u9fff]|\b[^\W\d_\u3040-\u9fff]{2,}\b")
_ADDRESS = re.compile(r"\S@\S|://")
# In small letters, only the words themselves tell people from things.
_COMMON_NAME = re.compile(
    r"(?i)\b(james|john|robert|michael|david|william|mary|maria|anna|sarah|emma|linda|jennifer|"
    r"jose|ali|wei|smith|johnson|williams|jones|miller|garcia|lee|wang|li|zhang|chen|kim|singh)\b"
)


def are_phrases(name: str, cells: Cells) -> bool:
    """They are made of words that recur, and nothing suggests people. In doubt, they are not."""
    some, heading = sample(cells), name_words(name)
    if len(some) < 10 or len(set(some)) < _LONE_SHARE * len(some):
        return False
    if has_identifying_name(name) or names.names_a_code(name) or names.names_an_individual(name):
        return False
    if not _WRITTEN.fullmatch(heading) and (_PERSONAL.search(heading) or _look_like_people(some)):
        return False
    several = [len(text.split()) > 1 or len(_UNSPACED.findall(text)) > 3 for text in some]
    if np.mean(several) < 0.5 or np.mean([bool(_ADDRESS.search(text)) for text in some]) > 0.2:
        return False
    words = [set(_WORD.findall(text.lower())) for text in some]
    counts = Counter(word for own in words for word in own)
    # A code's prefix is in every row.
    recurring = {word for word, count in counts.items() if 1 < count < 0.9 * len(some)}
    if len(recurring) < 4 or np.mean([bool(own & recurring) for own in words]) < 0.3:
        return False
    return _too_varied_for_levels(as_text(cells).drop_null())


def _too_varied_for_levels(text: Cells) -> bool:
    """A level that occurs once teaches nothing, as is so of many job titles. Its words do."""
    counts = pc.value_counts(text).field("counts").to_numpy()
    lone = int((counts == 1).sum())
    return len(counts) >= 0.8 * len(text) or lone >= max(_FEWEST_LONE, _LONE_SHARE * len(text))


def _look_like_people(some: list[str]) -> bool:
    """Or like codes, in capitals."""
    capitals = [
        len(words := text.split()) > 1 and words[0][0].isupper() and not words[-1].islower()
        for text in some
    ]
    known = [bool(_COMMON_NAME.search(text)) for text in some]
    return bool(np.mean(capitals) > 0.5 or np.mean(known) > 0.05 or "·" in "".join(some[:5]))
