"""A fitted estimator, and asking it about rows. Saved models name this class, and its fields."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import sklearn

from evalcore.core.arrays import Array
from evalcore.core.predictions import Predictions, outputs_of
from evalcore.core.target import Target
from evalcore.models.anatomy import last_step

# These predict the most probable class, so one call gives both. Others, such as SVC, may not.
_PREDICTS_ARGMAX = {
    "DecisionTreeClassifier",
    "ExtraTreesClassifier",
    "HistGradientBoostingClassifier",
    "KNeighborsClassifier",
    "LogisticRegression",
    "RandomForestClassifier",
}


@dataclass(frozen=True, eq=False)
class Fitted:
    target: Target
    recipe: Any  # what turns a frame into the estimator's input; None passes it on
    estimator: Any
    present: Array  # the class that each of the estimator's numbers stands for
    threshold: float | None = None
    written: bool = False  # whether it knows the classes by their labels instead
    config: dict[str, Any] | None = None  # scikit-learn's
    rounds: int | None = None  # at which early stopping ended

    def predict_frame(self, frame: pd.DataFrame) -> Predictions:
        inputs = self.recipe.transform(frame) if self.recipe else frame
        return self.predict_inputs(inputs, len(frame))

    def predict_inputs(self, inputs: Any, count: int) -> Predictions:
        """It knows nothing of the Dataset: `rows` and `truth` only count them."""
        rows, truth = np.arange(count), np.zeros(count, int)
        if not self.target.classes:
            numbers = _finite(self._ask("predict", inputs)).reshape(len(rows))
            return Predictions(self.target, rows, truth, outputs_of(numbers))
        scores, probabilistic = self._scores(inputs, len(rows))
        kind = type(self.estimator)
        if (
            scores is not None
            and kind.__module__.startswith("sklearn.")
            and kind.__name__ in _PREDICTS_ARGMAX
        ):
            labels = scores.argmax(axis=1)
        else:
            labels = self._classes(self._ask("predict", inputs)).reshape(len(rows))
        predictions = Predictions(
            self.target, rows, truth, outputs_of(labels, scores, probabilistic)
        )
        if self.threshold is None:
            return predictions
        if scores is None:
            raise ValueError("a threshold needs predict_proba or decision_function")
        return predictions.at_threshold(self.threshold)

    def _ask(self, method: str, inputs: Any) -> Any:
        with sklearn.config_context(**self.config or {}):
            return getattr(self.estimator, method)(own_copy(inputs))

    def _classes(self, labels: Any) -> Array:
        """The classes that the estimator means."""
        known: dict[Any, int] = dict(enumerate(self.present))
        if self.written:
            known = {
                key: at for at, own in enumerate(self.target.labels) for key in (str(own), own)
            }
        codes, predictions = pd.factorize(np.asarray(labels).ravel(), use_na_sentinel=False)
        if unknown := [label for label in predictions.tolist() if label not in known]:
            raise ValueError(f"it gave {unknown[0]!r}, which is not among the labels given to fit")
        return np.array([known[label] for label in predictions.tolist()], int)[codes]

    def _scores(self, inputs: Any, rows: int) -> tuple[Array | None, bool]:
        """A column for every class, in the one class order, whichever classes training saw."""
        probabilistic = hasattr(self.estimator, "predict_proba")
        if probabilistic:
            given = _finite(self._ask("predict_proba", inputs))
            if given.ndim != 2 or given.min() < -1e-6 or np.abs(given.sum(axis=1) - 1).max() > 1e-3:
                raise ValueError("predict_proba must give a column for each class, summing to 1")
        elif hasattr(self.estimator, "decision_function"):
            given = _finite(self._ask("decision_function", inputs))
            given = np.column_stack([-given, given]) if given.size == rows else given
            shape = getattr(last_step(self.estimator), "decision_function_shape", "")
            if len(self.present) > 2 and shape == "ovo":
                return None, False  # its columns are pairs of classes
        else:
            return None, False
        own = getattr(self.estimator, "classes_", None)
        places = self.present if own is None else self._classes(own)
        return for_every_class(given, places, self.target, probabilistic), probabilistic


def for_every_class(given: Array, places: Array, target: Target, probabilistic: bool) -> Array:
    """A class that the model does not know gets the lowest score."""
    scores = np.full((len(given), len(target.classes)), 0.0 if probabilistic else -1e30)
    scores[:, places] = given
    return scores


def _finite(values: Any) -> Array:
    numbers = np.asarray(values, float)
    if not (np.abs(numbers) < 1e150).all():  # beyond this, squared errors overflow
        raise ValueError("the model predicted NaN or infinity")
    return numbers


def own_copy(inputs: Any) -> Any:
    """What an estimator may change without harm to the next call."""
    if isinstance(inputs, pd.DataFrame | pd.Series):
        return inputs.copy(deep=False)
    return inputs.copy() if isinstance(inputs, np.ndarray) and inputs.flags.writeable else inputs
