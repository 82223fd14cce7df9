"""The frozen types that pass between the steps of a run."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import pandas as pd

Array = NDArray[Any]
Problem = Literal["binary", "multiclass", "regression"]
Kind = Literal["numeric", "categorical", "datetime", "text"]
Container = Literal["pandas", "series", "array", "vector", "sparse", "arrow", "polars"]
Severity = Literal["serious", "warning", "info"]
Setting = Mapping[str, Any]  # some keys of a spec
Part = Literal["labelled", "unlabelled", "reference"]

BASELINE = "baseline"
_BY_ROW = ("rows", "truth", "prediction", "scores", "weights", "prices")


def digest(*parts: object) -> str:
    """A fingerprint of numeric arrays, bytes, and values whose repr is stable."""
    hasher = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray):
            hasher.update(f"{part.dtype}{part.shape}".encode())
            hasher.update(np.ascontiguousarray(part).data)
        else:
            hasher.update(part if isinstance(part, bytes) else repr(part).encode())
        hasher.update(b"\0")
    return hasher.hexdigest()[:32]


@dataclass(frozen=True)
class Finding:
    """Something that may be fooling the user. The message is the evidence."""

    code: str
    severity: Severity
    columns: tuple[str, ...]
    message: str
    remedy: str
    models: tuple[str, ...] = ()  # those whose scores it is about, where it is not about all


@dataclass(frozen=True)
class Repair:
    """Something that the reader changed or left out, and how many rows or cells it touched."""

    code: str
    column: str | None
    count: int
    message: str


@dataclass(frozen=True)
class Unsettled:
    """What only the user can know: whether `key` should name these columns."""

    key: Literal["group", "time", "drop"]
    columns: tuple[str, ...]


@dataclass(frozen=True)
class Loss:
    """What a regressor should minimise, in place of the squared error."""

    kind: Literal["tweedie", "quantile", "log"]
    value: float = 0.0  # the power, or the quantile


@dataclass(frozen=True)
class Target:
    """`classes` is the one class order; labels elsewhere are positions in it."""

    name: str
    problem: Problem
    classes: tuple[str, ...] = ()
    positive: int | None = None
    labels: tuple[Any, ...] = field(default=(), compare=False)  # as pandas holds them: 1, True, "a"
    weight: str | None = None  # the column that says how much each row counts

    @property
    def label_array(self) -> Array:
        import pandas as pd

        return pd.Series(self.labels).to_numpy()


@dataclass(frozen=True, eq=False)
class Original:
    """A frame's feature columns, before anything was read into them."""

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
class Rows:
    """One part of the rows, as the models that are never trained meet it."""

    places: Array  # among the data rows of its table, from 0
    logged: Mapping[str, Predictions]  # by model, for the rows that have one
    times: Array | None = None
    columns: Original | None = None  # every column, for fitted models
    compared: pd.DataFrame | None = None  # the features, typed alike in every part
    weights: Array | None = None
    prices: Array | None = None

    def __len__(self) -> int:
        return len(self.places)


@dataclass(frozen=True, eq=False)
class Dataset:
    """A table as read. Every array has one entry for each labelled row that is used."""

    source: str  # safe to show: holds no password
    target: Target
    y: Array  # int64 class positions, or float64
    features: pd.DataFrame  # float64, category (sorted text levels), datetime64 or str columns
    kinds: Mapping[str, Kind]
    rows: Array  # position among the table's data rows, from 0
    fingerprint: str  # of all that a fit depends on: equal tables give equal fingerprints
    cells_fingerprint: str | None = None  # of the table, whatever the spec makes of it
    ids: Array | None = None  # text
    groups: Array | None = None  # text
    times: Array | None = None  # numbers that sort in time order
    folds: Array | None = None  # text, from the fold column
    in_test_file: Array | None = None
    dropped: Mapping[str, str] = field(default_factory=dict)  # column -> reason
    decisions: tuple[str, ...] = ()  # what was inferred, and how to override it
    repairs: tuple[Repair, ...] = ()
    findings: tuple[Finding, ...] = ()
    conform: Callable[[pd.DataFrame], pd.DataFrame] | None = None  # raw rows -> like `features`
    original: Original | None = None  # None for a file ...
    plain_dtypes: Mapping[str, str] = field(default_factory=dict)  # whose columns pandas types so
    dated: bool = False  # whether `times` are seconds since 1970
    clock: Array | None = None  # the same by the local clock, for every data row: take `rows` of it
    positive_was_named: bool = False
    scores_chose_positive: bool = False  # as no label or option said which class they are for
    offered: tuple[str, ...] = ()  # the columns that may be features, useless ones included
    parts: Mapping[Part, Rows] = field(default_factory=dict)
    weights: Array | None = None  # as given, and all above 0
    prices: Array | None = None  # rows x (a false alarm, a miss), where a cost is a column
    segments: Mapping[str, pd.Series] = field(default_factory=dict)
    spare_columns: Mapping[str, pd.Series] = field(default_factory=dict)  # may be subjects or time
    group_column: str | None = None  # these three: given or found
    time_column: str | None = None
    series: tuple[str, ...] = ()
    copies: Array | None = None  # a code that a row shares with its copies, and with their groups
    unsettled: tuple[Unsettled, ...] = ()
    alternatives: tuple[Setting, ...] = ()  # under which the models are scored too

    def __len__(self) -> int:
        return len(self.y)

    @property
    def together(self) -> Array | None:
        """What the rows that must stay on one side of a split share."""
        return self.groups if self.copies is None else self.copies

    @property
    def arrangement(self) -> tuple[object, ...]:
        """What a fit depends on, beyond the table as it was read."""
        return self.group_column, self.time_column, self.copies is None, tuple(self.kinds)

    def outcomes(self, rows: Array | None = None) -> Predictions:
        """What is known of these rows, with nothing predicted yet."""
        rows = np.arange(len(self)) if rows is None else rows
        weights, prices = (None if a is None else a[rows] for a in (self.weights, self.prices))
        return Predictions(self.target, rows, self.y[rows], None, weights=weights, prices=prices)

    @property
    def own_baseline(self) -> Predictions | None:
        """The user's, in place of a constant."""
        return self.parts["labelled"].logged.get(BASELINE) if self.parts else None


@dataclass(frozen=True, eq=False)
class Split:
    """Positions in a Dataset. Training rows may repeat, as they do in a bootstrap."""

    test: Array
    # An int stands for every row below it that is not tested, which keeps leave-one-out small.
    training: Array | int
    repeat: int = 0
    tuning: Split | None = None  # where to tune, in place of inner folds

    @property
    def train(self) -> Array:
        if isinstance(self.training, int):
            return np.delete(np.arange(self.training), self.test)
        return self.training

    @property
    def fingerprint(self) -> str:
        return digest(self.test, self.training, self.tuning and self.tuning.fingerprint)


@dataclass(frozen=True, eq=False)
class Predictions:
    """What one model said about some rows."""

    target: Target
    rows: Array  # positions in the Dataset
    truth: Array
    prediction: Array | None  # class positions or numbers; None when only scores were given
    scores: Array | None = None  # rows x classes; higher means more likely
    probabilistic: bool = False  # whether the scores are probabilities
    weights: Array | None = None  # these two as in the Dataset
    prices: Array | None = None

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def ranks(self) -> dict[int, Array]:
        """Filled by the metrics: for a class, each row's place among its distinct scores."""
        return {}

    @cached_property
    def relative_weights(self) -> Array:
        """The weights with a mean of 1, or all 1."""
        assert (self.weights is None) == (self.target.weight is None), "the weights were lost"
        if self.weights is None or not len(self):
            return np.ones(len(self))
        return self.weights / self.weights.mean()

    def saying(self, other: Predictions) -> Predictions:
        """These rows, with what the other predicts for each; or for all, if it has one row."""
        if len(other) == 1:
            other = other.take(np.zeros(len(self), int))
        return replace(
            self,
            prediction=other.prediction,
            scores=other.scores,
            probabilistic=other.probabilistic,
        )

    def first(self) -> Predictions:
        return self.take(np.zeros(1, int))

    def take(self, where: Array) -> Predictions:
        arrays = {name: getattr(self, name) for name in _BY_ROW}
        return replace(self, **{name: a[where] for name, a in arrays.items() if a is not None})

    def of_rows(self, rows: Array) -> Predictions:
        """Where it has each row once, in order."""
        return self.take(np.searchsorted(self.rows, rows))

    def at_threshold(self, threshold: float) -> Predictions:
        """Call a row positive when its score is at least the threshold."""
        positive = self.target.positive
        assert positive is not None and self.scores is not None
        called = self.scores[:, positive] >= threshold
        return replace(self, prediction=np.where(called, positive, 1 - positive))

    @staticmethod
    def join(parts: Sequence[Predictions]) -> Predictions:
        def joined(name: str) -> Any:
            arrays = [getattr(part, name) for part in parts]
            return None if any(a is None for a in arrays) else np.concatenate(arrays)

        if len(parts) == 1:
            return parts[0]
        arrays = {name: joined(name) for name in _BY_ROW}
        probabilistic = all(part.probabilistic for part in parts)
        return Predictions(parts[0].target, probabilistic=probabilistic, **arrays)
