"""LightGBM, XGBoost, CatBoost and imbalanced-learn."""

import pickle

import numpy as np
import pandas as pd
import pytest
from catboost import CatBoostClassifier
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline as sampled
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline as chain
from sklearn.preprocessing import StandardScaler
from xgboost import XGBClassifier

from evalcore.core.errors import InputError
from tests import samples
from tests.models.pipelines import assert_as_in_scikit_learn, mixed, splits_of, usual

LIGHT, XG, CAT = "lightgbm.LGBMClassifier", "xgboost.XGBClassifier", "catboost.CatBoostClassifier"
FEW = {"n_estimators": 10}


def with_categories():
    frame = mixed(rows=200)[["gappy", "small", "size", "y"]]
    return frame.assign(shop=pd.Categorical(np.where(frame.small > 0, "a", "b")))


@pytest.mark.parametrize(
    ("entry", "theirs"),
    [
        ({"estimator": LIGHT, "params": FEW, "preprocess": "none"}, LGBMClassifier(verbose=-1)),
        (
            {"estimator": XG, "params": FEW | {"enable_categorical": True}},
            XGBClassifier(enable_categorical=True),
        ),
        (
            {"estimator": CAT, "params": FEW | {"cat_features": ["size", "shop"]}},
            CatBoostClassifier(
                cat_features=("size", "shop"), silent=True, allow_writing_files=False
            ),
        ),
    ],
)
def test_native_categories_give_the_librarys_own_numbers(run, tmp_path, monkeypatch, entry, theirs):
    monkeypatch.chdir(tmp_path)
    frame = with_categories().assign(y=lambda f: 1 * (f.y == "yes"))
    frame["size"] = frame["size"].astype(str).astype("category")
    evaluation = run(frame, models={"mine": entry}, folds=2, seed=7)
    assert not list(tmp_path.iterdir())
    theirs.set_params(**FEW, random_state=7)
    held = evaluation.predictions().query("model == 'mine'").sort_values("row")
    x = frame.drop(columns="y").astype({"small": float})
    for train, test in splits_of(evaluation):
        fitted = clone(theirs).fit(x.iloc[train], frame.y.iloc[train])
        expected = fitted.predict_proba(x.iloc[test])
        np.testing.assert_allclose(held["p:1"].iloc[test], expected[:, 1], rtol=1e-6)


@pytest.mark.parametrize("preprocess", ["none", "raw"])
@pytest.mark.parametrize("path", [LIGHT, XG, CAT])
def test_any_table_suits_them_and_the_saved_model_meets_new_levels(run, path, preprocess):
    frame = mixed().rename(columns={"small": "size [cm], 长"})
    frame.iloc[::9, frame.columns.get_loc("city")] = None
    entry = {"estimator": path, "params": FEW, "preprocess": preprocess}
    evaluation = run(frame, models={"m": entry}, folds=5, save_model=True)
    assert evaluation.result.exit_status == 0, evaluation.result.models["m"].error
    predicted = pickle.loads(evaluation.pickled_model).predict(frame.assign(tag="new"))
    assert (predicted == frame.y).mean() > 0.75


@pytest.mark.parametrize(
    ("path", "key", "values"),
    [
        (LIGHT, "max_bin", [2, 255]),
        (LIGHT, "eta", [1e-9, 0.3]),
        (XG, "eta", [1e-9, 0.3]),
        (CAT, "depth", [1, 4]),
    ],
)
def test_any_of_their_settings_is_searched_and_takes_effect(run, path, key, values):
    entry = {"estimator": path, "params": FEW, "grid": {key: values}}
    evaluation = run(samples.classes(), models={"m": entry}, folds=2, inner_folds=2, metric="brier")
    [curve] = evaluation.details.models["m"].validation
    assert curve.parameter == key and curve.train[1] < 0.98 * curve.train[0]


@pytest.mark.parametrize(
    ("entry", "meant"),
    [
        ({"estimator": XG, "params": {"max_dpeth": 2}}, "max_depth"),
        ({"estimator": XG, "grid": {"max_dpeth": [2]}}, "max_depth"),
        ({"estimator": LIGHT, "params": {"num_leafs": 2}}, "num_lea"),
        ({"estimator": CAT, "params": {"dept": 2}}, "depth"),
        (chain(LGBMClassifier(num_leafs=2)), "num_lea"),
    ],
)
def test_a_misspelt_setting_is_named(plan_for, entry, meant):
    with pytest.raises(InputError, match=f"has no parameter .* Did you mean '{meant}"):
        plan_for(samples.classes(), target="y", models={"m": entry})


def test_settings_that_only_the_native_library_lists_are_accepted(plan_for):
    models = {
        "x": {
            "estimator": XG,
            "params": {"lambda": 2, "rate_drop": 0.1, "use_label_encoder": False},
        },
        "l": {"estimator": LIGHT, "params": {"feature_fraction": 0.5, "is_unbalance": True}},
    }
    assert len(plan_for(samples.classes(), target="y", models=models).working) == 3


@pytest.mark.parametrize("path", [LIGHT, XG, CAT])
def test_scale_pos_weight_weights_the_positive_class_even_if_it_sorts_first(run, path):
    models = {
        name: {"estimator": path, "params": FEW | {"max_depth": 2, "scale_pos_weight": weight}}
        for name, weight in (("plain", 1), ("eager", 20))
    }
    result = run(samples.classes(labels=["stay", "churn"]), models=models, folds=2).result
    plain, eager = (result.models[name].metrics for name in models)
    assert eager["recall"].value > plain["recall"].value + 0.15
    assert eager["roc_auc"].value > 0.65


@pytest.mark.parametrize(
    "entry",
    [
        *(
            {"estimator": path, "params": {"n_estimators": 500}, "early_stopping": 3}
            for path in (LIGHT, XG)
        ),
        {"estimator": CAT, "params": {"iterations": 500, "eta": 0.3}, "early_stopping": 3},
        {"estimator": "boosting", "params": {"max_iter": 500}, "early_stopping": 3},
        {"estimator": LIGHT, "params": {"n_estimators": 500, "early_stopping_rounds": 3}},
        chain(usual(), XGBClassifier(n_estimators=500, early_stopping_rounds=3)),
    ],
)
def test_early_stopping_stops(run, entry):
    model = run(mixed(), models={"m": entry}, folds=2).result.models["m"]
    assert model.metrics["roc_auc"].value > 0.7, model.error
    assert [0 < choice.rounds < 150 for choice in model.tuning] == [True, True]


@pytest.mark.parametrize("role", ["group", "time"])
def test_it_stops_on_rows_inside_the_training_fold_that_respect_groups_and_time(run, role):
    seen = []

    class Spy(LGBMRegressor):
        def fit(self, x, y, eval_set):
            seen.append((set(x.at_), set(eval_set[0][0].at_)))
            return super().fit(x, y, eval_set=eval_set)

    frame = samples.numbers().assign(at_=np.arange(200) // 4)
    entry = {"estimator": Spy(), "early_stopping": 2, "preprocess": "none"}
    keys = {role: "at_", "features": "x0,at_", "folds": 2}
    held = run(frame, models={"m": entry}, **keys).predictions().query("model == 'm'")
    tested = [set(frame.at_[part.row]) for _, part in held.groupby("split")]
    assert len(seen) == 2
    for trained, watched in seen:
        assert watched and not trained & watched
        assert any(not (trained | watched) & rows for rows in tested)
        assert role == "group" or max(trained) < min(watched)


def test_a_sampler_under_steps_resamples_training_rows_only(run):
    frame = samples.classes(300, (0.9, 0.1))
    step = {"transformer": "imblearn.over_sampling.SMOTE"}
    step["params"] = {"sampling_strategy": {"yes": 200}}
    evaluation = run(frame, models={"mine": {"estimator": "linear", "steps": [step]}}, folds=2)
    smote = SMOTE(sampling_strategy={"yes": 200}, random_state=0)
    theirs = sampled(StandardScaler(), smote, LogisticRegression(max_iter=1000))
    assert_as_in_scikit_learn(evaluation, theirs, frame.drop(columns="y"), frame.y)


@pytest.mark.slow
def test_all_three_run_on_a_real_table_and_repeat_themselves(run, shared):
    entry = {"preprocess": "none", "early_stopping": 10, "params": {"learning_rate": 0.3}}
    models = {path.split(".")[0]: entry | {"estimator": path} for path in (LIGHT, XG, CAT)}
    table = shared / "data" / "telco_churn.csv"
    first, second = (run(table, target="Churn", models=models, folds=2) for _ in range(2))
    assert first.leaderboard().roc_auc[list(models)].between(0.82, 0.86).all()
    pd.testing.assert_frame_equal(first.predictions(), second.predictions(), check_exact=True)
