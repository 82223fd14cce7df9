"""What a kind of problem adds to the findings, the result and the figures' tables."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from evalcore.core.arrays import Array, is_copy

if TYPE_CHECKING:
    import pandas as pd

    from evalcore.analysis.distances import Move
    from evalcore.analysis.experiment import Experiment
    from evalcore.analysis.memorised import QuickModels
    from evalcore.checks.facts import Check, RunFacts
    from evalcore.core.dataset import Dataset
    from evalcore.core.messages import Message
    from evalcore.core.notes import Finding
    from evalcore.core.predictions import Predictions, Threshold
    from evalcore.core.target import Target
    from evalcore.formats.base import Intervals
    from evalcore.formats.details import Details
    from evalcore.formats.result import DataSummary, Result
    from evalcore.metrics.metric import Metric
    from evalcore.spec.model import Spec
    from evalcore.statistics.leaderboard import Leaderboard


class Examining(ABC):
    """Only `readable` must be written. With the rest, a run says more."""

    @abstractmethod
    def readable(self, target: Target, values: Array) -> pd.Series:
        """Truths or predictions as the user knows them: a number or a category for each row."""

    # --- Findings

    checks: Sequence[Check] = ()  # beside the shared ones; other kinds list them as not applicable
    passed_over: Sequence[str] = ()  # codes of shared checks that would mislead here
    quick_models: QuickModels | None = None  # to tell whether a fitted model has seen its rows

    def follow_up(self, offered: Finding, facts: RunFacts) -> Finding:
        """What its `offer` found in a run of another kind, now that the models have scores."""
        return offered

    def repeats_truth(self, logged: Predictions) -> Array:
        """The rows for which a logged model holds just what a copy of the truth would."""
        if logged.said.shape != logged.truth.shape:
            return np.zeros(len(logged), bool)
        return np.all(is_copy(logged.said, logged.truth).reshape(len(logged), -1), axis=1)

    # --- result.json and details.json

    def data_entries(self, dataset: Dataset) -> dict[str, Any]:
        """Its fields of `DataSummary`."""
        return {}

    def counts(self, data: DataSummary) -> Mapping[Message, int]:
        """The sorts of row that scores rest on. A run that has lost one is unlike the others."""
        return {}

    def extent(self, result: Result) -> Mapping[Message, int]:
        """What else they are a mean over. A run with far fewer of those is unlike the others."""
        return {}

    def model_entries(self, experiment: Experiment, model: str) -> dict[str, Any]:
        """Its fields of a `ModelResult`."""
        return {}

    def result_entries(self, experiment: Experiment, leaderboard: Leaderboard) -> dict[str, Any]:
        """Its fields of the `Result`. Like its tables, they show no single row unless asked."""
        return {}

    def with_tables(self, experiment: Experiment, details: Details) -> Details:
        """With the tables behind its own figures."""
        return details

    def for_slices(
        self, metric: Metric, predictions: Predictions
    ) -> tuple[Metric, Predictions] | None:
        """What to score a slice by, where the metric of a few like rows would mislead."""
        return metric, predictions

    # --- A line for each row: writing it, and reading it back

    def to_columns(self, predictions: Predictions) -> dict[str, Any]:
        """Its columns of predictions.parquet. `truth` and `prediction` come first."""
        target, answers = predictions.target, predictions.prediction
        return {
            "truth": self.readable(target, predictions.truth),
            "prediction": None if answers is None else self.readable(target, answers),
            **{name: own for name, own in predictions.outputs.items() if name in ("low", "high")},
        }

    def out_of_fold(
        self, mean: Predictions, each: Predictions, threshold: Threshold | None
    ) -> dict[str, Any] | None:
        """Columns to put back on the user's frame, in their own types. None: it does not apply.

        `mean` has each row of `each` once: the mean of its floats, and its commonest other outputs.
        """
        return self.to_columns(mean)

    def stored_target(self, plain: Target, result: Result, spec: Spec) -> Target:
        """A stored run's, for `from_columns`. `plain` lacks the kind's own fields."""
        return plain

    def from_columns(
        self, table: pd.DataFrame, data: DataSummary, target: Target
    ) -> Predictions | None:
        """A model's lines of an earlier run's file, with `row` as their rows.

        None: runs are compared by their stored scores alone, and a loaded one has no `out_of_fold`.
        """
        return None

    # --- Drift, and rows with no label yet

    truth_drifts = True  # whether a change in the spread of `readable` truths means anything

    def prediction_move(
        self, before: Predictions, now: Predictions, fitted: bool, alarms: float
    ) -> Move | None:
        """How far a model's outputs have drifted. None: as far as its predictions."""
        return None

    def estimates(self, experiment: Experiment) -> Callable[[Array], Intervals]:
        """What gives the likely scores of the unlabelled rows that a mask picks."""
        return lambda pending: {}
