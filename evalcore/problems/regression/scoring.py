"""The metrics of numbers, the best constant for each, and a miss in plain words."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from evalcore.core.arrays import Array
from evalcore.core.messages import Message, say
from evalcore.core.predictions import PREDICTIONS, Outputs, Predictions
from evalcore.core.seam.scoring import Featured, Scoring
from evalcore.core.wording import number, sentences
from evalcore.metrics.constants import merits
from evalcore.metrics.intervals import COVERAGE, WIDTH, in_percent
from evalcore.metrics.metric import Metric, by_name
from evalcore.problems.regression.metrics import amounts, numbers

if TYPE_CHECKING:
    from evalcore.core.seam.scoring import Baseline
    from evalcore.formats.result import Result
    from evalcore.spec.model import Spec

_ROWS_SEARCHED = 50_000
_ALWAYS = (*numbers.METRICS, *amounts.METRICS)
_TWEEDIE, _PINBALL = amounts.tweedie(1.5), amounts.pinball(0.5)


class RegressionScoring(Scoring):
    metrics = by_name(*_ALWAYS, _TWEEDIE, _PINBALL)
    featured = Featured(
        ranking=("rmse",),
        on_the_page=(COVERAGE, "rmse", "mae", "r2"),
        in_the_terminal=("mae", "r2", COVERAGE),
        between_segments=("mae",),
        with_best_split=("rmse", "mae", "mse"),
    )

    def metrics_for(self, spec: Spec) -> Iterator[Metric]:
        """One that has a setting is there when it is named, or when that is set."""
        yield from _ALWAYS
        if spec.power or _TWEEDIE.name in spec.named_metrics:
            yield amounts.tweedie(spec.power) if spec.power else _TWEEDIE
        if spec.quantile or _PINBALL.name in spec.named_metrics:
            yield amounts.pinball(spec.quantile) if spec.quantile else _PINBALL

    def baseline(self, metric: Metric, truths: Predictions | None) -> Baseline:
        """With no formula for the best constant, it is searched for once and not in each split."""
        steady = best_number(metric, truths) if truths and not metric.best_number else None

        def answer(train: Predictions, test: Predictions) -> Outputs:
            constant = best_number(metric, train) if steady is None else steady
            return {PREDICTIONS: np.full(len(test), constant, float)}

        return answer

    def row_loss(self, predictions: Predictions) -> Array:
        return np.abs(predictions.truth - predictions.prediction)

    def plain_sentence(self, result: Result, model: str, truths: Predictions) -> Message | None:
        miss, data = result.models[model].metrics["median_absolute_error"].value, result.data
        if miss is None:
            return None
        if data.weight:
            told = say(
                "In testing, weighted by '{weight}', half of its predictions of '{target}' missed "
                "by {miss} or less.",
                weight=data.weight,
                target=data.target,
                miss=number(miss),
            )
        else:
            told = say(
                "In testing, half of its predictions of '{target}' missed by {miss} or less.",
                target=data.target,
                miss=number(miss),
            )
        return sentences(told, _of_intervals(result, model))


def _of_intervals(result: Result, model: str) -> Message | None:
    scores = result.models[model].metrics
    if not result.coverage or scores[COVERAGE].value is None:
        return None
    held = {"aim": in_percent(result.coverage.aim), "share": scores[COVERAGE].value}
    if scores[WIDTH].value is None:
        return say(
            "Its {aim} intervals held {share:.1%} of true values, but some have an infinite end.",
            **held,
        )
    return say(
        "Its {aim} intervals held {share:.1%} of true values, and were {width} wide on average.",
        width=number(scores[WIDTH].value),
        **held,
    )


def best_number(metric: Metric, known: Predictions) -> float:
    """By formula; or among the mean and the quantiles, and then more finely around the best."""
    if metric.best_number:
        return metric.best_number(known.truth, known.weights)
    known = known.take(np.arange(0, len(known), -(-len(known) // _ROWS_SEARCHED)))
    tried, first = np.quantile(known.truth, np.linspace(0, 1, 41)), known.first()
    best = numbers.weighted_mean(known.truth, known.weights)
    for _ in range(3):
        tried = np.append(best, tried)
        answers = [first.with_prediction(np.array([constant])) for constant in tried]
        best = float(tried[merits(metric, answers, known).argmax()])
        below, above = tried[tried < best], tried[tried > best]
        tried = np.linspace(below.max(initial=tried.min()), above.min(initial=tried.max()), 17)
    return best
