"""Any model that scores rows can rank them. What needs scikit-learn is imported when it is used."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from evalcore.core.arrays import Array
from evalcore.core.dataset import Dataset
from evalcore.core.messages import Message, say
from evalcore.core.predictions import PREDICTIONS, PROBABILITIES, SCORES, Outputs, Predictions
from evalcore.core.seam.learning import (
    Coding,
    Elsewhere,
    Grid,
    Learning,
    Response,
    ShortName,
)
from evalcore.core.seam.registry import problem_named
from evalcore.core.target import Loss, Target
from evalcore.models.catalog import blend_of_numbers

if TYPE_CHECKING:
    from evalcore.fitting.predictor import Predictor


@dataclass(frozen=True)
class GradeCoding(Coding):
    """A classifier takes the grades for classes: as written, or else numbered from 0."""

    classifies: bool = False

    def present(self, target: Target, y: Array) -> Array:
        return np.unique(y) if self.classifies else np.empty(0)

    def known(self, y: Array, present: Array) -> Array:
        return np.isin(y, present) | (not self.classifies)

    def for_fit(self, target: Target, y: Array, present: Array) -> Array:
        if not self.classifies:
            return y
        return y.astype(int) if self.written and not (y % 1).any() else np.searchsorted(present, y)

    def fitter(self, estimator: Any) -> Any:
        from evalcore.models.anatomy import last_step
        from evalcore.problems.ranking.rankers import fit_ranker, ranker_family

        return fit_ranker if ranker_family(last_step(estimator)) else None


class RankingLearning(Learning):
    estimator_type = "regressor"
    blending = blend_of_numbers("ndcg", "map", "mrr")

    def short_names(self, loss: Loss | None = None) -> Mapping[str, ShortName]:
        return problem_named("regression").learning.short_names()

    def coding(self, estimator: Any, grid: Grid, target: Target, raw: bool) -> Coding:
        from evalcore.models.anatomy import declared_type

        classifies = declared_type(estimator) == "classifier"
        return GradeCoding(written=raw or classifies, classifies=classifies)

    def why_unsuited(self, name: str, estimator: Any, target: Target) -> Message | None:
        from evalcore.models.anatomy import last_step, parts_of
        from evalcore.problems.ranking.rankers import ranker_family

        if ranker_family(last_step(estimator)) or not any(map(ranker_family, parts_of(estimator))):
            return None
        return say(
            "Model '{name}' wraps a ranker, which then cannot be given its queries. Name the "
            "ranker itself, or end a pipeline with it; to search its settings, use `grid`.",
            name=name,
        )

    def outputs(self, predictor: Predictor, inputs: Any, count: int) -> Outputs:
        """A classifier's score is the grade that it expects."""
        from evalcore.fitting.predictor import finite

        estimator, grades = predictor.estimator, predictor.present
        if len(grades) and hasattr(estimator, "predict_proba"):
            scores = finite(predictor.ask("predict_proba", inputs)) @ grades
        elif len(grades) and hasattr(estimator, "decision_function"):
            scores = _from_margins(finite(predictor.ask("decision_function", inputs)), grades)
        else:
            scores = finite(predictor.ask("predict", inputs))
        return {PREDICTIONS: scores.reshape(count)}

    def responses(self, predictions: Predictions) -> Sequence[Response]:
        return [Response("prediction", say("Ranking score"), predictions.outputs[PREDICTIONS])]

    @property
    def elsewhere(self) -> Elsewhere:
        return _RankerElsewhere()


def _from_margins(margins: Array, grades: Array) -> Array:
    if margins.ndim == 1:
        return margins
    odds = np.exp(margins - margins.max(axis=1, keepdims=True))
    return odds @ grades / odds.sum(axis=1)


class _RankerElsewhere(Elsewhere):
    def own_target(self, estimator: Any) -> Target | None:
        from evalcore.models.anatomy import last_step
        from evalcore.problems.ranking.rankers import ranker_family

        return Target("", "ranking") if ranker_family(last_step(estimator)) else None

    def from_bare_output(self, output: Array, target: Target) -> tuple[Target, Outputs]:
        """Scores; or the chance of each grade, from 0 up."""
        scores = output.astype(float)
        return target, {
            PREDICTIONS: scores @ np.arange(scores.shape[1]) if scores.ndim > 1 else scores
        }

    def in_terms_of(self, dataset: Dataset, own: Target, outputs: Outputs) -> Outputs:
        from evalcore.problems.ranking.grades import grade_of

        if not own.classes:
            return {PREDICTIONS: outputs[PREDICTIONS]}
        if np.isnan(grades := np.array([*map(grade_of, own.classes)])).any():
            raise ValueError(say("it predicts classes that are not grades"))
        if PROBABILITIES in outputs:
            return {PREDICTIONS: outputs[PROBABILITIES] @ grades}
        if SCORES in outputs:
            return {PREDICTIONS: _from_margins(outputs[SCORES], grades)}
        return {PREDICTIONS: grades[outputs[PREDICTIONS]]}
