"""How much each member of a blend counts, from predictions that were held out."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from evalcore.core.arrays import Array, evenly
from evalcore.core.predictions import Predictions, in_whole_lists
from evalcore.core.splits import Split
from evalcore.metrics.metric import Metric
from evalcore.metrics.scoring import in_blocks, measure

_MOST_PREDICTIONS = 10_000
_VOTES = 10
_FEWEST_ROWS = 20


def blended(members: Sequence[Predictions], weights: Sequence[float] | Array) -> Predictions:
    """Of members that predict the same rows."""
    blending = members[0].target.kind.learning.blending
    assert blending
    shares = zip(members, weights, strict=True)
    mean = sum(weight * own.outputs[blending.output] for own, weight in shares if weight)
    return replace(members[0], outputs=blending.outputs_from(np.asarray(mean)))


def fit_weights(held_out: Sequence[Predictions], splits: Sequence[Split], metric: Metric) -> Array:
    """splits x members. Only a split's training rows count for it.

    So whatever keeps its test rows apart, such as groups or time, does so here too.
    """
    some = evenly(len(held_out[0]), _MOST_PREDICTIONS)
    some = in_whole_lists(held_out[0].context, np.arange(len(held_out[0])), some)
    held_out = [own.take(some) for own in held_out]
    rows = held_out[0].rows
    once = 1 / np.bincount(rows)[rows]
    blocks = (
        np.stack([once * np.isin(rows, splits[at].train) for at in block])
        for block in in_blocks(len(splits), len(rows))
    )
    return np.concatenate([_voted(held_out, counted, metric) for counted in blocks])


def _voted(members: Sequence[Predictions], counted: Array, metric: Metric) -> Array:
    """Caruana's ensemble selection: each vote goes to the member that then helps most."""

    @cache  # the splits mostly try the same mixtures
    def merits(votes: tuple[int, ...]) -> Array:
        mixture = blended(members, np.divide(votes, sum(votes)))
        return np.nan_to_num(metric.sign * measure([metric], mixture, [counted])[0], nan=-np.inf)

    one_each = np.eye(len(members), dtype=int)
    votes = np.ones((len(counted), len(members)), int)
    for split in np.flatnonzero(counted.sum(axis=1).round() >= _FEWEST_ROWS):
        votes[split] = 0
        for _ in range(_VOTES):
            tried = (votes[split] + one_each).tolist()
            votes[split] = max(tried, key=lambda own: merits(tuple(own))[split])
    return votes / votes.sum(axis=1, keepdims=True)
