"""Whether probabilities have kept their meaning over time, as an estimate without labels needs."""

import numpy as np
from scipy import special

from evalcore.core.arrays import Array
from evalcore.core.predictions import Predictions

_STRETCHES, _FEWEST_IN_A_STRETCH = 6, 100
_FALSE_ALARMS = 0.001
_TOLERATED = 0.04  # of probability, on average over a stretch


def wandering(labelled: Predictions, chances: Array) -> float | None:
    """How far off the calibrated `chances` are in the worst stretch, if surely and by much.

    The rows are in time order. A stretch may be off in the share of a class, or in how well the
    chances tell its rows apart.
    """
    stretches = min(_STRETCHES, len(labelled) // _FEWEST_IN_A_STRETCH)
    sorted_by_class = np.count_nonzero(np.diff(labelled.truth)) < chances.shape[1]
    if stretches < 2 or sorted_by_class:
        return None
    each = np.eye(chances.shape[1])
    stretch_of = np.arange(len(labelled)) * stretches // len(labelled)
    bound = -special.ndtri(_FALSE_ALARMS / 2 / (2 * stretches))
    sure = []
    for direction in (each[chances.sum(axis=0).argmax()], chances - chances.mean(axis=0)):
        gains = direction * labelled.relative_weights[:, None]
        expected = (gains * chances).sum(axis=1)
        excess = (gains * each[labelled.truth]).sum(axis=1) - expected
        variance = (gains**2 * chances).sum(axis=1) - expected**2
        excess, variance, scale = (
            np.bincount(stretch_of, own) for own in (excess, variance, np.abs(gains).sum(axis=1))
        )
        beyond = (excess**2 > bound**2 * variance) & (scale > 0)
        sure += (np.abs(excess[beyond]) / scale[beyond]).tolist()
    return max(sure) if max(sure, default=0) > _TOLERATED else None
