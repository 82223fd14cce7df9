"""Sums over the pairs of rows in which it is known whose event came first, in n log n."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evalcore.core.arrays import Array
from evalcore.core.predictions import Predictions
from evalcore.problems.survival.outcomes import fits_of, split_truth


@dataclass(frozen=True, eq=False)
class Pairs:
    """An event pairs with each row of its fit that lasted longer, or was censored just then.

    Each sum comes twice: of the pairs that the risks put in order, with ties as half; and of all.
    """

    layout: Array

    @staticmethod
    def layout_of(predictions: Predictions) -> Array:
        """The rows in order; and for each: seen, its risk's rank, the ends of its fit and tie."""
        assert predictions.scores is not None
        (duration, seen), fits = split_truth(predictions.truth), fits_of(predictions)
        order = np.lexsort((~seen, duration, fits))
        fits, seen, risk = fits[order], seen[order], predictions.scores[order]
        by_risk, rank = np.lexsort((risk, fits)), np.empty(len(order), int)
        start, end = runs_of(fits)
        dense = _changes(fits, risk[by_risk]).cumsum()
        rank[by_risk] = dense - dense[start]
        return np.stack([order, seen, rank, start, end, *runs_of(fits, duration[order], seen)])

    @cached_property
    def events(self) -> Array:
        return self.layout[0, self.layout[1] > 0]

    def of_events(self, weights: Array) -> tuple[Array, Array]:
        """weightings x events: the weight of the rows that outlasted each."""
        order, _, ranks = self.layout[:3]
        _, _, rank, _, end, _, after = self.layout[:, self.layout[1] > 0]
        return _lower_in(ranks, weights.take(order, axis=1), after, end, rank)

    def influence(self, earlier: Array) -> Array:
        """How far each row moves the concordance: the infinitesimal jackknife.

        `earlier` is what each row counts for as the earlier of a pair.
        """
        order, _, rank, start, _, before, _ = self.layout
        lower, every = _lower_in(rank, earlier[None, order], start, before, rank)
        sums = np.empty((2, len(order)))
        sums[:, order] = (every - lower)[0], every[0]
        sums[:, self.events] += earlier[self.events] * np.vstack(
            self.of_events(np.ones_like(every))
        )
        right, pairs = sums.sum(axis=1) / 2
        return (sums[0] - right / pairs * sums[1]) / pairs if pairs else sums[0] * np.nan


def _lower_in(
    ranks: Array, weights: Array, start: Array, end: Array, limit: Array
) -> tuple[Array, Array]:
    """For each stretch of rows: the weight ranked under its limit, with ties as half; and all.

    The rows are parted by one bit of their rank after another, as in a wavelet matrix, and each
    stretch follows the part that its limit falls in.
    """
    every = _between(prefix_sums(weights), start, end)
    lower, order = np.zeros_like(every), np.arange(len(ranks))
    for bit in reversed(range(int(ranks.max(initial=0)).bit_length())):
        low = ranks[order] >> bit & 1 == 0
        lows, above = prefix_sums(low), limit >> bit & 1
        order, first, last = np.append(order[low], order[~low]), lows[start], lows[end]
        sums = prefix_sums(weights.take(order[: lows[-1]], axis=1))
        lower += _between(sums, first * above, last * above)
        start = np.where(above, lows[-1] + start - first, first)
        end = np.where(above, lows[-1] + end - last, last)
    return lower + _between(prefix_sums(weights.take(order, axis=1)), start, end) / 2, every


def _between(sums: Array, start: Array, end: Array) -> Array:
    return sums.take(end, axis=1) - sums.take(start, axis=1)


def prefix_sums(values: Array) -> Array:
    """Along the last axis, from 0."""
    sums = np.zeros((*values.shape[:-1], values.shape[-1] + 1), np.result_type(values, int))
    np.cumsum(values, axis=-1, out=sums[..., 1:])
    return sums


def runs_of(*keys: Array) -> tuple[Array, Array]:
    """For each of some sorted rows, where the run of rows with its keys starts and ends."""
    changes = _changes(*keys)
    edges, run = np.append(np.flatnonzero(changes), len(changes)), changes.cumsum()
    return edges[run - 1], edges[run]


def _changes(*keys: Array) -> Array:
    changes = np.ones(len(keys[0]), bool)
    changes[1:] = np.any([key[1:] != key[:-1] for key in keys], axis=0)
    return changes
