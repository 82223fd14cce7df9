"""Methods that try every subset of some size. With `group`, the subsets are of groups."""

import math
from collections.abc import Iterable
from itertools import combinations

from evalcore.core.dataset import Dataset
from evalcore.core.errors import InputError
from evalcore.core.splits import Split
from evalcore.core.wording import count
from evalcore.resampling.design import Design, check_count
from evalcore.resampling.options import SplitOptions
from evalcore.resampling.units import Units

_ALTERNATIVE = "Use --method kfold --repeats 5, which estimates the same thing."


def leave_one_out(dataset: Dataset, options: SplitOptions) -> Design:
    return leave_p_out(dataset, options.model_copy(update={"p": 1}))


def leave_p_out(dataset: Dataset, options: SplitOptions) -> Design:
    units, p = Units.among(dataset), options.p or 2
    available = count(len(units), units.noun)
    if p >= len(units):
        raise InputError(f"Leaving {p} of {available} out leaves nothing to train on. Lower `p`.")
    name = f"leave-{'one' if p == 1 else p}-out"
    check_count(math.comb(len(units), p), f"{name.capitalize()} on {available}", _ALTERNATIVE)
    return Design(f"{name} over {available}", "rows", _leaving_out(units, [p]))


def exhaustive(dataset: Dataset, options: SplitOptions) -> Design:
    units = Units.among(dataset)
    available = count(len(units), units.noun)
    check_count(2 ** len(units) - 2, f"Exhaustive validation on {available}", _ALTERNATIVE)
    splits = _leaving_out(units, range(1, len(units)))
    return Design(f"every subset of {available} as the training set", "rows", splits)


def _leaving_out(units: Units, sizes: Iterable[int]) -> tuple[Split, ...]:
    return tuple(
        Split(units.rows_of(list(held)), len(units.rows))
        for size in sizes
        for held in combinations(range(len(units)), size)
    )
