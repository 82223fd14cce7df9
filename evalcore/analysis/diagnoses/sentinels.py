"""Numbers such as -999, which stand for a missing value and were taken for a real one."""

import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from evalcore.analysis.diagnoses.case import Case, Check
from evalcore.records import Array, Finding
from evalcore.wording import quoted

_MARK = re.compile(r"-9|-?(9{2,}[789]?|8{3,}|7{3,})(\.9+)?")


def sentinel_values(case: Case) -> Iterator[Finding]:
    dataset, target = case.dataset, case.dataset.target
    numeric = (name for name, kind in dataset.kinds.items() if kind == "numeric")
    columns = {} if target.classes else {target.name: dataset.y}
    columns |= {name: dataset.features[name].to_numpy() for name in numeric}
    found = defaultdict(list)
    for name, values in columns.items():
        for mark in _marks(values):
            found[mark].append(name)
    for mark, names in found.items():
        yield Finding(
            "sentinel_values",
            "serious" if target.name in names else "warning",
            tuple(names),
            f"{mark} lies far from all other values of {quoted(names)}, and looks like a mark for "
            "missing. It was taken for a real value.",
            f"If it means missing, set --na-values {mark}.",
        )


def _marks(values: Array) -> Iterator[str]:
    """Further from the rest than those are from each other; ten times so, if it occurs once."""
    for end in (np.fmin.reduce(values), np.fmax.reduce(values)) if len(values) else ():
        if _MARK.fullmatch(mark := f"{end:.12g}"):
            rest = np.unique(values[np.isfinite(values) & (np.abs(values) != abs(end))])
            reach = 1 if (values == end).sum() > 1 else 10
            if len(rest) > 2 and np.abs(rest - end).min() > reach * np.ptp(rest):
                yield mark


CHECKS = (Check(("sentinel_values",), sentinel_values),)
