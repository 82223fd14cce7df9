"""The metrics of time to an event. Knowing nothing is Kaplan and Meier's one curve for all rows."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from evalcore.core.predictions import SCORES, Outputs, Predictions
from evalcore.core.seam.scoring import CustomArguments, Featured, Scoring
from evalcore.core.target import Target
from evalcore.metrics.metric import Metric, by_name
from evalcore.problems.survival.kaplan_meier import LifeTable
from evalcore.problems.survival.keys import SurvivalKeys
from evalcore.problems.survival.metrics.declared import AT_TIMES, CONCORDANCE, MEAN_AUC
from evalcore.problems.survival.outcomes import risk_outputs

if TYPE_CHECKING:
    from evalcore.core.seam.scoring import Baseline
    from evalcore.spec.model import Spec

_MOST_AUCS = 50


class SurvivalScoring(Scoring):
    metrics = by_name(CONCORDANCE, *AT_TIMES)
    featured = Featured(
        ranking=("concordance",),
        on_the_page=("concordance", "concordance_uno", "integrated_brier"),
        in_the_terminal=("concordance", "integrated_brier"),
        judging_fits=("concordance",),
    )

    def metrics_for(self, spec: Spec) -> Iterator[Metric]:
        """An AUC at each of very many times is slow, so that must be asked for."""
        slow = len(SurvivalKeys.of(spec).times) > _MOST_AUCS
        for name, metric in self.metrics.items():
            if not (slow and metric is MEAN_AUC) or name in spec.named_metrics:
                yield metric

    def rankings_for(self, spec: Spec) -> tuple[str, ...]:
        """A split that tests one row has no pair."""
        return ("concordance", "integrated_brier") if spec.trains else ("concordance",)

    def baseline(self, metric: Metric, truths: Predictions | None) -> Baseline:
        return _kaplan_meier

    def row_loss(self, predictions: Predictions) -> None:
        return None  # a risk is only wrong beside another

    def custom_arguments(
        self, target: Target, needs: str, scorer: Any = None
    ) -> CustomArguments | None:
        if scorer or needs == "probabilities":
            return None
        return CustomArguments(lambda predictions: (predictions.truth, predictions.outputs[SCORES]))

    def stand_in(self, baseline: Predictions, train: Predictions) -> Outputs:
        """The user's own baseline may give risks alone."""
        return {**_kaplan_meier(train, baseline), **baseline.outputs}


def _kaplan_meier(train: Predictions, test: Predictions) -> Outputs:
    table, times = LifeTable.of(train.truth, train.weights), np.array(test.target.own.times)
    curve = np.where(times > table.steps[-1], np.nan, table.survival(times))
    return risk_outputs(np.zeros(len(test)), curve.repeat(len(test), axis=0))
