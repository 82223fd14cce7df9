"""The metrics of a ranking, and the random order that it must beat."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from evalcore.core.arrays import Array
from evalcore.core.errors import InputError
from evalcore.core.messages import Message, say, say_counted
from evalcore.core.predictions import PREDICTIONS, Outputs, Predictions
from evalcore.core.seam.scoring import Featured, Scoring
from evalcore.metrics.lists import list_of_each
from evalcore.metrics.metric import Metric, by_name
from evalcore.problems.ranking.keys import RankingKeys
from evalcore.problems.ranking.metrics import ranking_metrics

if TYPE_CHECKING:
    from evalcore.core.seam.scoring import Baseline
    from evalcore.core.target import Target
    from evalcore.formats.result import Result
    from evalcore.spec.model import Spec

_FAR_BELOW = -1e30  # any real score


class RankingScoring(Scoring):
    metrics = by_name(*ranking_metrics(10, 1))
    featured = Featured(
        ranking=("ndcg",),
        on_the_page=("ndcg", "precision_at_k", "map", "mrr"),
        in_the_terminal=("map", "mrr"),
        judging_fits=("ndcg",),
        with_best_split=("ndcg",),
    )

    def metrics_for(self, spec: Spec) -> Iterable[Metric]:
        own = by_name(*ranking_metrics(int(spec.k or 0) or None, RankingKeys.of(spec).level))
        for name in (n for n in spec.named_metrics if n in self.metrics and n not in own):
            raise InputError(say("The metric {name} needs `k`, such as --k 10.", name=name))
        return own.values()

    def baseline(self, metric: Metric, truths: Predictions | None) -> Baseline:
        """All rows tie, which scores exactly the mean of all orders."""
        return lambda train, test: {PREDICTIONS: np.full(len(test), train.truth.mean())}

    def baseline_in_words(self, target: Target) -> Message:
        return say("a random order")

    def row_loss(self, predictions: Predictions) -> None:
        return None

    def stand_in(self, baseline: Predictions, train: Predictions) -> Outputs:
        """Rows with no score come last, in the baseline's order."""
        places = np.unique(-baseline.outputs[PREDICTIONS], return_inverse=True)[1]
        return {PREDICTIONS: _FAR_BELOW * (places + 1)}

    def stand_in_words(self) -> tuple[Message, Message]:
        return say("They come last in their query, which its scores include."), say(
            "That is fine if it returns only its best rows. Otherwise, fill them in."
        )

    def attempted(self, truths: Predictions, answered: Array) -> Array:
        """A search engine returns only its best rows."""
        queries = list_of_each(truths)
        return np.isin(queries, queries[answered])

    def plain_sentence(self, result: Result, model: str, truths: Predictions) -> Message | None:
        return say_counted(
            "It was tested on the order of the rows within {n:,} query.",
            "It was tested on the order of the rows within each of {n:,} queries.",
            int(list_of_each(truths).max(initial=-1)) + 1,
        )
