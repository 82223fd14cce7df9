"""How a kind of problem reads its truth, and logged predictions, from a table."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from evalcore.core.errors import InputError
from evalcore.core.messages import Message, say

if TYPE_CHECKING:
    from pathlib import Path

    import pandas as pd

    from evalcore.core.arrays import Array
    from evalcore.core.dataset import Dataset
    from evalcore.core.notes import Finding
    from evalcore.core.options import Options
    from evalcore.core.predictions import Context, Predictions
    from evalcore.core.seam.problem import Problem
    from evalcore.core.target import Target
    from evalcore.formats.result import Result
    from evalcore.tables.assembly.draft import Draft
    from evalcore.tables.columns.source import Source
    from evalcore.tables.options import TableOptions

    EarlierRuns = Callable[[], tuple[Sequence[Result], Sequence[Path]]]  # and the unreadable ones


class Reading(ABC):
    """Its methods are called in this order. Only `truth` and `target` must be written."""

    takes_several_targets = False  # whether `target` may list columns: see `draft.targets`
    needs_features = True  # to train a model
    reads_lag = False  # whether its own baseline follows `baseline: {lag}`
    offered_codes: tuple[str, ...] = ()  # of the findings that `offer` raises

    def is_posed_by(self, options: TableOptions) -> bool:
        """Whether some key of the spec makes the problem this kind, whatever the cells hold."""
        return False

    def claim(self, draft: Draft, clues: Clues) -> Claim | None:
        """Whether the cells suggest this kind, if nothing has named one. The first claim wins."""
        return None

    @abstractmethod
    def truth(self, draft: Draft, clues: Clues) -> Any:
        """An entry for each row, missing where it has no label. It becomes `draft.truth`.

        Any other column that it needs comes from `draft.take_for`, and is then no feature.
        """

    def context(self, draft: Draft, labelled: bool) -> Context:
        """What travels with each prediction of a row. A row with no label may lack it."""
        return {}

    def logged(self, draft: Draft, given: GivenColumns) -> Mapping[str, Logged]:
        """The model, or models, in these columns, by the names that the columns suggest."""
        raise InputError(say("This kind of problem takes no `column` of logged predictions."))

    @abstractmethod
    def target(self, draft: Draft, clues: Clues, logged: Mapping[str, Logged]) -> Truth:
        """What is to be predicted, now that it is known which rows are used."""

    def offer(self, draft: Draft, read_as: Problem) -> Finding | None:
        """A finding for a table that is read as another kind, and plainly poses this one.

        Every other kind's run asks, so look at names first. The draft has the labelled rows, with
        the cells of every column, used or not. What is noted on it is forgotten.
        """
        return None

    def check_earlier_runs(self, dataset: Dataset, name: str, earlier: EarlierRuns) -> None:
        """Refuse to join a history that would have had the table read otherwise.

        For `Evaluation.save`, where the table was read with no `Clues.earlier_runs`.
        """
        return


@dataclass(frozen=True)
class GivenColumns:
    """A logged model's `column` and `holds`, as the spec writes them."""

    names: tuple[str, ...]
    holds: str | None = None
    entry: Options | None = None  # all of it, with any keys that the kind declares


@dataclass(frozen=True, eq=False)
class Clues:
    """What is known of the target beside its own cells."""

    trains: bool = True  # whether any model is trained
    logged: Mapping[str, GivenColumns] = field(default_factory=dict)
    fitted: Sequence[Target | None] = ()  # what each fitted model predicts, where it tells
    earlier_runs: EarlierRuns | None = None
    reference: Draft | None = None  # of `reference_data`; its target is "" if it lacks one
    in_frame: pd.Series | None = None  # the target as the user's frame holds it, for every row
    frames: Mapping[str, pd.DataFrame] = field(default_factory=dict)  # for its `naming_tables`
    kind_is_given: bool = False  # by the spec or by a fitted model, and not guessed

    @property
    def has_untrained(self) -> bool:
        return bool(self.logged or self.fitted)

    @property
    def only_logged(self) -> bool:
        return not (self.trains or self.fitted)

    @property
    def fitted_targets(self) -> list[Target]:
        return [target for target in self.fitted if target]

    @property
    def labelled_reference(self) -> Draft | None:
        return self.reference if self.reference and self.reference.target else None


@dataclass(frozen=True)
class Claim:
    why: Message | None = None  # told to the user
    last_resort: bool = False  # it gives way to any other claim


@dataclass(frozen=True, eq=False)
class Truth:
    target: Target  # which may name a sibling kind, where only the rows that are used can tell
    y: Array  # numbers: one for each row, or rows x columns
    legend: tuple[str, ...] = ()  # what the values of `y` stand for: part of the fingerprint
    notes: Mapping[str, Any] = field(default_factory=dict)  # fields of ReadingNotes
    own: Any = None  # becomes `Dataset.own`; put its digest in `legend`


@dataclass(frozen=True)
class Logged(ABC):
    """One model's predictions, which were made elsewhere and stand in columns of the table."""

    columns: tuple[str, ...]

    @abstractmethod
    def read(self, source: Source) -> Array:
        """One of its columns, missing where it gave no answer."""

    @abstractmethod
    def predictions(
        self, draft: Draft, name: str, rows: Predictions, values: Array, like: Predictions | None
    ) -> Predictions:
        """These rows, or some, with their outputs. `values` is rows x columns, with no gaps.

        For unlabelled and reference rows, `like` is what the labelled ones gave.
        """
