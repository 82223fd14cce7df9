"""The search for the best that one answer for every row can do on a metric."""

from collections.abc import Sequence

import numpy as np

from evalcore.core.arrays import Array
from evalcore.core.predictions import Predictions
from evalcore.metrics.metric import Metric
from evalcore.metrics.scoring import measure


def merits(metric: Metric, answers: Sequence[Predictions], known: Predictions) -> Array:
    """Of answers of one row each. Higher is better. Rounded, so that the first of equals wins."""
    values = (measure([metric], known.with_outputs_of(answer))[0, 0] for answer in answers)
    return np.array(
        [metric.sign * float(f"{v:.12g}") if np.isfinite(v) else -np.inf for v in values]
    )
