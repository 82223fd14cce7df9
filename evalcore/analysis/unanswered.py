"""Every model answers for every row: where it has no prediction, the baseline's stands in."""

from dataclasses import replace

import numpy as np

from evalcore.inference.stage import HeldOut, Stage
from evalcore.metrics.constants import best_constant
from evalcore.metrics.registry import METRICS
from evalcore.records import BASELINE, Array, Predictions, Split


def answering_every_row(said: Predictions, stage: Stage) -> HeldOut:
    """A model that is never trained, on the splits of a stage that has its baseline."""
    if np.isin(stage.rows, said.rows).all():
        return HeldOut.of(said, stage.splits)
    baseline = stage.models[BASELINE].parts
    parts = [
        _filled(said, _in_the_form_of(said, answer, split, stage))
        for answer, split in zip(baseline, stage.splits, strict=True)
    ]
    return HeldOut(parts, Predictions.join(parts).take(np.unique(stage.rows, return_index=True)[1]))


def _in_the_form_of(
    said: Predictions, baseline: Predictions, split: Split, stage: Stage
) -> Predictions:
    """The baseline's answer, with the outputs that the model has, and on its scale."""
    prediction, scores = baseline.prediction, baseline.scores
    if said.target.classes and (prediction is None or not baseline.probabilistic):
        # The user's own baseline may give labels alone, or ranks alone.
        known = stage.dataset.outcomes(split.train if len(split.train) else split.test)
        shares = baseline.saying(best_constant(METRICS["log_loss"], known))
        prediction, scores = shares.prediction if prediction is None else prediction, shares.scores
    if said.scores is not None and not said.probabilistic:
        scores = np.tile(np.median(said.scores, axis=0), (len(baseline), 1))  # neither high nor low
    return replace(
        baseline,
        prediction=None if said.prediction is None else prediction,
        scores=None if said.scores is None else scores,
        probabilistic=said.probabilistic,
    )


def _filled(said: Predictions, fallback: Predictions) -> Predictions:
    answered = np.isin(fallback.rows, said.rows)
    own = said.of_rows(fallback.rows[answered])

    def merged(ours: Array | None, theirs: Array | None) -> Array | None:
        if ours is None or theirs is None:
            return None
        values = theirs.astype(np.result_type(ours, theirs))
        values[answered] = ours
        return values

    return replace(
        fallback,
        prediction=merged(own.prediction, fallback.prediction),
        scores=merged(own.scores, fallback.scores),
    )
