"""The sets of rows that a model does worse on, by more than luck."""

import numpy as np

from evalcore.analysis.bands import bands
from evalcore.documents.details import Slice, Slices
from evalcore.documents.result import Interval
from evalcore.inference.gaps import FEWEST_COUNTED, FEWEST_ROWS, sureness
from evalcore.inference.intervals import intervals_of
from evalcore.inference.stage import Stage
from evalcore.metrics.metric import Metric
from evalcore.metrics.registry import METRICS
from evalcore.metrics.sample import Sample
from evalcore.metrics.scoring import defined, measure

_COLUMNS = 100
_LEVELS = 30  # the commonest of each column
_ROWS_SCREENED = 20_000
_SHOWN = 8


def weakest_slices(stage: Stage, model: str, metric: Metric) -> Slices | None:
    """Each column puts up its most suspect level or band, and the worst of those are tested."""
    metric = METRICS["rmse"] if metric.name == "r2" else metric  # R² of a slice has another base
    stage = stage.each_once(model)
    dataset, said = stage.dataset, stage.models[model].pooled
    if (overall := defined(measure([metric], said)[0, 0])) is None:
        return None
    some = said.take(np.random.default_rng(0).permutation(len(said))[:_ROWS_SCREENED])
    suspects, looked_at = [], 0
    for name in dataset.features.columns[:_COLUMNS]:
        codes, levels = bands(dataset.features[name])
        sizes = np.bincount(codes[some.rows])
        tried = [k for k in np.argsort(-sizes)[:_LEVELS] if FEWEST_ROWS <= sizes[k] < len(some)]
        if tried:
            masks = 1.0 * (codes[some.rows] == np.c_[tried])
            counted = np.nan_to_num(metric.evidence(Sample(some, masks)))
            behind = np.nan_to_num(metric.sign * (overall - measure([metric], some, [masks])[0]))
            excess = behind * np.sqrt(counted) * (counted >= FEWEST_COUNTED)
            worst = tried[excess.argmax()]
            suspects.append((excess.max(), name, levels[worst], codes == worst))
            looked_at += len(tried)
    weakest, whole = [], Interval(value=overall, low=overall, high=overall)
    for excess, name, level, inside in sorted(suspects, key=lambda found: -found[0])[:_SHOWN]:
        score = intervals_of(stage.among(inside), model, [metric])[metric.name]
        if excess > 0 and score.value is not None and sureness(score, whole, looked_at) > 1:
            ends = score.model_dump(exclude={"reason"})
            weakest.append(Slice(column=name, level=level, rows=inside[said.rows].sum(), **ends))
    return Slices(metric=metric.name, overall=overall, weakest=weakest, looked_at=looked_at)
