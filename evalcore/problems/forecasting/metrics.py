"""The metrics of forecasts. Scaled ones are taken for each series and origin, then averaged."""

import math
from functools import partial

import numpy as np

from evalcore.core.arrays import Array
from evalcore.core.messages import Message, say, say_counted
from evalcore.metrics.metric import Metric
from evalcore.metrics.sample import Sample, ratio
from evalcore.problems.forecasting.settings import HORIZON, NAIVE, SCALES, SERIES, SHARE, STEP

NO_HISTORY = say("it needs the history before each cutoff: name that table in `past_data`")


def _errors(s: Sample) -> Array:
    return s.predictions.prediction - s.truth


def _mean_of_series(s: Sample, losses: Array, counted: Array | bool = True) -> Array:
    shares = s.predictions.context[SHARE] * counted
    return ratio(s.mean(np.where(counted, losses, 0) * shares), s.mean(shares))


def _mase(s: Sample) -> Array:
    scale = s.predictions.context[SCALES][:, 0]
    return _mean_of_series(s, np.abs(_errors(s)) / scale, np.isfinite(scale))


def _rmsse(s: Sample) -> Array:
    context, derived = s.predictions.context, s.predictions.derived
    if "runs" not in derived:  # of forecasts of one series from one origin
        origins, series = context[STEP] - context[HORIZON], context[SERIES]
        derived["runs"] = np.unique(origins * (series.max() + 1) + series, return_inverse=True)[1]
    runs, scale = derived["runs"], context[SCALES][:, 1]
    shares = context[SHARE] * np.isfinite(scale)
    squares = np.where(np.isfinite(scale), _errors(s) ** 2 / scale, 0) * shares
    tops, sizes = (
        np.stack([np.bincount(runs, row * own) for row in s.weights]) for own in (squares, shares)
    )
    return ratio(np.sqrt(tops * sizes).sum(axis=1), sizes.sum(axis=1))


def _smape(s: Sample) -> Array:
    size = np.abs(s.truth) + np.abs(np.asarray(s.predictions.prediction))
    return _mean_of_series(s, 2 * np.abs(_errors(s)) / np.where(size == 0, 1, size))


def _wape(s: Sample) -> Array:
    return ratio(s.mean(np.abs(_errors(s))), s.mean(np.abs(s.truth)))


def _bias(s: Sample) -> Array:
    return s.mean(_errors(s))


def without_history(s: Sample) -> Message | None:
    """Only the baseline has NaN for a forecast, and a model where the baseline stands in."""
    forecasts = s.predictions.prediction
    if forecasts is None or not (gaps := np.isnan(forecasts)).any():
        return None
    unfilled = say("no baseline can fill its gaps: set `past_data`, or `unanswered: drop`")
    return NO_HISTORY if gaps.all() else unfilled


def _unscaled(s: Sample) -> Message | None:
    context = s.predictions.context
    if np.isnan(context[NAIVE]).all():
        return NO_HISTORY
    if (lacking := np.isnan(context[SCALES][:, 0])).all() or not lacking.any():
        return None
    return say_counted(
        "it leaves out {n:,} series where its history was too short or never changed",
        "it leaves out {n:,} series where their history was too short or never changed",
        len(np.unique(context[SERIES][lacking])),
    )


_loss = partial(
    Metric, higher_is_better=False, bounds=(0.0, math.inf), shape="loss", caveat=without_history
)
_scaled = partial(
    _loss,
    caveat=_unscaled,
    undefined=say("the history is shorter than a season, or never changes from one to the next"),
)

METRICS = (
    _scaled(
        "mase",
        say("MASE"),
        _mase,
        meaning=say("its average miss, where 1 is a series' usual change from season to season"),
    ),
    _scaled("rmsse", say("RMSSE"), _rmsse, meaning=say("as MASE, but big misses count extra")),
    _loss(
        "wape",
        say("WAPE"),
        _wape,
        meaning=say("all its misses as a share of all true values"),
        undefined=say("every true value is 0"),
    ),
    _loss(
        "smape",
        say("sMAPE"),
        _smape,
        bounds=(0.0, 2.0),
        meaning=say("its average miss relative to the truth and the forecast, from 0 to 2"),
    ),
    _loss(
        "bias",
        say("bias"),
        _bias,
        bounds=(-math.inf, math.inf),
        shape="plain",
        neutral=True,
        meaning=say("the forecast minus the truth, on average"),
    ),
)
