"""An estimate and its standard error become a 95% interval inside the metric's range."""

import math

import numpy as np

from evalcore.documents.result import Score
from evalcore.inference.classical import quantile, wilson
from evalcore.inference.estimates import Estimate
from evalcore.inference.stage import Stage
from evalcore.metrics.scoring import defined
from evalcore.records import Predictions

MIN_UNITS = 5
_FEW_EVENTS = 10  # below this many errors, their observed spread says little


def to_score(stage: Stage, model: str, found: Estimate) -> Score:
    score = Score(value=found.value, reason=found.note, oob=found.oob, e632=found.e632)
    if found.value is None:
        return score
    if why := _unsound(stage, model, found):
        reason = "; ".join(filter(None, (f"no sound interval: {why}", found.note)))
        return score.model_copy(update={"reason": reason, "se": defined(found.se)})
    if found.metric.tail_sensitive and _tails(stage.models[model].pooled)[0] > 4.5:
        caveat = "the errors have long tails, so the interval may be too narrow"
        score = score.model_copy(update={"reason": "; ".join(filter(None, (caveat, found.note)))})
    low, high = np.clip(_interval(stage, found, found.value), *found.metric.bounds)
    ends = {"low": min(float(low), found.value), "high": max(float(high), found.value)}
    return score.model_copy(update=ends | {"se": defined(found.se)})


def too_few(stage: Stage) -> str | None:
    noun = "groups" if stage.grouped else "rows"
    return (
        f"fewer than {MIN_UNITS} {noun} were held out" if stage.units < MIN_UNITS else stage.unsound
    )


def heavy_tailed(predictions: Predictions) -> bool:
    """Whether the errors have long tails and a handful of rows carry their squares' variance."""
    kurtosis, carriers = _tails(predictions)
    return kurtosis > 5 and carriers < 6


def _tails(predictions: Predictions) -> tuple[float, float]:
    errors = predictions.truth - predictions.prediction
    times = np.bincount(predictions.rows)
    errors = np.bincount(predictions.rows, errors)[times > 0] / times[times > 0]
    if not np.ptp(np.abs(errors)):
        return 1.0, len(errors)
    squares = (errors / np.abs(errors).max()) ** 2
    spread = (squares - squares.mean()) ** 2
    kurtosis = (squares**2).mean() / squares.mean() ** 2
    return float(kurtosis), float(spread.sum() ** 2 / (spread**2).sum())


def _unsound(stage: Stage, model: str, found: Estimate) -> str | None:
    metric = found.metric
    if few := too_few(stage):
        return few
    if metric.shape in ("proportion", "rank"):
        return None
    if not np.isfinite(found.se):
        return "it is defined in too few splits"
    if found.se == 0 and not metric.unseen_miss:
        return "it did not vary at all, so its uncertainty cannot be measured"
    if metric.tail_sensitive and heavy_tailed(stage.models[model].pooled):
        return "a few huge errors dominate it (heavy tails); MAE is steadier"
    return None


def _interval(stage: Stage, found: Estimate, value: float) -> tuple[float, float]:
    z = quantile(found.freedom)
    if found.metric.shape == "plain":
        return value - z * found.se, value + z * found.se
    if found.metric.shape == "loss":
        return _loss_interval(stage, found, value, z)
    return _share_interval(stage, found, value, z)


def _share_interval(stage: Stage, found: Estimate, value: float, z: float) -> tuple[float, float]:
    floor, ceiling = found.metric.bounds
    width = ceiling - floor
    share, se = (value - floor) / width, np.nan_to_num(found.se) / width
    rarer = min(share, 1 - share)
    rows = found.evidence
    # Without errors in several groups, nothing shows how far rows of a group go wrong together.
    groups = min(rows, stage.units) if stage.grouped else rows
    rows = groups if se == 0 or groups * rarer < 1 else rows
    if found.metric.shape == "rank":
        low, high = share - z * se, share + z * se
        # Average precision moves with the share of positives, which stratified splits hold still.
        if se == 0 or rows * rarer < _FEW_EVENTS or found.metric.name == "average_precision":
            guard = wilson(share, rows, quantile(np.inf))
            low, high = min(low, guard[0]), max(high, guard[1])
    elif se > 0 and rarer > 0:
        low, high = wilson(share, min(rows, share * (1 - share) / se**2), z)
    else:
        low, high = wilson(share, rows, quantile(np.inf))
    return floor + width * low, floor + width * high


def _loss_interval(stage: Stage, found: Estimate, value: float, z: float) -> tuple[float, float]:
    """On the log scale: losses are skewed, and a sample more often misses the large ones."""
    metric = found.metric
    loss = abs(value - metric.perfect)
    reach = z * found.se
    factor = math.exp(min(reach / loss, 3.0)) if loss else 1.0
    least, most = loss / factor, max(loss * factor, loss + reach)
    if metric.unseen_miss:
        # The rule of three: misses as common as 3 in n can go unseen.
        most = max(most, loss + 3 / stage.units * metric.unseen_miss(stage.units))
    ends = metric.perfect - metric.sign * least, metric.perfect - metric.sign * most
    return min(ends), max(ends)


def describe(stage: Stage) -> str:
    unit = "groups" if stage.grouped else "rows"
    if stage.one_test_set:
        return "Wilson for proportions, DeLong for AUC, and a bootstrap of rows otherwise"
    if stage.family == "rows":
        widened = ", widened for overlapping training rows" if len(stage.splits) > 1 else ""
        return f"a bootstrap of the held-out {unit}{widened}"
    return "the corrected t over splits, which allows for their overlapping training rows"
