"""The metrics of forecasts with those of regression, and the naive baseline."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np

from evalcore.core.arrays import Array
from evalcore.core.messages import Message, say, say_counted
from evalcore.core.predictions import HIGH, LOW, PREDICTIONS, Outputs, Predictions
from evalcore.core.seam.registry import problem_named
from evalcore.core.seam.scoring import Featured, Scoring
from evalcore.core.target import Target
from evalcore.core.wording import percent
from evalcore.metrics.intervals import COVERAGE
from evalcore.metrics.metric import Metric, by_name
from evalcore.metrics.sample import Sample
from evalcore.problems.forecasting.metrics import METRICS, without_history
from evalcore.problems.forecasting.settings import NAIVE, NAIVE_ENDS, OTHER_NAIVE, Settings

if TYPE_CHECKING:
    from evalcore.core.seam.scoring import Baseline
    from evalcore.formats.result import Result
    from evalcore.spec.model import Spec


class ForecastScoring(Scoring):
    featured = Featured(
        ranking=("mase", "mae"),
        on_the_page=("mase", COVERAGE, "wape", "bias", "rmse"),
        in_the_terminal=("wape", "bias", COVERAGE),
        between_segments=("wape",),
    )

    @cached_property
    def metrics(self) -> Mapping[str, Metric]:
        return by_name(*METRICS, *map(_adopted, _regression().metrics.values()))

    def metrics_for(self, spec: Spec) -> Iterator[Metric]:
        yield from METRICS
        yield from map(_adopted, _regression().metrics_for(spec))

    def baseline(self, metric: Metric, truths: Predictions | None) -> Baseline:
        def answer(train: Predictions, test: Predictions) -> Outputs:
            outputs, ends = {PREDICTIONS: test.context[NAIVE]}, test.context.get(NAIVE_ENDS)
            if ends is None or np.isnan(ends).any():
                return outputs
            return outputs | {LOW: ends[:, 0], HIGH: ends[:, 1]}

        return answer

    def baseline_in_words(self, target: Target) -> Message:
        if not (lag := Settings.of(target).lag):
            return say("the naive forecast")
        return _repeating(lag)

    def other_baselines(self, tested: Predictions) -> Mapping[Message, Outputs]:
        """The baseline is chosen before the test, in which the other may do better."""
        if OTHER_NAIVE not in tested.context:
            return {}
        words = _repeating(Settings.of(tested.target).other_lag or 1)
        return {words: {PREDICTIONS: tested.context[OTHER_NAIVE]}}

    def row_loss(self, predictions: Predictions) -> Array:
        return np.nan_to_num(np.abs(predictions.truth - predictions.prediction))

    def plain_sentence(self, result: Result, model: str, truths: Predictions) -> Message | None:
        if (wape := result.models[model].metrics["wape"].value) is None or truths.truth.min() < 0:
            return None
        return say(
            "In testing, the misses of its forecasts added up to {share} of all '{target}'.",
            share=percent(wape),
            target=result.data.target,
        )


def _repeating(lag: int) -> Message:
    return say_counted("repeating the last value", "repeating the last {n:,} steps", lag)


def _regression() -> Scoring:
    return problem_named("regression").scoring


def _adopted(metric: Metric) -> Metric:
    """Its own interval takes rows for independent, and most of its losses do not suit a change."""
    loss = metric.loss if metric.loss and metric.loss.kind == "quantile" else None
    compute, caveat = partial(_computed, metric), partial(_caveat, metric)
    return replace(metric, compute=compute, tails=None, loss=loss, caveat=caveat)


def _computed(metric: Metric, sample: Sample) -> Array:
    return np.full(len(sample.draws), np.nan) if without_history(sample) else metric.compute(sample)


def _caveat(metric: Metric, sample: Sample) -> Message | None:
    return without_history(sample) or metric.caveat(sample)
