"""The sets of rows that a model does worse on, by more than luck."""

from dataclasses import replace

import numpy as np

from evalcore.analysis.bands import bands
from evalcore.formats.base import Interval
from evalcore.formats.details import Slice, Slices
from evalcore.metrics.metric import Metric
from evalcore.metrics.sample import Sample
from evalcore.metrics.scoring import defined, measure
from evalcore.statistics.gaps import FEWEST_COUNTED, FEWEST_ROWS, sureness
from evalcore.statistics.held_out import HeldOutSet, SplitPredictions
from evalcore.statistics.intervals import intervals_of

_COLUMNS = 100
_LEVELS = 30  # the commonest of each column
_ROWS_SCREENED = 20_000
_SHOWN = 8


def weakest_slices(held_out: HeldOutSet, model: str, metric: Metric) -> Slices | None:
    """Each column puts up its most suspect level or band, and the worst of those are tested."""
    held_out, dataset = held_out.each_once(model), held_out.dataset
    scored = dataset.target.kind.examining.for_slices(metric, held_out.models[model].pooled)
    if not scored:
        return None
    metric, predictions = scored
    held_out = replace(held_out, models={model: SplitPredictions([predictions])})
    if (overall := defined(measure([metric], predictions)[0, 0])) is None:
        return None
    some = predictions.take(np.random.default_rng(0).permutation(len(predictions))[:_ROWS_SCREENED])
    suspects, looked_at = [], 0
    for name in dataset.features.columns[:_COLUMNS]:
        codes, levels = bands(dataset.features[name])
        sizes = np.bincount(codes[some.rows])
        tried = [k for k in np.argsort(-sizes)[:_LEVELS] if FEWEST_ROWS <= sizes[k] < len(some)]
        if tried:
            masks = 1.0 * (codes[some.rows] == np.c_[tried])
            counted = np.nan_to_num(metric.counted_rows(Sample(some, masks)))
            behind = np.nan_to_num(metric.sign * (overall - measure([metric], some, [masks])[0]))
            excess = behind * np.sqrt(counted) * (counted >= FEWEST_COUNTED)
            worst = tried[excess.argmax()]
            suspects.append((excess.max(), name, levels[worst], codes == worst))
            looked_at += len(tried)
    weakest, whole = [], Interval(value=overall, low=overall, high=overall)
    for excess, name, level, inside in sorted(suspects, key=lambda found: -found[0])[:_SHOWN]:
        score = intervals_of(held_out.among(inside), model, [metric])[metric.name]
        if excess > 0 and score.value is not None and sureness(score, whole, looked_at) > 1:
            ends = score.model_dump(exclude={"reason"})
            weakest.append(
                Slice(column=name, level=level, rows=inside[predictions.rows].sum(), **ends)
            )
    return Slices(metric=metric.name, overall=overall, weakest=weakest, looked_at=looked_at)
