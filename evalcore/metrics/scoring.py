"""Predictions from many splits become one value for each metric."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from evalcore.core.arrays import Array
from evalcore.core.predictions import Predictions
from evalcore.metrics.metric import Metric
from evalcore.metrics.sample import Sample, mean_of_defined

_CELLS_AT_ONCE = 2_000_000
_CELLS_IN_CACHE, _FEW = 250_000, 16  # blocks that fit the processor's cache take a third less time


def measure(
    metrics: Sequence[Metric], predictions: Predictions, draws: Iterable[Array] | None = None
) -> Array:
    """metrics x weightings, NaN where undefined. `draws` comes in blocks, to bound memory."""
    blocks = []
    for block in draws if draws is not None else [np.ones((1, len(predictions)))]:
        sample, blank = Sample(predictions, block), np.full(len(block), np.nan)
        values = [
            blank if metric.lacks(predictions) else np.clip(metric.compute(sample), *metric.bounds)
            for metric in metrics
        ]
        blocks.append(np.reshape(values, (len(metrics), len(block))))
    return np.concatenate(blocks, axis=1)


def in_blocks(weightings: int, width: int) -> Iterator[Array]:
    """The numbers 0 to `weightings` - 1, as many at a time as fit in memory."""
    width = max(width, 1)
    step = min(max(1, _CELLS_AT_ONCE // width), _FEW * max(1, _CELLS_IN_CACHE // width // _FEW))
    for start in range(0, weightings, step):
        yield np.arange(start, min(start + step, weightings))


def by_split(metrics: Sequence[Metric], parts: Sequence[Predictions]) -> Array:
    """metrics x splits."""
    values = np.full((len(metrics), len(parts)), np.nan)
    only_ranks = all(metric.shape == "rank" for metric in metrics)
    for index, part in enumerate(parts):
        # Thousands of one-row splits would otherwise cost more to score than to fit.
        if not (only_ranks and part.truth.min() == part.truth.max()):
            values[:, index] = measure(metrics, part)[:, 0]
    return values


@dataclass(frozen=True, eq=False)
class Scored:
    """One entry, or one row, for each metric."""

    values: Array
    splits: Array  # what each split contributes; their spread is the value's uncertainty
    used: Array  # the splits or repeats in which the metric is defined ...
    of: Array  # ... out of this many


def score_splits(
    metrics: Sequence[Metric],
    parts: Sequence[Predictions],
    repeats: Sequence[int] | None = None,
    *,
    spread: bool = False,
) -> Scored:
    """Pool the rows of each repeat, then average the repeats. Rank metrics average the splits."""
    repeat_of = np.zeros(len(parts), int) if repeats is None else np.asarray(repeats)
    is_rank = np.array([metric.shape == "rank" for metric in metrics])
    pooled = [metric for metric in metrics if metric.shape != "rank"]
    splits = np.full((len(metrics), len(parts)), np.nan)
    splits[is_rank] = by_split([metric for metric in metrics if metric.shape == "rank"], parts)
    totals = []
    for repeat in np.unique(repeat_of):
        members = np.flatnonzero(repeat_of == repeat).tolist()
        own = [parts[index] for index in members]
        totals.append(measure(pooled, Predictions.join(own)))
        if spread:
            splits[np.ix_(~is_rank, repeat_of == repeat)] = _pseudo_values(pooled, own, totals[-1])
    values, used = np.empty(len(metrics)), np.empty(len(metrics), int)
    for which, table in ((is_rank, splits[is_rank]), (~is_rank, np.hstack(totals))):
        values[which], used[which] = mean_of_defined(table), np.isfinite(table).sum(axis=1)
    return Scored(values, splits, used, np.where(is_rank, len(parts), len(totals)))


def score_one(metric: Metric, parts: Sequence[Predictions]) -> float | None:
    return defined(score_splits([metric], parts).values[0]) if parts else None


def defined(value: float | None) -> float | None:
    return float(value) if value is not None and np.isfinite(value) else None


def _pseudo_values(metrics: Sequence[Metric], parts: Sequence[Predictions], whole: Array) -> Array:
    """Each fold's jackknife pseudo-value.

    For a mean over equal folds this is the fold's own score. Unlike that score, it is defined
    for F1 or R² on a fold too small to have one.
    """
    folds = len(parts)
    if folds == 1:
        return whole
    fold_of = np.repeat(np.arange(folds), [len(part) for part in parts])
    leave_out = (1.0 * (fold_of != block[:, None]) for block in in_blocks(folds, len(fold_of)))
    without = measure(metrics, Predictions.join(parts), leave_out)
    whole = np.where(np.isinf(whole), np.nan, whole)  # NumPy warns of inf - inf
    return folds * whole - (folds - 1) * without
