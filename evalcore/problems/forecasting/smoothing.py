"""Exponential smoothing of one series, by statsmodels' ETS.

The first season comes from a classical decomposition, and the parameters from a short search. Its
own `fit` forecasts no better, and is too slow for thousands of series.
"""

import warnings
from collections.abc import Sequence
from functools import cache

import numpy as np
from scipy import special
from statsmodels.tsa.exponential_smoothing.ets import ETSModel

from evalcore.core.arrays import Array
from evalcore.metrics.sample import mean_of_defined

_LONGEST, _SEASONS_KEPT = 1_000, 10
_FEWEST, _FEWEST_FOR_TREND = 4, 10
_BY_CHANCE = 0.1  # a season that noise would give more often than this is not used
_STEPS = {
    "smoothing_level": (0.001, 0.03, 0.07, 0.12, 0.2, 0.3, 0.45, 0.6, 0.8, 0.999),
    "smoothing_trend": (0.001, 0.02, 0.06, 0.15, 0.4),
    "smoothing_seasonal": (0.001, 0.05, 0.12, 0.25, 0.5),
    "damping_trend": (0.9, 0.98, 0.8),
}


def smoothed(values: Array, season: int, horizon: int, trends: Sequence[bool]) -> Array:
    """Fits with and without a damped trend are averaged by their Akaike weights."""
    seen = np.flatnonzero(np.isfinite(values))
    seen = seen[seen > seen[-1] - max(_LONGEST, _SEASONS_KEPT * season)]
    ahead = np.arange(horizon) + len(values) - seen[-1]
    values = values[seen[0] : seen[-1] + 1]
    if len(seen) < _FEWEST or not (size := np.nanstd(values)) > 1e-12 * abs(values[-1]):
        return np.full(horizon, values[-1])
    shape, multiplies = _season_of(values := values / size, season)
    pattern = np.resize(shape, len(values))
    plain = _filled(values / pattern if multiplies else values - pattern)
    values = plain * pattern if multiplies else plain + pattern
    trends = trends if len(seen) >= _FEWEST_FOR_TREND else (False,)
    fits = [_fit(values, plain, shape, multiplies, trend, ahead) for trend in trends]
    weights = special.softmax([-criterion / 2 for criterion, _ in fits])
    return size * sum(weight * own for weight, (_, own) in zip(weights, fits, strict=True))


def ets_model(values: Array, plain: Array, shape: Array, multiplies: bool, trend: bool) -> ETSModel:
    """`plain` is the series without its season, and `shape` the season from its first step."""
    first = plain[: max(len(shape), _FEWEST)]
    slope = (plain[-len(first) :].mean() - first.mean()) / max(1, len(plain) - len(first))
    level = first.mean() - trend * slope * (len(first) + 1) / 2
    form, seasonal = "mul" if multiplies else "add", len(shape) > 1
    return ETSModel(
        values,
        error=form,
        trend="add" if trend else None,
        damped_trend=trend,
        seasonal=form if seasonal else None,
        seasonal_periods=len(shape) if seasonal else None,
        initialization_method="known",
        initial_level=level,
        initial_trend=slope if trend else None,
        initial_seasonal=shape if seasonal else None,
    )


def projected(model: ETSModel, params: Array, ahead: Array) -> Array:
    """As its results' `forecast`, whose covariances cost more than the fit."""
    states = model.smooth(params, return_raw=True)[1]
    path = np.full(len(ahead), states[-1, 0])
    if model.has_trend:
        damping = params[model.param_names.index("damping_trend")]
        path += states[-1, 1] * np.cumsum(damping ** np.arange(1, ahead[-1] + 1))[ahead - 1]
    if not model.has_seasonal:
        return path
    pattern = states[-model.seasonal_periods :, -1][(ahead - 1) % model.seasonal_periods]
    return path * pattern if model.seasonal == "mul" else path + pattern


def _fit(
    values: Array, plain: Array, shape: Array, multiplies: bool, trend: bool, ahead: Array
) -> tuple[float, Array]:
    """Its corrected Akaike criterion, and its forecasts."""
    with warnings.catch_warnings(action="ignore"):
        model = ets_model(values, plain, shape, multiplies, trend)
        likelihood, params = _likeliest(model)
        forecasts = projected(model, params, ahead)
    if likelihood == -np.inf or not np.isfinite(forecasts).all():
        return 1e300, np.full(len(ahead), values[-1])
    count, steps = 3 + 3 * trend + (len(shape) > 1), len(values)
    return 2 * count * steps / max(1, steps - count - 1) - 2 * min(likelihood, 1e100), forecasts


def _likeliest(model: ETSModel) -> tuple[float, Array]:
    """Each parameter in turn tries its steps, and the level's goes first and last."""
    names = model.param_names

    def params(at: tuple[int, ...]) -> Array:
        own = {name: _STEPS[name][step] for name, step in zip(names, at, strict=True)}
        level = own["smoothing_level"]  # it bounds the other two
        room = {"smoothing_trend": level, "smoothing_seasonal": 1 - level}
        return np.array([value * room.get(name, 1) for name, value in own.items()])

    @cache
    def likelihood(at: tuple[int, ...]) -> float:
        found = float(model.loglike(params(at)))
        return -np.inf if np.isnan(found) else found

    best = (1,) * len(names)
    for place in (*range(len(names)), 0):
        steps = range(len(_STEPS[names[place]]))
        best = max(((*best[:place], at, *best[place + 1 :]) for at in steps), key=likelihood)
    return likelihood(best), params(best)


def _season_of(values: Array, season: int) -> tuple[Array, bool]:
    """The usual rise or factor at each step of a season, and whether they are factors."""
    none = np.zeros(1), False
    if season == 1 or len(values) < 2 * season:
        return none
    window = np.convolve(np.ones(season), np.ones(2 - season % 2))
    trend = np.convolve(_filled(values), window / window.sum(), "valid")
    trend = np.pad(trend, len(window) // 2, "edge")

    def by_slot(own: Array) -> Array:
        table = np.append(own, np.full(-len(own) % season, np.nan)).reshape(-1, season)
        return mean_of_defined(table.T)

    rises = np.nan_to_num(by_slot(values - trend))
    tried = [(rises - rises.mean(), False)]
    if np.nanmin(values) > 0:
        factors = np.nan_to_num(by_slot(values / trend), nan=1)
        tried.append((factors / factors.mean(), True))

    def unexplained(shape: Array, multiplies: bool) -> float:
        pattern = np.resize(shape, len(values))
        return float(
            np.nansum((values - (trend * pattern if multiplies else trend + pattern)) ** 2)
        )

    shape, multiplies = min(tried, key=lambda own: unexplained(*own))
    within, freedom = unexplained(shape, multiplies), np.isfinite(values).sum() - season - 1
    between = max(0.0, unexplained(*none) - within)
    f_ratio = between / (season - 1) / max(within / max(freedom, 1), 1e-300)
    if freedom < 1 or special.fdtrc(season - 1, freedom, f_ratio) > _BY_CHANCE:
        return none
    # Noise adds to the means of a few seasons, so they are shrunk.
    return multiplies + (shape - multiplies) * (1 - 1 / f_ratio), multiplies


def _filled(values: Array) -> Array:
    seen = np.flatnonzero(np.isfinite(values))
    return np.interp(np.arange(len(values)), seen, values[seen])
