"""The model that `save_model` writes. Saved files name these classes: never move or rename them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from evalcore.fitting.fitted import Fitted
from evalcore.fitting.seen import Seen
from evalcore.records import Array
from evalcore.tables.as_given import are_whole


@dataclass(frozen=True, eq=False)
class SavedModel:
    """Predicts from raw rows, with labels as they were written."""

    _conform: Callable[[pd.DataFrame], pd.DataFrame]
    _fitted: Fitted
    _seen: Seen | None = None  # a model of the first release has none

    @property
    def classes_(self) -> Array:
        if self._fitted.target.labels:
            return self._fitted.target.label_array
        classes = self._fitted.target.classes  # all that a model of the first release holds
        whole = are_whole(classes)
        return np.array([int(c) for c in classes]) if whole else np.array(classes, object)

    def predict(self, rows: pd.DataFrame) -> Array:
        prediction = self._fitted.predict_frame(self._conform(rows)).prediction
        assert prediction is not None
        return self.classes_[prediction] if self._fitted.target.classes else prediction

    def predict_proba(self, rows: pd.DataFrame) -> Array:
        predictions = self._fitted.predict_frame(self._conform(rows))
        if predictions.scores is None or not predictions.probabilistic:
            raise AttributeError("This model gives no probabilities; use predict.")
        return predictions.scores
