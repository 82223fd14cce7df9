"""How much the best of several scores is flattered by having been picked."""

from collections.abc import Sequence

import numpy as np

from evalcore.inference.stage import Stage
from evalcore.metrics.metric import Metric
from evalcore.metrics.scoring import measure


def optimism(stage: Stage, metric: Metric, order: Sequence[str]) -> float | None:
    """Tsamardinos's bootstrap: pick a winner on drawn rows, and score it on the others.

    The result is how far such winners fall short of the overall leader, `order[0]`, on the same
    rows. Taking that difference keeps it on the scale of the reported value.
    """
    shortfalls = []
    for drawn in stage.draws(300, budget=3e6):
        inside, outside = (
            metric.sign * np.vstack([measure([metric], stage.models[m].pooled, [w]) for m in order])
            for w in (drawn, 1.0 * (drawn == 0))
        )
        winners = np.nan_to_num(inside, nan=-np.inf).argmax(axis=0)
        shortfalls.append(outside[0] - outside[winners, np.arange(len(winners))])
    known = np.concatenate(shortfalls)
    known = known[np.isfinite(known)]
    return max(0.0, float(known.mean())) if len(known) else None
