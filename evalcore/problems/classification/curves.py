"""ROC and precision-recall curves, and the counts for each class."""

import numpy as np

from evalcore.core.arrays import Array
from evalcore.core.predictions import Predictions
from evalcore.formats.base import Curve
from evalcore.formats.scores import ClassScores
from evalcore.metrics.sample import mean_of_defined, ratio
from evalcore.metrics.scoring import defined
from evalcore.problems.classification.metrics import labels
from evalcore.problems.classification.metrics.counts import Counts
from evalcore.problems.classification.metrics.scores import auc_by_class
from evalcore.statistics.classical import quantile, wilson
from evalcore.statistics.held_out import HeldOutSet, SplitPredictions

_MOST_SPLITS = 200


def shown_classes(predictions: Predictions) -> dict[str, int]:
    target = predictions.target
    if predictions.scores is None:
        return {}
    shown = range(len(target.classes)) if target.positive is None else [target.positive]
    return {target.classes[k]: k for k in shown if 0 < (predictions.truth == k).mean() < 1}


def roc(held_out: HeldOutSet, held: SplitPredictions, label: int) -> Curve | None:
    """Averaged over splits at each false positive rate, as the AUC is."""
    binary = held_out.dataset.target.positive is not None
    grid = np.linspace(0, 1, 201 if binary else 51)
    parts = [part for part in held.parts if 0 < (part.truth == label).sum() < len(part)]
    if not parts:
        return None
    parts = parts[:: -(-len(parts) // _MOST_SPLITS)]
    by_split = np.vstack(
        [_true_rates(part, label, np.ones((1, len(part))), grid) for part in parts]
    )
    x, y = [0.0, *grid.tolist()], [0.0, *by_split.mean(axis=0).tolist()]
    if not binary:
        return Curve(x=rounded(x), y=rounded(y))
    replicates = by_split
    if held_out.family == "rows":
        drawn = held_out.draws(200, budget=4e6)
        replicates = np.vstack([_true_rates(held.pooled, label, block, grid) for block in drawn])
    own = held.pooled.truth == label
    once, weights = held_out.once[own], held.pooled.relative_weights[own]
    positives = float((once @ weights) ** 2 / (once @ weights**2))
    band = [(0.0, 0.0)]
    for rate, column in zip(y[1:], replicates.T, strict=True):
        se, freedom = held_out.standard_error(column)
        rows = min(positives, rate * (1 - rate) / se**2) if se > 0 and 0 < rate < 1 else positives
        band.append(wilson(rate, rows, quantile(freedom if se > 0 else np.inf)))
    low, high = np.clip(band, 0, 1).T
    # The true curve never falls, so neither need its band.
    low, high = np.minimum.accumulate(low[::-1])[::-1], np.maximum.accumulate(high)
    return Curve(x=rounded(x), y=rounded(y), low=rounded(low), high=rounded(high))


def precision_recall(predictions: Predictions, label: int) -> Curve:
    hits, false = counts_by_score(predictions, label, np.ones((1, len(predictions))))
    recall, precision = hits[0] / hits[0, -1], hits[0] / (hits[0] + false[0])
    steps = 101 if predictions.target.positive is not None else 41
    grid = np.linspace(0, 1, steps)
    reached = np.minimum(np.searchsorted(recall, np.maximum(grid - 1e-12, 1e-12)), len(recall) - 1)
    return Curve(x=rounded(grid), y=rounded(precision[reached]))


def per_class(held: SplitPredictions) -> tuple[list[list[int]] | None, dict[str, ClassScores]]:
    """The confusion matrix and each class against the rest, over every held-out prediction.

    The rates are weighted, and the counts are of rows.
    """
    pooled = held.pooled
    if pooled.prediction is None or not len(pooled):
        return None, {}
    sample = Counts.whole(pooled)
    rates = {
        "precision": labels.precision,
        "recall": labels.recall,
        "f1": labels.f_score,
        "fpr": labels.fpr,
    }
    table = {name: ratio(*rate(sample))[0] for name, rate in rates.items()}
    mixed = [p for p in held.parts if p.scores is not None and p.truth.min() < p.truth.max()]
    by_split = [auc_by_class(Counts.whole(part))[0] for part in mixed]
    table["roc_auc"] = mean_of_defined(np.reshape(by_split, (len(mixed), sample.classes)).T)
    sample = Counts.whole(pooled.unweighted())
    counts = {name: getattr(sample, name)[0] for name in ("support", "tp", "fp", "fn", "tn")}
    return sample.confusion[0].astype(int).tolist(), {
        label: ClassScores.model_validate(
            {name: int(values[k]) for name, values in counts.items()}
            | {name: defined(values[k]) for name, values in table.items()}
        )
        for k, label in enumerate(pooled.target.classes)
    }


def weighted_confusion(predictions: Predictions) -> list[list[float]]:
    if not predictions.target.weight or predictions.prediction is None:
        return []
    sample = Counts.whole(predictions)
    return np.nan_to_num(ratio(sample.confusion[0], sample.support.T)).round(5).tolist()


def counts_by_score(predictions: Predictions, label: int, weights: Array) -> tuple[Array, Array]:
    """The true and the false positives at or above each distinct score, from the highest down."""
    sample = Counts(predictions, weights)
    own, every = (sample.by_rank(label, own=own) for own in (True, False))
    return own.cumsum(axis=1), (every - own).cumsum(axis=1)


def _true_rates(predictions: Predictions, label: int, weights: Array, grid: Array) -> Array:
    hits, false = counts_by_score(predictions, label, weights)
    rates = [
        np.interp(grid, np.append(0, fp / fp[-1]), np.append(0, tp / tp[-1]))
        for tp, fp in zip(hits, false, strict=True)
        if tp[-1] and fp[-1]
    ]
    return np.reshape(rates, (len(rates), len(grid)))


def rounded(shares: Array | list[float]) -> list[float]:
    return np.round(shares, 5).tolist()
