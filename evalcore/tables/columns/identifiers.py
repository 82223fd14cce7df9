"""Columns that name or number the rows, from which a model can only memorise."""

import re

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from evalcore.core.arrays import Array
from evalcore.tables.cells.arrays import Cells, as_text, sample
from evalcore.tables.cells.numbers import are_whole, count_different

_THING = "row|record|case|serial|sample|customer|client|user|order|patient|account|invoice|item"
_PAPER = "ticket|claim|policy|booking|receipt|transaction|contract|application|loan|ref|reference"
_UNNAMED = re.compile(r"unnamed \d+( \d+)?|index level \d+|level 0|index|idx|rownames?")
_IDENTIFYING = re.compile(
    rf"(.* )?(id|uuid|guid)|id .*|({_THING}|{_PAPER}|member|student|employee|s|sl|sr) ?"
    r"(id|no|nr|num|number|key|index|code)|row|no|nr|key|instant|obs|serial|[#№]|"
    r".*(编号|序号|学号|工号|单号|账号|卡号|证号|行号|[^\x00-\x7f]id)"
)
_MEASURE = re.compile(
    r"(.* )?(x\d*|t|time|year|month|week|day|hour|age|dose|step)s?|年份?|年龄|时间|"
    r"(.* )?(rank|ranking|score|distance|year|month)s?( .*)?|.*排名"
)


_QUANTITY = re.compile(
    r"time|date|epoch|\bts\b|price|cost|amount|salary|income|wage|sales|revenue|total|count|"
    r"\bpop|area|size|length|distance|weight|volume|value|价|额|量"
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
        return not alone and _count_with_gaps(name, values)
    different = count_different(values)
    if _named_so(name, different, rows):
        return True
    if alone or _is_measure(name, values):
        return False
    if rows < 30:
        return rows >= 8 and bool(np.all(np.diff(values) == 1))
    return bool(dense and different >= 0.98 * rows) or _count_with_gaps(name, values)


def _is_measure(name: str, values: Array) -> bool:
    """Years, ranks and scores fill their range without repeats, as row numbers do."""
    are_years = values.min() >= 1700 and values.max() <= 2100
    return bool(are_years or _MEASURE.fullmatch(name_words(name)))


def _count_with_gaps(name: str, values: Array) -> bool:
    """Numbers that a counter gave out, of which the table has only some."""
    words, rows = name_words(name), len(values)
    if rows < 50 or _is_measure(name, values) or _QUANTITY.search(words) or values.min() < 0:
        return False
    if len(np.unique(values[:200])) < 0.9 * min(rows, 200):
        return False
    ordered = np.unique(values)
    repeats, gaps = rows - len(ordered), np.diff(ordered)
    if repeats > 0.02 * rows or ordered[-1] > 2**53 or _are_moments(ordered):
        return False
    gaps = gaps / np.gcd.reduce(gaps.astype(np.int64))
    if np.median(gaps) == 1 and np.median(np.diff(ordered)) > 1:  # a grid, such as every 5 metres
        return False
    # Measurements thin out towards their ends. The largest gaps may part blocks of numbers.
    usual = [np.sort(part)[: len(part) * 9 // 10].mean() for part in np.array_split(gaps, 5)]
    if max(usual) > (1.5 + 15 / np.sqrt(rows)) * min(usual):
        return False
    chance_repeats = rows / (2 * np.mean(usual) / 0.75)  # 0.75 allows for the gaps left out
    if chance_repeats >= 8 and repeats <= chance_repeats / 10 - 0.8:
        return True
    rising = np.mean(np.diff(values) > 0) >= 0.98
    # A trend or a running total has fast and slow stretches.
    steady = abs(pd.Series(gaps).rank().autocorr()) < 3 / np.sqrt(rows) if np.ptp(gaps) else False
    return bool(
        rising
        and steady
        and not repeats
        and len(str(int(ordered[0]))) == len(str(int(ordered[-1])))
    )


def _are_moments(ordered: Array) -> bool:
    """Seconds or milliseconds since 1970, from 2000 to 2040."""
    return any(9.4e8 * unit < ordered[0] and ordered[-1] < 2.2e9 * unit for unit in (1, 1000))


def text_identifies(name: str, cells: Cells) -> bool:
    some = sample(cells)
    if len(set(some)) < 0.4 * len(some):
        return False
    rows, different = _filled_and_different(cells[: len(cells) // 10 + 1])
    if rows - different > 0.06 * len(cells) and not has_identifying_name(name):
        return False  # the top alone repeats too often
    rows, different = _filled_and_different(cells)
    return _named_so(name, different, rows) or (rows >= 10 and different >= 0.95 * rows)


def _filled_and_different(cells: Cells) -> tuple[int, int]:
    text = as_text(cells)
    return len(text) - text.null_count, pc.count_distinct(text).as_py()
