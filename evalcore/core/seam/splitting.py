"""What a kind of problem asks of a split, and of the search for structure.

Rows that must stay together, as those of a query must, are the Dataset's `roles.groups`. Every
method splits and resamples whole groups, so a kind need only read them.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from evalcore.core.messages import Message, say

if TYPE_CHECKING:
    from numpy.random import RandomState

    from evalcore.core.arrays import Array
    from evalcore.core.dataset import Dataset
    from evalcore.core.predictions import Predictions
    from evalcore.core.splits import Split
    from evalcore.resampling.design import Design
    from evalcore.resampling.options import SplitOptions


class Signal(NamedTuple):
    """The truth as numbers, for a quick model to learn. The first column tells the most."""

    values: Array  # rows x columns
    weights: Array


class Leak(NamedTuple):
    columns: tuple[str, ...]
    evidence: Message


class Splitting(ABC):
    """The first two methods must be written."""

    @abstractmethod
    def strata(self, y: Array, unit_of_row: Array, parts: int) -> Array:
        """A code from 0 for each unit. A stratified split into `parts` spreads each code evenly."""

    @abstractmethod
    def why_untrainable(self, y: Array) -> Message | None:
        """Why no model can learn from these rows, of which there is at least one; and a remedy."""

    # --- Folds of the shared methods

    # Whether the strata are real kinds of row. Folds then keep to them, unless the spec says not
    # to, and copies are sought within each.
    stratifies = False

    def dealt(self, y: Array, unit_of_row: Array, folds: int, random: RandomState) -> Array | None:
        """Each unit's fold, where one stratum a unit cannot say all that folds should balance."""
        return None

    def most_folds(self, y: Array, groups: Array) -> int | None:
        """How many folds a few groups can fill, so that each fold has a score."""
        return None

    def copies_fitted(self, y: Array) -> int:
        """How many copies of an estimator one fit may take. With many, folds are repeated less."""
        return 1

    def suffices_to_test(self, y: Array, counts: Array, fewest: float) -> bool:
        """Whether any sound model has a score on these rows, so that to have none is a fault."""
        return False

    # --- Time, and its own way to split

    def as_of(self, dataset: Dataset, moment: float) -> Dataset:
        """With the earlier rows' truth as it was known then. `moment` is one of `roles.times`."""
        return dataset

    def design(self, dataset: Dataset, options: SplitOptions) -> Design | None:
        """The splits, trained or not, of a kind that no shared method can split soundly."""
        return None

    def inner_splits(self, dataset: Dataset, split: Split, folds: int) -> Sequence[Split] | None:
        """Those of its own design to tune on, inside one split's training rows."""
        return None

    def spans(self, predictions: Predictions) -> tuple[Array, Array] | None:
        """When each prediction was made, and the later time that it is of. See `Blocks`."""
        return None

    # --- The search for structure

    # What a run says where there is no `signal`; None if the kind's keys say how rows are tied.
    not_searched: Message | None = say(
        "In this kind of problem, foldwise does not look for subjects, time or copies of rows. If "
        "the table has them, name the columns with --group or --time."
    )

    def signal(self, y: Array) -> Signal | None:
        """With none, a run looks for no subjects, time or copies."""
        return None

    def leaks(self, dataset: Dataset) -> Sequence[Leak] | None:
        """Columns that give the truth away. With None, a run says that it looked for none."""
        return None
