"""Kaplan and Meier's curves of the events and of the censoring, under many weightings at once."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from evalcore.core.arrays import Array
from evalcore.problems.survival.outcomes import split_truth


@dataclass(frozen=True, eq=False)
class LifeTable:
    """Its tables are weightings x steps. At a tied time, the events come before the censoring."""

    steps: Array  # the distinct durations, in order
    events: Array
    censored: Array

    @classmethod
    def of(cls, y: Array, weights: Array | None = None, order: Array | None = None) -> Self:
        """`order` sorts the durations, if that is known."""
        order = np.argsort(y[:, 0]) if order is None else order
        duration, seen = split_truth(y[order])
        weights = np.ones((1, len(y))) if weights is None else np.atleast_2d(weights).take(order, 1)
        starts = np.flatnonzero(np.diff(duration, prepend=-1))
        events, censored = (np.add.reduceat(weights * own, starts, 1) for own in (seen, ~seen))
        return cls(duration[starts], events, censored)

    @cached_property
    def at_risk(self) -> Array:
        return (self.events + self.censored)[:, ::-1].cumsum(axis=1)[:, ::-1]

    @cached_property
    def later(self) -> Array:
        """The weight of the rows that last beyond each step."""
        return np.pad(self.at_risk[:, 1:], ((0, 0), (0, 1)))

    @cached_property
    def hazard(self) -> Array:
        return self.events / np.where(self.at_risk > 0, self.at_risk, 1)

    def survival(self, times: ArrayLike) -> Array:
        return step_values(self.steps, (1 - self.hazard).cumprod(axis=1), times, 1.0)

    @cached_property
    def uncensored(self) -> Array:
        """The chance of still being followed after each step; at the last, just before it."""
        stay = self.later > 0
        return np.where(stay, self.later / (self.later + self.censored + ~stay), 1).cumprod(axis=1)


def surprise(y: Array) -> Array:
    """The event, less the hazard that the row lived through. Censoring alone does not move it."""
    table = LifeTable.of(y)
    return y[:, 1] - step_values(table.steps, table.hazard[0].cumsum(), y[:, 0], 0.0)


def step_values(steps: Array, values: Array, times: ArrayLike, first: float) -> Array:
    """Of a function that is `first` until it steps to each of the values, on their last axis."""
    at = np.searchsorted(steps, times, side="right")
    return np.insert(values, 0, first, axis=-1).take(at, axis=-1)
