"""A user's own function as a metric."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from evalcore.errors import InputError
from evalcore.metrics.metric import CLASSES, REGRESSION, Metric, Needs
from evalcore.metrics.sample import Sample
from evalcore.records import Array, Predictions


def custom_metric(
    name: str,
    function: Callable[[Array, Array], Any],
    higher_is_better: bool,
    needs: Needs,
    fingerprint: str | None,
    arguments: Callable[[Predictions], tuple[Array, Array]] | None = None,
) -> Metric:
    arguments = arguments or partial(_arguments, needs=needs)

    def compute(sample: Sample) -> Array:
        truth, output = arguments(sample.predictions)
        drawn = (np.repeat(np.arange(len(truth)), row.astype(int)) for row in sample.weights)
        return np.array([call(truth[rows], output[rows]) for rows in drawn])

    def call(truth: Array, output: Array) -> float:
        try:
            value = float(function(truth, output))
        except (ArithmeticError, ValueError):
            return math.nan  # how functions say "undefined for these rows"
        except Exception as error:
            raise InputError(
                f"The metric '{name}' raised {type(error).__name__}: {error}. It must take "
                "(truth, prediction) and return one number."
            ) from error
        return value if math.isfinite(value) else math.nan

    def complaint(sample: Sample) -> str | None:
        try:
            function(*arguments(sample.predictions))
        except (ArithmeticError, ValueError) as error:
            return f"your function raised {type(error).__name__}: {error}"
        return None

    return Metric(
        name,
        name,
        compute,
        CLASSES + REGRESSION if needs == "predictions" else CLASSES,
        higher_is_better,
        bounds=(-math.inf, math.inf),
        needs=needs,
        undefined="your function gave no finite number",
        caveat=complaint,
        shape="plain",
        whole_weights=True,
        fingerprint=fingerprint,
    )


def _arguments(predictions: Predictions, needs: Needs) -> tuple[Array, Array]:
    """Binary labels are 1 for the positive class and 0 for the other; more classes are text."""
    target = predictions.target
    output: Any = predictions.prediction if needs == "predictions" else predictions.scores
    if target.problem == "regression":
        return predictions.truth, output
    if target.positive is None:
        labels = np.array(target.classes)
        return labels[predictions.truth], labels[output] if needs == "predictions" else output
    labels = (np.arange(2) == target.positive).astype(int)
    given = labels[output] if needs == "predictions" else output[:, target.positive]
    return labels[predictions.truth], given
