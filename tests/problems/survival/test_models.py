"""Cox regression against R's, and what the boosted model adds."""

import numpy as np
import pandas as pd
import pytest

from evalcore.core.target import Target
from evalcore.fitting.predictor import Predictor
from evalcore.problems.survival.models.asking import answers
from evalcore.problems.survival.models.estimators import CoxBoosting, CoxRegression


def records(duration, seen):
    return np.rec.fromarrays([np.asarray(seen, bool), duration], names="event,time")


def test_cox_regression_gives_the_risks_of_r(shared):
    raw, fitted = (pd.read_csv(shared / "kinds" / f"survival_veteran{n}.csv") for n in ("_raw", ""))
    x = raw[["karno", "age", "trt"]]
    risk = CoxRegression(alpha=0).fit(x, records(raw.time, raw.status)).predict(x)
    np.testing.assert_allclose(risk, fitted.risk_fit4 - fitted.risk_fit4.mean(), atol=1e-5)


def test_a_weight_of_two_is_two_rows():
    random = np.random.default_rng(0)
    x, weights = random.normal(size=(400, 2)), 1 + np.arange(400) % 2
    y = records(random.exponential(np.exp(-x[:, 0] * weights)), random.random(400) < 0.7)
    twice = np.repeat(np.arange(400), weights)
    weighted, repeated = (
        CoxRegression(0).fit(x, y, weights),
        CoxRegression(0).fit(x[twice], y[twice]),
    )
    # Not exactly, as Efron takes two copies for a tie.
    np.testing.assert_allclose(weighted.regressor_.coef_, repeated.regressor_.coef_, atol=0.02)


@pytest.mark.parametrize(
    ("model", "shape"),
    [(CoxRegression(), lambda x: x), (CoxBoosting(max_iter=30, max_leaf_nodes=4), np.abs)],
)
def test_its_chances_are_near_the_true_ones(model, shape):
    random = np.random.default_rng(1)
    x = random.uniform(-2, 2, (2_000, 1))
    hazard = np.exp(shape(x[:, 0])) / 3
    due, left = random.exponential(1 / hazard), random.exponential(2, len(x))
    model.fit(x, records(np.minimum(due, left), due <= left))
    chances = model.survival_of(model.predict(x), [0.5, 1])
    assert np.abs(chances - np.exp(-np.outer(hazard, [0.5, 1]))).mean() < 0.04


def test_a_model_that_keeps_no_curves_still_gives_its_risks():
    class Thrifty:  # as scikit-survival's forest is, with low_memory
        def predict(self, x):
            return x[:, 0]

        def predict_survival_function(self, x):
            raise NotImplementedError

    predictor = Predictor(Target("", "survival"), None, Thrifty(), np.empty(0))
    assert answers(predictor, np.eye(2), 2)["predictions"].tolist() == [1, 0]
