"""A fitted model that answers for every label, and names no class of ours."""

from collections.abc import Sequence
from functools import partial
from operator import itemgetter, methodcaller
from typing import Any

import numpy as np
from sklearn.frozen import FrozenEstimator
from sklearn.multioutput import ClassifierChain

from evalcore.core.functions import Function, chain, each, method
from evalcore.core.predictions import PREDICTIONS, PROBABILITIES, Threshold
from evalcore.fitting.predictor import Predictor
from evalcore.models.anatomy import parts_of
from evalcore.problems.multilabel.estimators import METHODS, copies_in, outputs_given_by, unlearned


def of_all_labels(predictor: Predictor) -> FrozenEstimator:
    functions = {}
    for output in outputs_given_by(estimator := predictor.estimator):
        learned, rest = unlearned(predictor, output)
        spread = methodcaller("dot", np.eye(len(learned))[learned])
        functions[output] = chain(_of_learned(estimator, output), spread, partial(np.add, rest))
    return _frozen(estimator, functions, predictor, predictor.threshold)


def weighted_mean(
    blend: Predictor, members: Sequence[Any], weights: Sequence[float]
) -> FrozenEstimator:
    chances = each(*(method(member, METHODS[PROBABILITIES]) for member in members))
    mean = chain(chances, partial(np.average, axis=0, weights=list(weights)))
    threshold = 0.5 if blend.threshold is None else blend.threshold
    return _frozen(members[0], {PROBABILITIES: mean}, blend, threshold)


def _of_learned(estimator: Any, output: str) -> Function:
    if copies := copies_in(estimator):
        # A step of the user's may change what it is given.
        ask = each(*(chain(methodcaller("copy"), method(own, METHODS[output])) for own in copies))
    else:
        ask = method(estimator, METHODS[output])
    if output == PROBABILITIES and (copies or _gives_a_table_for_each(estimator)):
        return chain(ask, np.asarray, itemgetter((..., 1)), np.transpose)
    return chain(ask, np.column_stack if copies else np.asarray)


def _gives_a_table_for_each(estimator: Any) -> bool:
    """As forests do, where a chain or a network gives one table of all labels."""
    chained = any(isinstance(part, ClassifierChain) for part in parts_of(estimator))
    return isinstance(getattr(estimator, "classes_", None), list) and not chained


def _frozen(
    estimator: Any, functions: dict[str, Function], of: Predictor, threshold: Threshold | None
) -> FrozenEstimator:
    labels = of.target.classes
    if threshold is not None:
        cuts = [threshold[label] for label in labels] if isinstance(threshold, dict) else threshold
        [scores] = (own for output, own in functions.items() if output != PREDICTIONS)
        functions[PREDICTIONS] = chain(scores, partial(np.less_equal, cuts))
    functions[PREDICTIONS] = chain(functions[PREDICTIONS], methodcaller("astype", int))
    frozen = FrozenEstimator(estimator)
    methods = {METHODS[output]: function for output, function in functions.items()}
    vars(frozen).update(methods, classes_=np.array(labels, object))
    return frozen
