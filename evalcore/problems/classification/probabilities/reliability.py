"""Whether probabilities mean what they say: slope, intercept, and a smooth curve."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
from scipy import optimize, special

from evalcore.core.arrays import Array
from evalcore.core.messages import say
from evalcore.core.predictions import BASELINE, Predictions
from evalcore.formats.base import Curve, Interval
from evalcore.formats.scores import Calibration
from evalcore.problems.classification.probabilities.calibration import bends
from evalcore.statistics.classical import quantile
from evalcore.statistics.held_out import HeldOutSet
from evalcore.statistics.intervals import too_few

_SUREST = 1e-6  # a probability of 0 or 1 has no log-odds
_CURVE_POINTS = 60
_NO_SLOPE = say("the probabilities are all alike, or part the rows without a mistake")


@dataclass(frozen=True)
class Reliability:
    numbers: Calibration
    curve: Curve | None
    error: float  # the mean distance of the curve from the diagonal ...
    noise: float  # ... and its mean standard error
    expected: float  # rows
    observed: float


# A check, the result and a figure each ask for it, and it takes several fits.
_MEASURED: WeakKeyDictionary[HeldOutSet, dict[str, Reliability | None]] = WeakKeyDictionary()


def reliability_of(held_out: HeldOutSet, model: str) -> Reliability | None:
    """None for the baseline, and for a model that gives no probabilities."""
    measured = _MEASURED.setdefault(held_out, {BASELINE: None})
    if model not in measured:
        measured[model] = reliability(held_out, held_out.models[model].pooled)
    return measured[model]


def reliability(held_out: HeldOutSet, predictions: Predictions) -> Reliability | None:
    if not (predictions.probabilistic and len(predictions)):
        return None
    events = _Events(held_out, predictions)
    ones, odds = np.ones((len(predictions), 1)), events.odds[:, None]
    slope = intercept = in_the_large = Interval(value=None, reason=_NO_SLOPE)
    curve, error, noise = None, 0.0, 0.0
    if events.happened.any() and not events.happened.all():
        [in_the_large] = events.intervals(*events.fit(ones, offset=events.odds))
        yes, no = events.odds[events.happened], events.odds[~events.happened]
        if yes.min() < no.max() and no.min() < yes.max():
            intercept, slope = events.intervals(*events.fit(np.hstack([ones, odds])))
        curve, error, noise = _smoothed(events)
    expected, observed = events.weights @ events.chances, events.weights @ events.happened
    numbers = Calibration(
        slope=slope,
        intercept=intercept,
        in_the_large=in_the_large,
        observed_over_expected=_ratio(events, expected, observed),
    )
    return Reliability(numbers, curve, error, noise, expected, observed)


class _Events:
    """What was given a chance, and whether it came about. Errors are summed by unit."""

    def __init__(self, held_out: HeldOutSet, predictions: Predictions) -> None:
        scores, positive = np.asarray(predictions.scores), predictions.target.positive
        self.chances = scores.max(axis=1) if positive is None else scores[:, positive]
        self.happened = predictions.truth == (
            scores.argmax(axis=1) if positive is None else positive
        )
        self.odds = special.logit(np.clip(self.chances, _SUREST, 1 - _SUREST))
        self.weights, self._held_out = held_out.once * predictions.relative_weights, held_out
        self.unsound, self.z = too_few(held_out), quantile(max(held_out.units - 1, 1))

    def fit(
        self, x: Array, offset: Array | float = 0, ridge: Array | float = 0
    ) -> tuple[Array, Array]:
        """A logistic regression's coefficients, and their sandwich covariance."""
        y, w = self.happened, self.weights

        def loss(b: Array) -> tuple[float, Array]:
            odds = x @ b + offset
            value = w @ (np.logaddexp(0, odds) - y * odds) + (ridge * b) @ b / 2
            return value, (w * (special.expit(odds) - y)) @ x + ridge * b

        def curvature(b: Array) -> Array:
            p = special.expit(x @ b + offset)
            return (x.T * (w * p * (1 - p))) @ x + ridge * np.eye(len(b))

        start = np.zeros(x.shape[1])
        b = optimize.minimize(loss, start, jac=True, hess=curvature, method="trust-exact").x
        inverse = np.linalg.pinv(curvature(b))
        return b, inverse @ self.covariance(x.T * (y - special.expit(x @ b + offset))) @ inverse

    def covariance(self, terms: Array) -> Array:
        """Of the weighted sum of each line."""
        held_out = self._held_out
        sums = np.array([np.bincount(held_out.unit_of, self.weights * line) for line in terms])
        return sums @ sums.T * held_out.overlap**2 * held_out.units / max(held_out.units - 1, 1)

    def intervals(self, values: Array, covariance: Array) -> list[Interval]:
        reach = self.z * np.sqrt(np.abs(np.diag(covariance)))
        return [self.interval(v, v - r, v + r) for v, r in zip(values, reach, strict=True)]

    def interval(self, value: float, low: float, high: float) -> Interval:
        if self.unsound:
            return Interval(
                value=value, reason=say("no sound interval: {reason}", reason=self.unsound)
            )
        return Interval(value=value, low=low, high=high)


def _ratio(events: _Events, expected: float, observed: float) -> Interval:
    if not expected > 1e-100:
        return Interval(value=None, reason=say("every probability is 0"))
    if not (value := observed / expected):
        return events.interval(0.0, 0.0, 3.7 / expected)  # a Poisson count of 0
    spread = np.sqrt(events.covariance((events.happened - value * events.chances)[None])[0, 0])
    factor = np.exp(min(events.z * spread / observed, 10))
    return events.interval(value, value / factor, value * factor)


def _smoothed(events: _Events) -> tuple[Curve | None, float, float]:
    """A line on the log-odds that bends as far as the rows insist."""
    if not (spline := bends(events.odds[:, None])):
        return None, 0.0, 0.0

    def inputs(odds: Array) -> Array:
        return np.column_stack([np.ones(len(odds)), odds, spline.transform(odds[:, None])])

    x = inputs(events.odds)
    b, covariance = events.fit(x, ridge=np.array([0, 0.1, *[1] * (x.shape[1] - 2)]))

    def at(chances: Array) -> tuple[Array, Array, Array]:
        x = inputs(special.logit(np.clip(chances, _SUREST, 1 - _SUREST)))
        reach = events.z * np.sqrt(np.abs(((x @ covariance) * x).sum(axis=1)))
        return special.expit(x @ b), special.expit(x @ b - reach), special.expit(x @ b + reach)

    shares = (np.arange(200) + 0.5) / 200
    typical = np.quantile(events.chances, shares, weights=events.weights, method="inverted_cdf")
    middle, low, high = at(typical)
    error, noise = np.abs(middle - typical).mean(), (high - low).mean() / 2 / events.z
    grid = np.linspace(typical[0], typical[-1], _CURVE_POINTS)
    lines = (grid, *at(grid))[: 2 if events.unsound else 4]
    curve = {
        key: line.round(6).tolist() for key, line in zip(Curve.model_fields, lines, strict=False)
    }
    return Curve(**curve), float(error), float(noise)
