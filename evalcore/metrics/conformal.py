"""From errors on held-out rows to an interval that holds a given share of new ones."""

import math

import numpy as np

from evalcore.core.arrays import Array
from evalcore.core.predictions import HIGH, LOW, PREDICTIONS, Outputs, Predictions

_MISSES_TO_TELL_SIDES = 10


def fewest_errors(coverage: float) -> int:
    """With fewer, even the largest is passed too often."""
    return math.ceil(coverage / (1 - coverage) - 1e-9)


def conformal_quantile(
    scores: Array, coverage: float, weights: Array | None = None, groups: Array | None = None
) -> float:
    """Of n plain scores, the ceil((n + 1) * coverage)-th smallest; or the largest, of too few.

    The added 1 is the row to come. It counts for more where weights differ, or where the rows of
    a group (a code from 0) go wrong together.
    """
    order = np.argsort(scores, kind="stable")
    weights = np.ones(len(scores)) if weights is None else weights / weights.mean()
    reached = weights[order].cumsum()

    def at(newcomer: float) -> float:
        place = np.searchsorted(reached, coverage * (reached[-1] + newcomer) - 1e-9)
        return float(scores[order[min(place, len(scores) - 1)]])

    newcomer = float(np.average(weights, weights=weights))
    if groups is not None and (share := np.average(missed := scores > at(0), weights=weights)):
        by_group = np.bincount(groups, weights * (missed - share))
        together = by_group @ by_group / (share * (1 - share) * reached[-1])
        newcomer = max(newcomer, together / 2)  # all of it would hold too many rows
    return at(newcomer)


def offsets(errors: Array, coverage: float, weights: Array | None = None) -> tuple[float, float]:
    """What to add to a prediction for each end. An error is the truth minus the prediction.

    Each side gets half of the misses, where there are errors enough to tell the sides apart.
    """
    if len(errors) * (1 - coverage) < _MISSES_TO_TELL_SIDES:
        reach = conformal_quantile(np.abs(errors), coverage, weights)
        return -reach, reach
    below, above = (conformal_quantile(s * errors, (1 + coverage) / 2, weights) for s in (-1, 1))
    return -max(below, 0.0), max(above, 0.0)


def with_ends(outputs: Outputs, below: Array | float, above: Array | float, floor: bool) -> Outputs:
    """`floor`: no known truth is below 0, so an interval goes there only with its prediction."""
    prediction = outputs[PREDICTIONS]
    low = prediction + below
    low = np.maximum(low, np.minimum(prediction, 0)) if floor else low
    return {**outputs, LOW: low, HIGH: prediction + above}


def of_one_width(outputs: Outputs, known: Predictions) -> Outputs:
    """With intervals from the errors of `known`, if the run asks for some and it has none."""
    coverage = known.target.coverage
    if not coverage or LOW in outputs or not len(known):
        return outputs
    ends = offsets(known.truth - known.prediction, coverage, known.weights)
    # A constant plus its own error must give that truth back, which rounding would not promise.
    slack = 4 * np.spacing(np.abs(known.truth).max())
    return with_ends(outputs, ends[0] - slack, ends[1] + slack, bool(known.truth.min() >= 0))
