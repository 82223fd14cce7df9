"""A classifier's answers become labels and scores, in the one class order."""

from typing import Any

import numpy as np
import pandas as pd

from evalcore.core.arrays import Array
from evalcore.core.dataset import Dataset
from evalcore.core.messages import say
from evalcore.core.predictions import PREDICTIONS, PROBABILITIES, SCORES, Outputs
from evalcore.core.seam.learning import Elsewhere
from evalcore.core.target import Target
from evalcore.core.wording import quoted, sentences
from evalcore.fitting.predictor import Predictor, finite
from evalcore.models.anatomy import declared_type, last_step
from evalcore.tables.cells.arrays import spell
from evalcore.tables.cells.levels import matcher

# These predict the most probable class, so one call gives both. Others, such as SVC, may not.
_PREDICTS_ARGMAX = {
    "DecisionTreeClassifier",
    "ExtraTreesClassifier",
    "HistGradientBoostingClassifier",
    "KNeighborsClassifier",
    "LogisticRegression",
    "RandomForestClassifier",
}
_LOWEST = {PROBABILITIES: 0.0, SCORES: -1e30}


def class_outputs(predictor: Predictor, inputs: Any, count: int) -> Outputs:
    scores, own = _scores(predictor, inputs, count), type(predictor.estimator)
    if scores and own.__module__.startswith("sklearn.") and own.__name__ in _PREDICTS_ARGMAX:
        labels = next(iter(scores.values())).argmax(axis=1)
    else:
        labels = classes_meant(predictor, predictor.ask("predict", inputs)).reshape(count)
    return {PREDICTIONS: labels, **scores}


def _scores(predictor: Predictor, inputs: Any, count: int) -> Outputs:
    """Its probabilities, or else its scores, if it has either."""
    estimator, target = predictor.estimator, predictor.target
    # Nothing was noted of the training rows of one that was fitted elsewhere.
    present = predictor.present if len(predictor.present) else np.arange(len(target.classes))
    if hasattr(estimator, "predict_proba"):
        name, given = PROBABILITIES, finite(predictor.ask("predict_proba", inputs))
        if given.ndim != 2 or given.min() < -1e-6 or np.abs(given.sum(axis=1) - 1).max() > 1e-3:
            raise ValueError(say("predict_proba must give a column for each class, summing to 1"))
    elif hasattr(estimator, "decision_function"):
        name, given = SCORES, finite(predictor.ask("decision_function", inputs))
        given = np.column_stack([-given, given]) if given.size == count else given
        shape = getattr(last_step(estimator), "decision_function_shape", "")
        if len(present) > 2 and shape == "ovo":
            return {}  # its columns are pairs of classes
    else:
        return {}
    own = getattr(estimator, "classes_", None)
    places = present if own is None else classes_meant(predictor, own)
    return {name: _for_every_class(name, given, places, target)}


def classes_meant(predictor: Predictor, labels: Any) -> Array:
    """The classes that the estimator means."""
    known: dict[Any, int] = dict(enumerate(predictor.present))
    if predictor.written:
        known = {
            key: at for at, own in enumerate(predictor.target.labels) for key in (str(own), own)
        }
    codes, distinct = pd.factorize(np.asarray(labels).ravel(), use_na_sentinel=False)
    for label in (label for label in distinct.tolist() if label not in known):
        raise ValueError(
            say("it gave {label}, which is not among the labels given to fit", label=repr(label))
        )
    return np.array([known[label] for label in distinct.tolist()], int)[codes]


def _for_every_class(name: str, given: Array, places: Array, target: Target) -> Array:
    """A class that the model does not know gets the lowest score."""
    scores = np.full((len(given), len(target.classes)), _LOWEST[name])
    scores[:, places] = given
    return scores


class ClassifierElsewhere(Elsewhere):
    def own_target(self, estimator: Any) -> Target | None:
        if declared_type(estimator) == "regressor":
            return None
        classes = getattr(estimator, "classes_", ())
        if isinstance(classes, list) and len(classes) > 1 and np.ndim(classes[0]):
            return None  # it has several outputs
        labels = np.ravel(classes).tolist()
        return _with_labels(labels) if labels else None

    def from_bare_output(self, output: Array, target: Target) -> tuple[Target, Outputs]:
        """Labels or probabilities."""
        if output.ndim == 1 and (output.dtype.kind != "f" or not (output % 1).any()):
            codes, labels = pd.factorize(output, sort=True)
            return _with_labels(labels.tolist()), {PREDICTIONS: codes}
        scores = np.column_stack([1 - output, output]) if output.ndim == 1 else output
        scores = scores.astype(float)
        if scores.min() < 0 or np.abs(scores.sum(axis=1) - 1).max() > 1e-3:
            raise ValueError(say("it predicts numbers, and the target has classes. Set `problem`."))
        own = _with_labels([*range(scores.shape[1])])
        return own, {PREDICTIONS: scores.argmax(axis=1), PROBABILITIES: scores}

    def in_terms_of(self, dataset: Dataset, own: Target, outputs: Outputs) -> Outputs:
        if not own.classes:
            raise ValueError(say("it predicts numbers, unlike the target"))
        places = _places(own.classes, dataset)
        return {PREDICTIONS: places[outputs[PREDICTIONS]]} | {
            name: _for_every_class(name, outputs[name], places, dataset.target)
            for name in outputs.keys() & _LOWEST.keys()
        }


def _with_labels(labels: list[Any]) -> Target:
    classes = tuple(str(spell(label)) for label in labels)
    return Target("", "multiclass", classes, labels=tuple(labels))


def _places(own: tuple[str, ...], dataset: Dataset) -> Array:
    """Which class each of its labels means. That 1 is the positive class is never guessed."""
    target = dataset.target
    found = [*map(matcher(target.classes), own)]
    if None not in found and len(set(found)) == len(found):
        return np.array(found)
    numbered = [*map(matcher(("0", "1")), own)]
    if target.positive is None or None in numbered:
        remedy = say("Wrap it so that it predicts the labels as the table writes them.")
    elif dataset.notes.positive_was_named:
        return np.array([1 - target.positive, target.positive])[np.array(numbered)]
    else:
        remedy = say("Name the class that it calls 1 in `positive`.")
    differ = say(
        "it predicts {own}, and '{target}' holds {classes}.",
        own=quoted(own),
        target=target.name,
        classes=quoted(target.classes),
    )
    raise ValueError(sentences(differ, remedy))
