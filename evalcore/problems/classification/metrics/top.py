"""The top of a list: what the k highest scores of each test set or period catch."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from evalcore.core.arrays import Array
from evalcore.core.messages import Message, say, verbatim
from evalcore.core.predictions import LISTS, SCORES, Predictions
from evalcore.metrics.lists import Ordered, list_of_each
from evalcore.metrics.metric import Metric
from evalcore.metrics.sample import Sample, ratio

NAMES = ("precision_at_k", "recall_at_k", "lift_at_k")


class _Taken(NamedTuple):
    """Sums of weight, one for each weighting."""

    rows: Array
    hits: Array
    positives: Array  # taken or not
    by_chance: Array  # the hits of as many rows, picked at random


def in_order(predictions: Predictions) -> Ordered:
    if Ordered not in predictions.derived:
        scores = np.asarray(predictions.scores)[:, predictions.target.positive]
        sets = predictions.test_sets
        if LISTS in predictions.context and sets is not None:
            # Constants that differ by split would seem to rank the rows of a period.
            varies = (scores[1:] != scores[:-1]) & (sets[1:] == sets[:-1])
            one_each = np.bincount(sets).max() == 1
            scores = scores if one_each or varies.any() else np.zeros(len(scores))
        predictions.derived[Ordered] = Ordered.of(list_of_each(predictions), scores)
    return predictions.derived[Ordered]


def rows_taken(k: float | Array, sizes: Array, share: bool) -> Array:
    """Of lists of these sizes. A share is rounded up."""
    return np.minimum(np.ceil(k * sizes - 1e-9) if share else k, sizes)


def _taken(k: float, sample: Sample) -> _Taken:
    """A tie at the cut is taken in part. A resample takes the same share of each list."""
    if not len(predictions := sample.predictions):
        return _Taken(*np.zeros((4, len(sample.draws))))
    ranked = in_order(predictions)
    shares = rows_taken(k, ranked.sizes, k < 1) / ranked.sizes
    drawn, weights = (own.take(ranked.order, axis=1) for own in (sample.draws, sample.weights))
    positives = weights * (sample.truth[ranked.order] == predictions.target.positive)
    room = (shares * ranked.by_list(drawn))[:, ranked.lists[ranked.tie_starts]]
    tied = ranked.by_tie(drawn)
    inside = np.nan_to_num(ratio(room - ranked.before_each_tie(tied), tied)).clip(0, 1).round(12)
    rows, hits = ((inside * ranked.by_tie(own)).sum(axis=1) for own in (weights, positives))
    by_list = ranked.by_list(positives)
    return _Taken(rows, hits, by_list.sum(axis=1), (by_list * shares).sum(axis=1))


def _share(top: str, bottom: str, k: float, sample: Sample) -> Array:
    taken = _taken(k, sample)
    return ratio(getattr(taken, top), getattr(taken, bottom))


def _rows(k: float, sample: Sample) -> Array:
    return _taken(k, sample).rows


def _recall_rows(k: float, sample: Sample) -> Array:
    """The positives; or more, where few rows are taken and nearly all hit, which steadies it."""
    rows, hits, positives, _ = _taken(k, sample)
    looseness = np.fmax(1 - ratio(hits, rows), ratio(rows, positives))
    return positives / np.fmin(looseness, 1)


def _most_lift(k: float, predictions: Predictions) -> float:
    """With every positive caught."""
    return float(_share("positives", "by_chance", k, Sample.whole(predictions))[0])


def _likely_most_lift(k: float, predictions: Predictions) -> float:
    """With every top row a hit, and positives as rare as these rows allow."""
    from evalcore.statistics.classical import quantile, wilson  # late, as --help loads the metrics

    rate = float(_share("by_chance", "rows", k, Sample.whole(predictions))[0])
    return 1 / wilson(rate, len(np.unique(predictions.rows)), quantile(math.inf))[0]


def takes_all(k: float, predictions: Predictions) -> bool:
    """Whether most rows are in lists so short that their order cannot matter."""
    sizes = np.bincount(list_of_each(predictions))
    return bool(sizes[rows_taken(k, sizes, k < 1) == sizes].sum() > len(predictions) / 2)


def _caveat(k: float, sample: Sample) -> Message | None:
    whole = takes_all(k, sample.predictions)
    return say("`k` takes every row here, so the order does not count") if whole else None


def top_in_words(k: float, by: str | int | None) -> Message:
    return say("top {amount}", amount=_amount(k, by))


def _amount(k: float, by: str | int | None) -> Message:
    amount = f"{k:,}" if k >= 1 else f"{100 * k:g}%"
    if isinstance(by, int):
        return say("{k} in {rows:,} rows", k=amount, rows=by)
    return {
        None: verbatim(amount),
        "day": say("{k} a day", k=amount),
        "week": say("{k} a week", k=amount),
        "month": say("{k} a month", k=amount),
        "quarter": say("{k} a quarter", k=amount),
        "year": say("{k} a year", k=amount),
    }[by]


def top_metrics(k: float, by: str | int | None = None) -> Iterator[Metric]:
    top = _amount(k, by)
    metric = partial(
        Metric,
        needs=(SCORES,),
        fingerprint=f"{k},{by}",
        moves_with_size=k >= 1,
        undefined=say("no held-out row is positive"),
        caveat=partial(_caveat, k),
        counted_rows=partial(_recall_rows, k),
    )
    yield metric(
        "precision_at_k",
        say("precision at {top}", top=top),
        partial(_share, "hits", "rows", k),
        meaning=say("the share of positives among the top rows"),
        counted_rows=partial(_rows, k),
    )
    yield metric(
        "recall_at_k",
        say("recall at {top}", top=top),
        partial(_share, "hits", "positives", k),
        meaning=say("the share of all positives that are among the top rows"),
    )
    yield metric(
        "lift_at_k",
        say("lift at {top}", top=top),
        partial(_share, "hits", "by_chance", k),
        meaning=say("how many times more positives the top rows hold than a random pick"),
        bounds=(0.0, math.inf),
        ceiling=partial(_most_lift, k),
        likely_most=partial(_likely_most_lift, k),
    )
