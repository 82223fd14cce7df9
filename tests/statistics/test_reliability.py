import numpy as np
import pandas as pd
import pytest
from scipy import special
from sklearn.linear_model import LogisticRegression

import evalcore
from tests import samples


def risks(slope=1.0, shift=0.0, centre=-1.0, rows=4000):
    rng = np.random.default_rng(0)
    odds = rng.normal(centre, 1.3, rows)
    y = rng.random(rows) < special.expit(slope * odds + shift)
    return pd.DataFrame({"y": 1 * y, "p": special.expit(odds), "w": rng.lognormal(size=rows)})


def score(frame, **keys):
    return evalcore.score(frame, truth="y", scores=["p"], **keys)


@pytest.mark.parametrize("weight", [None, "w"])
def test_it_agrees_with_a_logistic_refit(weight):
    frame = risks(0.63, -0.2)
    weights = frame.w if weight else np.ones(len(frame))
    refit = LogisticRegression(C=1e12, tol=1e-10).fit(special.logit(frame[["p"]]), frame.y, weights)
    found = score(frame, weight=weight).result.models["p"].calibration
    assert found.slope.value == pytest.approx(refit.coef_[0, 0], abs=1e-4)
    assert found.intercept.value == pytest.approx(refit.intercept_[0], abs=1e-4)
    ratio = (weights @ frame.y) / (weights @ frame.p)
    assert found.observed_over_expected.value == pytest.approx(ratio)
    assert 0 < found.slope.low < found.slope.value < found.slope.high < 1


def test_the_slopes_interval_is_the_textbook_one_where_the_model_is_right():
    frame = risks()
    x = np.column_stack([np.ones(len(frame)), special.logit(frame.p)])
    se = np.sqrt(np.linalg.inv((x.T * (frame.p * (1 - frame.p)).to_numpy()) @ x)[1, 1])
    slope = score(frame).result.models["p"].calibration.slope
    assert slope.high - slope.low == pytest.approx(2 * 1.96 * se, rel=0.06)


def test_the_curve_follows_the_truth():
    curve = score(risks(0.63, -0.2)).details.models["p"].calibration
    truth = special.expit(0.63 * special.logit(curve.x) - 0.2)
    assert curve.y == pytest.approx(truth, abs=0.06) and (np.diff(curve.y) > 0).all()


@pytest.mark.parametrize(
    ("keys", "told"),
    [
        ({}, None),
        ({"centre": -5.5, "rows": 20_000}, None),
        ({"slope": 0.63, "shift": -0.3}, "too extreme"),
        ({"centre": -5.5, "shift": -0.7, "rows": 20_000}, "add up to"),
    ],
)
def test_poor_calibration_is_raised_for_rare_events_too(keys, told):
    finding = samples.findings(score(risks(**keys))).get("poor_calibration")
    assert told in finding.message if told else finding is None


def test_scores_that_part_the_rows_have_no_slope_and_say_why():
    frame = pd.DataFrame({"y": [0, 1] * 20, "p": [0.2, 0.9] * 20})
    slope = score(frame).result.models["p"].calibration.slope
    assert slope.value is None and "without a mistake" in slope.reason
