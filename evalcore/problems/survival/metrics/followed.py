"""Rows that were followed for unequal times: those that remain stand in for those that left."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from evalcore.core.arrays import Array
from evalcore.metrics.sample import Sample, mean_of_defined, ratio
from evalcore.problems.survival.kaplan_meier import LifeTable, step_values
from evalcore.problems.survival.metrics.pairs import Pairs, prefix_sums, runs_of
from evalcore.problems.survival.outcomes import SURVIVAL, fits_of


class Followed(Sample):
    """The censoring is estimated afresh under each weighting.

    So a segment or a period has its own, and an interval allows for its being estimated.
    """

    @property
    def duration(self) -> Array:
        return self.truth[:, 0]

    @cached_property
    def seen(self) -> Array:
        return self.truth[:, 1] > 0

    @cached_property
    def times(self) -> Array:
        return np.array(self.predictions.target.own.times)

    @cached_property
    def table(self) -> LifeTable:
        order = self._kept("by duration", lambda: np.argsort(self.duration))
        return LifeTable.of(self.truth, self.weights, order)

    @cached_property
    def uncensored(self) -> Array:
        """weightings x rows: the chance of being followed as long as the row was.

        scikit-survival takes it just after that time. With coarse times, that overweights events.
        """
        step = self._kept("step", lambda: np.searchsorted(self.table.steps, self.duration))
        before = np.insert(self.table.uncensored, 0, 1, axis=1)
        return before.take(step if self.predictions.target.own.coarse else step + 1, axis=1)

    @cached_property
    def cases(self) -> Array:
        """The weight of each event, with that of the censored rows that it stands for."""
        return self.weights * self.seen / self.uncensored

    @cached_property
    def pairs(self) -> Pairs:
        return Pairs(self._kept("pairs", lambda: Pairs.layout_of(self.predictions)))

    @cached_property
    def outlived(self) -> tuple[Array, Array]:
        return self.pairs.of_events(self.weights)

    def survivors(self, time: float) -> Array:
        """The weights of the rows that are known to outlast it.

        Where follow-up ends just then, those are the rows that were censored at that time.
        """
        beyond = self.weights * (self.duration > time)
        if not (ended := ~beyond.any(axis=1)).any():
            return beyond
        return beyond + self.weights * np.outer(ended, (self.duration == time) & ~self.seen)

    def reaches(self, time: float) -> Array:
        return np.asarray(self.survivors(time).any(axis=1))

    def concordance(self, uno: bool) -> Array:
        earlier = self.earlier(uno).take(self.pairs.events, axis=1)
        value = ratio(*(np.einsum("bn,bn->b", earlier, own) for own in self.outlived))
        return np.where(self.reaches(self.times[-1]), value, np.nan) if uno else value

    def earlier(self, uno: bool) -> Array:
        """What a row counts for, as the earlier of a pair."""
        if not uno:
            return self.weights * self.seen
        return self.cases / self.uncensored * (self.duration < self.times[-1])

    @cached_property
    def brier(self) -> Array:
        """weightings x times."""
        chance, by_then = self.predictions.outputs[SURVIVAL], self.duration[:, None] <= self.times
        cases = np.einsum("bn,nt->bt", self.cases, chance**2 * by_then)
        survivors = np.einsum("bn,nt->bt", self.weights, (1 - chance) ** 2 * ~by_then)
        last = np.where(self.weights > 0, self.duration, -1).max(axis=1)
        for at in np.flatnonzero(self.times >= last.min()).tolist():
            own = self.survivors(self.times[at])
            missed = np.einsum("bn,n->b", own, (1 - chance[:, at]) ** 2)
            survivors[:, at] = np.where(own.any(axis=1), missed, np.nan)
        followed = step_values(self.table.steps, self.table.uncensored, self.times, 1.0)
        return ratio(cases + survivors / followed, self.total[:, None])

    def integrated_brier(self) -> Array:
        if len(self.times) == 1:
            return self.brier[:, 0]
        return np.asarray(np.trapezoid(self.brier, self.times) / np.ptp(self.times))

    def auc(self, time: float) -> Array:
        """Of the rows with the event by then, against those that outlast it."""
        order, *edges = self._kept("by risk", self._by_risk)
        at = np.flatnonzero((self.seen & (self.duration <= time))[order])
        sums = prefix_sums(self.survivors(time).take(order, axis=1))
        start, end, below, up_to = (sums.take(edge[at], axis=1) for edge in edges)
        cases, halves = self.cases.take(order[at], axis=1), (below - start) + (up_to - start)
        return ratio(*(np.einsum("bn,bn->b", cases, own) for own in (halves / 2, end - start)))

    def mean_auc(self) -> Array:
        """Each time counts by the share of events that came since the one before."""
        aucs = np.column_stack([self.auc(time) for time in self.times])
        drops = -np.diff(self.table.survival(self.times), prepend=1)
        value = ratio(mean_of_defined(aucs * drops), mean_of_defined(0 * aucs + drops))
        return np.where(self.reaches(self.times[-1]), value, np.nan)

    def _by_risk(self) -> Array:
        """The rows in order; then where each one's fit, and each one's tie, starts and ends."""
        fits = fits_of(self.predictions)
        order = np.lexsort((self.scores, fits))
        return np.stack([order, *runs_of(fits[order]), *runs_of(fits[order], self.scores[order])])

    def _kept(self, key: str, make: Callable[[], Array]) -> Array:
        if key not in (derived := self.predictions.derived):
            derived[key] = make()
        return derived[key]
