"""Methods that try every subset of some size. With `group`, the subsets are of groups."""

import math
from collections.abc import Iterable
from itertools import combinations

from evalcore.core.dataset import Dataset
from evalcore.core.errors import InputError
from evalcore.core.messages import say, say_counted
from evalcore.core.splits import Split
from evalcore.resampling.design import Design, check_count
from evalcore.resampling.options import SplitOptions
from evalcore.resampling.units import Units

_ALTERNATIVE = say("Use --method kfold --repeats 5, which estimates the same thing.")


def leave_one_out(dataset: Dataset, options: SplitOptions) -> Design:
    return leave_p_out(dataset, options.model_copy(update={"p": 1}))


def leave_p_out(dataset: Dataset, options: SplitOptions) -> Design:
    units, p = Units.among(dataset), options.p or 2
    if p >= len(units):
        raise InputError(
            say(
                "Leaving {p} of {units} out leaves nothing to train on. Lower `p`.",
                p=p,
                units=units.counted,
            )
        )
    design = say_counted(
        "Leave-one-out on {units}", "Leave-{n}-out on {units}", p, units=units.counted
    )
    check_count(math.comb(len(units), p), design, _ALTERNATIVE)
    description = say_counted(
        "leave-one-out over {units}", "leave-{n}-out over {units}", p, units=units.counted
    )
    return Design(description, "rows", _leaving_out(units, [p]))


def exhaustive(dataset: Dataset, options: SplitOptions) -> Design:
    units = Units.among(dataset)
    design = say("Exhaustive validation on {units}", units=units.counted)
    check_count(2 ** len(units) - 2, design, _ALTERNATIVE)
    description = say("every subset of {units} as the training set", units=units.counted)
    return Design(description, "rows", _leaving_out(units, range(1, len(units))))


def _leaving_out(units: Units, sizes: Iterable[int]) -> tuple[Split, ...]:
    return tuple(
        Split(units.rows_of(list(held)), len(units.rows))
        for size in sizes
        for held in combinations(range(len(units)), size)
    )
