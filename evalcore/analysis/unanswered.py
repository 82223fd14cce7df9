"""Every model answers for every row: where it has no prediction, the baseline's stands in."""

from dataclasses import replace

import numpy as np

from evalcore.core.predictions import BASELINE, SCORES, Predictions
from evalcore.core.splits import Split
from evalcore.statistics.held_out import HeldOutSet, SplitPredictions


def answering_every_row(predictions: Predictions, held_out: HeldOutSet) -> SplitPredictions:
    """A model that is never trained, on the splits of a held-out set that has its baseline."""
    if np.isin(held_out.rows, predictions.rows).all():
        return SplitPredictions.of(predictions, held_out.splits)
    baseline = held_out.models[BASELINE].parts
    parts = [
        _filled(predictions, _in_the_form_of(predictions, answer, split, held_out))
        for answer, split in zip(baseline, held_out.splits, strict=True)
    ]
    return SplitPredictions(
        parts, Predictions.join(parts).take(np.unique(held_out.rows, return_index=True)[1])
    )


def _in_the_form_of(
    predictions: Predictions, baseline: Predictions, split: Split, held_out: HeldOutSet
) -> Predictions:
    """The baseline's answer, with the outputs that the model has, and on its scale."""
    train = held_out.dataset.truths(split.train if len(split.train) else split.test)
    outputs = dict(predictions.target.kind.scoring.stand_in(baseline, train))
    if SCORES in predictions.outputs:
        middling = np.median(predictions.outputs[SCORES], axis=0, keepdims=True)
        outputs[SCORES] = middling.repeat(len(baseline), axis=0)
    return replace(baseline, outputs={n: outputs[n] for n in predictions.outputs if n in outputs})


def _filled(predictions: Predictions, fallback: Predictions) -> Predictions:
    answered = np.isin(fallback.rows, predictions.rows)
    own = predictions.of_rows(fallback.rows[answered])

    outputs = {}
    for name, theirs in fallback.outputs.items():
        outputs[name] = theirs.astype(np.result_type(own.outputs[name], theirs))
        outputs[name][answered] = own.outputs[name]
    return replace(fallback, outputs=outputs)
