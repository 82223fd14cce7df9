"""How an estimator is given the truth, and how its answers are read."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline

from evalcore.core.arrays import Array, digest
from evalcore.core.messages import say
from evalcore.core.predictions import PREDICTIONS, Outputs
from evalcore.core.seam.learning import Coding
from evalcore.core.target import Target
from evalcore.fitting.predictor import Predictor, finite
from evalcore.models.anatomy import last_step
from evalcore.problems.survival.kaplan_meier import surprise
from evalcore.problems.survival.models.estimators import ProportionalHazards
from evalcore.problems.survival.outcomes import risk_outputs, split_truth

CURVES = "curves"  # a step function for each row, with its steps in `x`
_CURVES_AT_ONCE = 500  # each may have a step for every training row


@dataclass(frozen=True)
class EventCoding(Coding):
    signed: bool = False  # one number, which is negative for a censored row

    def present(self, target: Target, y: Array) -> Array:
        """What tells this fit's risks from those of a fit on other rows; and its follow-up."""
        return np.array([int(digest(y)[:12], 16), y[:, 0].max()])

    def for_fit(self, target: Target, y: Array, present: Array) -> Array:
        duration, seen = split_truth(y)
        if self.signed:  # only their order counts, and 0 has no sign
            return (1.0 + np.unique(duration, return_inverse=True)[1]) * np.where(seen, 1, -1)
        records = np.empty(len(y), [("event", bool), ("time", float)])
        records["event"], records["time"] = seen, duration
        return records

    def for_encoder(self, y: Array, present: Array) -> tuple[Array, str]:
        return surprise(y), "continuous"

    def depends_on(self, target: Target, chooses: bool) -> object:
        return target.problem, target.own


def takes_signed_times(estimator: Any) -> bool:
    """XGBoost and CatBoost do, with their Cox loss."""
    last = last_step(estimator)
    settings = last_step(getattr(last, "estimator", None) or last).get_params()
    return settings.get("objective") == "survival:cox" or settings.get("loss_function") == "Cox"


def answers(predictor: Predictor, inputs: Any, count: int) -> Outputs:
    last, inputs = _last_step(predictor, inputs)
    risk = finite(last.ask("predict", inputs)).reshape(count)
    if not getattr(last.estimator, "_predict_risk_score", True):
        risk = -risk  # so scikit-survival marks those that predict a time
    # Equal rows must tie, though the last bits of a matrix product depend on a row's place.
    digits, exponent = np.frexp(risk)
    risk = np.ldexp(np.round(digits * 2**40), exponent - 40)
    if not (own := predictor.target.own):  # fitted elsewhere: the table's times are not known yet
        return {PREDICTIONS: risk, **_curves_for_later(last, inputs)}
    fit, longest = predictor.present if len(predictor.present) else (None, own.longest)
    if (survival := _survival(last, inputs, risk, own.times)) is not None:
        survival[:, np.array(own.times) > longest] = np.nan
    return risk_outputs(risk, survival, None if fit is None else np.full(count, int(fit)))


def _last_step(predictor: Predictor, inputs: Any) -> tuple[Predictor, Any]:
    """With what it is given. A pipeline or a search does not hand on a question of survival."""
    estimator = getattr(predictor.estimator, "best_estimator_", predictor.estimator)
    if not isinstance(estimator, Pipeline):
        return replace(predictor, estimator=estimator), inputs
    for _, step in estimator.steps[:-1]:
        if hasattr(step, "transform"):
            inputs = replace(predictor, estimator=step).ask("transform", inputs)
    return _last_step(replace(predictor, estimator=estimator[-1]), inputs)


def _survival(last: Predictor, inputs: Any, risk: Array, times: Sequence[float]) -> Array | None:
    if isinstance(last.estimator, ProportionalHazards):
        return last.estimator.survival_of(risk, times)
    blocks = []
    for start in range(0, len(risk), _CURVES_AT_ONCE):
        some = getattr(inputs, "iloc", inputs)[start : start + _CURVES_AT_ONCE]
        if not (curves := _curves_for_later(last, some)):
            return None
        blocks.append(read_curves(curves[CURVES], times))
    return np.vstack(blocks) if blocks else None


def _curves_for_later(last: Predictor, inputs: Any) -> Outputs:
    try:
        return {CURVES: last.ask("predict_survival_function", inputs)}
    except (AttributeError, NotImplementedError, ValueError):
        return {}  # it has none, or none under these settings


def read_curves(curves: Array, times: Sequence[float]) -> Array:
    if not all(callable(curve) and hasattr(curve, "x") for curve in curves):
        raise ValueError(
            say("predict_survival_function must give step functions, as scikit-survival's does")
        )
    wanted = np.array(times)
    values = [np.where(wanted < f.x[0], 1, f(wanted.clip(f.x[0], f.x[-1]))) for f in curves]
    return finite(values).clip(0, 1)
