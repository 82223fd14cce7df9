"""A user's own function as a metric."""

import inspect
import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from evalcore.core.arrays import Array
from evalcore.core.errors import InputError
from evalcore.core.predictions import Predictions
from evalcore.metrics.metric import CLASSES, REGRESSION, Metric, Needs
from evalcore.metrics.sample import Sample


def custom_metric(
    name: str,
    function: Callable[..., Any],
    higher_is_better: bool,
    needs: Needs,
    fingerprint: str | None,
    arguments: Callable[[Predictions], tuple[Array, Array]] | None = None,
) -> Metric:
    arguments = arguments or partial(_arguments, needs=needs)

    def compute(sample: Sample) -> Array:
        (truth, output), weights = arguments(sample.predictions), sample.predictions.weights
        drawn = (np.repeat(np.arange(len(truth)), row.astype(int)) for row in sample.draws)
        return np.array(
            [call(truth[rows], output[rows], _weighing(weights, rows)) for rows in drawn]
        )

    def call(truth: Array, output: Array, keywords: dict[str, Array]) -> float:
        try:
            value = float(function(truth, output, **keywords))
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
            function(*arguments(sample.predictions), **_weighing(sample.predictions.weights))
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


def takes_weights(function: Callable[..., Any]) -> bool:
    return any(
        parameter.name == "sample_weight" or parameter.kind is parameter.VAR_KEYWORD
        for parameter in inspect.signature(function).parameters.values()
    )


def _weighing(weights: Array | None, rows: Array | slice = slice(None)) -> dict[str, Array]:
    return {} if weights is None else {"sample_weight": weights[rows]}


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
