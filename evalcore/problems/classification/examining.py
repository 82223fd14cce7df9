"""Examining for classification."""

from typing import Any

import numpy as np
import pandas as pd

from evalcore.core.arrays import Array
from evalcore.core.dataset import Dataset
from evalcore.core.predictions import Predictions, outputs_of
from evalcore.core.seam.examining import Examining
from evalcore.core.target import Target
from evalcore.formats.result import DataSummary


class MulticlassExamining(Examining):
    def readable(self, target: Target, values: Array) -> pd.Series:
        return pd.Series(pd.Categorical.from_codes(values, pd.Index(target.classes)))

    def to_columns(self, predictions: Predictions) -> dict[str, Any]:
        classes, answers = predictions.target.classes, predictions.prediction
        labels = pd.array(classes, dtype="str")
        answers = np.full(len(predictions), -1) if answers is None else answers
        columns: dict[str, Any] = {
            "truth": labels.take(predictions.truth, allow_fill=True),
            "prediction": labels.take(answers, allow_fill=True),
        }
        columns |= {f"p:{label}": np.nan for label in classes}
        if (scores := predictions.scores) is not None:
            prefix = "p" if predictions.probabilistic else "score"
            columns |= {f"{prefix}:{label}": scores[:, k] for k, label in enumerate(classes)}
        return columns

    def from_columns(
        self, table: pd.DataFrame, data: DataSummary, target: Target
    ) -> Predictions | None:
        if tuple(data.classes) != target.classes:
            return None
        classes = pd.Index(target.classes)
        truth, answers = (classes.get_indexer(table[name]) for name in ("truth", "prediction"))
        prediction = None if table["prediction"].isna().any() else answers
        outputs = outputs_of(prediction)
        for prefix in ("p", "score"):
            names = [f"{prefix}:{label}" for label in classes]
            if not np.isnan(scores := table.reindex(columns=names).to_numpy(float)).any():
                outputs = outputs_of(prediction, scores, prefix == "p")
        return Predictions(target, table["row"].to_numpy(), truth, outputs)

    def data_entries(self, dataset: Dataset) -> dict[str, Any]:
        classes, positive = dataset.target.classes, dataset.target.positive
        counts = np.bincount(dataset.y, minlength=len(classes)).tolist()
        return {
            "classes": dict(zip(classes, counts, strict=True)),
            "positive": None if positive is None else classes[positive],
        }


class BinaryExamining(MulticlassExamining):
    pass
