"""Mean predictions with one column set to each of a few values: its partial dependence."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from evalcore.core.arrays import Array, evenly
from evalcore.core.dataset import Dataset
from evalcore.core.disclosure import FEWEST_TO_SHOW, may_name, on_grid, round_step
from evalcore.core.predictions import WEIGHTS, Predictions
from evalcore.fitting.inputs import columns_of
from evalcore.fitting.jobs import FitJob
from evalcore.fitting.permuting import some, spans_of
from evalcore.fitting.predictor import Predictor
from evalcore.fitting.training import Training

# Each value of each column costs a prediction of the rows, so a wider table gets fewer.
_ROWS, _CELLS = (20, 200), 10_000
_ROWS_FOR_VALUES = 10_000
_FEW_NUMBERS, _MOST_LEVELS, _STEPS = 8, 12, 10


@dataclass(frozen=True, eq=False)
class Settings:
    """What a column is set to. None of it is the cell of a few rows."""

    values: list[Any]  # numbers in order, or levels
    holders: Array | None = None  # a row that holds each; None for round numbers


def settings_of(dataset: Dataset, name: str) -> Settings | None:
    """The same for every model and split. Dates and texts have none."""
    if dataset.types.get(name) not in ("numeric", "categorical"):
        return None
    rows = evenly(len(dataset), _ROWS_FOR_VALUES)
    cells = dataset.features[name].take(rows).set_axis(rows).dropna()
    counts = cells.value_counts()
    if dataset.types[name] == "numeric" and len(counts) > _FEW_NUMBERS:
        values = _round_numbers(np.sort(cells.to_numpy()))
        return Settings(values.tolist()) if len(values) > 1 else None
    common = [own for own, n in counts.head(_MOST_LEVELS).items() if may_name(n, len(counts))]
    held = cells[cells.isin(common)].drop_duplicates().sort_values()
    return Settings(held.tolist(), held.index.to_numpy()) if len(held) > 1 else None


def _round_numbers(ordered: Array) -> Array:
    """Across the middle nine tenths of the rows; or across more, if those hold one value."""
    for tail in (max(len(ordered) // 20, FEWEST_TO_SHOW), FEWEST_TO_SHOW):
        if (low := ordered[tail - 1]) < (high := ordered[-tail]):
            step = max(round_step((high - low) / _STEPS), 0 if (ordered % 1).any() else 1)
            first, last = np.ceil(low / step - 1e-9), np.floor(high / step + 1e-9)
            return on_grid(np.arange(first, last + 1) * step, step)
    return np.empty(0)


def mean_outputs(training: Training, predictor: Predictor, job: FitJob) -> dict[str, Predictions]:
    """For each column, a line for each setting, whose weight is that of all the rows averaged."""
    dataset = training.dataset
    rows = some(job.split.test, int(np.clip(_CELLS // len(dataset.types), *_ROWS)), job.seed)
    frame, weights = training.frame(rows), dataset.truths(rows).weights
    cells = _cells(training, frame, columns_of(job.model, dataset))
    if not cells:
        return {}
    if spans := spans_of(training):
        # Our preprocessing goes column by column, so all the settings are encoded at once.
        longest = max(len(own) for _, own in cells.values())
        every = frame.take(np.zeros(longest, int))
        for at, own in cells.values():
            every.isetitem(at, own.take(np.resize(np.arange(len(own)), longest)))
        matrix, encoded = training.recipe.transform(frame), training.recipe.transform(every)

    def predicted(at: int, own: Any) -> Predictions:
        row, setting = (
            np.tile(np.arange(len(rows)), len(own)),
            np.arange(len(own)).repeat(len(rows)),
        )
        if spans:
            inputs, span = matrix[row], spans[frame.columns[at]]
            inputs[:, span] = encoded[setting, span]
            return predictor.predict_inputs(inputs, len(row))
        varied = frame.take(row)
        varied.isetitem(at, pd.Series(own.take(setting), varied.index, frame.dtypes.iloc[at]))
        # A step that joins on the index would multiply rows that share a label.
        is_used = frame.index.dtype.kind == "M" or any(frame.index.names)
        return predictor.predict_frame(varied if is_used else varied.reset_index(drop=True))

    found = {}
    for name, (at, own) in cells.items():
        with suppress(Exception):  # a user's model may refuse a made-up row; its scores stand
            found[name] = _by_setting(predicted(at, own), len(own), weights)
    return found


def _cells(
    training: Training, frame: pd.DataFrame, names: Iterable[str]
) -> dict[str, tuple[int, Any]]:
    """Each column's place in the model's frame, and its settings as that frame writes them."""
    every = {(at, name): settings_of(training.dataset, name) for at, name in enumerate(names)}
    held = [own.holders for own in every.values() if own and own.holders is not None]
    holders = np.unique(np.concatenate([np.empty(0, int), *held]))
    written, cells = training.frame(holders), {}
    for (at, name), own in every.items():
        dtype = frame.dtypes.iloc[at]
        if own and own.holders is not None:
            cells[name] = at, written.iloc[np.searchsorted(holders, own.holders), at].array
        elif own and pd.api.types.is_numeric_dtype(dtype):  # and not text, such as '$5'
            cells[name] = at, pd.Series(own.values).astype(dtype).array
    return cells


def _by_setting(predictions: Predictions, count: int, weights: Array | None) -> Predictions:
    weights = np.ones(len(predictions) // count) if weights is None else weights
    means = {
        name: np.average(own.reshape(count, -1, *own.shape[1:]), 1, weights)
        for name, own in predictions.outputs.items()
        if own.dtype.kind == "f"
    }
    context = {WEIGHTS: np.full(count, weights.sum())}
    return Predictions(predictions.target, np.arange(count), np.zeros(count), means, context)
