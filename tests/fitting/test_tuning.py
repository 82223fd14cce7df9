import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import evalcore
from evalcore.resampling import folds
from tests import samples

KNN = {"knn": {"grid": {"n_neighbors": [1, 5, 25]}}}


def test_nested_tuning_chooses_what_grid_search_does(run):
    frame = samples.classes(150, gap=2.5)
    evaluation = run(frame, models=KNN, folds=3)
    choices, held = (
        evaluation.result.models["knn"].tuning,
        evaluation.predictions().query("model == 'knn'"),
    )
    assert len(choices) == 3
    for choice in choices:
        tested = held[held.split == choice.split]
        train = frame.drop(tested.row)
        search = GridSearchCV(
            make_pipeline(StandardScaler(), KNeighborsClassifier()),
            {"kneighborsclassifier__n_neighbors": [1, 5, 25]},
            scoring="roc_auc",
            cv=StratifiedKFold(5, shuffle=True, random_state=0),
        ).fit(train.drop(columns="y"), train.y)
        assert [*choice.params.values()] == [*search.best_params_.values()]
        expected = search.predict_proba(frame.drop(columns="y").iloc[tested.row])[:, 1]
        assert tested["p:yes"].to_numpy() == pytest.approx(expected)
    assert "25" in samples.findings(evaluation)["grid_edge"].message
    assert evaluation.details.models["knn"].validation[0].values == ["1", "5", "25"]


def test_on_noise_one_neighbour_fools_632_but_not_632_plus(run):
    models = {"knn": {"params": {"n_neighbors": 1}}}
    result = run(
        samples.classes(400, (0.5, 0.5), gap=0), models=models, method="bootstrap", repeats=40
    ).result
    error = result.models["knn"].metrics["error_rate"]
    assert (error.train, error.e632, error.value) == pytest.approx((0, 0.32, 0.5), abs=0.05)
    assert error.e632 == pytest.approx(0.632 * error.oob)
    assert result.method.oob_share == pytest.approx(0.368, abs=0.01)


@pytest.mark.slow
def test_tuning_under_the_bootstrap_does_not_favour_one_neighbour(run, monkeypatch):
    def share_of_one_neighbour():
        keys = {"method": "bootstrap", "repeats": 4, "metric": "accuracy", "inner_folds": 3}
        tables = (samples.classes(120, (0.5, 0.5), gap=0, seed=seed) for seed in range(6))
        models = (run(table, models=KNN, **keys).result.models["knn"] for table in tables)
        return np.mean([choice.params["n_neighbors"] == 1 for m in models for choice in m.tuning])

    assert share_of_one_neighbour() < 0.6
    # The planted fault: copies of a row fall on both sides of the inner folds.
    apart = staticmethod(lambda dataset, rows: folds.Units(rows, np.arange(len(rows)), "row"))
    monkeypatch.setattr(folds, "Units", type("Units", (folds.Units,), {"among": apart}))
    assert share_of_one_neighbour() > 0.9


def test_a_budget_draws_that_many_settings(plan_for):
    entry = {"grid": {"C": [1, 2, 3, 4], "gamma": [1, 2, 3, 4]}, "budget": 5}
    model = plan_for(samples.classes(), target="y", models={"svm": entry}).models[0]
    assert len({tuple(sorted(c.items())) for c in model.search.candidates}) == 5


def test_a_budget_draws_from_a_grid_too_large_to_count(plan_for):
    keys = ("C", "gamma", "tol", "coef0", "degree", "cache_size", "max_iter", "verbose")
    grid = {key: list(range(1, 301)) for key in keys}
    plan = plan_for(samples.classes(), target="y", models={"svm": {"grid": grid, "budget": 5}})
    assert len(plan.models[0].search.candidates) == 5


def test_a_setting_that_fails_is_reported_and_the_rest_are_tried(run):
    evaluation = run(samples.classes(), models={"linear": {"grid": {"C": [-1, 1]}}}, folds=2)
    assert evaluation.result.models["linear"].tuning[0].params == {"C": 1}
    assert "-1" in samples.findings(evaluation)["setting_failed"].message


@pytest.mark.parametrize("method", ["train_validation_test", "kfold"])
def test_the_test_rows_change_no_choice(run, method):
    frame = samples.classes(300).assign(key=[f"r{i}" for i in range(300)])
    keys = {
        "models": KNN | {"linear": {}},
        "method": method,
        "test_size": 0.3,
        "folds": 3,
        "id": "key",
    }
    honest = run(frame, **keys)
    tested = honest.predictions().query("part == 'test'").row.unique()
    frame.loc[tested, "y"] = frame.y[tested].map({"yes": "no", "no": "yes"})
    first, second = honest.result, run(frame, **keys).result
    assert (first.verdict.best, first.verdict.recommended) == (
        second.verdict.best,
        second.verdict.recommended,
    )
    assert first.models["knn"].tuning == second.models["knn"].tuning
    before, after = (result.models["linear"].metrics["roc_auc"] for result in (first, second))
    assert (after.validation, after.value) == pytest.approx((before.validation, 1 - before.value))


def test_a_threshold_is_applied_or_tuned_for_costs(run):
    frame, costs = samples.classes(1500, (0.7, 0.3)), {"fp": 1, "fn": 9}
    held = run(frame, folds=3, threshold=0.2).predictions().query("model == 'linear'")
    assert ((held.prediction == "yes") == (held["p:yes"] >= 0.2)).all()
    plain, tuned = (
        run(frame, folds=3, costs=costs, threshold=t).result.models["linear"]
        for t in (None, "cost")
    )
    # For calibrated probabilities the best threshold is fp / (fp + fn).
    assert np.mean([choice.threshold for choice in tuned.tuning]) == pytest.approx(0.1, abs=0.05)
    assert tuned.metrics["cost"].value < 0.6 * plain.metrics["cost"].value


@pytest.mark.slow
def test_the_saved_model_predicts_from_raw_rows(tmp_path):
    frame = samples.classes(gap=4).assign(colour=["red", "blue"] * 100).round(3).astype({"x2": str})
    frame.loc[3, "x2"] = "?"
    frame.to_csv(tmp_path / "t.csv", index=False)
    evaluation = evalcore.evaluate(
        tmp_path / "t.csv", "y", models=KNN, folds=2, save_model=True, jobs=1
    )
    model = pickle.loads((evaluation.save(tmp_path / "out") / "model.pkl").read_bytes())
    raw = pd.read_csv(tmp_path / "t.csv").drop(columns="y").iloc[:, ::-1].replace({"red": "unseen"})
    assert (model.predict(raw) == frame.y).mean() > 0.9
    assert (model.classes_[model.predict_proba(raw).argmax(axis=1)] == model.predict(raw)).all()


def test_a_tuned_threshold_finds_rare_positives(run):
    frame = samples.classes(20_000, (0.998, 0.002), gap=6)
    result = run(frame, method="holdout", test_size=0.4, metric="f1", threshold="f1").result
    assert result.models["linear"].metrics["f1"].value > 0.8


def test_a_fixed_threshold_on_decision_scores_is_flagged(run):
    found = samples.findings(run(samples.classes(), models="linear,svm", folds=2, threshold=0.5))
    assert found["raw_threshold"].message.startswith("svm")
