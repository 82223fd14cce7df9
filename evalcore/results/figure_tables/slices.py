"""The sets of rows that a model does worse on, by more than luck."""

from dataclasses import replace

import numpy as np

from evalcore.analysis.bands import bands
from evalcore.core.messages import say
from evalcore.core.predictions import Predictions
from evalcore.formats.details import Slice, Slices
from evalcore.formats.result import Interval
from evalcore.metrics.metric import Metric
from evalcore.metrics.registry import METRICS
from evalcore.metrics.sample import Sample
from evalcore.metrics.scoring import defined, measure
from evalcore.statistics.gaps import FEWEST_COUNTED, FEWEST_ROWS, sureness
from evalcore.statistics.held_out import HeldOutSet, SplitPredictions
from evalcore.statistics.intervals import intervals_of

_COLUMNS = 100
_LEVELS = 30  # the commonest of each column
_ROWS_SCREENED = 20_000
_SHOWN = 8
# AUC within a band of any useful feature is low, as its rows are alike. Each row's own part in
# the AUC of all rows has no such bias.
_PLACEMENT = Metric("placement", say("AUC"), lambda s: s.mean(s.scores[:, 0]))


def weakest_slices(held_out: HeldOutSet, model: str, metric: Metric) -> Slices | None:
    """Each column puts up its most suspect level or band, and the worst of those are tested."""
    metric = METRICS["rmse"] if metric.name == "r2" else metric  # R² of a slice has another base
    held_out, shown_as = held_out.each_once(model), metric.name
    if metric.name == "roc_auc" and held_out.dataset.target.problem == "binary":
        if metric.lacks(predictions := held_out.models[model].pooled) or not np.ptp(
            predictions.truth
        ):
            return None
        metric, held_out = (
            _PLACEMENT,
            replace(held_out, models={model: SplitPredictions([_placed(predictions)])}),
        )
    dataset, predictions = held_out.dataset, held_out.models[model].pooled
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
    return Slices(metric=shown_as, overall=overall, weakest=weakest, looked_at=looked_at)


def _placed(predictions: Predictions) -> Predictions:
    """Its scores become the share of the other class that each row is rightly ordered against."""
    assert predictions.scores is not None
    rank = np.unique(predictions.scores[:, 1], return_inverse=True)[1]
    below = []
    for label in (0, 1):
        at = np.bincount(rank, predictions.relative_weights * (predictions.truth == label))
        below.append(((at.cumsum() - at / 2) / at.sum())[rank])
    right = np.where(predictions.truth == 1, below[0], 1 - below[1])
    return predictions.with_scores(np.column_stack([right, right]))
