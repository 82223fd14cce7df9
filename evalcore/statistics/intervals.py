"""An estimate and its standard error become a 95% interval inside the metric's range."""

import math
from collections.abc import Sequence

import numpy as np

from evalcore.core.arrays import Array
from evalcore.core.messages import Message, say
from evalcore.core.predictions import Predictions
from evalcore.core.wording import clauses, listing
from evalcore.formats.base import Interval
from evalcore.formats.scores import Score
from evalcore.metrics.metric import Metric, RowAmounts
from evalcore.metrics.scoring import by_split, defined
from evalcore.statistics.classical import quantile, wilson, wilson_of_mean
from evalcore.statistics.estimates import Estimate, estimate
from evalcore.statistics.held_out import HeldOutSet

MIN_UNITS = 5
_UNSEEN = 3  # the rule of three: cases as common as 3 in n can go unseen
_FEW_EVENTS = 10  # below this many errors, their observed spread says little


def to_score(held_out: HeldOutSet, model: str, found: Estimate) -> Score:
    score = Score(value=found.value, reason=found.note, oob=found.oob, e632=found.e632)
    if found.value is None:
        return score
    if why := _unsound(held_out, found):
        reason = clauses(say("no sound interval: {why}", why=why), found.note)
        return score.model_copy(update={"reason": reason, "se": defined(found.se)})
    held, metric = held_out.models[model], found.metric
    by_rows = metric.tails and metric.tails.interval(held_out, held.pooled, metric, found.value)
    low, high = np.clip(
        by_rows or _interval(held_out, held.pooled, found, found.value), *metric.bounds
    )
    if metric.likely_most:
        high = min(high, metric.likely_most(held.pooled))
    if metric.tails and metric.tails.are_heavy(held.pooled):
        caveat = say(
            "a few huge errors dominate it (heavy tails); {metric} is steadier",
            metric=metric.tails.steadier,
        )
        score = score.model_copy(update={"reason": clauses(caveat, found.note)})
    if held_out.periods:
        score = score.model_copy(update=_next_period(held_out, model, metric))
    ends = {"low": min(float(low), found.value), "high": max(float(high), found.value)}
    return score.model_copy(update=ends | {"se": defined(found.se)})


def intervals_of(
    held_out: HeldOutSet, model: str, metrics: Sequence[Metric]
) -> dict[str, Interval]:
    estimates = estimate(held_out, model, metrics)
    return {key: to_interval(held_out, model, own) for key, own in estimates.items()}


def to_interval(held_out: HeldOutSet, model: str, own: Estimate) -> Interval:
    score = to_score(held_out, model, own)
    return Interval(value=score.value, low=score.low, high=score.high, reason=score.reason)


def too_few(held_out: HeldOutSet) -> Message | None:
    if held_out.blocks:
        return held_out.blocks.too_few
    if held_out.units >= MIN_UNITS:
        return held_out.unsound
    if held_out.grouped:
        return say("fewer than {fewest} groups were held out", fewest=MIN_UNITS)
    return say("fewer than {fewest} rows were held out", fewest=MIN_UNITS)


def _unsound(held_out: HeldOutSet, found: Estimate) -> Message | None:
    metric = found.metric
    if few := too_few(held_out):
        return few
    if metric.shape in ("proportion", "rank") or metric.amounts:
        return None
    if not np.isfinite(found.se):
        return say("it is defined in too few splits")
    if found.se == 0 and not metric.unseen_miss:
        return say("it did not vary at all, so its uncertainty cannot be measured")
    return None


def _interval(
    held_out: HeldOutSet, predictions: Predictions, found: Estimate, value: float
) -> tuple[float, float]:
    z = quantile(found.freedom)
    if found.metric.amounts:
        return _money_interval(
            held_out, found, found.metric.amounts(predictions), predictions.relative_weights, value
        )
    if found.metric.shape == "plain":
        return value - z * found.se, value + z * found.se
    if found.metric.shape == "loss":
        return _loss_interval(held_out, found, value, z)
    if found.metric.mean_of_lists and np.isfinite(found.se):
        pulls = held_out.pulls(*found.metric.mean_of_lists(predictions))
        return _list_interval(pulls, min(found.counted_rows, held_out.units), value, found.se, z)
    return _share_interval(held_out, found, value, z)


def _share_interval(
    held_out: HeldOutSet, found: Estimate, value: float, z: float
) -> tuple[float, float]:
    floor, ceiling = found.metric.bounds
    width = ceiling - floor
    share, se = (value - floor) / width, np.nan_to_num(found.se) / width
    rarer = min(share, 1 - share)
    rows = _most_rows(held_out, found, rarer)
    if found.metric.shape == "rank":
        low, high = share - z * se, share + z * se
        if se == 0 or rows * rarer < _FEW_EVENTS or found.metric.steadied_by_strata:
            guard = wilson(share, rows, quantile(np.inf))
            low, high = min(low, guard[0]), max(high, guard[1])
    elif se > 0 and rarer > 0:
        low, high = wilson(share, min(rows, share * (1 - share) / se**2), z)
    else:
        low, high = wilson(share, rows, quantile(np.inf))
    return floor + width * low, floor + width * high


def _list_interval(
    pulls: Array, lists: float, value: float, se: float, z: float
) -> tuple[float, float]:
    """As Wilson's, but it leans by the lists' own skew. With scores of only 0 and 1, the two agree.

    It holds the means `value + d` for which d² ≤ z² (se² + lean d - d² / lists).
    """
    lean = (pulls**3).sum() / (pulls**2).sum() if se and pulls.any() else 0.0
    curve = 1 / z**2 + 1 / lists
    reach = math.sqrt(lean**2 + 4 * curve * se**2)
    low, high = (value + (lean + side * reach) / (2 * curve) for side in (-1, 1))
    unseen = _UNSEEN / (lists + _UNSEEN)  # the share of lists that may yet score 0, or 1
    return min(low, value * (1 - unseen)), max(high, value + (1 - value) * unseen)


def _money_interval(
    held_out: HeldOutSet, found: Estimate, amounts: RowAmounts, weights: Array, value: float
) -> tuple[float, float]:
    """As for a share, with each kind of mistake at its own price."""
    mean = np.average(amounts.seen, weights=weights)
    variance = np.average((amounts.seen - mean) ** 2, weights=weights)
    priced = float(np.average(amounts.seen != 0, weights=weights))
    rows, z = _most_rows(held_out, found, min(priced, 1 - priced)), quantile(np.inf)
    if found.se > 0 and np.ptp(amounts.seen) and not held_out.one_test_set:
        rows, z = min(rows, variance / found.se**2), quantile(found.freedom)
    low, high = wilson_of_mean(amounts.seen, weights, amounts.possible, rows, z)
    return low + value - mean, high + value - mean  # the .632+ estimate is not the rows' mean


def _most_rows(held_out: HeldOutSet, found: Estimate, rarer: float) -> float:
    """Without errors in several groups, nothing shows how far rows of a group go wrong together."""
    groups = min(found.counted_rows, held_out.units) if held_out.grouped else found.counted_rows
    seen = (found.counted_rows if held_out.blocks else groups) * rarer >= 1
    return found.counted_rows if found.se > 0 and seen else groups


def _loss_interval(
    held_out: HeldOutSet, found: Estimate, value: float, z: float
) -> tuple[float, float]:
    """On the log scale: losses are skewed, and a sample more often misses the large ones."""
    metric = found.metric
    loss = abs(value - metric.perfect)
    reach = z * found.se
    factor = math.exp(min(reach / loss, 3.0)) if loss else 1.0
    least, most = loss / factor, max(loss * factor, loss + reach)
    if metric.unseen_miss:
        most = max(most, loss + _UNSEEN / held_out.units * metric.unseen_miss(held_out.units))
    ends = metric.perfect - metric.sign * least, metric.perfect - metric.sign * most
    return min(ends), max(ends)


def _next_period(held_out: HeldOutSet, model: str, metric: Metric) -> dict[str, float]:
    """Where the score of one more period may lie. Losses go by their logarithms."""
    if (blocks := held_out.blocks) and blocks.origins > len(blocks):
        return {}  # a block's score is then steadier than that of one origin
    scores = by_split([metric], held_out.models[model].parts)[0]
    known = scores[np.isfinite(scores)]
    is_loss = metric.shape == "loss"
    if len(known) < 3 or (is_loss and (known == metric.perfect).any()):
        return {}
    known = np.log(np.abs(known - metric.perfect)) if is_loss else known
    reach = quantile(len(known) - 1) * known.std(ddof=1) * np.sqrt(1 + 1 / len(known))
    if blocks:
        scores[np.isfinite(scores)] = known
        error, freedom = blocks.error(scores, of_one_more=True)
        reach = quantile(freedom) * error
    ends = known.mean() + np.array([-reach, reach])
    ends = metric.perfect - metric.sign * np.exp(np.minimum(ends, 300)) if is_loss else ends
    low, high = np.clip(np.sort(ends), *metric.bounds).tolist()
    return {"next_low": low, "next_high": high}


def describe(held_out: HeldOutSet, metrics: Sequence[Metric]) -> Message:
    if held_out.blocks:
        return say(
            "a jackknife over the origins, which allows for their overlap and for series that move "
            "together"
        )
    if held_out.stretches is not None:
        return say(
            "a bootstrap of {stretches} stretches of time, as neighbouring rows are alike",
            stretches=held_out.units,
        )
    if held_out.family == "rows" and len(held_out.splits) == 1 and metrics[0].mean_of_lists:
        return say("the spread of the scores among the held-out groups")
    if held_out.one_test_set and any(metric.binomial for metric in metrics):
        return say("Wilson for proportions, DeLong for AUC, and a bootstrap of rows otherwise")
    if held_out.one_test_set and (by_formula := [m.label for m in metrics if m.own_se]):
        return say(
            "the infinitesimal jackknife for {metrics}, and a bootstrap of rows otherwise",
            metrics=listing(by_formula),
        )
    if held_out.family == "rows" and len(held_out.splits) == 1:
        if held_out.grouped:
            return say("a bootstrap of the held-out groups")
        return say("a bootstrap of the held-out rows")
    if (held_out.family == "rows" or held_out.many_rows) and held_out.grouped:
        return say("a bootstrap of the held-out groups, widened for overlapping training rows")
    if held_out.family == "rows" or held_out.many_rows:
        return say("a bootstrap of the held-out rows, widened for overlapping training rows")
    if held_out.periods:
        return say(
            "the corrected t over the periods tested: it is of their average, not of the next one"
        )
    return say("the corrected t over splits, which allows for their overlapping training rows")
