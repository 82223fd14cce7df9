"""The latest period that has labels enough, beside the earlier ones: a watch answers for now."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from evalcore.analysis.experiment import Experiment
from evalcore.analysis.periods import calendar
from evalcore.core.arrays import Array
from evalcore.core.messages import Message, say
from evalcore.formats.base import Interval
from evalcore.metrics.metric import Metric
from evalcore.metrics.sample import Sample
from evalcore.statistics.baseline import with_baseline
from evalcore.statistics.classical import quantile
from evalcore.statistics.estimates import estimate
from evalcore.statistics.gaps import FEWEST_COUNTED, FEWEST_ROWS, sureness
from evalcore.statistics.held_out import HeldOutSet
from evalcore.statistics.intervals import intervals_of
from evalcore.statistics.pairwise import PairwiseTests

_LOOKS = 3  # as if so many were taken, which leaves a false fall one night in 240
OUTWEIGHING = 0.75  # later rows answer for themselves once they are this share of a period's

NOT_OVER = say("The rows since then are too few to show that it has recovered.")


@dataclass(frozen=True, eq=False)
class Latest:
    name: Message
    metric: Metric
    now: HeldOutSet
    earlier: HeldOutSet
    superseded: bool = False  # by later rows, which are too few to show that it is over

    def scores(self, model: str) -> tuple[Interval, Interval]:
        """Earlier, and now."""
        metric, sets = self.metric, (self.earlier, self.now)
        earlier, now = (intervals_of(own, model, [metric])[metric.name] for own in sets)
        if not (self.earlier.blocks and now.value is not None and now.low is None):
            return earlier, now
        each = self._by_block(model)
        if metric.shape != "loss" or not np.all(metric.sign * (metric.perfect - each) > 0):
            return earlier, _between(now, now.value + self._reach(each), metric.bounds)
        ratios = np.exp(self._reach(np.log(np.abs(each - metric.perfect))))
        return earlier, _between(
            now, metric.perfect + (now.value - metric.perfect) * ratios, metric.bounds
        )

    def lead(self, model: str, other: str) -> Interval:
        now = _lead(self.now, self.metric, model, other)
        if not (self.earlier.blocks and now.value is not None and now.low is None):
            return now
        return _between(now, now.value + self._reach(self._by_block(model) - self._by_block(other)))

    def _by_block(self, model: str) -> Array:
        assert self.earlier.blocks
        return self.earlier.blocks.scores(self.metric, self.earlier.models[model].pooled)

    def _reach(self, each: Array) -> Array:
        """Down and up. A period with too few blocks is taken to be as noisy as an earlier block."""
        assert self.earlier.blocks
        error, freedom = self.earlier.blocks.error(each, of_one_more=True)
        return quantile(freedom) * error * np.array([-1, 1])

    def lost_its_lead(self, model: str, other: str) -> bool:
        """It is surely behind; or it is no longer shown to be ahead, and the lead surely shrank."""
        now = self.lead(model, other)
        if now.low is None or now.high is None or now.low > 0:
            return False
        return now.high < 0 or fell(_lead(self.earlier, self.metric, model, other), now, 1, 0)


def _between(
    score: Interval, ends: Array, bounds: tuple[float, float] = (-np.inf, np.inf)
) -> Interval:
    if not np.isfinite(ends).all():
        return score
    low, high = np.sort(ends).clip(*bounds).tolist()
    return Interval(value=score.value, low=low, high=high)


def recent_periods(experiment: Experiment, metric: Metric, model: str) -> Iterator[Latest]:
    """The latest; then any before it whose later rows are far fewer, and not surely better.

    So a bad period stays bad when the next has only begun.
    """
    held_out = experiment.reported
    if experiment.spec.by is None or model not in held_out.models or not len(held_out.rows):
        return
    if metric is not experiment.measures.rankings[0] and not experiment.dataset.own_baseline:
        held_out = with_baseline(held_out, metric)
    when = calendar(experiment.spec, experiment.dataset)
    period_of = when.labelled[held_out.rows]
    periods, superseded = np.unique(period_of), False
    while found := _last_with_enough(held_out, metric, model, period_of, periods):
        first, last = found
        now, later = (when.labelled >= first) & (when.labelled <= last), when.labelled > last
        if superseded and later[held_out.rows].sum() >= OUTWEIGHING * now[held_out.rows].sum():
            return
        parts = held_out.among(now), held_out.among(when.labelled < first)
        period = Latest(when.name(first, last), metric, *parts, superseded)
        if not (superseded and _is_over(period, held_out.among(later), model)):
            yield period
        periods, superseded = periods[periods < first], True


def _last_with_enough(
    held_out: HeldOutSet, metric: Metric, model: str, period_of: Array, periods: Array
) -> tuple[int, int] | None:
    """Periods that are too small are taken together. None where that leaves no earlier one."""
    for first in periods[:0:-1]:
        for last in dict.fromkeys((first, periods[-1])):
            if _are_enough(held_out, metric, model, (period_of >= first) & (period_of <= last)):
                return first, last
    return None


def _is_over(period: Latest, later: HeldOutSet, model: str) -> bool:
    metric = period.metric
    since, then = (intervals_of(own, model, [metric])[metric.name] for own in (later, period.now))
    return fell(since, then, metric.sign, 0)


def fell(earlier: Interval, now: Interval, sign: int, allowed: float, looked_at: int = 1) -> bool:
    """By more than is allowed, beyond the noise of both."""
    if earlier.value is None or now.value is None:
        return False
    ends = {key: end + sign * allowed for key, end in now if isinstance(end, float)}
    excused = now.model_copy(update=ends)
    is_worse = sign * (earlier.value - ends["value"]) > 0
    return is_worse and sureness(earlier, excused, _LOOKS * looked_at) > 1


def suffice_for_any_model(held_out: HeldOutSet, model: str, inside: Array) -> bool:
    """Whether a score that is undefined on these of its predictions is the model's fault."""
    once, predictions = held_out.once * inside, held_out.models[model].pooled
    splitting = predictions.target.kind.splitting
    enough = once.sum() >= FEWEST_ROWS - 1e-6
    return enough and splitting.suffices_to_test(predictions.truth, once, FEWEST_COUNTED - 1e-6)


def _are_enough(held_out: HeldOutSet, metric: Metric, model: str, inside: Array) -> bool:
    if (held_out.once * inside).sum() < FEWEST_ROWS - 1e-6:
        return False
    if suffice_for_any_model(held_out, model, inside):
        return True
    predictions = held_out.models[model].pooled
    if metric.lacks(predictions):
        return False
    sample = Sample(predictions.take(inside), held_out.once[None, inside])
    defined = np.isfinite(metric.compute(sample)[0])
    return bool(defined and metric.effective_rows(sample) > FEWEST_COUNTED - 1e-6)


def _lead(held_out: HeldOutSet, metric: Metric, model: str, other: str) -> Interval:
    estimates = {name: estimate(held_out, name, [metric]) for name in (model, other)}
    tests = PairwiseTests.of(held_out, estimates, metric, [model, other])
    low, high = tests.lead(model, other) or (None, None)
    return Interval(value=tests.gain(model, other), low=low, high=high)
