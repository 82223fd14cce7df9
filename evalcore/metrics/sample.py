"""Predictions under many weightings at once.

A metric is computed for every row of `draws` in one pass. That one form serves a plain score,
a bootstrap, a jackknife and the out-of-bag average. Undefined results are NaN here, and get their
reason from the metric before they reach a user.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self, TypeVar, cast

import numpy as np

from evalcore.core.arrays import Array
from evalcore.core.predictions import Predictions

View = TypeVar("View", bound="Sample")


def ratio(top: Array, bottom: Array) -> Array:
    """top / bottom, and NaN where the bottom is zero."""
    return top / np.where(bottom > 0, bottom, np.nan)


def mean_of_defined(values: Array) -> Array:
    """The mean over the last axis, leaving out NaN."""
    return ratio(np.nansum(values, axis=-1), np.isfinite(values).sum(axis=-1))


@dataclass(frozen=True, eq=False)
class Sample:
    predictions: Predictions
    draws: Array  # weightings x predictions: how often each counts

    @classmethod
    def whole(cls, predictions: Predictions) -> Self:
        return cls(predictions, np.ones((1, len(predictions))))

    @cached_property
    def weights(self) -> Array:
        """The draws times the user's weights."""
        predictions = self.predictions
        return (
            self.draws * predictions.relative_weights if predictions.target.weight else self.draws
        )

    @property
    def truth(self) -> Array:
        return self.predictions.truth

    @property
    def scores(self) -> Array:
        assert self.predictions.scores is not None
        return self.predictions.scores

    @cached_property
    def total(self) -> Array:
        return self.weights.sum(axis=1)

    def mean(self, values: Array) -> Array:
        # einsum, unlike BLAS, adds in one order however many threads there are.
        return ratio(np.einsum("bn,n->b", self.weights, values), self.total)

    def viewed_as(self, view: type[View]) -> View:
        """As a subclass that knows more of one kind of problem. Its metrics share its sums."""
        if view not in self._views:
            self._views[view] = view(self.predictions, self.draws)
        return cast(View, self._views[view])

    @cached_property
    def _views(self) -> dict[type, "Sample"]:
        return {}
