"""The metrics of a ranking. Each is a mean over the queries."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from operator import methodcaller
from typing import Any

import numpy as np

from evalcore.core.arrays import Array
from evalcore.core.messages import Message, say
from evalcore.core.predictions import PREDICTIONS, Predictions
from evalcore.metrics.metric import Metric
from evalcore.metrics.sample import Sample, ratio
from evalcore.problems.ranking.queries import Queries

OfQueries = Callable[[Queries], Array]


class _ByQuery(Sample):
    @cached_property
    def query_weights(self) -> Array:
        """weightings x queries: the mean of its rows'."""
        queries = Queries.of(self.predictions)
        return (
            np.stack([np.bincount(queries.of_row, w) for w in self.weights]) / queries.ranked.sizes
        )

    @cached_property
    def redrawn(self) -> dict[int, Predictions]:
        """The weightings that draw single rows, and so make other lists."""
        queries = Queries.of(self.predictions)
        leaders = queries.ranked.order[queries.ranked.starts][queries.of_row]
        uneven = np.flatnonzero((self.draws != self.draws.take(leaders, axis=1)).any(axis=1))
        places = np.arange(len(leaders))
        return {
            at: self.predictions.take(places.repeat(self.draws[at].astype(int)))
            for at in uneven.tolist()
            if not (self.draws[at] % 1).any()
        }


def _values(score: OfQueries, predictions: Predictions) -> Array:
    if score not in predictions.derived:
        predictions.derived[score] = score(Queries.of(predictions))
    return predictions.derived[score]


def _mean(score: OfQueries, sample: Sample) -> Array:
    if not len(sample.predictions):
        return np.full(len(sample.draws), np.nan)
    view = sample.viewed_as(_ByQuery)
    weights, values = view.query_weights, _values(score, sample.predictions)
    means = ratio(np.einsum("bq,q->b", weights, values), weights.sum(axis=1))
    for at, predictions in view.redrawn.items():
        means[at] = _mean(score, Sample.whole(predictions))[0]
    return means


def _by_row(score: OfQueries, predictions: Predictions) -> tuple[Array, Array]:
    queries = Queries.of(predictions)
    if _by_row not in predictions.derived:
        sizes = queries.ranked.sizes[queries.of_row]
        predictions.derived[_by_row] = predictions.relative_weights / sizes
    return _values(score, predictions)[queries.of_row], predictions.derived[_by_row]


def _counted(sample: Sample) -> Array:
    if not len(sample.predictions) or PREDICTIONS not in sample.predictions.outputs:
        return np.zeros(len(sample.draws))
    return sample.viewed_as(_ByQuery).query_weights.sum(axis=1)


def _all_alike(level: float, truth: Array) -> Message | None:
    if len(truth) and truth.min() >= level:
        return say("every grade reaches `relevant_from`, which is {level:g}", level=level)
    if not len(truth) or truth.max() >= level:
        return None
    return say("no grade reaches `relevant_from`, which is {level:g}", level=level)


def _metric(name: str, label: Message, score: OfQueries, **more: Any) -> Metric:
    return Metric(
        name,
        label,
        partial(_mean, score),
        mean_of_lists=partial(_by_row, score),
        counted_rows=_counted,
        **more,
    )


def ndcg(k: int | None) -> Metric:
    return _metric(
        "ndcg",
        say("NDCG at {k:,}", k=k) if k else say("NDCG"),
        methodcaller("ndcg", k),
        meaning=say("how near each query's order is to the best one, at most 1"),
        fingerprint=str(k),
    )


def ranking_metrics(k: int | None, level: float) -> Iterator[Metric]:
    of_relevant = partial(_metric, unsuited=partial(_all_alike, level), fingerprint=f"{k},{level}")
    yield ndcg(k)
    yield of_relevant(
        "map",
        say("MAP"),
        methodcaller("average_precision", level),
        meaning=say("how far a query's relevant rows come before its others, at most 1"),
    )
    yield of_relevant(
        "mrr",
        say("MRR"),
        methodcaller("reciprocal_rank", level),
        meaning=say("1 where a query's first relevant row comes first, 1/2 if second, and so on"),
    )
    if k:
        yield of_relevant(
            "precision_at_k",
            say("precision at {k:,}", k=k),
            methodcaller("precision", level, k),
            meaning=say("the share of a query's top places that hold a relevant row"),
        )
        yield of_relevant(
            "recall_at_k",
            say("recall at {k:,}", k=k),
            methodcaller("recall", level, k),
            meaning=say("the share of a query's relevant rows that are in its top places"),
        )
