"""The .632 and .632+ estimates of Efron and Tibshirani (1997)."""

from collections.abc import Sequence

import numpy as np

from evalcore.core.arrays import Array
from evalcore.core.predictions import Predictions
from evalcore.metrics.metric import Metric
from evalcore.metrics.scoring import measure

_PAIRS = 100_000


def e632(apparent: float, oob: float) -> float:
    return 0.368 * apparent + 0.632 * oob


def e632_plus(apparent: float, oob: float, no_information: float) -> float:
    """Of losses: negate a metric where higher is better."""
    capped = min(oob, no_information)
    if not capped > apparent:
        return e632(apparent, oob)
    overfit = (capped - apparent) / (no_information - apparent)
    extra = (capped - apparent) * 0.368 * 0.632 * overfit / (1 - 0.368 * overfit)
    return e632(apparent, oob) + extra


def no_information(metrics: Sequence[Metric], apparent: Predictions, seed: int) -> Array:
    """Each metric when every prediction meets every truth; or a large sample of them."""
    rows = len(apparent)
    shifts = np.arange(min(rows, max(2, _PAIRS // rows)))
    order = np.random.default_rng(seed).permutation(rows)
    partners = order[(np.arange(rows) + shifts[:, None]) % rows].ravel()
    paired = apparent.take(np.tile(np.arange(rows), len(shifts)))
    return measure(metrics, apparent.take(partners).with_outputs_of(paired))[:, 0]
