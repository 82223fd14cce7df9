"""A fitted estimator, and asking it about rows. Saved models hold its fields."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import sklearn

from evalcore.core.arrays import Array
from evalcore.core.messages import say
from evalcore.core.predictions import Predictions, Threshold
from evalcore.core.target import Target
from evalcore.fitting.bounds import Bounds


@dataclass(frozen=True, eq=False)
class Predictor:
    target: Target
    recipe: Any  # what turns a frame into the estimator's input; None passes it on
    estimator: Any
    present: Array  # what its Coding noted of the training rows' truth
    threshold: Threshold | None = None
    written: bool = False  # whether it was given the truth as written
    config: dict[str, Any] | None = None  # scikit-learn's
    rounds: int | None = None  # at which early stopping ended
    bounds: Bounds | None = None

    @property
    def members(self) -> Sequence["Predictor"]:
        """Those that are asked: itself, unless it is a blend."""
        return [self]

    def predict_frame(self, frame: pd.DataFrame) -> Predictions:
        inputs = self.recipe.transform(frame) if self.recipe else frame
        predictions = self.predict_inputs(inputs, len(frame))
        return self.bounds.around(predictions, frame) if self.bounds else predictions

    def predict_inputs(self, inputs: Any, count: int) -> Predictions:
        """It knows nothing of the Dataset: `rows` and `truth` only count them."""
        outputs = self.target.kind.learning.outputs(self, inputs, count)
        predictions = Predictions(self.target, np.arange(count), np.zeros(count, int), outputs)
        if self.threshold is None:
            return predictions
        if predictions.scores is None:
            raise ValueError(say("a threshold needs predict_proba or decision_function"))
        return predictions.at_threshold(self.threshold)

    def ask(self, method: str, inputs: Any) -> Any:
        with sklearn.config_context(**self.config or {}):
            return getattr(self.estimator, method)(own_copy(inputs))


def finite(values: Any) -> Array:
    numbers = np.asarray(values, float)
    if not (np.abs(numbers) < 1e150).all():  # beyond this, squared errors overflow
        raise ValueError(say("the model predicted NaN or infinity"))
    return numbers


def own_copy(inputs: Any) -> Any:
    """What an estimator may change without harm to the next call."""
    if isinstance(inputs, pd.DataFrame | pd.Series):
        return inputs.copy(deep=False)
    return inputs.copy() if isinstance(inputs, np.ndarray) and inputs.flags.writeable else inputs
