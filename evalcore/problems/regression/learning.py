"""Learning for regression. What needs pandas or scikit-learn is imported when it is used."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from evalcore.core.arrays import Array
from evalcore.core.dataset import Dataset
from evalcore.core.messages import Message, say
from evalcore.core.predictions import PREDICTIONS, Outputs, Predictions
from evalcore.core.seam.learning import (
    Coding,
    Elsewhere,
    Grid,
    Learning,
    Response,
    ShortName,
)
from evalcore.core.target import Loss, Target
from evalcore.models.catalog import blend_of_numbers
from evalcore.problems.regression.short_names import regressors

if TYPE_CHECKING:
    import pandas as pd

    from evalcore.fitting.predictor import Predictor

_DEVIANCES = ("poisson_deviance", "gamma_deviance", "tweedie_deviance")


class RegressionLearning(Learning):
    estimator_type = "regressor"
    blending = blend_of_numbers("rmse", "mae", "mape", "rmsle", "pinball", *_DEVIANCES)

    def short_names(self, loss: Loss | None = None) -> Mapping[str, ShortName]:
        return regressors(loss)

    def coding(self, estimator: Any, grid: Grid, target: Target, raw: bool) -> Coding:
        return Coding(written=raw)

    def outputs(self, predictor: Predictor, inputs: Any, count: int) -> Outputs:
        from evalcore.fitting.predictor import finite

        return {PREDICTIONS: finite(predictor.ask("predict", inputs)).reshape(count)}

    def why_unsuited(self, name: str, estimator: Any, target: Target) -> Message | None:
        from evalcore.models.anatomy import declared_type

        if declared_type(estimator) != "classifier":
            return None
        return say(
            "Model '{name}' is a classifier, and the problem is regression. Choose another "
            "estimator, or set --problem.",
            name=name,
        )

    def responses(self, predictions: Predictions) -> Sequence[Response]:
        label = say("Predicted {target}", target=predictions.target.name)
        return [Response("prediction", label, predictions.outputs[PREDICTIONS])]

    def figure_rows(self, dataset: Dataset) -> pd.DataFrame | None:
        """A grid over the only feature, for the curve that each model fitted."""
        import pandas as pd

        if list(dataset.types.values()) != ["numeric"]:
            return None
        [feature] = dataset.types
        column = dataset.features[feature]
        return pd.DataFrame({feature: np.linspace(column.min(), column.max(), 200)})

    @property
    def elsewhere(self) -> Elsewhere:
        return _RegressorElsewhere()


class _RegressorElsewhere(Elsewhere):
    def own_target(self, estimator: Any) -> Target | None:
        from evalcore.models.anatomy import declared_type

        return Target("", "regression") if declared_type(estimator) == "regressor" else None

    def from_bare_output(self, output: Array, target: Target) -> tuple[Target, Outputs]:
        return target, {PREDICTIONS: output.astype(float).reshape(len(output))}

    def in_terms_of(self, dataset: Dataset, own: Target, outputs: Outputs) -> Outputs:
        if own.classes:
            raise ValueError(say("it predicts classes, unlike the target"))
        # Intervals for another share of the rows would be judged by the wrong aim.
        alike = own.coverage == dataset.target.coverage
        return outputs if alike else {PREDICTIONS: outputs[PREDICTIONS]}
