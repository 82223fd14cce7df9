"""A user's own function as a metric."""

import inspect
import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from evalcore.core.arrays import Array
from evalcore.core.errors import InputError
from evalcore.core.messages import Message, say, verbatim
from evalcore.core.seam.scoring import CustomArguments
from evalcore.metrics.metric import Metric, Needs
from evalcore.metrics.sample import Sample


def custom_metric(
    name: str,
    function: Callable[..., Any],
    higher_is_better: bool,
    needs: Needs,
    fingerprint: str | None,
    passed: CustomArguments,
) -> Metric:
    arguments, function = passed.arguments, partial(function, **passed.keywords)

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
                say(
                    "The metric '{name}' raised {type}: {error}. It must take "
                    "(truth, prediction) and return one number.",
                    name=name,
                    type=type(error).__name__,
                    error=error,
                )
            ) from error
        return value if math.isfinite(value) else math.nan

    def complaint(sample: Sample) -> Message | None:
        try:
            function(*arguments(sample.predictions), **_weighing(sample.predictions.weights))
        except (ArithmeticError, ValueError) as error:
            return say(
                "your function raised {type}: {error}", type=type(error).__name__, error=error
            )
        return None

    return Metric(
        name,
        verbatim(name),
        compute,
        higher_is_better,
        bounds=(-math.inf, math.inf),
        needs=(needs,),
        meaning=say("your own measure, where higher is better")
        if higher_is_better
        else say("your own measure, where lower is better"),
        undefined=say("your function gave no finite number"),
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
