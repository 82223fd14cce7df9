"""What regression adds to the result and the figures' tables."""

from typing import Any

import pandas as pd

from evalcore.analysis.experiment import Experiment
from evalcore.core.arrays import Array
from evalcore.core.dataset import Dataset
from evalcore.core.predictions import HIGH, LOW, Predictions, outputs_of
from evalcore.core.seam.examining import Examining
from evalcore.core.target import Target
from evalcore.formats.details import Details
from evalcore.formats.result import DataSummary
from evalcore.metrics.metric import Metric
from evalcore.problems.regression import figure_tables
from evalcore.problems.regression.checks import CHECKS
from evalcore.problems.regression.quick_models import QuickRegressors


class RegressionExamining(Examining):
    checks = CHECKS
    quick_models = QuickRegressors()

    def readable(self, target: Target, values: Array) -> pd.Series:
        return pd.Series(values)

    def from_columns(self, table: pd.DataFrame, data: DataSummary, target: Target) -> Predictions:
        rows, truth, answers = (table[name].to_numpy() for name in ("row", "truth", "prediction"))
        outputs = outputs_of(None if pd.isna(answers).any() else answers)
        ends = table.filter([LOW, HIGH]).dropna(axis=1)
        outputs = {**outputs, **{str(end): own.to_numpy() for end, own in ends.items()}}
        return Predictions(target, rows, truth, outputs)

    def data_entries(self, dataset: Dataset) -> dict[str, Any]:
        return {"mean": float(dataset.y.mean()) if len(dataset) else None}

    def with_tables(self, experiment: Experiment, details: Details) -> Details:
        return figure_tables.with_tables(experiment, details)

    def for_slices(self, metric: Metric, predictions: Predictions) -> tuple[Metric, Predictions]:
        """The R² of a slice has another base."""
        rmse = predictions.target.kind.scoring.metrics["rmse"]
        return rmse if metric.name == "r2" else metric, predictions
