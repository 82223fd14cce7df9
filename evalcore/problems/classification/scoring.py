"""The metrics of classes, and what knowing nothing scores on them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from evalcore.core.arrays import Array
from evalcore.core.errors import InputError
from evalcore.core.messages import Message, say
from evalcore.core.predictions import PREDICTIONS, Outputs, Predictions
from evalcore.core.seam.scoring import CustomArguments, Featured, Scoring
from evalcore.core.target import Target
from evalcore.metrics.metric import Metric, by_name
from evalcore.problems.classification.guessing import best_guess, usual_guess
from evalcore.problems.classification.in_rows import rows_at_the_top, rows_caught, rows_right
from evalcore.problems.classification.metrics.custom import to_a_function, to_a_scorer
from evalcore.problems.classification.metrics.labels import SELECTION_RATE, f_beta, label_metrics
from evalcore.problems.classification.metrics.money import Prices
from evalcore.problems.classification.metrics.ordered import ORDERED
from evalcore.problems.classification.metrics.scores import score_metrics
from evalcore.problems.classification.metrics.top import NAMES, top_metrics

if TYPE_CHECKING:
    from evalcore.core.seam.scoring import Baseline
    from evalcore.formats.result import Result
    from evalcore.spec.model import Spec

_OF_TWO = by_name(*label_metrics(binary=True), *score_metrics(binary=True))
_OF_MANY = by_name(*label_metrics(binary=False), *score_metrics(binary=False), *ORDERED)


class _ClassScoring(Scoring):
    def baseline(self, metric: Metric, truths: Predictions | None) -> Baseline:
        # Holding out rows of one class makes another the commonest in training. A baseline that
        # followed each split would then always be wrong, and noise would beat it.
        steady = best_guess(metric, truths) if truths else None

        def answer(train: Predictions, test: Predictions) -> Outputs:
            guess = steady or best_guess(metric, train)
            if steady and not metric.whole_weights:
                guess = usual_guess(train).with_prediction(steady.outputs[PREDICTIONS])
            return test.with_outputs_of(guess).outputs

        return answer

    def row_loss(self, predictions: Predictions) -> Array:
        if predictions.prediction is None:  # ranks alone: a row errs if it lies in the wrong half
            return 1.0 * (depth_in_own_class(predictions) > 0.5)
        return np.asarray(predictions.truth != predictions.prediction, float)

    def custom_arguments(self, target: Target, needs: str, scorer: Any = None) -> CustomArguments:
        return to_a_scorer(target, needs, scorer) if scorer else to_a_function(target, needs)

    def guess_proof(self, metric: Metric) -> Metric | None:
        """Random guesses beat the commonest class on recall, and a constant answer has no MCC.

        On small folds, random scores have a higher average precision than constant ones.
        """
        if metric.name in NAMES:  # there, a constant scores exactly what a random pick does
            return None
        if PREDICTIONS in metric.needs:
            return self.metrics["balanced_accuracy"]
        return None if metric.shape == "loss" or "auc" in metric.name else self.metrics["roc_auc"]

    def completed_baseline(self, logged: Predictions) -> Predictions:
        """A label ranks its class above the others."""
        if logged.scores is not None:
            return logged
        return logged.with_scores(np.eye(len(logged.target.classes))[logged.prediction])

    def stand_in(self, baseline: Predictions, train: Predictions) -> Outputs:
        """The user's own baseline may give labels alone, or ranks alone."""
        labels = baseline.prediction
        if labels is not None and baseline.probabilistic:
            return baseline.outputs
        shares = baseline.with_outputs_of(usual_guess(train))
        return (shares if labels is None else shares.with_prediction(labels)).outputs

    def plain_sentence(self, result: Result, model: str, truths: Predictions) -> Message | None:
        return rows_right(result, model, truths)


def _flagged_from(predictions: Predictions, threshold: float) -> Predictions:
    """Call a row positive when its score is at least the threshold."""
    positive = predictions.target.positive
    assert positive is not None and predictions.scores is not None
    called = predictions.scores[:, positive] >= threshold
    return predictions.with_prediction(np.where(called, positive, 1 - positive))


class BinaryScoring(_ClassScoring):
    metrics = _OF_TWO | by_name(SELECTION_RATE, *Prices(1, 1).metrics(), *top_metrics(0.1))
    featured = Featured(
        ranking=("roc_auc", "balanced_accuracy"),
        on_the_page=(*NAMES, "roc_auc", "accuracy", "precision", "recall", "average_precision"),
        in_the_terminal=(*NAMES[1:], "accuracy", "f1"),
        between_segments=("recall", "fpr", "precision", "selection_rate"),
        judging_fits=("roc_auc", "balanced_accuracy"),  # a constant can be perfect on others
        with_best_split=("accuracy", "error_rate"),
    )
    at_threshold = staticmethod(_flagged_from)

    def metrics_for(self, spec: Spec) -> Iterator[Metric]:
        yield from (_OF_TWO | by_name(f_beta(spec.beta, binary=True))).values()
        if spec.segment_columns or SELECTION_RATE.name in spec.named_metrics:
            yield SELECTION_RATE
        if prices := Prices.of(spec):
            yield from prices.metrics()
        if spec.k:
            yield from top_metrics(spec.k, spec.by)
        for name in (name for name in spec.named_metrics if name in NAMES and not spec.k):
            raise InputError(say("The metric {name} needs `k`, such as --k 10.", name=name))

    def rankings_for(self, spec: Spec) -> tuple[str, ...]:
        return (NAMES[0], *self.featured.ranking) if spec.k else self.featured.ranking

    def plain_sentence(self, result: Result, model: str, truths: Predictions) -> Message | None:
        caught = rows_at_the_top(result, model) or rows_caught(result, model, truths)
        return caught or rows_right(result, model, truths)


class MulticlassScoring(_ClassScoring):
    metrics = _OF_MANY
    featured = Featured(
        ranking=("balanced_accuracy",),
        on_the_page=("accuracy", "f1", "roc_auc", "log_loss", "balanced_accuracy"),
        in_the_terminal=("accuracy", "f1"),
        between_segments=("accuracy",),
        judging_fits=("balanced_accuracy",),
        with_best_split=("accuracy", "error_rate"),
    )

    def metrics_for(self, spec: Spec) -> Iterator[Metric]:
        yield from (_OF_MANY | by_name(f_beta(spec.beta, binary=False))).values()


def depth_in_own_class(predictions: Predictions) -> Array:
    """How far down its scores for the true class a row lies, from 0 to 1, whatever their scale."""
    import pandas as pd  # late, as --help loads the metrics

    shares = pd.DataFrame(predictions.scores).rank(ascending=False, method="max", pct=True)
    return shares.to_numpy()[np.arange(len(predictions)), predictions.truth]
