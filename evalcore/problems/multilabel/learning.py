"""Learning several labels. What needs pandas or scikit-learn is imported when it is used."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from evalcore.core.arrays import Array
from evalcore.core.messages import Message, say
from evalcore.core.predictions import PREDICTIONS, PROBABILITIES, Outputs, Predictions
from evalcore.core.seam.learning import (
    Blending,
    Coding,
    Elsewhere,
    Grid,
    Learning,
    Response,
    ShortName,
)
from evalcore.core.seam.registry import problem_named
from evalcore.core.target import Loss, Target
from evalcore.problems.multilabel.thresholds import best_thresholds

if TYPE_CHECKING:
    from evalcore.fitting.predictor import Predictor
    from evalcore.metrics.metric import Metric


class MultilabelLearning(Learning):
    estimator_type = "classifier"
    blending = Blending(
        PROBABILITIES,
        lambda mean: {PREDICTIONS: (mean >= 0.5).astype(np.int8), PROBABILITIES: mean},
        ("log_loss", "brier"),
        say("it needs two other models that are trained here, finish, and give probabilities"),
    )

    def short_names(self, loss: Loss | None = None) -> Mapping[str, ShortName]:
        return problem_named("binary").learning.short_names()

    def coding(self, estimator: Any, grid: Grid, target: Target, raw: bool) -> Coding:
        from evalcore.problems.multilabel.estimators import LabelsCoding, takes_several

        return LabelsCoding(written=takes_several(estimator))

    def outputs(self, predictor: Predictor, inputs: Any, count: int) -> Outputs:
        from evalcore.problems.multilabel.estimators import label_outputs

        return label_outputs(predictor, inputs, count)

    def why_unsuited(self, name: str, estimator: Any, target: Target) -> Message | None:
        return problem_named("binary").learning.why_unsuited(name, estimator, target)

    def as_written(self, target: Target, values: Array) -> Array:
        return values.astype(int)

    def score_labels(self, target: Target) -> Array:
        return np.array(target.classes, object)

    def sklearn_type(self, target: Target) -> str | None:
        """Of a classifier with two `classes_`, scikit-learn reads only the second column."""
        return None if len(target.classes) == 2 else self.estimator_type

    def responses(self, predictions: Predictions) -> Sequence[Response]:
        return problem_named("multiclass").learning.responses(predictions)

    def best_threshold(self, metric: Metric, predictions: Predictions) -> dict[str, float]:
        return best_thresholds(metric, predictions)

    def exported(self, predictor: Predictor) -> Any:
        from evalcore.problems.multilabel.exporting import of_all_labels

        return of_all_labels(predictor)

    def exported_mean(
        self, blend: Predictor, members: Sequence[Any], weights: Sequence[float]
    ) -> Any:
        from evalcore.problems.multilabel.exporting import weighted_mean

        return weighted_mean(blend, members, weights)

    @property
    def elsewhere(self) -> Elsewhere:
        from evalcore.problems.multilabel.estimators import LabelsElsewhere

        return LabelsElsewhere()
