"""How the classes are spelt to a user's own metric."""

from functools import partial
from typing import Any

import numpy as np

from evalcore.core.arrays import Array
from evalcore.core.errors import InputError
from evalcore.core.messages import say
from evalcore.core.predictions import PREDICTIONS, Predictions
from evalcore.core.seam.scoring import CustomArguments
from evalcore.core.target import Target


def to_a_function(target: Target, needs: str) -> CustomArguments:
    """Binary labels are 1 for the positive class and 0 for the other; more classes are text."""
    labels = np.array(target.classes)
    if target.positive is not None:
        labels = (np.arange(2) == target.positive).astype(int)
    return CustomArguments(partial(_arguments, needs, labels, target.positive))


def to_a_scorer(target: Target, needs: str, scorer: Any) -> CustomArguments:
    """It gets the labels as written, as it does in scikit-learn."""
    # Late, as --help loads the metrics.
    from evalcore.problems.classification.label_settings import label_array, positive_label

    keywords, scored = {}, None if target.positive is None else 1
    if target.positive is not None and (label := positive_label(scorer)) is not None:
        if label not in target.labels:
            if label != 1:
                raise InputError(
                    say(
                        "The scorer's pos_label {label} is not one of {labels}.",
                        label=repr(label),
                        labels=target.labels,
                    )
                )
            label = keywords["pos_label"] = target.labels[target.positive]
        scored = target.labels.index(label)
    return CustomArguments(partial(_arguments, needs, label_array(target), scored), keywords)


def _arguments(
    needs: str, labels: Array, scored: int | None, predictions: Predictions
) -> tuple[Array, Array]:
    """`scored` is the one class whose scores are wanted."""
    truth = labels[predictions.truth]
    if needs == PREDICTIONS:
        return truth, labels[predictions.outputs[PREDICTIONS]]
    scores = np.asarray(predictions.scores)
    return truth, scores if scored is None else scores[:, scored]
