"""Columns that name or number the rows, from which a model can only memorise."""

import re

import numpy as np
import pyarrow.compute as pc

from evalcore.records import Array
from evalcore.tables.cells import Cells, as_text, sample
from evalcore.tables.numbers import are_whole

_THING = "row|record|case|serial|sample|customer|client|user|order|patient|account|invoice|item"
_UNNAMED = re.compile(r"unnamed \d+( \d+)?|index level \d+|level 0|index|idx|rownames?")
_IDENTIFYING = re.compile(
    rf"(.* )?(id|uuid|guid)|id .*|({_THING}|member|student|employee|s|sl|sr) ?"
    r"(id|no|nr|num|number|key|index|code)|row|no|nr|key|instant|obs|serial|[#№]|"
    r".*(编号|序号|学号|工号|单号|账号|卡号|证号|行号|[^\x00-\x7f]id)"
)
_MEASURE = re.compile(
    r"(.* )?(x\d*|t|time|year|month|week|day|hour|age|dose|step)s?|年份?|年龄|时间"
)


def name_words(name: str) -> str:
    return " ".join(
        re.findall(r"[^\W_]+|^[#№]$", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))
    ).lower()


def has_identifying_name(name: str) -> bool:
    return any(pattern.fullmatch(name_words(name)) for pattern in (_UNNAMED, _IDENTIFYING))


def _named_so(name: str, different: int, rows: int) -> bool:
    """A name like `patient_id` whose values repeat is a subject, which is worth keeping."""
    words = name_words(name)
    if _UNNAMED.fullmatch(words):
        return different >= max(3, rows / 2)
    return bool(_IDENTIFYING.fullmatch(words)) and different >= max(3, 0.9 * rows)


def numbers_identify(name: str, values: Array, alone: bool) -> bool:
    """`alone` says that the table has no other feature."""
    if not are_whole(values):
        return False
    values = values[np.isfinite(values)]
    rows = len(values)
    if rows < 3 or np.ptp(values) + 1 < rows / 2:
        return False
    # Measurements that filled their range so densely would often repeat.
    dense = np.ptp(values) < max(2, min(rows / 50, 10)) * rows
    if not (dense or has_identifying_name(name)):
        return False
    different = len(np.unique(values))
    if _named_so(name, different, rows):
        return True
    if alone or _MEASURE.fullmatch(name_words(name)):
        return False
    if rows < 30:
        return rows >= 8 and bool(np.all(np.diff(values) == 1))
    return bool(dense and different >= 0.98 * rows)


def text_identifies(name: str, cells: Cells) -> bool:
    some = sample(cells)
    if len(set(some)) < 0.4 * len(some):
        return False
    text = as_text(cells)
    rows, different = len(text) - text.null_count, pc.count_distinct(text).as_py()
    return _named_so(name, different, rows) or (rows >= 10 and different >= 0.95 * rows)
