"""The user's own splits: a splitter of scikit-learn's kind, or pairs of row positions."""

from copy import deepcopy
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import PredefinedSplit, check_cv

from evalcore.core.arrays import Array
from evalcore.core.dataset import Dataset
from evalcore.core.errors import InputError, message_of
from evalcore.core.messages import Message, say, say_counted
from evalcore.core.splits import Split
from evalcore.core.wording import n_rows, sentences
from evalcore.resampling.design import Design, Family, check_count, then_test
from evalcore.resampling.holdout import final_test
from evalcore.resampling.options import MAX_SPLITS, SplitOptions, SplitterOptions
from evalcore.resampling.units import Units
from evalcore.usercode.finding import UserCode


@dataclass(frozen=True, eq=False)
class Splitter:
    """`cv`, and the table as a splitter is used to seeing it."""

    cv: Any
    features: pd.DataFrame
    y: Array
    groups: Array | None

    def design(self, dataset: Dataset, options: SplitOptions) -> Design:
        final = final_test(dataset, options)
        rows = final.train if final else np.arange(len(dataset))
        cv = self._made(dataset.target.kind.splitting.stratifies, options.seed)
        if isinstance(cv, list | PredefinedSplit):
            pairs = cv if isinstance(cv, list) else cv.split()
            found = [[_kept(dataset, rows, side) for side in _pair(pair)] for pair in pairs]
        else:
            found = self._split(cv, rows)
        check_count(len(found), say("This `cv`"), say("Use fewer splits."))
        splits = [_checked(dataset, train, test, at) for at, (train, test) in enumerate(found)]
        order = np.arange(len(dataset)) if dataset.roles.times is None else dataset.roles.times
        usable = [split for split in splits if len(split.test) and len(split.train)]
        forward = all(order[s.train].max() < order[s.test].min() for s in usable)
        family, repeats = _shape(dataset, splits, forward)
        return Design(
            then_test(_in_words(cv, len(splits)), final),
            family,
            tuple(replace(split, repeat=at) for split, at in zip(splits, repeats, strict=True)),
            final,
            chronological=forward and (len(usable) > 1 or dataset.roles.times is not None),
            unsound=_unsound(splits),
        )

    def _made(self, stratify: bool, seed: int) -> Any:
        cv = self.cv
        if isinstance(cv, int):
            return check_cv(cv, self.y, classifier=stratify)
        if isinstance(cv, SplitterOptions):
            with UserCode() as code:
                found = code.find(cv.splitter) if isinstance(cv.splitter, str) else cv.splitter
                if not hasattr(found, "split") or isinstance(found, str):
                    raise InputError(
                        say(
                            "'{name}' is not a splitter. Name one such as "
                            "sklearn.model_selection.GroupShuffleSplit.",
                            name=cv.splitter,
                        )
                    )
                try:
                    cv = found(**cv.params) if isinstance(found, type) else found
                except (TypeError, ValueError) as error:
                    why = say("`cv` cannot be built: {error}", error=message_of(error))
                    raise InputError(why) from error
        if getattr(cv, "random_state", seed) is None and getattr(cv, "shuffle", True):
            cv = deepcopy(cv)
            cv.random_state = seed
        return cv

    def _split(self, cv: Any, rows: Array) -> list[list[Array]]:
        groups = None if self.groups is None else self.groups[rows]
        try:
            pairs = cv.split(self.features.take(rows), self.y[rows], groups)
            return [[rows[side] for side in pair] for pair in islice(pairs, MAX_SPLITS + 1)]
        except (TypeError, ValueError, IndexError) as error:
            problem = say(
                "{splitter} cannot split the rows: {error}",
                splitter=type(cv).__name__,
                error=message_of(error),
            )
            remedy = say("Name the column of groups in `group`.")
            wants_groups = "'groups'" in str(error)  # in scikit-learn's words
            raise InputError(sentences(problem, remedy if wants_groups else None)) from error


def _in_words(cv: Any, splits: int) -> Message:
    if isinstance(cv, list):
        return say_counted("{n:,} given split", "{n:,} given splits", splits)
    return say_counted("{n:,} {name} split", "{n:,} {name} splits", splits, name=type(cv).__name__)


def _pair(pair: Any) -> list[Array]:
    sides = [np.asarray(side) for side in pair] if isinstance(pair, list | tuple) else []
    if len(sides) != 2 or any(s.ndim != 1 or (len(s) and s.dtype.kind not in "iub") for s in sides):
        raise InputError(
            say("Each entry of `cv` must be two lists of row positions: training, test.")
        )
    return [np.flatnonzero(side) if side.dtype == bool else side.astype(int) for side in sides]


def _kept(dataset: Dataset, rows: Array, positions: Array) -> Array:
    """Positions count the table's rows, some of which may have been left out."""
    last = dataset.rows[-1] + sum(repair.count for repair in dataset.notes.repairs)
    if len(outside := positions[(positions < 0) | (positions > last)]):
        raise InputError(
            say(
                "`cv` names row {row}, which the table does not have. Give positions from 0, not "
                "labels of the index.",
                row=outside[0],
            )
        )
    found = pd.Index(dataset.rows[rows]).get_indexer(positions)
    return rows[found[found >= 0]]


def _checked(dataset: Dataset, train: Array, test: Array, at: int) -> Split:
    if len(both := test[np.isin(test, train)]):
        raise InputError(
            say(
                "Split {at} of `cv` tests {rows} that it trains on, such as row {row}. That would "
                "flatter every model: keep the two sides apart.",
                at=at,
                rows=n_rows(len(both)),
                row=dataset.rows[both[0]],
            )
        )
    all_the_rest = len(train) + len(test) == len(dataset) and (np.diff(train) > 0).all()
    return Split(test, len(dataset) if all_the_rest else train)


def _shape(dataset: Dataset, splits: list[Split], forward: bool) -> tuple[Family, list[int]]:
    """The family of its inference, and each split's repeat."""
    sizes = [len(Units.among(dataset, split.test)) for split in splits if len(split.test)]
    units = len(Units.among(dataset))
    leaves_out = not forward and max(sizes, default=0) <= 3 and len(splits) >= units
    if len(splits) == 1 or leaves_out:
        return "rows", [0] * len(splits)
    repeats, tested = [], [np.zeros(len(dataset), bool)]
    for split in splits:
        if tested[-1][split.test].any():
            tested.append(np.zeros(len(dataset), bool))
        tested[-1][split.test] = True
        repeats.append(len(tested) - 1)
    partitions = all(np.array_equal(rows, tested[0]) for rows in tested)
    return "folds", repeats if partitions else list(range(len(splits)))


def _unsound(splits: list[Split]) -> Message | None:
    """The spread of such splits leaves out the luck of which rows were tested."""
    if len(splits) < 2:
        return None
    used = len(np.unique(np.concatenate([np.append(s.train, s.test) for s in splits[:200]])))
    by_chance = used * (1 - np.prod([1 - len(split.test) / used for split in splits[:200]]))
    tested = len(np.unique(np.concatenate([split.test for split in splits[:200]])))
    repeated = sum(len(split.test) for split in splits[:200]) > 1.5 * tested
    narrow = repeated and tested < 0.7 * by_chance
    return say("the splits test much the same rows") if narrow else None
