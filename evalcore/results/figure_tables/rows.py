"""Where a model goes wrong: its worst rows."""

import numpy as np

from evalcore.analysis.bands import cell_text
from evalcore.analysis.experiment import Experiment
from evalcore.core.arrays import Array
from evalcore.core.dataset import Dataset
from evalcore.core.predictions import Predictions
from evalcore.formats.details import WorstRow

_WORST = 15
_CELLS_SHOWN = 6


def own_predictions(experiment: Experiment, model: str) -> Predictions:
    """Without the baseline's answers that stood in for it, which are no mistakes of its own."""
    pooled = experiment.reported.models[model].pooled
    return pooled.take(experiment.answered(model)[pooled.rows])


def worst_rows(
    dataset: Dataset,
    predictions: Predictions,
    badness: Array | None = None,
    **shown: Array | None,
) -> list[WorstRow]:
    """Ranked by their badness over the repeats, and shown at a prediction that was wrong.

    `shown` gives each prediction its `miss` or `score`. The loss is the usual badness and miss.
    """
    if not (len(predictions) and predictions.outputs):
        return []
    rows, target = predictions.rows, dataset.target
    if (loss := target.kind.scoring.row_loss(predictions)) is None:
        return []
    badness = (loss if badness is None else badness) * predictions.relative_weights
    average = np.bincount(rows, badness) / np.maximum(np.bincount(rows), 1)
    wrong = np.flatnonzero(loss > 0)
    wrong = wrong[np.unique(rows[wrong], return_index=True)[1]]
    worst = wrong[np.argsort(-average[rows[wrong]], kind="stable")[:_WORST]]
    numbers = {"miss": loss} | shown

    examining, answers = target.kind.examining, predictions.prediction
    truths = examining.readable(target, predictions.truth[worst]).tolist()
    called = None
    if answers is not None:
        called = examining.readable(target, answers[worst]).tolist()
    features = dataset.features
    columns = {name: features[name].array for name in features.columns[:_CELLS_SHOWN]}
    return [
        WorstRow(
            row=int(dataset.rows[row]),
            id=None if dataset.roles.ids is None else str(dataset.roles.ids[row]),
            truth=_text(truths[place]),
            prediction="" if called is None else _text(called[place]),
            cells={name: cell_text(cells[row]) for name, cells in columns.items()},
            **{key: None if own is None else float(own[at]) for key, own in numbers.items()},
        )
        for place, (at, row) in enumerate(zip(worst, rows[worst], strict=True))
    ]


def _text(value: object) -> str:
    return value if isinstance(value, str) else cell_text(value)
