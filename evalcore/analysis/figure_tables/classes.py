"""ROC, precision-recall, calibration and threshold tables, and the counts for each class."""

import numpy as np

from evalcore.documents.details import Curve, ThresholdTable
from evalcore.documents.result import ClassScores
from evalcore.inference.classical import quantile, wilson
from evalcore.inference.stage import HeldOut, Stage
from evalcore.metrics import labels
from evalcore.metrics.sample import Sample, mean_of_defined, ratio
from evalcore.metrics.scores import auc_by_class
from evalcore.metrics.scoring import defined
from evalcore.records import Array, Predictions

_MOST_SPLITS = 200


def shown_classes(predictions: Predictions) -> dict[str, int]:
    target = predictions.target
    if predictions.scores is None:
        return {}
    shown = range(len(target.classes)) if target.positive is None else [target.positive]
    return {target.classes[k]: k for k in shown if 0 < (predictions.truth == k).mean() < 1}


def roc(stage: Stage, held: HeldOut, label: int) -> Curve | None:
    """Averaged over splits at each false positive rate, as the AUC is."""
    binary = stage.dataset.target.problem == "binary"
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
        return Curve(x=_short(x), y=_short(y))
    replicates = by_split
    if stage.family == "rows":
        drawn = stage.draws(200, budget=4e6)
        replicates = np.vstack([_true_rates(held.pooled, label, block, grid) for block in drawn])
    positives = float(stage.once[held.pooled.truth == label].sum())
    band = [(0.0, 0.0)]
    for rate, column in zip(y[1:], replicates.T, strict=True):
        se, freedom = stage.standard_error(column)
        rows = min(positives, rate * (1 - rate) / se**2) if se > 0 and 0 < rate < 1 else positives
        band.append(wilson(rate, rows, quantile(freedom if se > 0 else np.inf)))
    low, high = np.clip(band, 0, 1).T
    # The true curve never falls, so neither need its band.
    low, high = np.minimum.accumulate(low[::-1])[::-1], np.maximum.accumulate(high)
    return Curve(x=_short(x), y=_short(y), low=_short(low), high=_short(high))


def precision_recall(predictions: Predictions, label: int) -> Curve:
    hits, false = _counts(predictions, label, np.ones((1, len(predictions))))
    recall, precision = hits[0] / hits[0, -1], hits[0] / (hits[0] + false[0])
    steps = 101 if predictions.target.problem == "binary" else 41
    grid = np.linspace(0, 1, steps)
    reached = np.minimum(np.searchsorted(recall, np.maximum(grid - 1e-12, 1e-12)), len(recall) - 1)
    return Curve(x=_short(grid), y=_short(precision[reached]))


def thresholds(predictions: Predictions) -> ThresholdTable | None:
    positive = predictions.target.positive
    if positive is None or not shown_classes(predictions):
        return None
    hits, false = _counts(predictions, positive, np.ones((1, len(predictions))))
    cuts = np.unique(Sample.whole(predictions).scores[:, positive])[::-1]
    lowest, highest = (0, 1) if predictions.probabilistic else (cuts[-1], cuts[0])
    grid = np.linspace(lowest, highest, 101)
    called = np.searchsorted(-cuts, -grid, "right")
    tp, fp = np.append(0, hits[0])[called], np.append(0, false[0])[called]
    positives, negatives = hits[0, -1], false[0, -1]
    return ThresholdTable(
        threshold=grid.tolist(),
        precision=[defined(value) for value in ratio(tp, tp + fp).round(5)],
        recall=_short(tp / positives),
        f1=_short(2 * tp / (tp + fp + positives)),
        fpr=_short(fp / negatives),
    )


def calibration_bins(stage: Stage, predictions: Predictions) -> tuple[Array, Array, Array]:
    """The mean probability, the observed share and the rows in each bin."""
    assert predictions.scores is not None
    positive = predictions.target.positive
    said = predictions.scores.max(axis=1) if positive is None else predictions.scores[:, positive]
    happened = predictions.truth == (
        predictions.scores.argmax(axis=1) if positive is None else positive
    )
    bins = int(np.clip(stage.once.sum() // 20, 3, 10))
    bin_of = np.minimum((said * bins).astype(int), bins - 1)
    rows, expected, observed = (np.bincount(bin_of, stage.once * v) for v in (1, said, happened))
    kept = rows > 0
    return expected[kept] / rows[kept], observed[kept] / rows[kept], rows[kept]


def calibration(stage: Stage, predictions: Predictions) -> Curve | None:
    if not predictions.probabilistic:
        return None
    expected, observed, rows = calibration_bins(stage, predictions)
    band = [wilson(share, n, quantile(np.inf)) for share, n in zip(observed, rows, strict=True)]
    low, high = np.clip(band, 0, 1).T
    return Curve(x=_short(expected), y=_short(observed), low=_short(low), high=_short(high))


def per_class(held: HeldOut) -> tuple[list[list[int]] | None, dict[str, ClassScores]]:
    """The confusion matrix and each class against the rest, over every held-out prediction."""
    pooled = held.pooled
    if not pooled.target.classes or pooled.prediction is None or not len(pooled):
        return None, {}
    sample = Sample.whole(pooled)
    rates = {
        "precision": labels.precision,
        "recall": labels.recall,
        "f1": labels.f_score,
        "fpr": labels.fpr,
    }
    table = {name: ratio(*rate(sample))[0] for name, rate in rates.items()}
    mixed = [p for p in held.parts if p.scores is not None and p.truth.min() < p.truth.max()]
    by_split = [auc_by_class(Sample.whole(part))[0] for part in mixed]
    table["roc_auc"] = mean_of_defined(np.reshape(by_split, (len(mixed), sample.classes)).T)
    counts = {name: getattr(sample, name)[0] for name in ("support", "tp", "fp", "fn", "tn")}
    return sample.confusion[0].astype(int).tolist(), {
        label: ClassScores.model_validate(
            {name: int(values[k]) for name, values in counts.items()}
            | {name: defined(values[k]) for name, values in table.items()}
        )
        for k, label in enumerate(pooled.target.classes)
    }


def _counts(predictions: Predictions, label: int, weights: Array) -> tuple[Array, Array]:
    """The true and the false positives at or above each distinct score, from the highest down."""
    sample = Sample(predictions, weights)
    own, every = (sample.by_rank(label, own=own) for own in (True, False))
    return own.cumsum(axis=1), (every - own).cumsum(axis=1)


def _true_rates(predictions: Predictions, label: int, weights: Array, grid: Array) -> Array:
    hits, false = _counts(predictions, label, weights)
    rates = [
        np.interp(grid, np.append(0, fp / fp[-1]), np.append(0, tp / tp[-1]))
        for tp, fp in zip(hits, false, strict=True)
        if tp[-1] and fp[-1]
    ]
    return np.reshape(rates, (len(rates), len(grid)))


def _short(shares: Array | list[float]) -> list[float]:
    return np.round(shares, 5).tolist()
