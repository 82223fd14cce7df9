"""What a larger or a smaller `k` would catch: over all lists, and in each period."""

from typing import Any

import numpy as np

from evalcore.core.arrays import Array
from evalcore.core.predictions import LISTS, Predictions
from evalcore.formats.base import Curve
from evalcore.problems.classification.curves import rounded
from evalcore.problems.classification.metrics.top import in_order, rows_taken

_REACH, _STEPS = 4, 10  # it is drawn to this many times k, in so many steps for each
_PERIODS = 30


def top_gains(predictions: Predictions, k: float) -> dict[str, Any]:
    """Fields of BinaryModelDetails."""
    is_positive = predictions.truth == predictions.target.positive
    if predictions.scores is None or not is_positive.any():
        return {}
    ranked = in_order(predictions)
    depths = np.arange(_REACH * _STEPS + 1) * k / _STEPS
    depths = np.unique(depths.clip(0, 1) if k < 1 else depths.round().clip(0, ranked.sizes.max()))
    positives = (predictions.relative_weights * is_positive)[ranked.order]
    ends = np.append(ranked.tie_starts, len(predictions))
    so_far = np.append(0, ranked.by_tie(positives).cumsum())
    cuts = ranked.starts[:, None] + rows_taken(depths, ranked.sizes[:, None], k < 1)
    caught, totals = np.interp(cuts, ends, so_far), ranked.by_list(positives)
    caught -= caught[:, :1]

    def curve(lists: Array) -> Curve:
        return Curve(x=depths.round(8).tolist(), y=rounded(lists @ caught / (lists @ totals)))

    tables: dict[str, Any] = {"top_gains": curve(np.ones(len(totals)))}
    if LISTS in predictions.context:
        period_of = predictions.context[LISTS][ranked.order[ranked.starts]]
        latest = np.unique(period_of[totals > 0])[-_PERIODS:]
        tables["period_gains"] = [curve(1.0 * (period_of == period)) for period in latest]
    return tables
