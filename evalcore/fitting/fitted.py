"""Fitting one estimator on some rows, and asking it about others."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from evalcore.models.building import IGNORED, Model
from evalcore.models.recipe import Recipe
from evalcore.records import Array, Dataset, Predictions, Target, digest

# These predict the most probable class, so one call gives both. Others, such as SVC, may not.
_PREDICTS_ARGMAX = {
    "DecisionTreeClassifier",
    "ExtraTreesClassifier",
    "HistGradientBoostingClassifier",
    "KNeighborsClassifier",
    "LogisticRegression",
    "RandomForestClassifier",
}


@dataclass(eq=False)
class Training:
    """Preprocessed training rows. Every model of a fold shares them."""

    dataset: Dataset
    recipe: Recipe | None
    inputs: Any
    y: Array  # classes are renumbered from 0 without gaps, as some libraries demand
    present: Array  # the class that each of those numbers stands for
    _encoded: dict[str, Any] = field(default_factory=dict)

    @staticmethod
    def prepare(dataset: Dataset, rows: Array, preprocess: str, seed: int) -> "Training":
        y, present = dataset.y[rows], np.empty(0, int)
        if classify := bool(dataset.target.classes):
            present, y = np.unique(y, return_inverse=True)
        if preprocess == IGNORED:
            return Training(dataset, None, np.zeros((len(rows), 1)), y, present)
        frame = dataset.features.take(rows)
        if preprocess == "none":
            return Training(dataset, None, frame, y, present)
        recipe = Recipe(preprocess == "scaled", classify, seed)
        inputs = _frozen(recipe.fit_transform(frame, y))
        # Cross-fitted target encodings are for fitting only; any other matrix also scores the rows.
        encoded = {} if recipe.many else {digest(rows): inputs}
        return Training(dataset, recipe, inputs, _frozen(y), present, encoded)

    def encode(self, rows: Array) -> Any:
        if self.recipe is None and isinstance(self.inputs, np.ndarray):
            return np.zeros((len(rows), 1))
        key = digest(rows)
        if key not in self._encoded:
            frame = self.dataset.features.take(rows)
            self._encoded[key] = _frozen(self.recipe.transform(frame)) if self.recipe else frame
        return _shallow_copy(self._encoded[key])


@dataclass(frozen=True, eq=False)
class Fitted:
    target: Target
    recipe: Recipe | None
    estimator: Any
    present: Array
    threshold: float | None = None

    def predict_rows(self, training: Training, rows: Array) -> Predictions:
        return self._predict(training.encode(rows), rows, training.dataset.y[rows])

    def predict_frame(self, frame: pd.DataFrame) -> Predictions:
        """For rows that are not in the Dataset: `rows` and `truth` only count them."""
        inputs = self.recipe.transform(frame) if self.recipe else frame
        return self._predict(inputs, np.arange(len(frame)), np.zeros(len(frame), int))

    def _predict(self, inputs: Any, rows: Array, truth: Array) -> Predictions:
        if not self.target.classes:
            numbers = _finite(self.estimator.predict(inputs)).reshape(len(rows))
            return Predictions(self.target, rows, truth, numbers)
        scores, probabilistic = self._scores(inputs, len(rows))
        kind = type(self.estimator)
        if (
            scores is not None
            and kind.__module__.startswith("sklearn.")
            and kind.__name__ in _PREDICTS_ARGMAX
        ):
            labels = scores.argmax(axis=1)
        else:
            labels = self._labels(inputs, len(rows))
        predictions = Predictions(self.target, rows, truth, labels, scores, probabilistic)
        if self.threshold is None:
            return predictions
        if scores is None:
            raise ValueError("a threshold needs predict_proba or decision_function")
        return predictions.at_threshold(self.threshold)

    def _labels(self, inputs: Any, rows: int) -> Array:
        given = np.asarray(self.estimator.predict(inputs)).reshape(rows)
        if not np.isin(given, np.arange(len(self.present))).all():
            raise ValueError("predict returned values that were not among the labels given to fit")
        return self.present[given.astype(int)]

    def _scores(self, inputs: Any, rows: int) -> tuple[Array | None, bool]:
        """A column for every class, in the one class order, whichever classes training saw."""
        probabilistic = hasattr(self.estimator, "predict_proba")
        if probabilistic:
            given = _finite(self.estimator.predict_proba(inputs))
            if given.ndim != 2 or given.min() < -1e-6 or np.abs(given.sum(axis=1) - 1).max() > 1e-3:
                raise ValueError("predict_proba must give a column for each class, summing to 1")
        elif hasattr(self.estimator, "decision_function"):
            given = _finite(self.estimator.decision_function(inputs))
            given = np.column_stack([-given, given]) if given.size == rows else given
            last = (
                self.estimator.steps[-1][1] if hasattr(self.estimator, "steps") else self.estimator
            )
            if len(self.present) > 2 and getattr(last, "decision_function_shape", "") == "ovo":
                return None, False  # its columns are pairs of classes
        else:
            return None, False
        order = np.asarray(getattr(self.estimator, "classes_", range(len(self.present))), int)
        scores = np.full((rows, len(self.target.classes)), 0.0 if probabilistic else -1e30)
        scores[:, self.present[order]] = given
        return scores, probabilistic


def fit(model: Model, params: dict[str, Any], training: Training) -> Fitted:
    estimator = clone(model.estimator)
    if params:
        chosen = {model.paths[key]: clone(value, safe=False) for key, value in params.items()}
        estimator.set_params(**chosen)
    if len(training.present):
        _renumber_class_weights(estimator, training)
    estimator.fit(_shallow_copy(training.inputs), training.y)
    return Fitted(training.dataset.target, training.recipe, estimator, training.present)


def _renumber_class_weights(estimator: Any, training: Training) -> None:
    """Users weight classes by label, and the estimator sees them by number."""
    classes = training.dataset.target.classes
    for path, weights in estimator.get_params().items():
        if path.endswith("class_weight") and isinstance(weights, dict):
            by_label = {str(label): weight for label, weight in weights.items()}
            if unknown := set(by_label) - set(classes):
                raise ValueError(f"class_weight names {sorted(unknown)}; the classes are {classes}")
            renumbered = {n: by_label.get(classes[k], 1.0) for n, k in enumerate(training.present)}
            estimator.set_params(**{path: renumbered})


def _finite(values: Any) -> Array:
    numbers = np.asarray(values, float)
    if not (np.abs(numbers) < 1e150).all():  # beyond this, squared errors overflow
        raise ValueError("the model predicted NaN or infinity")
    return numbers


def _frozen(matrix: Array) -> Array:
    """One model must not be able to change what the next is given."""
    matrix.flags.writeable = False
    return matrix


def _shallow_copy(inputs: Any) -> Any:
    return inputs.copy(deep=False) if isinstance(inputs, pd.DataFrame) else inputs
