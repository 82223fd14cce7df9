"""Quick regressors of the grade, which show how well the columns can order a query's rows."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from evalcore.analysis.memorised import QuickModels
from evalcore.core.arrays import Array
from evalcore.core.predictions import LISTS, Outputs, Predictions, outputs_of
from evalcore.core.seam.registry import problem_named
from evalcore.core.target import Target
from evalcore.metrics.metric import Metric
from evalcore.metrics.sample import ratio
from evalcore.metrics.scoring import measure
from evalcore.problems.ranking.metrics import ndcg

_NDCG = ndcg(None)
_FEWEST_QUERIES = 8


class QuickRankers(QuickModels):
    def metric(self, predictions: Predictions) -> Metric | None:
        enough = len(np.unique(predictions.context[LISTS])) >= _FEWEST_QUERIES
        return _NDCG if enough and np.ptp(_random_and_best(predictions)) > 1e-9 else None

    def losses(self, metric: Metric, own: Predictions, draws: list[Array] | None = None) -> Array:
        """The best order scores under 1 where some queries have nothing relevant."""
        random, best = _random_and_best(own, draws)
        return ratio(best - measure([metric], own, draws)[0], best - random)

    def learners(self) -> Iterator[Any]:
        regressors = problem_named("regression").examining.quick_models
        assert regressors
        return regressors.learners()

    def outputs(self, fitted: Any, x: Array, target: Target) -> Outputs:
        return outputs_of(fitted.predict(x))


def _random_and_best(predictions: Predictions, draws: list[Array] | None = None) -> list[Array]:
    scores = np.zeros(len(predictions)), predictions.truth
    ordered = (replace(predictions, outputs=outputs_of(own)) for own in scores)
    return [measure([_NDCG], own, draws)[0] for own in ordered]
