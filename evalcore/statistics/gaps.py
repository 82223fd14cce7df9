"""Whether two sets of rows score differently, when many such gaps were looked at."""

import math

from scipy import special

from evalcore.formats.base import Interval
from evalcore.statistics.classical import quantile

FEWEST_ROWS = 30  # of a set that is ranked ...
FEWEST_COUNTED = 10  # ... and of those, the rows that its metric rests on
_LEVEL = 0.025  # half of the 5% promised: a 95% interval, stretched, understates the far tail


def sureness(one: Interval, other: Interval, looked_at: int) -> float:
    """Above 1, the gap is beyond noise. Each interval counts by its side that faces the other."""
    lower, higher = sorted((one, other), key=lambda score: score.value or 0)
    if lower.value is None or higher.value is None or lower.high is None or higher.low is None:
        return 0.0
    noise = math.hypot(lower.high - lower.value, higher.value - higher.low)
    widening = -special.ndtri(_LEVEL / 2 / looked_at) / quantile(math.inf)  # Bonferroni
    return (higher.value - lower.value) / (noise * widening) if noise else 0.0
