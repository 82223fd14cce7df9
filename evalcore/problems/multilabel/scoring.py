"""The metrics of several labels, and what knowing nothing scores on them."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from evalcore.core.arrays import Array, evenly
from evalcore.core.messages import Message, say
from evalcore.core.predictions import PREDICTIONS, Outputs, Predictions, outputs_of
from evalcore.core.seam.scoring import CustomArguments, Featured, Scoring
from evalcore.core.target import Target
from evalcore.core.wording import percent
from evalcore.metrics.constants import merits
from evalcore.metrics.metric import Metric
from evalcore.problems.multilabel.metrics import METRICS, wrongly_ordered
from evalcore.problems.multilabel.sums import Sums
from evalcore.problems.multilabel.thresholds import flagged_from

if TYPE_CHECKING:
    from evalcore.core.seam.scoring import Baseline
    from evalcore.formats.result import Result

_SETS_TRIED = 20


class MultilabelScoring(Scoring):
    metrics = METRICS
    featured = Featured(
        ranking=("roc_auc", "balanced_accuracy"),
        on_the_page=("roc_auc", "f1", "f1_micro", "hamming_loss", "subset_accuracy"),
        in_the_terminal=("f1", "f1_micro"),
        between_segments=("hamming_loss",),
        judging_fits=("roc_auc", "balanced_accuracy"),
        with_best_split=("hamming_loss", "subset_accuracy"),
    )
    at_threshold = staticmethod(flagged_from)

    def baseline(self, metric: Metric, truths: Predictions | None) -> Baseline:
        # An answer that followed each split would lean against its test rows, and be easy to beat.
        steady = _best_set(metric, truths) if truths else None

        def answer(train: Predictions, test: Predictions) -> Outputs:
            labels = _best_set(metric, train) if steady is None else steady
            return test.with_outputs_of(_shares(train).with_prediction(labels[None])).outputs

        return answer

    def row_loss(self, predictions: Predictions) -> Array:
        """The labels that it gets wrong; or with scores alone, the share of misordered pairs."""
        if predictions.prediction is None:
            return wrongly_ordered(Sums.whole(predictions))
        return (predictions.truth != predictions.prediction).sum(axis=1).astype(float)

    def custom_arguments(self, target: Target, needs: str, scorer: Any = None) -> CustomArguments:
        return CustomArguments(partial(_arguments, needs))

    def guess_proof(self, metric: Metric) -> Metric | None:
        """Random answers beat a constant on recall, and random scores on average precision."""
        if PREDICTIONS in metric.needs:
            return METRICS["balanced_accuracy"]
        return None if metric.name in ("roc_auc", "log_loss", "brier") else METRICS["roc_auc"]

    def completed_baseline(self, logged: Predictions) -> Predictions:
        if logged.scores is not None:
            return logged
        return logged.with_scores(np.asarray(logged.prediction, float))

    def stand_in(self, baseline: Predictions, train: Predictions) -> Outputs:
        """The user's own baseline may give labels alone, or ranks alone."""
        labels = baseline.prediction
        if labels is not None and baseline.probabilistic:
            return baseline.outputs
        shares = baseline.with_outputs_of(_shares(train))
        return (shares if labels is None else shares.with_prediction(labels)).outputs

    def plain_sentence(self, result: Result, model: str, truths: Predictions) -> Message | None:
        scores = result.models[model].metrics
        found, right = scores["recall_micro"].value, scores["precision_micro"].value
        if found is None or right is None:
            return None
        shares = {"found": percent(found), "right": percent(right)}
        if weight := result.data.weight:
            return say(
                "In testing, weighted by '{weight}', it found {found} of the true labels, and "
                "{right} of the labels that it gave were right.",
                weight=weight,
                **shares,
            )
        return say(
            "In testing it found {found} of the true labels, and {right} of the labels that it "
            "gave were right.",
            **shares,
        )


def _arguments(needs: str, predictions: Predictions) -> tuple[Array, Array]:
    """Both are rows x labels."""
    if needs == PREDICTIONS:
        return predictions.truth.astype(int), np.asarray(predictions.prediction, int)
    return predictions.truth.astype(int), np.asarray(predictions.scores)


def _shares(known: Predictions) -> Predictions:
    """One row's worth: each label's share as its probability, and those that most rows have."""
    shares = np.average(known.truth, axis=0, weights=known.relative_weights)[None]
    outputs = outputs_of((shares > 0.5).astype(np.int8), shares, probabilistic=True)
    return replace(known.first(), outputs=outputs)


def _best_set(metric: Metric, known: Predictions) -> Array:
    """The labels to give every row: some of the commonest, or one of the commonest sets."""
    usual = _shares(known)
    sets = [usual.outputs[PREDICTIONS][0]]
    if PREDICTIONS not in metric.needs:
        return sets[0]
    place = np.argsort(np.argsort(-np.asarray(usual.scores)[0], kind="stable"))
    sizes = np.union1d(np.arange(_SETS_TRIED), evenly(len(place) + 1, _SETS_TRIED))
    sets += [(place < size).astype(np.int8) for size in sizes[sizes <= len(place)]]
    seen, which = np.unique(known.truth, axis=0, return_inverse=True)
    sets += [*seen[np.argsort(-np.bincount(which.ravel(), known.relative_weights))[:3]]]
    scores = merits(metric, [usual.with_prediction(own[None]) for own in sets], known)
    # Recall is perfect for "all of them". No model could beat that, and none need to.
    return sets[0 if scores.max() == metric.sign * metric.perfect else scores.argmax()]
