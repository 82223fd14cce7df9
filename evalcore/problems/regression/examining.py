"""Examining for regression."""

from typing import Any

import pandas as pd

from evalcore.core.arrays import Array
from evalcore.core.dataset import Dataset
from evalcore.core.predictions import Predictions, outputs_of
from evalcore.core.seam.examining import Examining
from evalcore.core.target import Target
from evalcore.formats.result import DataSummary


class RegressionExamining(Examining):
    def readable(self, target: Target, values: Array) -> pd.Series:
        return pd.Series(values)

    def from_columns(self, table: pd.DataFrame, data: DataSummary, target: Target) -> Predictions:
        rows, truth, answers = (table[name].to_numpy() for name in ("row", "truth", "prediction"))
        outputs = outputs_of(None if pd.isna(answers).any() else answers)
        return Predictions(target, rows, truth, outputs)

    def data_entries(self, dataset: Dataset) -> dict[str, Any]:
        return {"mean": float(dataset.y.mean()) if len(dataset) else None}
