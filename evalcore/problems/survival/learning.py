"""Learning for survival. What needs pandas or scikit-learn is imported when it is used."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from copy import copy
from typing import TYPE_CHECKING, Any

from evalcore.core.arrays import Array
from evalcore.core.dataset import Dataset
from evalcore.core.messages import Message, say
from evalcore.core.predictions import BASELINE, PREDICTIONS, Outputs, Predictions
from evalcore.core.seam.learning import Coding, Elsewhere, Grid, Learning, Response, ShortName
from evalcore.core.target import Loss, Target
from evalcore.models.catalog import SPLINES, BySize
from evalcore.problems.survival.outcomes import SURVIVAL, at_times, risk_outputs, written

if TYPE_CHECKING:
    from evalcore.fitting.predictor import Predictor

_ESTIMATORS = f"{__package__}.models.estimators"
_COX, _RIDGE = f"{_ESTIMATORS}.CoxRegression", {"alpha": [0.01, 1.0, 10.0, 100.0, 1e3]}
_SHORT_NAMES = {
    BASELINE: ShortName(f"{_ESTIMATORS}.ProportionalHazards", cost=0.1),
    "cox": ShortName(_COX, grid=_RIDGE, complexity=1, default=True),
    "linear": ShortName(_COX, grid=_RIDGE, complexity=1),  # its name in the other kinds
    SPLINES: ShortName(_COX, grid=_RIDGE, complexity=3.5, cost=3),
    "boosting": BySize(
        f"{_ESTIMATORS}.CoxBoosting",
        grid={"max_leaf_nodes": [2, 4, 16], "max_iter": [25, 60, 150]},
        complexity=8,
        cost=10,
        default=True,
        below={
            2_000: {"max_iter": 40, "max_leaf_nodes": 4, "max_features": 0.3},
            10_000: {"max_iter": 60, "max_leaf_nodes": 8},
        },
    ),
}


class SurvivalLearning(Learning):
    saved_classes = {
        "follow-up": f"{__package__}.outcomes:FollowUp",
        "one hazard": f"{_ESTIMATORS}:ProportionalHazards",
        "cox regression": f"{_ESTIMATORS}:CoxRegression",
        "cox boosting": f"{_ESTIMATORS}:CoxBoosting",
    }

    def short_names(self, loss: Loss | None = None) -> Mapping[str, ShortName]:
        return _SHORT_NAMES

    def coding(self, estimator: Any, grid: Grid, target: Target, raw: bool) -> Coding:
        from evalcore.problems.survival.models.asking import EventCoding, takes_signed_times

        return EventCoding(written=False, signed=takes_signed_times(estimator))

    def outputs(self, predictor: Predictor, inputs: Any, count: int) -> Outputs:
        from evalcore.problems.survival.models.asking import answers

        return answers(predictor, inputs, count)

    def why_unsuited(self, name: str, estimator: Any, target: Target) -> Message | None:
        from evalcore.models.anatomy import declared_type
        from evalcore.problems.survival.models.asking import takes_signed_times

        is_plain = declared_type(estimator) in ("classifier", "regressor")
        if not is_plain or _of_scikit_survival(estimator) or takes_signed_times(estimator):
            return None
        return say(
            "Model '{name}' cannot learn from censored rows. Use cox, boosting, an estimator of "
            "scikit-survival, or XGBoost with the objective survival:cox.",
            name=name,
        )

    def as_written(self, target: Target, values: Array) -> Array:
        """Of the truth, the user's own splitter gets the event, to stratify by."""
        return values if values.ndim == 1 else values[:, 1].astype(int)

    def responses(self, predictions: Predictions) -> Sequence[Response]:
        """A chance has one scale in every fit, which a risk lacks."""
        own = predictions.target.own
        within = [at for at, time in enumerate(own.times) if time <= own.longest]
        if SURVIVAL not in predictions.outputs or not within:
            return [Response("prediction", say("risk"), predictions.outputs[PREDICTIONS])]
        time = written(own.times[within[-1]])
        label = say("chance of no event by {time}", time=time)
        return [Response(f"{SURVIVAL}:{time}", label, predictions.outputs[SURVIVAL][:, within[-1]])]

    def exported(self, predictor: Predictor) -> Any:
        return _without_ours(predictor.estimator)

    @property
    def elsewhere(self) -> Elsewhere:
        return _RisksElsewhere()


def _without_ours(estimator: Any) -> Any:
    if type(estimator).__module__ == _ESTIMATORS:
        return estimator.regressor_
    if steps := getattr(estimator, "steps", None):
        estimator = copy(estimator)
        estimator.steps = [*steps[:-1], (steps[-1][0], _without_ours(steps[-1][1]))]
    return estimator


def _of_scikit_survival(estimator: Any) -> bool:
    from evalcore.models.anatomy import library_of, parts_of

    return any("sksurv" in library_of(part) for part in parts_of(estimator))


class _RisksElsewhere(Elsewhere):
    def own_target(self, estimator: Any) -> Target | None:
        return Target("", "survival") if _of_scikit_survival(estimator) else None

    def from_bare_output(self, output: Array, target: Target) -> tuple[Target, Outputs]:
        return target, {PREDICTIONS: output.astype(float).reshape(len(output))}

    def in_terms_of(self, dataset: Dataset, own: Target, outputs: Outputs) -> Outputs:
        from evalcore.problems.survival.models.asking import CURVES, read_curves

        if own.classes:
            raise ValueError(
                say("it predicts classes. Log its probability of the event, and score that column.")
            )
        times, survival = dataset.target.own.times, None
        if CURVES in outputs:
            survival = read_curves(outputs[CURVES], times)
        elif SURVIVAL in outputs:
            survival = at_times(outputs[SURVIVAL], own.own.times, times)
        return risk_outputs(outputs[PREDICTIONS], survival)
