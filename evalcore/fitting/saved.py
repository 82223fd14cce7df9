"""The model that `save_model` writes."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from evalcore.core.arrays import Array
from evalcore.core.predictions import Predictions
from evalcore.fitting.fitted import Fitted
from evalcore.fitting.seen import Seen
from evalcore.fitting.unfamiliar import Unfamiliar, encoded_levels, lost_in_reading, new_levels
from evalcore.formats.model_file import packed
from evalcore.formats.older.models import upgraded_model
from evalcore.tables.columns.as_given import PlainlyTyped
from evalcore.tables.columns.conform import Conform


@dataclass(frozen=True, eq=False)
class SavedModel:
    """Predicts from raw rows, with labels as they were written."""

    _conform: Callable[[pd.DataFrame], pd.DataFrame]
    _fitted: Fitted
    _seen: Seen | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return packed(self)

    def __setstate__(self, fields: dict[str, Any]) -> None:
        vars(self).update(upgraded_model(fields))

    @property
    def classes_(self) -> Array:
        return self._fitted.target.label_array

    def predict(self, rows: pd.DataFrame) -> Array:
        prediction = self._predictions(rows).prediction
        assert prediction is not None
        return self.classes_[prediction] if self._fitted.target.classes else prediction

    def predict_proba(self, rows: pd.DataFrame) -> Array:
        predictions = self._predictions(rows)
        if predictions.scores is None or not predictions.probabilistic:
            raise AttributeError("This model gives no probabilities; use predict.")
        return predictions.scores

    def _predictions(self, rows: pd.DataFrame) -> Predictions:
        frame, unfamiliar = self._read(rows)
        for cells in unfamiliar:
            if cells.notable:
                warnings.warn(cells.sentence("the model"), stacklevel=3)
        return self._fitted.predict_frame(frame)

    def _read(self, rows: pd.DataFrame) -> tuple[pd.DataFrame, list[Unfamiliar]]:
        frame, conform, fitted = self._conform(rows), self._conform, self._fitted
        if isinstance(conform, Conform):
            return frame, [*lost_in_reading(conform, rows, frame)]
        if isinstance(conform, PlainlyTyped):
            return frame, [*lost_in_reading(conform.conform, rows, conform.conform(rows))]
        declared = {name: dtype.categories for name, dtype in getattr(conform, "categories", ())}
        return frame, [*new_levels(declared | encoded_levels(fitted.estimator), frame)]
