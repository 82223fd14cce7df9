"""The sets of rows that a model does worse on, by more than luck."""

from dataclasses import replace

import numpy as np

from evalcore.analysis.bands import bands
from evalcore.documents.details import Slice, Slices
from evalcore.documents.result import Interval
from evalcore.inference.gaps import FEWEST_COUNTED, FEWEST_ROWS, sureness
from evalcore.inference.intervals import intervals_of
from evalcore.inference.stage import HeldOut, Stage
from evalcore.metrics.metric import BINARY, Metric
from evalcore.metrics.registry import METRICS
from evalcore.metrics.sample import Sample
from evalcore.metrics.scoring import defined, measure
from evalcore.records import Predictions

_COLUMNS = 100
_LEVELS = 30  # the commonest of each column
_ROWS_SCREENED = 20_000
_SHOWN = 8
# AUC within a band of any useful feature is low, as its rows are alike. Each row's own part in
# the AUC of all rows has no such bias.
_PLACEMENT = Metric("placement", "AUC", lambda s: s.mean(s.scores[:, 0]), BINARY)


def weakest_slices(stage: Stage, model: str, metric: Metric) -> Slices | None:
    """Each column puts up its most suspect level or band, and the worst of those are tested."""
    metric = METRICS["rmse"] if metric.name == "r2" else metric  # R² of a slice has another base
    stage, shown_as = stage.each_once(model), metric.name
    if metric.name == "roc_auc" and stage.dataset.target.problem == "binary":
        if metric.lacks(said := stage.models[model].pooled) or not np.ptp(said.truth):
            return None
        metric, stage = _PLACEMENT, replace(stage, models={model: HeldOut([_placed(said)])})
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
    return Slices(metric=shown_as, overall=overall, weakest=weakest, looked_at=looked_at)


def _placed(said: Predictions) -> Predictions:
    """Its scores become the share of the other class that each row is rightly ordered against."""
    assert said.scores is not None
    rank = np.unique(said.scores[:, 1], return_inverse=True)[1]
    below = []
    for label in (0, 1):
        at = np.bincount(rank, said.relative_weights * (said.truth == label))
        below.append(((at.cumsum() - at / 2) / at.sum())[rank])
    right = np.where(said.truth == 1, below[0], 1 - below[1])
    return replace(said, scores=np.column_stack([right, right]))
