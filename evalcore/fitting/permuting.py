"""Predictions with one column shuffled at a time, for permutation importance."""

from dataclasses import replace

import numpy as np

from evalcore.core.arrays import Array
from evalcore.core.predictions import Predictions, in_whole_lists
from evalcore.fitting.inputs import columns_of
from evalcore.fitting.jobs import FitJob
from evalcore.fitting.predictor import Predictor
from evalcore.fitting.results import FoldResult
from evalcore.fitting.training import Training
from evalcore.models.recipe import Recipe

# Each column costs a prediction of all the cells, so a wider table gets fewer rows.
_ROWS, _CELLS = range(200, 2_001), 100_000


def some(rows: Array, most: int, seed: int) -> Array:
    if len(rows) <= most:
        return rows
    return np.sort(np.random.default_rng(seed).choice(rows, most, replace=False))


def spans_of(training: Training) -> dict[str, slice] | None:
    """Where each column lies in the model's input, if that is a dense matrix of ours."""
    is_dense = isinstance(training.recipe, Recipe) and not training.recipe.sparse
    return training.recipe.spans() if is_dense else None


def with_permuted(
    result: FoldResult, training: Training, predictor: Predictor, job: FitJob
) -> FoldResult:
    names, generator = columns_of(job.model, training.dataset), np.random.default_rng(job.seed)
    rows = some(job.split.test, int(np.clip(_CELLS // len(names), _ROWS[0], _ROWS[-1])), job.seed)
    rows = in_whole_lists(training.dataset.context, job.split.test, rows)
    frame, known = training.frame(rows), training.dataset.truths(rows)
    spans = spans_of(training)
    matrix = None if spans is None else training.recipe.transform(frame)

    def shuffled(at: int) -> Predictions:
        order = generator.permutation(len(rows))
        if spans is None or matrix is None:
            variant = frame.copy(deep=False)
            variant.isetitem(at, frame.iloc[order, at].set_axis(frame.index))
            return predictor.predict_frame(variant)
        # Our preprocessing goes row by row, so its output can be shuffled in place of its input.
        span = spans.get(frame.columns[at], slice(0))
        intact = matrix[:, span].copy()
        matrix[:, span] = intact[order]
        predictions = predictor.predict_inputs(matrix, len(rows))
        matrix[:, span] = intact
        return predictions

    permuted = {name: known.with_outputs_of(shuffled(at)) for at, name in enumerate(names)}
    return replace(
        result, unpermuted=known.with_outputs_of(predictor.predict_frame(frame)), permuted=permuted
    )
