"""How often the intervals hold the truth, among the low, middling and high predictions."""

import numpy as np

from evalcore.core.messages import say
from evalcore.core.predictions import BASELINE, LOW, PREDICTIONS
from evalcore.formats.breakdowns import Coverage, Third
from evalcore.metrics.intervals import COVERAGE, WIDTH, interval_metrics
from evalcore.statistics.gaps import FEWEST_ROWS
from evalcore.statistics.held_out import HeldOutSet
from evalcore.statistics.intervals import intervals_of

_THIRDS = say("lowest third"), say("middle third"), say("highest third")


def measure_coverage(held_out: HeldOutSet) -> Coverage | None:
    if not (aim := held_out.dataset.target.coverage):
        return None
    models = [name for name, own in held_out.models.items() if LOW in own.pooled.outputs]
    by_size = {name: _by_size(held_out, name, aim) for name in models if name != BASELINE}
    return Coverage(aim=aim, by_size=by_size)


def _by_size(held_out: HeldOutSet, model: str, aim: float) -> list[Third]:
    """Equal predictions stay together, so a third may be missing. One of a few rows is left out."""
    pooled, rows = held_out.models[model].pooled, len(held_out.dataset)
    tested = np.bincount(pooled.rows, minlength=rows) > 0
    if not tested.any():
        return []
    means = np.bincount(pooled.rows, pooled.outputs[PREDICTIONS] * held_out.once, rows)
    third_of = np.searchsorted(np.quantile(means[tested], [1 / 3, 2 / 3]), means)
    thirds, metrics = [], interval_metrics(aim)[:2]
    for at, name in enumerate(_THIRDS):
        if (size := int((inside := tested & (third_of == at)).sum())) >= FEWEST_ROWS:
            scores = intervals_of(held_out.among(inside), model, metrics)
            thirds.append(
                Third(name=name, rows=size, coverage=scores[COVERAGE], width=scores[WIDTH])
            )
    return thirds
