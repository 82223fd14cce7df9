"""The metrics against published figures, and against their definitions worked pair by pair."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evalcore.core.predictions import Predictions
from evalcore.core.target import Target
from evalcore.metrics.scoring import measure
from evalcore.problems.survival.metrics.declared import (
    AT_TIMES,
    CONCORDANCE,
    INTEGRATED_BRIER,
    UNO,
)
from evalcore.problems.survival.outcomes import FollowUp, risk_outputs


@pytest.fixture(scope="module")
def figures(shared):
    return json.loads((shared / "kinds" / "figures.json").read_text("utf-8"))["tables"]


def test_the_vignette_of_r_with_its_standard_errors(run, shared, figures):
    printed, peers = (figures["survival_veteran"][key] for key in ("published", "peers"))
    models = {name: {"column": f"risk_{name}"} for name in printed["order"]}
    table = shared / "kinds" / "survival_veteran.csv"
    result = run(table, target="time", event="event", times=365, models=models).result
    scores = [result.models[name].metrics for name in models]
    assert [round(own["concordance"].value, 4) for own in scores] == printed["harrell"]
    assert [round(own["concordance"].se, 4) for own in scores] == printed["se"]
    unos = [peers["scikit_survival"][name]["uno"] for name in models]
    assert [own["concordance_uno"].value for own in scores] == pytest.approx(unos)
    [pair] = [own for own in result.comparisons if (own.a, own.b) == ("fit5", "fit4")]
    difference = peers["own_harrell_difference"]
    assert (pair.difference, pair.se) == pytest.approx((difference["value"], difference["se"]))


def test_the_figures_of_scikit_survival(run, shared, figures):
    peers = figures["survival_gbsg2"]["peers"]
    models = {n: {"column": f"risk_{n}", "survival": f"surv_{n}_"} for n in ("small", "full")}
    table = shared / "kinds" / "survival_gbsg2.csv"
    result = run(table, target="time", event="event", models=models).result
    assert result.data.times == peers["times"] and not result.data.features
    names = {"harrell": "concordance", "uno": "concordance_uno", "ibs": "integrated_brier"}
    expected = peers["scikit_survival"] | {"baseline": peers["scikit_survival_kaplan_meier"]}
    for model, theirs in expected.items():
        ours = {key: result.models[model].metrics[name].value for key, name in names.items()}
        ours["mean_auc"] = result.models[model].metrics["mean_auc"].value
        for key in ("brier", "auc"):
            ours[key] = [at.models[model][key].value for at in result.at_times]
        for key in ours.keys() & theirs.keys():
            assert ours[key] == pytest.approx(theirs[key], abs=1e-8), (model, key)
    assert result.at_times[-1].leads["small"]["brier"].high < 0


def predicted(duration, seen, risk, times=(2.0,), survival=None, fit=None, coarse=False):
    target = Target("t", "survival", own=FollowUp("e", None, times, max(duration), coarse=coarse))
    truth = np.column_stack([duration, seen]).astype(float)
    outputs = risk_outputs(np.array(risk, float), survival, fit)
    return Predictions(target, np.arange(len(truth)), truth, outputs)


def pair_by_pair(duration, seen, risk, fit, weights):
    outlasts = (duration > duration[:, None]) | ((duration == duration[:, None]) & ~seen)
    pairs = np.outer(weights * seen, weights) * outlasts * (fit == fit[:, None])
    right = (1 + np.sign(risk[:, None] - risk)) / 2
    return (pairs * right).sum() / pairs.sum() if pairs.any() else np.nan


_SMALL = st.integers(0, 4)
_ROWS = st.tuples(_SMALL, st.booleans(), st.integers(-4, 9), st.integers(0, 1), _SMALL)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(_ROWS, min_size=1, max_size=25))
def test_concordance_and_its_error_are_those_of_every_pair_within_a_fit(rows):
    *columns, weights = map(np.array, zip(*rows, strict=True))
    own = predicted(*columns[:3], fit=columns[3])
    value = measure([CONCORDANCE], own, [1.0 * weights[None]])[0, 0]
    np.testing.assert_allclose(value, pair_by_pair(*columns, weights))
    whole, nudges = pair_by_pair(*columns, np.ones(len(rows))), 1 + 1e-6 * np.eye(len(rows))
    slopes = [(pair_by_pair(*columns, nudged) - whole) / 1e-6 for nudged in nudges]
    np.testing.assert_allclose(CONCORDANCE.own_se(own), np.linalg.norm(slopes), atol=1e-5)


def test_a_fit_on_another_scale_changes_no_score():
    random = np.random.default_rng(0)
    duration, risk, fit = random.exponential(2, 90), random.normal(size=90), np.arange(90) % 3
    scores = [
        measure([CONCORDANCE, *AT_TIMES], predicted(duration, np.arange(90) % 4 > 0, own, fit=fit))
        for own in (risk, risk * (1 + fit) + 50 * fit)
    ]
    np.testing.assert_allclose(*scores)


def test_censoring_leaves_the_brier_score_as_it_was_even_in_whole_years():
    """Each of three event times meets each of three ends of follow-up."""
    due, left = (own.ravel() for own in np.meshgrid([1, 2, 9], [1, 2, 3]))
    chance = np.array([0.2, 0.5, 0.9] * 3)[:, None]
    own = predicted(np.minimum(due, left), due <= left, due, survival=chance, coarse=True)
    uncensored = np.mean(((due > 2) - chance[:, 0]) ** 2)
    assert measure([INTEGRATED_BRIER], own)[0, 0] == pytest.approx(uncensored)


def test_follow_up_that_ends_at_the_time_reaches_it_and_no_later_one():
    rows = [1, 2, 2, 2], [1, 1, 0, 0], [3, 2, 1, 1]
    chance = np.array([[0.1], [0.4], [0.8], [0.8]])
    scores = measure([INTEGRATED_BRIER, UNO], predicted(*rows, (2.0,), chance))
    np.testing.assert_allclose(scores[:, 0], [(0.01 + 0.16 + 0.04 + 0.04) / 4, 1])
    assert np.isnan(measure(AT_TIMES, predicted(*rows, (2.5,), chance))).all()
