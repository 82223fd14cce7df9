"""Learning and validation curves, bias and variance, and permutation importance."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from evalcore.core.arrays import Array
from evalcore.core.messages import Message, say, verbatim
from evalcore.core.predictions import Predictions
from evalcore.core.splits import Split
from evalcore.core.wording import number
from evalcore.fitting.extras import validation_points
from evalcore.fitting.results import ModelFits, predictions_of
from evalcore.formats.base import Curve
from evalcore.formats.details import Importance, LearningCurve, ValidationCurve
from evalcore.metrics.metric import Metric
from evalcore.metrics.scoring import by_split, defined, measure, score_one
from evalcore.statistics.classical import quantile
from evalcore.statistics.held_out import HeldOutSet


@dataclass(frozen=True, eq=False)
class _Point:
    value: float
    replicates: Array  # under resampling of the rows; they pair between points on the same rows


@dataclass(frozen=True, eq=False)
class OutOfBag:
    """The predictions of rows that two or more bootstrap fits left out."""

    truth: Array
    prediction: Array
    row_of: Array  # counted from 0
    shares: Array  # of its row's predictions
    weights: Array

    def mean(self, losses: Array) -> float:
        return float(np.average(losses, weights=self.weights))


def learning_curve(held_out: HeldOutSet, fits: ModelFits, metric: Metric) -> LearningCurve | None:
    points = list(fits.points("learning").values())
    indexes = {fit.job.index for point in points for fit in point}
    points = [point for point in points if len(point) == len(indexes)]
    points.append([fit for fit in fits.of("fold") if fit.job.index in indexes])
    sizes, held, trained = [], [], []
    for point in points:
        test = _point(held_out, metric, predictions_of(point, "test"))
        train = _point(held_out, metric, predictions_of(point, "train"))
        if test and train:
            sizes.append(float(np.mean([len(fit.job.split.train) for fit in point]).round()))
            held.append(test)
            trained.append(train)
    if len(held) < 2:
        return None
    answer, text = _more_data(metric, sizes, held)
    return LearningCurve(
        train=_band(metric, sizes, trained),
        held_out=_band(metric, sizes, held),
        splits=len(indexes),
        more_data=answer,
        text=text,
    )


def validation_curves(fits: ModelFits, metric: Metric) -> list[ValidationCurve]:
    curves, settings, points = [], validation_points(fits.model), fits.points("validation")
    for key in fits.model.options.validation_curve:
        own = {k: points.get(k, []) for k, (name, _) in enumerate(settings) if name == key}
        curves.append(
            ValidationCurve(
                parameter=key,
                values=[verbatim(settings[k][1]) for k in own],
                train=[_score(metric, predictions_of(point, "train")) for point in own.values()],
                held_out=[_score(metric, predictions_of(point, "test")) for point in own.values()],
                spread=[
                    spread_of(by_split([metric], predictions_of(p, "test"))[0])
                    for p in own.values()
                ],
                inner=False,
            )
        )
    return curves


def out_of_bag(fits: ModelFits) -> OutOfBag | None:
    """They show how far a row's predictions stray, and how far their centre errs."""
    if not (parts := predictions_of(fits.points("bias_variance").get(0, []), "test")):
        return None
    pooled = Predictions.join(parts)
    pooled = pooled.take(np.bincount(pooled.rows)[pooled.rows] >= 2)
    if not len(pooled) or pooled.prediction is None:
        return None
    row_of = np.unique(pooled.rows, return_inverse=True)[1]
    shares = 1 / np.bincount(row_of)[row_of]
    return OutOfBag(
        pooled.truth, pooled.prediction, row_of, shares, shares * pooled.relative_weights
    )


def importance(held_out: HeldOutSet, fits: ModelFits, metric: Metric) -> list[Importance]:
    permuted = [fit for fit in fits.of("fold") if fit.job.permute]
    # Shuffling within one or two held-out rows changes next to nothing, and would read as 0.
    if not permuted or len(permuted[0].job.split.test) < 3:
        return []
    if not (intact := _point(held_out, metric, predictions_of(permuted, "unpermuted"))):
        return []
    found = []
    for column in permuted[0].result.permuted:
        if shuffled := _point(held_out, metric, [fit.result.permuted[column] for fit in permuted]):
            value, reach = _gain(metric, shuffled, intact)
            widest = metric.bounds[1] - metric.bounds[0]
            low, high = map(defined, np.clip([value - reach, value + reach], -widest, widest))
            found.append(Importance(column=column, value=value, low=low, high=high))
    return sorted(found, key=lambda entry: -entry.value)[:25]


def _score(metric: Metric, parts: Sequence[Predictions]) -> float | None:
    return score_one(metric, parts) if parts else None


def spread_of(values: Array | Sequence[float]) -> float | None:
    known = np.asarray(values)[np.isfinite(values)]
    return float(known.std(ddof=1)) if len(known) > 1 else None


def _point(held_out: HeldOutSet, metric: Metric, parts: Sequence[Predictions]) -> _Point | None:
    if (value := _score(metric, parts)) is None:
        return None
    rows = replace(held_out, splits=[Split(part.rows, 0) for part in parts])
    drawn = rows.draws(200, budget=5e5)
    return _Point(value, measure([metric], Predictions.join(parts), drawn)[0])


def _reach(replicates: Array) -> float:
    spread = spread_of(replicates)
    return np.nan if spread is None else quantile(np.inf) * spread


def _gain(metric: Metric, before: _Point, after: _Point) -> tuple[float, float]:
    """The improvement, and the half-width of its interval."""
    return metric.sign * (after.value - before.value), _reach(after.replicates - before.replicates)


def _band(metric: Metric, sizes: list[float], points: Sequence[_Point]) -> Curve:
    values = np.array([point.value for point in points])
    reach = np.array([_reach(point.replicates) for point in points])
    if not np.isfinite(reach).all():
        return Curve(x=sizes, y=values.tolist())
    low, high = np.clip([values - reach, values + reach], *metric.bounds).tolist()
    return Curve(x=sizes, y=values.tolist(), low=low, high=high)


def _more_data(
    metric: Metric, sizes: list[float], held: Sequence[_Point]
) -> tuple[Literal["likely", "unlikely", "unknown"], Message]:
    gain, reach = _gain(metric, held[-2], held[-1])
    step = say(
        "from {fewer} to {more} training rows, held-out {metric} went from {before} to {after}",
        fewer=f"{sizes[-2]:,.0f}",
        more=f"{sizes[-1]:,.0f}",
        metric=metric.label,
        before=number(held[-2].value),
        after=number(held[-1].value),
    )
    small = 0.01 if metric.perfect == 1 else 0.02 * abs(held[-1].value)
    if gain - reach > 0 and gain > small / 2:
        return "likely", say("More data is likely to help: {step}.", step=step)
    if gain + reach <= 2 * small and gain <= small / 2:
        return "unlikely", say("More data is unlikely to help much: {step}.", step=step)
    return "unknown", say("It is unclear whether more data would help: {step}.", step=step)
