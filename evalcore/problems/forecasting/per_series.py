"""Models that forecast each series from its own past alone, and learn nothing beforehand."""

from typing import Literal, Self

import numpy as np
from sklearn.base import BaseEstimator

from evalcore.core.arrays import Array
from evalcore.core.messages import say
from evalcore.problems.forecasting.history import repeated


class PerSeries(BaseEstimator):
    """With scikit-learn's settings, so that `params` and `grid` work as for any model."""

    def fit(self, past: Array, sample_weight: Array | None = None) -> Self:
        return self

    def predict(self, past: Array, season: int, horizon: int) -> Array:
        """series x horizon, from series x steps. Every series has a value."""
        raise NotImplementedError


class Naive(PerSeries):
    def predict(self, past: Array, season: int, horizon: int) -> Array:
        return repeated(past, 1, horizon)


class SeasonalNaive(PerSeries):
    def __init__(self, season: int | None = None) -> None:
        self.season = season

    def predict(self, past: Array, season: int, horizon: int) -> Array:
        return repeated(past, _season(self.season, season), horizon)


class Smoothing(PerSeries):
    def __init__(
        self, season: int | None = None, trend: Literal["auto", "none", "damped"] = "auto"
    ) -> None:
        self.season, self.trend = season, trend

    def predict(self, past: Array, season: int, horizon: int) -> Array:
        from evalcore.problems.forecasting.smoothing import smoothed  # statsmodels is slow to load

        trends = {"auto": (False, True), "none": (False,), "damped": (True,)}.get(self.trend)
        if not trends:
            raise ValueError(say("`trend` is auto, none or damped"))
        season = _season(self.season, season)
        return np.stack([smoothed(values, season, horizon, trends) for values in past])


def _season(own: int | None, usual: int) -> int:
    if own is not None and not (isinstance(own, int) and own >= 1):
        raise ValueError(say("`season` is a whole number from 1"))
    return own or usual
