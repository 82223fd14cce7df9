"""How much the best of several scores is flattered by having been picked."""

from collections.abc import Sequence

import numpy as np

from evalcore.core.arrays import Array
from evalcore.metrics.metric import Metric
from evalcore.metrics.scoring import measure
from evalcore.statistics.held_out import HeldOutSet


def optimism(held_out: HeldOutSet, metric: Metric, order: Sequence[str]) -> float | None:
    """Tsamardinos's bootstrap: pick a winner on drawn rows, and score it on the others.

    The result is how far such winners fall short of the overall leader, `order[0]`, on the same
    rows. Taking that difference keeps it on the scale of the reported value.
    """
    predictions, shortfalls = [held_out.models[name].pooled for name in order], []

    def merit(model: int, draws: Array) -> Array:
        return metric.sign * measure([metric], predictions[model], [draws])[0]

    for drawn in held_out.draws(300, budget=3e6):
        inside = np.vstack([merit(model, drawn) for model in range(len(order))])
        winners, others = np.nan_to_num(inside, nan=-np.inf).argmax(axis=0), 1.0 * (drawn == 0)
        leader = merit(0, others)
        shortfalls.append(0 * leader[winners == 0])  # NaN where it is undefined
        for model in np.unique(winners[winners > 0]):
            shortfalls.append(leader[winners == model] - merit(model, others[winners == model]))
    known = np.concatenate(shortfalls)
    known = known[np.isfinite(known)]
    return max(0.0, float(known.mean())) if len(known) else None
