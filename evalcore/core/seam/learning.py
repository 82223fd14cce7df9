"""How a kind of problem makes, fits and asks an estimator.

The spec's help lists the short names, so a kind's part must load without pandas or scikit-learn.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

import numpy as np

from evalcore.core.messages import Message, verbatim

if TYPE_CHECKING:
    import pandas as pd

    from evalcore.core.arrays import Array
    from evalcore.core.dataset import Dataset
    from evalcore.core.predictions import Outputs, Predictions, Threshold
    from evalcore.core.target import Loss, Target
    from evalcore.fitting.by_rows import Fitting
    from evalcore.fitting.predictor import Predictor
    from evalcore.fitting.saved import SavedModel
    from evalcore.metrics.metric import Metric
    from evalcore.models.boosters import Labelled
    from evalcore.tables.options import FileOptions

Grid = Mapping[str, Sequence[Any]]


class Learning(ABC):
    """The first three methods must be written."""

    fitted_by = "evalcore.fitting.by_rows:Fitting"  # or its own subclass of that

    @abstractmethod
    def short_names(self, loss: Loss | None = None) -> Mapping[str, ShortName]:
        """`loss` is that of the metric which ranks them.

        `baseline` is among them: a model that ignores the features. Fits are judged against it,
        and a threshold is tuned for it. Its scores otherwise come from `Scoring.baseline`.
        """

    @abstractmethod
    def coding(self, estimator: Any, grid: Grid, target: Target, raw: bool) -> Coding:
        """How this estimator is to see the truth. `raw`: it gets the table as given."""

    @abstractmethod
    def outputs(self, predictor: Predictor, inputs: Any, count: int) -> Outputs:
        """What it predicts for `count` rows. Call the estimator through `predictor.ask`."""

    # --- Which models it takes

    def why_unsuited(self, name: str, estimator: Any, target: Target) -> Message | None:
        """Why the estimator is one for another kind of problem."""
        return None

    blending: Blending | None = None  # how its models' outputs are averaged, if they can be

    @property
    def elsewhere(self) -> Elsewhere | None:
        """None if it cannot score a model that was fitted elsewhere."""
        return None

    @cached_property
    def fitting(self) -> Fitting:
        return resolve_name(self.fitted_by)()

    # --- More from a fit

    def best_threshold(self, metric: Metric, predictions: Predictions) -> Threshold:
        """Where to cut these scores, for a kind whose Scoring has `at_threshold`."""
        raise NotImplementedError

    def responses(self, predictions: Predictions) -> Sequence[Response]:
        """The numbers whose mean over rows a column's effect follows. With none, it has no effects.

        They must be read from outputs that are floats, for only those are averaged.
        """
        return ()

    def figure_rows(self, dataset: Dataset) -> pd.DataFrame | None:
        """Made-up rows, which a fit on all rows predicts for one of the kind's figures."""
        return None

    # --- A saved model

    # Its classes that a saved model may hold: a name that never changes -> "module:Class".
    saved_classes: Mapping[str, str] = {}
    estimator_type: str | None = None  # "classifier" or "regressor" gives it scikit-learn's `score`

    def sklearn_type(self, target: Target) -> str | None:
        """What its tags say: that type, unless scikit-learn would then misread its scores."""
        return self.estimator_type

    def as_written(self, target: Target, values: Array) -> Array:
        """Truths or predictions in the user's own values and type."""
        return values

    def score_labels(self, target: Target) -> Array:
        """What each column of scores or probabilities stands for, as written."""
        return np.empty(0)

    def predicted_table(self, model: SavedModel, table: FileOptions) -> Mapping[str, Any] | None:
        """The columns that `foldwise predict` writes. None: a line for each row of the table."""
        return None

    why_not_exported: Message | None = None  # where no `pipeline.pkl` could answer as it does

    def exported(self, predictor: Predictor) -> Any:
        """For `pipeline.pkl`: an estimator that answers as it does, and names nothing of ours."""
        return predictor.estimator

    def exported_mean(
        self, blend: Predictor, members: Sequence[Any], weights: Sequence[float]
    ) -> Any:
        """The same of a blend, from its members' pipelines."""
        from sklearn.ensemble import VotingRegressor

        named = [(f"member_{at}", member) for at, member in enumerate(members)]
        mean = VotingRegressor(named, weights=list(weights))
        mean.estimators_ = list(members)
        return mean


@dataclass(frozen=True)
class Response:
    name: str  # as its column of predictions.parquet is called
    label: Message  # for an axis or a legend
    values: Array  # one for each row


@dataclass(frozen=True)
class Blending:
    output: str  # the one that is averaged; a model that lacks it is no member
    outputs_from: Callable[[Array], Outputs]  # all of them, from that mean
    metrics: tuple[str, ...]  # that weights may be fitted for: the ranking one, or else the first
    too_few: Message  # why there is no blend, where fewer than two models can be members


@dataclass(frozen=True)
class ShortName:
    path: str  # to import its class from
    params: Mapping[str, Any] = field(default_factory=dict)
    grid: Grid = field(default_factory=dict)  # that `tune` searches
    complexity: float = 0.0  # of models that do equally well, the lowest is recommended
    cost: float = 1.0  # of a fit, roughly, so that long ones start first
    default: bool = False  # whether it runs when the spec names no model

    def searched(self, fixed: Mapping[str, Any]) -> Grid:
        """What the user has set stays as it is."""
        return {key: values for key, values in self.grid.items() if key not in fixed}

    def wrapped(self, estimator: Any) -> Any:
        return estimator

    def described(self, estimator: Any, classes: str) -> Message:
        """`classes` names those of its steps and its own."""
        return verbatim(classes)


@dataclass(frozen=True)
class Coding:
    """How one estimator sees the truth. This one gives it numbers as they are.

    `present` is what was noted of the training rows' truth. The fitted model keeps it.
    """

    written: bool  # as the user's own script would give it; a fit that fails so is tried without

    def present(self, target: Target, y: Array) -> Array:
        return np.empty(0, int)

    def known(self, y: Array, present: Array) -> Array:
        """Which other rows have a truth that the estimator can be given."""
        return np.ones(len(y), bool)

    def for_fit(self, target: Target, y: Array, present: Array) -> Array:
        return y

    def fitted(self, estimator: Any, present: Array, fit: Callable[[Any, int | None], None]) -> Any:
        """`fit` fits an estimator to what `for_fit` gave, or to one column of that.

        What holds several fitted copies keeps them in `estimators_`.
        """
        fit(estimator, None)
        return estimator

    def fitter(
        self, estimator: Any
    ) -> Callable[[Any, Labelled, Labelled | None], int | None] | None:
        """For an estimator whose `fit` takes more than scikit-learn's. It gets the training rows
        and any that early stopping watches, and then gives the rounds that were kept."""
        return None

    def for_encoder(self, y: Array, present: Array) -> tuple[Array, str]:
        """For our preprocessing: the numbers to encode by, and TargetEncoder's `target_type`."""
        return y, "continuous"

    def adapt(self, estimator: Any, target: Target, present: Array) -> None:
        """Put into this coding those of its settings that speak of the truth."""

    def depends_on(self, target: Target, chooses: bool) -> object:
        """What keys a cached fit, beyond the table. `chooses`: it has a search or a threshold."""
        return target.problem


class Elsewhere(ABC):
    """Reads the answers of a model that was fitted elsewhere."""

    @abstractmethod
    def own_target(self, estimator: Any) -> Target | None:
        """What it predicts, if it tells that it is of this kind."""

    def taken_to_predict(self, told: Target | None, wanted: Target) -> Target | None:
        """`told` is what the first kind that knows such a model makes of it."""
        return told

    @abstractmethod
    def from_bare_output(self, output: Array, target: Target) -> tuple[Target, Outputs]:
        """What it seems to predict, and its outputs, from a model that tells nothing."""

    @abstractmethod
    def in_terms_of(self, dataset: Dataset, own: Target, outputs: Outputs) -> Outputs:
        """Outputs about its own target, as outputs about the table's."""
