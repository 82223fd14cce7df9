"""Hold-outs, and the test part that other methods set aside."""

import hashlib
import math
from dataclasses import replace
from typing import Literal

import numpy as np

from evalcore.core.arrays import Array
from evalcore.core.dataset import Dataset
from evalcore.core.errors import InputError
from evalcore.core.messages import Message, say, say_counted
from evalcore.core.splits import Split
from evalcore.core.wording import n_rows
from evalcore.resampling.design import Design, check_count, with_repeats
from evalcore.resampling.options import SplitOptions
from evalcore.resampling.units import Units, shuffled_by_stratum

DEFAULT_SHARE = 0.2
_LEAST_OF_THE_PAST = 0.25
_TURNS = 5

_Manner = Literal["time", "id", "random", "strata"]


def holdout(dataset: Dataset, options: SplitOptions) -> Design:
    share, repeats = options.test_size or DEFAULT_SHARE, options.repeats or 1
    check_count(repeats, say("This hold-out"), say("Lower `repeats`."))
    timed = dataset.roles.times is not None
    if timed and repeats > 1:
        raise InputError(
            say(
                "A hold-out in time tests on the latest rows, so it cannot be repeated. "
                "Use --method time_series for several splits."
            )
        )
    rows = np.arange(len(dataset))
    splits = tuple(cut(dataset, rows, share, options, repeat) for repeat in range(repeats))
    description = _holdout_in_words(_manner(dataset, options), _amount(dataset, share))
    if repeats > 1:
        return Design(with_repeats(description, repeats), "folds", splits)
    return Design(description, "rows", splits, chronological=timed)


def train_validation_test(dataset: Dataset, options: SplitOptions) -> Design:
    validation = options.validation_size or DEFAULT_SHARE
    test = 0.0 if dataset.roles.in_test_file is not None else options.test_size or DEFAULT_SHARE
    asked, test = test, _as_share(dataset, np.arange(len(dataset)), test)
    if validation + test >= 1 - 1e-9:
        raise InputError(
            say(
                "validation_size {validation:g} and test_size {test:g} leave no rows to train on. "
                "Make their sum less than 1.",
                validation=validation,
                test=asked,
            )
        )
    final = final_test(dataset, options.model_copy(update={"test_size": asked}))
    assert final is not None
    tuning = cut(dataset, final.train, validation / (1 - test), options, draw=1)
    sizes = f"{len(tuning.train):,} / {len(tuning.test):,} / {len(final.test):,}"
    return Design(
        _three_parts_in_words(_manner(dataset, options), sizes),
        "rows",
        (Split(tuning.test, tuning.train, tuning=tuning),),
        Split(final.test, final.train, tuning=tuning),
        chronological=dataset.roles.times is not None,
    )


def final_test(dataset: Dataset, options: SplitOptions) -> Split | None:
    """The part that only the final figure may touch: a test file, or `test_size` of the rows."""
    if dataset.roles.in_test_file is not None:
        return Split(np.flatnonzero(dataset.roles.in_test_file), len(dataset))
    if options.test_size:
        return cut(dataset, np.arange(len(dataset)), options.test_size, options, draw=0)
    return None


def cut(dataset: Dataset, rows: Array, size: float, options: SplitOptions, draw: int) -> Split:
    """Hold out a share of the rows, or a count. Each `draw` is another, independent choice."""
    share = _as_share(dataset, rows, size)
    if dataset.roles.times is not None:
        times = dataset.roles.times[rows]
        held = times >= np.sort(times)[-_how_many(share, len(rows))]
        return in_time(dataset, rows[~held], rows[held], turn=draw)
    if dataset.roles.ids is not None:
        names = dataset.roles.ids if dataset.roles.groups is None else dataset.roles.groups
        tickets = _lottery(names[rows], f"{options.seed}:{draw}:")
        if dataset.roles.copies is not None:  # they share the ticket of their first name
            order = np.argsort(names[rows], kind="stable")
            _, first, unit = np.unique(dataset.roles.copies[rows][order], True, True)
            tickets[order] = tickets[order][first][unit]
        held = tickets < share if size < 1 else tickets <= np.sort(tickets)[int(size) - 1]
    else:
        units = Units.among(dataset, rows)
        random = np.random.RandomState([options.seed, draw])
        strata = units.strata(dataset, 2, options.stratify is not False)
        amount = _how_many(share, len(units))
        evenly = ((np.arange(amount) + random.uniform()) * len(units) / amount).astype(int)
        held = np.isin(units.of_row, shuffled_by_stratum(strata, random)[evenly])
    if held.all() or not held.any():
        raise InputError(
            say(
                "Holding out {share:.0%} of {rows} leaves one side empty. Change the share, or use "
                "--method leave_one_out.",
                share=share,
                rows=n_rows(len(rows)),
            )
        )
    return Split(rows[held], rows[~held], repeat=draw)


def in_time(dataset: Dataset, past: Array, future: Array, turn: int = 0) -> Split:
    """Train on the past, without the subjects that are tested.

    Where nearly all subjects go on through time, they take turns to be the new ones.
    """
    split = apart(dataset, Split(future, past))
    if dataset.roles.groups is not None and len(split.train) < _LEAST_OF_THE_PAST * len(past):
        names, subject = np.unique(dataset.roles.groups[future].astype(str), return_inverse=True)
        turns = min(_TURNS, len(names))
        its_turn = np.argsort(np.argsort(_lottery(names, "turn:"))) % turns == turn % turns
        split = apart(dataset, Split(future[its_turn[subject]], past))
    if not len(split.train):
        raise InputError(
            say(
                "No earlier rows are left to train on: they share a time or a group with the test "
                "rows, or are copies of them. To follow known subjects, name them in `series`."
            )
        )
    return split


def apart(dataset: Dataset, split: Split) -> Split:
    """Without the training rows that are of a test row's group, or copies of it."""
    if dataset.roles.together is None:
        return split
    units = Units.among(dataset, np.append(split.train, split.test)).of_row
    shared = np.isin(units[: len(split.train)], units[len(split.train) :])
    return replace(split, training=split.train[~shared]) if shared.any() else split


def _as_share(dataset: Dataset, rows: Array, size: float) -> float:
    if size < 1:
        return size
    times = rows if dataset.roles.times is None else dataset.roles.times[rows]
    if size >= len(steps := np.unique(times)):
        raise InputError(
            say(
                "test_size is {amount}, and the table has {n:,}. Give fewer, or a share such as "
                "0.2.",
                amount=_amount(dataset, size),
                n=len(steps),
            )
        )
    return float(np.mean(times >= steps[-int(size)]))


def _amount(dataset: Dataset, size: float) -> str:
    if size < 1:
        return f"{size * 100:g}%"
    if dataset.roles.times is None:
        return n_rows(int(size))
    return say_counted("{n:,} time", "{n:,} times", int(size))


def _how_many(share: float, total: int) -> int:
    return max(1, math.ceil(share * total - 1e-9))


def _lottery(names: Array, salt: str) -> Array:
    """A number in [0, 1) that depends on the name alone. Changing it would move locked rows."""
    hashes = (hashlib.sha256(f"{salt}{name}".encode()).digest()[:8] for name in names)
    return np.frombuffer(b"".join(hashes), ">u8") / 2.0**64


def _manner(dataset: Dataset, options: SplitOptions) -> _Manner:
    if dataset.roles.times is not None:
        return "time"
    if dataset.roles.ids is not None:
        return "id"
    return "random" if options.stratify is False else "strata"


def _holdout_in_words(manner: _Manner, amount: str) -> Message:
    return {
        "time": say("chronological hold-out of {amount}", amount=amount),
        "id": say("id-locked hold-out of {amount}", amount=amount),
        "random": say("random hold-out of {amount}", amount=amount),
        "strata": say("stratified hold-out of {amount}", amount=amount),
    }[manner]


def _three_parts_in_words(manner: _Manner, sizes: str) -> Message:
    return {
        "time": say("chronological train / validation / test split of {sizes} rows", sizes=sizes),
        "id": say("id-locked train / validation / test split of {sizes} rows", sizes=sizes),
        "random": say("random train / validation / test split of {sizes} rows", sizes=sizes),
        "strata": say("stratified train / validation / test split of {sizes} rows", sizes=sizes),
    }[manner]
