"""Where a model goes wrong: its worst rows and its weakest slices."""

from typing import Any

import numpy as np

from evalcore.analysis.bands import bands, cell_text
from evalcore.documents.details import Scatter, Slice, Slices, WorstRow
from evalcore.inference.classical import quantile, wilson
from evalcore.inference.stage import Stage
from evalcore.records import Array, Dataset, Predictions

_POINTS = 1_500
_WORST = 15
_CELLS_SHOWN = 6
_SLICE_ROWS = 30
_SLICED_COLUMNS = 100


def scatter(x: Array, y: Array) -> Scatter:
    known = np.flatnonzero(np.isfinite(x))
    kept = np.sort(np.random.default_rng(0).permutation(known)[:_POINTS])
    return Scatter(x=x[kept].tolist(), y=y[kept].tolist())


def predicted_against_actual(predictions: Predictions) -> Scatter | None:
    if predictions.target.classes or predictions.prediction is None:
        return None
    first = np.unique(predictions.rows, return_index=True)[1]
    return scatter(predictions.truth[first], predictions.prediction[first])


def worst_rows(dataset: Dataset, predictions: Predictions) -> list[WorstRow]:
    """Ranked by the miss averaged over repeats, and shown at a prediction that was wrong."""
    if predictions.prediction is None:
        return []
    classes, loss = dataset.target.classes, _losses(predictions)
    miss = None if classes else loss
    if predictions.probabilistic and predictions.scores is not None:
        miss = predictions.scores[np.arange(len(predictions)), predictions.truth]
    badness = 1 - miss if classes and miss is not None else loss
    average = np.bincount(predictions.rows, badness) / np.maximum(np.bincount(predictions.rows), 1)
    wrong = np.flatnonzero(loss > 0)
    wrong = wrong[np.unique(predictions.rows[wrong], return_index=True)[1]]
    worst = wrong[np.argsort(-average[predictions.rows[wrong]], kind="stable")[:_WORST]]

    def shown(value: Any) -> str:
        return classes[value] if classes else cell_text(value)

    return [
        WorstRow(
            row=int(dataset.rows[row]),
            id=None if dataset.ids is None else str(dataset.ids[row]),
            truth=shown(predictions.truth[at]),
            prediction=shown(predictions.prediction[at]),
            miss=None if miss is None else float(miss[at]),
            cells={
                name: cell_text(dataset.features[name].iloc[row])
                for name in dataset.features.columns[:_CELLS_SHOWN]
            },
        )
        for at, row in zip(worst, predictions.rows[worst], strict=True)
    ]


def weakest_slices(stage: Stage, predictions: Predictions) -> Slices | None:
    """For each column, the level or band whose error is most surely above the overall one."""
    if predictions.prediction is None:
        return None
    dataset = stage.dataset
    rows, row_of = np.unique(predictions.rows, return_inverse=True)
    loss = np.bincount(row_of, _losses(predictions) * stage.once)
    unit = np.empty(len(rows), int)
    unit[row_of] = stage.unit_of
    slices = []
    for name in dataset.features.columns[:_SLICED_COLUMNS]:
        codes, levels = bands(dataset.features[name].take(rows))
        sizes = np.bincount(codes, minlength=len(levels))
        means = np.bincount(codes, loss, minlength=len(levels)) / np.maximum(sizes, 1)
        excess = np.where(sizes >= _SLICE_ROWS, (means - loss.mean()) * np.sqrt(sizes), 0)
        if excess.max() > 1e-9 * loss.mean():
            inside = codes == excess.argmax()
            low, high = _interval(loss[inside], unit[inside], bool(dataset.target.classes))
            level, size, value = levels[excess.argmax()], int(inside.sum()), loss[inside].mean()
            slices.append(
                Slice(column=name, level=level, rows=size, value=value, low=low, high=high)
            )
    slices.sort(key=lambda found: -(found.low or 0))
    metric = "error_rate" if dataset.target.classes else "mae"
    return Slices(metric=metric, overall=float(loss.mean()), weakest=slices[:8])


def _losses(predictions: Predictions) -> Array:
    errors = np.abs(predictions.truth - predictions.prediction)
    return 1.0 * (errors > 0) if predictions.target.classes else errors


def _interval(loss: Array, unit: Array, share: bool) -> tuple[float | None, float | None]:
    units, mean = int(np.count_nonzero(np.bincount(unit))), float(loss.mean())
    if units < 5:
        return None, None
    se = np.sqrt((np.bincount(unit, loss - mean) ** 2).sum() * units / (units - 1)) / len(loss)
    z = quantile(units - 1)
    if not share:
        return max(0.0, mean - z * se), mean + z * se
    return wilson(mean, min(len(loss), mean * (1 - mean) / se**2) if se > 1e-12 else units, z)
