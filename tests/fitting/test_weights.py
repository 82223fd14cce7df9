"""Weights reach every fit and every score, and are not counts."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import LogisticRegression, PoissonRegressor, QuantileRegressor, Ridge
from sklearn.model_selection import GridSearchCV, KFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import evalcore
from tests import samples

SPLITS = KFold(4, shuffle=True, random_state=0)
X = ["x0", "x1", "x2"]


def weighted(frame, seed=0):
    return frame.assign(w=np.random.default_rng(seed).lognormal(size=len(frame)))


def held_out(evaluation, model, column="prediction"):
    table = evaluation.predictions()
    return table[table.model == model].sort_values("row")[column].to_numpy()


def test_claim_rates_equal_a_weighted_poisson_model_fitted_by_hand(run, shared):
    table = pd.read_csv(shared / "data" / "insurance.csv", dtype={"District": str})
    table["y"] = table.pop("Claims") / table.Holders
    x = table[["District", "Group", "Age"]]
    glm = PoissonRegressor(alpha=1e-4, solver="newton-cholesky")
    mine = make_pipeline(OneHotEncoder(sparse_output=False), glm)
    params = {"poissonregressor__sample_weight": table.Holders}
    by_hand = cross_val_predict(mine, x, table.y, cv=SPLITS, params=params)
    keys = {"weight": "Holders", "metric": "poisson_deviance", "types": {"District": "categorical"}}
    found = run(table, models={"mine": mine, "linear": None}, cv=SPLITS, **keys)
    expected = sk.mean_poisson_deviance(table.y, by_hand, sample_weight=table.Holders)
    for model in ("mine", "linear"):
        assert held_out(found, model) == pytest.approx(by_hand, rel=1e-6)
        score = found.result.models[model].metrics["poisson_deviance"]
        assert score.value == pytest.approx(expected)
    assert found.result.verdict.decision == "ship" and "Holders" not in found.result.data.features


def test_a_search_inside_a_pipeline_gets_them(run):
    frame = weighted(samples.numbers())
    mine = make_pipeline(StandardScaler(), GridSearchCV(Ridge(), {"alpha": [1, 300]}, cv=3))
    params = {"gridsearchcv__sample_weight": frame.w.to_numpy()}
    by_hand = cross_val_predict(mine, frame[X], frame.y, cv=SPLITS, params=params)
    found = run(frame.drop(columns="w"), models={"mine": mine}, cv=SPLITS, weight=frame.w)
    assert held_out(found, "mine") == pytest.approx(by_hand)


@pytest.mark.parametrize(
    "entry",
    [
        {"estimator": "linear", "grid": {"alpha": [1, 1e9]}},
        {"estimator": "boosting", "early_stopping": 5},
        {"estimator": "lightgbm.LGBMRegressor", "early_stopping": 5},
        {"estimator": "xgboost.XGBRegressor", "early_stopping": 5},
        {
            "estimator": "catboost.CatBoostRegressor",
            "early_stopping": 5,
            "params": {"iterations": 40, "learning_rate": 0.3},
        },
    ],
    ids=lambda entry: entry["estimator"],
)
def test_tuning_and_early_stopping_follow_the_heavy_rows(run, entry):
    """Two thirds of the rows say the opposite, so that unweighted a constant would be best."""
    x, heavy = np.random.default_rng(0).normal(size=600), np.arange(600) % 3 == 0
    frame = pd.DataFrame({"x": x, "y": np.where(heavy, x, -x / 2), "w": np.where(heavy, 1, 1e-3)})
    found = run(frame, models={"m": entry}, weight="w", folds=2, repeats=1, inner_folds=3)
    assert found.result.models["m"].metrics["r2"].value > 0.8


def test_a_tuned_threshold_follows_them(run):
    frame = samples.classes(600, gap=1)
    keys = {"threshold": "accuracy", "folds": 2, "repeats": 1, "weight": "w"}
    frame["w"] = np.where(frame.y == "yes", 9, 1)
    assert run(frame, models=["knn"], **keys).result.models["knn"].threshold < 0.2


def test_a_model_that_cannot_take_them_says_so(run):
    found = run(weighted(samples.classes()), models=["knn", "linear"], weight="w", folds=2)
    [finding] = [f for f in found.result.findings if f.code == "weights_unused"]
    assert finding.message.startswith("knn cannot take weights")


def numbers_in(value):
    if isinstance(value, dict | list):
        parts = value.values() if isinstance(value, dict) else value
        return [number for part in parts for number in numbers_in(part)]
    return [value] if isinstance(value, float) else []


@pytest.mark.parametrize("keys", [{}, {"group": "who"}, {"fold": "who"}])
@pytest.mark.parametrize("classes", [True, False])
def test_a_thousand_times_the_weights_change_no_number(keys, classes):
    frame = weighted(samples.classes() if classes else samples.numbers())
    frame = frame.assign(who=np.arange(200) % 8, side=frame.x2 > 0, p=1 / (1 + np.exp(-frame.x1)))
    keys = keys | {"scores" if classes else "predictions": ["p"], "segments": ["side"]}

    def numbers(scale):
        found = evalcore.score(frame.assign(w=scale * frame.w), truth="y", weight="w", **keys)
        result = found.to_dict()
        return numbers_in([result[key] for key in ("models", "comparisons", "segments", "gaps")])

    assert len(plain := numbers(1)) > 100 and numbers(1000) == pytest.approx(plain, abs=1e-7)


def test_a_few_heavy_rows_widen_the_interval():
    frame = pd.DataFrame({"y": [0, 1] * 200, "guess": [0, 1, 0, 1, 0, 1, 1, 0] * 50, "w": 1.0})

    def width(frame):
        found = evalcore.score(frame, truth="y", predictions=["guess"], weight="w")
        score = found.result.models["guess"].metrics["accuracy"]
        return score.high - score.low

    assert width(frame.assign(w=np.where(frame.index < 16, 500, 1))) > 3 * width(frame)


@pytest.mark.parametrize(("cell", "told"), [("-2", "'-2'"), ("", "missing"), ("heavy", "'heavy'")])
def test_a_bad_weight_is_refused_with_its_line(run, tmp_path, cell, told):
    frame = samples.classes().assign(w="1.5")
    frame.loc[40, "w"] = cell
    frame.to_csv(tmp_path / "t.csv", index=False)
    with pytest.raises(evalcore.InputError, match=f"weight 'w' is {told}.* line 42"):
        run(tmp_path / "t.csv", target="y", weight="w")


def test_rows_of_no_weight_are_left_out_and_counted(run):
    data = run(samples.classes().assign(w=[0, 1, 2, 3] * 50), weight="w", folds=2).result.data
    assert data.rows == 150 and [(r.code, r.count) for r in data.repairs] == [("zero_weight", 50)]


def test_a_metric_of_ones_own_gets_them_or_is_refused(run):
    frame = weighted(samples.numbers())
    keys = {"weight": "w", "folds": 2, "repeats": 1}
    found = run(frame, metric=sk.make_scorer(sk.mean_absolute_error), **keys)
    scores = found.result.models["linear"].metrics
    assert scores["mean_absolute_error"].value == pytest.approx(scores["mae"].value)
    blind = {"miss": {"function": lambda y, guess: 0.0, "higher_is_better": False}}
    with pytest.raises(evalcore.InputError, match="sample_weight"):
        run(frame, custom_metrics=blind, **keys)


@pytest.mark.parametrize(
    ("keys", "name", "by_hand"),
    [
        ({"metric": "poisson_deviance"}, "boosting", HistGradientBoostingRegressor(loss="poisson")),
        ({"metric": "gamma_deviance"}, "boosting", HistGradientBoostingRegressor(loss="gamma")),
        (
            {"metric": "pinball", "quantile": 0.9},
            "linear",
            QuantileRegressor(quantile=0.9, alpha=0),
        ),
    ],
)
def test_short_names_fit_the_loss_that_ranks_them(run, keys, name, by_hand):
    frame = samples.numbers()
    found = run(frame, models=[name], cv=SPLITS, **keys)
    expected = cross_val_predict(by_hand, frame[X], frame.y, cv=SPLITS)
    assert held_out(found, name) == pytest.approx(expected, rel=0.01)


def test_a_deviance_is_refused_for_a_target_that_it_cannot_have(run):
    with pytest.raises(evalcore.InputError, match="needs a target from 0 up"):
        run(samples.numbers().eval("y = y - 10"), metric="poisson_deviance")


def test_a_fitted_model_is_scored_with_them(run):
    old, new = samples.classes(), weighted(samples.classes(seed=1))
    model = LogisticRegression().fit(old[X], old.y)
    found = run(new, models={"live": {"fitted": model}}, weight="w").result.models["live"]
    expected = sk.roc_auc_score(new.y, model.predict_proba(new[X])[:, 1], sample_weight=new.w)
    assert found.metrics["roc_auc"].value == pytest.approx(expected)
