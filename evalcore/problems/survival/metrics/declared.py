"""What each metric is called, when it is undefined, and how sure it is."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from evalcore.core.arrays import Array
from evalcore.core.messages import Message, say
from evalcore.core.predictions import SCORES, Predictions
from evalcore.metrics.metric import Metric, PairedTest
from evalcore.metrics.sample import Sample
from evalcore.problems.survival.metrics.followed import Followed
from evalcore.problems.survival.outcomes import SURVIVAL, written


def _of(compute: Callable[[Followed], Array]) -> Callable[[Sample], Array]:
    return partial(_computed, compute)


def _computed(compute: Callable[[Followed], Array], sample: Sample) -> Array:
    if not len(sample.predictions):
        return np.full(len(sample.draws), np.nan)
    return compute(sample.viewed_as(Followed))


def _jackknife_se(uno: bool, one: Predictions, minus: Predictions | None = None) -> float:
    views = (Followed.whole(own) for own in (one, minus) if own)
    first, *other = (view.pairs.influence(view.earlier(uno)[0]) for view in views)
    return float(np.sqrt(np.square(first - sum(other)).sum()))


def _jackknife_test(uno: bool, one: Predictions, other: Predictions) -> PairedTest:
    return PairedTest("jackknife", _jackknife_se(uno, one, other))


def _counted(at: int | None) -> Callable[[Sample], Array]:
    """As for an AUC: twice the events, up to one of the times; and no more than the rows."""

    def counted(s: Followed) -> Array:
        events = s.seen if at is None else s.seen & (s.duration <= s.times[at])
        return np.minimum(2 * s.weights[:, events].sum(axis=1), s.total)

    return _of(counted)


def _beyond(at: int, sample: Sample) -> Message | None:
    s = sample.viewed_as(Followed)
    if s.reaches(time := s.times[at])[0]:
        return None
    return say(
        "the time {time} is beyond follow-up, as no row is known to last that long without the "
        "event; choose earlier `times`",
        time=written(time),
    )


def _ranking(name: str, label: Message, at: int | None, **more: Any) -> Metric:
    return Metric(
        name,
        label,
        needs=(SCORES,),
        shape="rank",
        counted_rows=_counted(at),
        caveat=(lambda sample: None) if at is None else partial(_beyond, at),
        undefined=say("no split holds out both an event and a row that outlasted it"),
        undefined_unsplit=say("these rows hold no event that another row outlasted"),
        **more,
    )


def _concordance(name: str, label: Message, meaning: Message, uno: bool) -> Metric:
    return _ranking(
        name,
        label,
        -1 if uno else None,
        compute=_of(lambda s: s.concordance(uno)),
        meaning=meaning,
        own_se=partial(_jackknife_se, uno),
        own_test=partial(_jackknife_test, uno),
    )


_brier = partial(
    Metric,
    higher_is_better=False,
    needs=(SURVIVAL,),
    shape="loss",
    undefined=say(
        "the model gives no chance of survival for some of the `times`, or some split's training "
        "rows were not followed so long; choose earlier `times`, or fewer splits in time"
    ),
    unseen_miss=lambda rows: 1.0,
)


def brier_at(at: int) -> Metric:
    compute = _of(lambda s: s.brier[:, at])
    return _brier(f"brier {at}", say("Brier score"), compute, caveat=partial(_beyond, at))


def auc_at(at: int) -> Metric:
    return _ranking(f"auc {at}", say("AUC"), at, compute=_of(lambda s: s.auc(s.times[at])))


CONCORDANCE = _concordance(
    "concordance",
    say("concordance"),
    say("how often it tells which of two rows has its event first"),
    uno=False,
)
UNO = _concordance(
    "concordance_uno",
    say("Uno's concordance"),
    say("how often it puts two rows' events in the right order, allowing for rows that left early"),
    uno=True,
)
INTEGRATED_BRIER = _brier(
    "integrated_brier",
    say("integrated Brier score"),
    _of(Followed.integrated_brier),
    meaning=say("the squared error of its chances of survival through time, so lower is better"),
    caveat=partial(_beyond, -1),
)
MEAN_AUC = _ranking(
    "mean_auc",
    say("mean AUC through time"),
    -1,
    compute=_of(Followed.mean_auc),
    meaning=say("how well it tells rows that have had the event from those that have not yet"),
)
AT_TIMES = (UNO, INTEGRATED_BRIER, MEAN_AUC)
