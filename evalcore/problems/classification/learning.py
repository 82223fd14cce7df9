"""Learning for classification. What needs pandas or scikit-learn is imported when it is used."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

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
from evalcore.core.target import Loss, Target
from evalcore.problems.classification import thresholds
from evalcore.problems.classification.short_names import SHORT_NAMES

if TYPE_CHECKING:
    from evalcore.fitting.predictor import Predictor
    from evalcore.metrics.metric import Metric


class MulticlassLearning(Learning):
    estimator_type = "classifier"
    blending = Blending(
        PROBABILITIES,
        lambda mean: {PREDICTIONS: mean.argmax(axis=1), PROBABILITIES: mean},
        ("log_loss", "brier"),
        say("it needs two other models that are trained here, finish, and give probabilities"),
    )

    def short_names(self, loss: Loss | None = None) -> Mapping[str, ShortName]:
        return SHORT_NAMES

    def coding(self, estimator: Any, grid: Grid, target: Target, raw: bool) -> Coding:
        from evalcore.problems.classification.label_settings import choose_coding

        return choose_coding(estimator, grid, target, raw)

    def outputs(self, predictor: Predictor, inputs: Any, count: int) -> Outputs:
        from evalcore.problems.classification.asking import class_outputs

        return class_outputs(predictor, inputs, count)

    def why_unsuited(self, name: str, estimator: Any, target: Target) -> Message | None:
        from evalcore.models.anatomy import declared_type

        if declared_type(estimator) != "regressor":
            return None
        return say(
            "Model '{name}' is a regressor, and the problem is {problem}. Choose another "
            "estimator, or set --problem.",
            name=name,
            problem=target.problem,
        )

    def as_written(self, target: Target, values: Array) -> Array:
        return self.score_labels(target)[values]

    def sklearn_type(self, target: Target) -> str | None:
        """Past releases did not sort such labels, and their models' columns must not move."""
        from evalcore.tables.columns.as_given import are_whole

        is_text = all(isinstance(label, str) for label in target.labels)
        is_sorted = target.resorted or list(target.classes) == sorted(target.classes)
        if is_text and are_whole(target.classes) and not is_sorted:
            raise TypeError(
                say(
                    "This model's labels are numbers held as text, in an order that scikit-learn "
                    "would misread. Save the model again, or score it as `fitted` in foldwise."
                )
            )
        return self.estimator_type

    def responses(self, predictions: Predictions) -> Sequence[Response]:
        if (scores := predictions.scores) is None:
            return ()
        target = predictions.target
        return [
            Response(f"p:{label}", say("Chance of '{label}'", label=label), scores[:, at])
            if predictions.probabilistic
            else Response(f"score:{label}", say("Score for '{label}'", label=label), scores[:, at])
            for at, label in enumerate(target.classes)
            if target.positive in (None, at)
        ]

    def exported(self, predictor: Predictor) -> Any:
        from evalcore.problems.classification.exporting import in_own_labels

        return in_own_labels(predictor)

    def exported_mean(
        self, blend: Predictor, members: Sequence[Any], weights: Sequence[float]
    ) -> Any:
        from evalcore.problems.classification.exporting import soft_vote

        return soft_vote(blend, members, weights)

    def score_labels(self, target: Target) -> Array:
        from evalcore.problems.classification.label_settings import label_array

        return label_array(target)

    @property
    def elsewhere(self) -> Elsewhere:
        from evalcore.problems.classification.asking import ClassifierElsewhere

        return ClassifierElsewhere()


class BinaryLearning(MulticlassLearning):
    def best_threshold(self, metric: Metric, predictions: Predictions) -> float:
        return thresholds.best_threshold(metric, predictions)
