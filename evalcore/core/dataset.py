"""A table as read: its data, the roles of its other columns, and the notes of its reading."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from evalcore.core.arrays import Array, digest
from evalcore.core.notes import ReadingNotes
from evalcore.core.predictions import BASELINE, LISTS, WEIGHTS, Context, Predictions, taken
from evalcore.core.splits import Split
from evalcore.core.target import Target

if TYPE_CHECKING:
    import pandas as pd

ColumnType = Literal["numeric", "categorical", "datetime", "text"]
FeatureType = ColumnType | Literal["sparse"]  # a whole matrix: see sparse_rows.py
Container = Literal["pandas", "series", "array", "vector", "sparse", "arrow", "polars"]
RowSetName = Literal["labelled", "unlabelled", "reference"]


@dataclass(frozen=True, eq=False)
class Roles:
    """The columns that no model gets, and that steer the splits or slice the scores."""

    ids: Array | None = None  # text
    groups: Array | None = None  # text
    times: Array | None = None  # numbers that sort in time order
    clock: Array | None = None  # dates by the local clock, for every data row: take `rows` of it
    folds: Array | None = None  # text, from the fold column
    in_test_file: Array | None = None
    copies: Array | None = None  # a code that a row shares with its copies, and with their groups
    group_column: str | None = None  # these three: given or found
    time_column: str | None = None
    series: tuple[str, ...] = ()
    segments: Mapping[str, pd.Series] = field(default_factory=dict)
    spare_columns: Mapping[str, pd.Series] = field(default_factory=dict)  # may be subjects or time

    @property
    def dated(self) -> bool:
        """Whether `times` are seconds since 1970."""
        return self.clock is not None

    @property
    def together(self) -> Array | None:
        """What the rows that must stay on one side of a split share."""
        return self.groups if self.copies is None else self.copies


@dataclass(frozen=True, eq=False)
class UserFrame:
    """The feature columns of the user's own frame, before anything was read into them."""

    features: pd.DataFrame  # with its own labels, dtypes and index
    names: tuple[str, ...]  # ours, for each of those columns
    container: Container  # what the frame was made from
    groups: Array | None = None
    untyped: frozenset[str] = frozenset()  # columns of a delimited file that `types` leaves open

    @cached_property
    def fingerprint(self) -> str:
        import joblib

        return str(joblib.hash((self.features, self.container, self.groups), "sha1"))


@dataclass(frozen=True, eq=False)
class RawForm:
    """The table as the user has it, for their own pipelines and for a saved model's new rows."""

    conform: Callable[[pd.DataFrame], pd.DataFrame] | None = None  # raw rows -> like `features`
    user_frame: UserFrame | None = None  # None for a file ...
    plain_dtypes: Mapping[str, str] = field(default_factory=dict)  # whose columns pandas types so
    top_rows: Any = None  # with `save_model`: see handover/export/top_rows.py


@dataclass(frozen=True, eq=False)
class RowSet:
    """The labelled, unlabelled or reference rows, as models that are never trained meet them."""

    places: Array  # among the data rows of its table, from 0
    logged: Mapping[str, Predictions]  # by model, for the rows that have one
    times: Array | None = None
    columns: UserFrame | None = None  # every column, for fitted models
    compared: pd.DataFrame | None = None  # the features, typed alike in every set
    context: Context = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.places)


@dataclass(frozen=True, eq=False)
class Dataset:
    """Every array has one entry for each labelled row that is used."""

    target: Target
    y: Array  # the truth, in the form that its kind of problem gives it
    features: pd.DataFrame  # float64, category (sorted text levels), datetime64 or str columns
    types: Mapping[str, FeatureType]
    rows: Array  # position among the table's data rows, from 0
    fingerprint: str  # of all that a fit depends on: equal tables give equal fingerprints
    context: Context = field(default_factory=dict)
    roles: Roles = field(default_factory=Roles)
    notes: ReadingNotes = field(default_factory=ReadingNotes)
    raw: RawForm = field(default_factory=RawForm)
    row_sets: Mapping[RowSetName, RowSet] = field(default_factory=dict)
    own: Any = None  # what its kind has read beside the rows: see `Truth.own`

    def __len__(self) -> int:
        return len(self.y)

    @property
    def weights(self) -> Array | None:
        return self.context.get(WEIGHTS)

    @property
    def is_sparse(self) -> bool:
        return "sparse" in self.types.values()

    @property
    def arrangement(self) -> tuple[object, ...]:
        """What a fit depends on, beyond the table as it was read."""
        roles, lists = self.roles, [digest(self.context[LISTS])] if LISTS in self.context else []
        return (
            roles.group_column,
            roles.time_column,
            roles.copies is None,
            tuple(self.types),
            *lists,
        )

    @property
    def own_baseline(self) -> Predictions | None:
        """The user's, in place of a constant."""
        return self.row_sets["labelled"].logged.get(BASELINE) if self.row_sets else None

    def truths(self, rows: Array | None = None) -> Predictions:
        """What is known of these rows, with nothing predicted yet."""
        rows = np.arange(len(self)) if rows is None else rows
        return Predictions(self.target, rows, self.y[rows], context=taken(self.context, rows))

    def tested(self, split: Split) -> Predictions:
        """The same of a split's test rows, with any context that the split gives them."""
        truths = self.truths(split.test)
        return replace(truths, context={**truths.context, **split.context})

    def moment_of(self, split: Split) -> float | None:
        """When its test rows begin, if all its training rows came before."""
        if (times := self.roles.times) is None or not (len(split.test) and len(split.train)):
            return None
        first = float(times[split.test].min())
        return first if times[split.train].max() < first else None

    def as_of(self, moment: float | None) -> Dataset:
        """What a model that is trained then may know."""
        return self if moment is None else self.target.kind.splitting.as_of(self, moment)

    def with_roles(self, **changes: Any) -> Dataset:
        return replace(self, roles=replace(self.roles, **changes))

    def with_notes(self, **changes: Any) -> Dataset:
        return replace(self, notes=replace(self.notes, **changes))

    def with_user_frame(self, frame: UserFrame) -> Dataset:
        return replace(self, raw=replace(self.raw, user_frame=frame))
