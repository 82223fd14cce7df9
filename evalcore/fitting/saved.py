"""The model that `save_model` writes."""

import warnings
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from evalcore.core.predictions import HIGH, LOW, Predictions
from evalcore.fitting.as_estimator import AsEstimator
from evalcore.fitting.predictor import Predictor
from evalcore.fitting.seen import Seen
from evalcore.fitting.unfamiliar import (
    Unfamiliar,
    encoded_levels,
    lost_in_reading,
    new_levels,
    unlike_training,
)
from evalcore.formats.model_file import packed
from evalcore.formats.older.models import upgraded_model
from evalcore.tables.columns.as_given import (
    MatrixRows,
    OwnColumns,
    PlainlyTyped,
)
from evalcore.tables.columns.conform import Conform
from evalcore.tables.columns.usual import Usual


@dataclass(frozen=True, eq=False, repr=False)
class SavedModel(AsEstimator):
    """Predicts from raw rows, with labels as they were written."""

    _conform: Callable[[pd.DataFrame], pd.DataFrame]
    _fitted: Predictor
    _seen: Seen | None = None
    _usual: Mapping[Any, Usual] | None = None  # by column
    _origin: Mapping[str, Any] | None = None  # how its run read the file, and the `id` column

    def __reduce__(self) -> tuple[Any, ...]:
        return packed(self)

    def __setstate__(self, fields: dict[str, Any]) -> None:
        vars(self).update(upgraded_model(fields))

    def _features(self) -> list[Any] | int:
        reader: Any = self._conform
        if isinstance(reader, MatrixRows):
            return reader.width
        if isinstance(reader, OwnColumns):
            return list(reader.labels)
        return list(getattr(reader, "conform", reader).rules)

    def predict_interval(self, rows: pd.DataFrame) -> pd.DataFrame:
        """The columns `low` and `high`, under the index of the rows."""
        outputs = self._predictions(rows).outputs
        if LOW not in outputs:
            raise AttributeError("This model gives no intervals; train it with `coverage`.")
        index = rows.index if isinstance(rows, pd.DataFrame | pd.Series) else None
        return pd.DataFrame({end: outputs[end] for end in (LOW, HIGH)}, index)

    def _predictions(self, rows: pd.DataFrame) -> Predictions:
        frame, unfamiliar = self._read(rows)
        for cells in unfamiliar:
            if cells.notable:
                warnings.warn(str(cells.sentence()), stacklevel=3)
        return self._fitted.predict_frame(frame)

    def _read(self, rows: pd.DataFrame) -> tuple[pd.DataFrame, list[Unfamiliar]]:
        frame = self._conform(rows)
        lost = [*self._lost(rows, frame)]
        told = {cells.column for cells in lost if cells.notable}
        odd = unlike_training(self._usual or {}, frame)
        return frame, [*lost, *(cells for cells in odd if cells.column not in told)]

    def _lost(self, rows: pd.DataFrame, frame: pd.DataFrame) -> Iterator[Unfamiliar]:
        reader = self._conform
        if isinstance(reader, Conform):
            return lost_in_reading(reader, rows, frame)
        if isinstance(reader, PlainlyTyped):
            return lost_in_reading(reader.conform, rows, reader.conform(rows))
        declared = {name: dtype.categories for name, dtype in getattr(reader, "categories", ())}
        return new_levels(declared | encoded_levels(self._fitted.estimator), frame)
