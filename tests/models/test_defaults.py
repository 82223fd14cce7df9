"""`splines`, and the settings that depend on the table's size."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import SplineTransformer, StandardScaler

from evalcore.core.errors import InputError
from evalcore.models.splines import curved_columns, spline_step
from tests import samples

SPLITS = KFold(2)


def bent(rows=200):
    random = np.random.default_rng(0)
    x = random.normal(size=rows)
    return pd.DataFrame({"x": x, "y": x + x**2 + random.normal(0, 0.1, rows)})


def held_out(evaluation, name):
    table = evaluation.predictions().query("model == @name")
    return table.sort_values("row").prediction.to_numpy()


def test_splines_are_scikit_learns_and_are_saved_without_our_code(run):
    frame = bent()
    found = run(frame, models=["linear", "splines"], cv=SPLITS, save_model=True)
    curves = make_union(SplineTransformer(degree=2, knots="quantile"), "passthrough")
    by_hand = make_pipeline(StandardScaler(), curves, Ridge())
    expected = cross_val_predict(by_hand, frame[["x"]], frame.y, cv=SPLITS)
    assert held_out(found, "splines") == pytest.approx(expected)
    assert found.result.choice == "splines"
    assert b"curved_columns" not in found.pickled_model
    for saved in (
        found.pickled_model,
        found.pickled_pipeline,
    ):  # other SciPys lack these inner parts
        assert b"BSpline" in saved and b"array_api_compat" not in saved
    far = pickle.loads(found.pickled_model).predict(pd.DataFrame({"x": [10.0, 20.0, 30.0]}))
    assert far[2] - far[1] == pytest.approx(far[1] - far[0])  # a line, and no parabola


def test_only_columns_of_many_values_are_curved_and_only_so_many():
    random = np.random.default_rng(0)
    wide = random.normal(size=(200, 80))
    flag, few, mostly_zero = wide[:, 0] > 0, np.arange(200) % 9, wide[:, 1] * (wide[:, 2] > 1)
    assert curved_columns(np.column_stack([flag, few, wide[:, 3], mostly_zero])) == [2]
    assert curved_columns(wide) == list(range(50))
    words = sparse.random(200, 80, 0.5, "csr", rng=0)
    assert (spline_step().fit_transform(words) != words).nnz == 0


@pytest.mark.parametrize(
    "keys",
    [
        {"metric": "poisson_deviance", "weight": "w"},
        {"metric": "pinball"},
        {"metric": "rmsle", "weight": "w", "tune": True, "inner_folds": 2},
    ],
    ids=lambda keys: keys["metric"],
)
def test_splines_bend_under_each_loss(run, keys):
    frame = bent().eval("y = y + 1").assign(w=1 + np.arange(200) % 2)
    result = run(frame, models=["linear", "splines"], cv=SPLITS, **keys).result
    linear, splines = (result.models[n].metrics[result.metric].value for n in ("linear", "splines"))
    assert splines < 0.7 * linear


def test_splines_inside_another_estimator_are_refused(plan_for):
    bag = {"estimator": "sklearn.ensemble.BaggingRegressor"}
    bag["params"] = {"estimator": {"estimator": "splines"}}
    with pytest.raises(InputError, match="cannot be a part"):
        plan_for(bent(), target="y", models={"bag": bag})


def test_settings_follow_the_size_and_the_users_win(plan_for):
    def settings(rows, **params):
        models = {"boosting": {"params": params}}
        plan = plan_for(samples.numbers(rows), target="y", models=models, folds=2)
        return next(m for m in plan.models if m.name == "boosting").estimator.get_params()

    assert [settings(rows)["max_leaf_nodes"] for rows in (999, 1000)] == [8, 16]
    assert settings(10_000) == HistGradientBoostingRegressor(random_state=0).get_params()
    assert settings(100, max_leaf_nodes=31)["max_leaf_nodes"] == 31


def test_the_scale_of_the_weights_does_not_change_boosting(run):
    keys = {"models": {"boosting": {"params": {"max_iter": 10}}}, "cv": SPLITS, "weight": "w"}
    small, large = (run(bent().assign(w=w * (1 + np.arange(200) % 2)), **keys) for w in (1 / 64, 1))
    assert held_out(small, "boosting") == pytest.approx(held_out(large, "boosting"))
