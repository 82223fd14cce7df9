"""Whole evaluations against scikit-learn, and the faults that other tools are known for."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import cross_val_score, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import evalcore
from tests import samples
from tests.samples import findings


def splits_of(held, rows):
    return [
        (np.setdiff1d(range(rows), part.row), part.row.to_numpy())
        for _, part in held.groupby("split")
    ]


@pytest.mark.parametrize(
    ("frame", "name", "estimator", "scoring"),
    [
        (
            samples.classes(),
            "linear",
            LogisticRegression(),
            {"roc_auc": "roc_auc", "log_loss": "neg_log_loss"},
        ),
        (
            samples.classes(shares=(0.5, 0.3, 0.2)),
            "forest",
            RandomForestClassifier(min_samples_leaf=3, criterion="entropy", random_state=0),
            {"accuracy": "accuracy", "roc_auc": "roc_auc_ovr"},
        ),
        (
            samples.numbers(),
            "linear",
            Ridge(),
            {"mse": "neg_mean_squared_error", "mae": "neg_mean_absolute_error"},
        ),
    ],
)
def test_scores_equal_scikit_learns_on_the_same_splits(run, frame, name, estimator, scoring):
    evaluation = run(frame, models=[name], folds=2, repeats=2)
    held = evaluation.predictions()
    ours, baseline = (held[held.model == model] for model in (name, "baseline"))
    assert (
        ours[["split", "row"]].to_numpy().tolist() == baseline[["split", "row"]].to_numpy().tolist()
    )
    theirs = cross_validate(
        make_pipeline(StandardScaler(), estimator),
        frame.drop(columns="y"),
        frame.y,
        cv=splits_of(ours, len(frame)),
        scoring=scoring,
        return_train_score=True,
    )
    for metric in scoring:
        score = evaluation.result.models[name].metrics[metric]
        expected = [abs(theirs[f"{part}_{metric}"].mean()) for part in ("test", "train")]
        assert [score.value, score.train] == pytest.approx(expected)


@pytest.mark.slow
def test_jobs_change_no_number_and_the_saved_run_can_be_recomputed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    models = {"forest": {"params": {"n_estimators": 10}}, "boosting": {"params": {"max_iter": 10}}}
    frame, keys = samples.classes(), {"models": models, "folds": 3, "curves": False}
    one, two = (evalcore.evaluate(frame, target="y", jobs=jobs, **keys) for jobs in (1, 2))
    pd.testing.assert_frame_equal(one.predictions(), two.predictions(), check_exact=True)
    pd.testing.assert_frame_equal(one.metrics(), two.metrics(), check_exact=True)
    assert not list(tmp_path.iterdir())
    folder = one.save()
    stored = json.loads(
        (folder / "result.json").read_text(encoding="utf-8"), parse_constant=pytest.fail
    )
    assert stored == one.to_dict()
    held, forest = (
        pd.read_parquet(folder / "predictions.parquet").query("model == 'forest'"),
        stored["models"]["forest"],
    )
    assert (held.truth.to_numpy() == frame.y[held.row].to_numpy()).all()
    assert forest["confusion"] == sk.confusion_matrix(held.truth, held.prediction).tolist()
    assert forest["metrics"]["f1"]["value"] == pytest.approx(
        sk.f1_score(held.truth, held.prediction, pos_label="yes")
    )
    by_fold = [sk.roc_auc_score(part.truth, part["p:yes"]) for _, part in held.groupby("split")]
    assert one.leaderboard().roc_auc["forest"] == pytest.approx(np.mean(by_fold))
    assert one.save() != folder and "forest" in one._repr_html_()


@pytest.mark.slow
def test_selection_among_5000_noise_columns_finds_nothing(run):
    frame = samples.classes(200, (0.5, 0.5), gap=0, columns=5000)
    step = {"transformer": "sklearn.feature_selection.SelectKBest", "params": {"k": 50}}
    result = run(frame, models={"linear": {"steps": [step]}}, folds=5).result
    assert result.models["linear"].metrics["roc_auc"].value == pytest.approx(0.5, abs=0.1)
    # The planted fault: the same selection, made before the split.
    leaked = SelectKBest(k=50).fit_transform(frame.drop(columns="y"), frame.y)
    assert cross_val_score(LogisticRegression(), leaked, frame.y, scoring="roc_auc").mean() > 0.85


@pytest.mark.slow
def test_grouping_by_subject_shows_that_the_forest_only_recognised_them(run, shared):
    file, forest = (
        shared / "data" / "parkinsons_updrs.data",
        {"forest": {"params": {"n_estimators": 10}}},
    )
    keys = {"target": "total_UPDRS", "drop": "motor_UPDRS", "models": forest, "folds": 5}
    shuffled, grouped = (
        run(file, group=g, **keys).result.models["forest"].metrics["r2"]
        for g in ("none", "subject#")
    )
    assert shuffled.value > 0.9 and grouped.value < 0.2


def test_a_class_of_one_row_keeps_its_column_and_is_named(run):
    frame = samples.classes(101, (0.5, 0.01, 0.49), gap=5)
    evaluation = run(frame, folds=5)
    held, model = (
        evaluation.predictions().query("model == 'linear'"),
        evaluation.result.models["linear"],
    )
    assert held.query("truth == 'b'")["p:b"].tolist() == [0]
    assert held.query("truth == 'c'")["p:c"].mean() > 0.85
    assert model.metrics["log_loss"].value == pytest.approx(
        sk.log_loss(held.truth, held[["p:a", "p:b", "p:c"]])
    )
    assert (model.per_class["b"].support, model.per_class["b"].precision) == (1, None)
    assert "'b'" in model.metrics["precision"].reason
    assert "'b'" in findings(evaluation)["rare_class"].message
    assert "'b'" in findings(evaluation)["absent_class"].message


@pytest.mark.parametrize(
    ("labels", "positive"),
    [(["stay", "churn"], "churn"), (["是", "否"], "是"), (["None", "2b"], "2b")],
)
def test_labels_stay_as_written_and_the_positive_class_is_sensible(run, labels, positive):
    evaluation = run(samples.classes(labels=labels), folds=3)
    held = evaluation.predictions().query("model == 'linear'")
    assert evaluation.result.data.positive == positive and set(held.truth) == set(labels)
    expected = sk.recall_score(held.truth, held.prediction, pos_label=positive)
    assert evaluation.result.models["linear"].metrics["recall"].value == pytest.approx(expected)


def test_undefined_is_never_zero(run):
    precision = run(samples.classes(), folds=3).result.models["baseline"].metrics["precision"]
    assert (precision.value, precision.reason) == (None, "no row was predicted positive")
    frame = samples.numbers()
    frame.loc[:2, "y"] = [0, np.nan, np.inf]
    result = run(frame, folds=3).result
    assert result.data.rows == 198 and sum(repair.count for repair in result.data.repairs) == 2
    assert result.models["linear"].metrics["mape"].value is None


class FailsOnOneFold(ClassifierMixin, BaseEstimator):
    def fit(self, x, y):
        if len(y) == 134:
            raise RuntimeError("out of luck")
        return self

    def predict(self, x):
        return np.zeros(len(x), int)


def test_a_model_that_fails_once_is_failed_and_the_rest_finish(run):
    result = run(
        samples.classes(), models={"frail": FailsOnOneFold(), "linear": {}}, folds=3
    ).result
    assert result.models["frail"].error == "RuntimeError: out of luck (in 1 of 3 fits)"
    assert (result.verdict.best, result.exit_status) == ("linear", 1)
    assert "frail failed" in result.verdict.text


def test_decision_scores_give_an_auc_and_no_log_loss(run):
    metrics = run(samples.classes(), models=["svm"], folds=3).result.models["svm"].metrics
    assert metrics["roc_auc"].value > 0.75
    assert metrics["log_loss"].value is None and "not probabilities" in metrics["log_loss"].reason


def test_an_auc_below_a_half_is_left_as_it_is():
    frame = samples.classes()
    value = evalcore.score(frame, "y", scores="x0").result.models["x0"].metrics["roc_auc"].value
    assert value == pytest.approx(sk.roc_auc_score(frame.y, frame.x0)) and value < 0.4


def test_leave_one_out_pools_and_leave_pair_out_gives_an_unbiased_auc(run):
    frame = samples.classes(14, (0.5, 0.5), gap=30)
    result = run(frame, method="leave_one_out").result
    assert result.models["linear"].metrics["f1"].value == 1
    assert result.models["baseline"].metrics["roc_auc"].value is None
    assert (
        run(frame, method="leave_p_out").result.models["baseline"].metrics["roc_auc"].value == 0.5
    )
    assert (
        run(samples.numbers(30), method="leave_one_out").result.models["linear"].metrics["r2"].value
        > 0.5
    )
    with pytest.raises(evalcore.InputError, match="leave_p_out"):
        run(frame, method="leave_one_out", metric="roc_auc")


def test_exhaustive_counts_what_it_skips_and_shows_the_best_split_beside_the_mean(run):
    evaluation = run(samples.classes(6, (0.5, 0.5)), method="exhaustive")
    method, accuracy = (
        evaluation.result.method,
        evaluation.result.models["linear"].metrics["accuracy"],
    )
    assert (method.splits, method.skipped) == (48, 14) and "skipped_splits" in findings(evaluation)
    assert accuracy.best_split > accuracy.value


def test_a_separate_test_file_is_the_test_set(run, tmp_path):
    samples.classes(100).to_csv(tmp_path / "train.csv", index=False)
    samples.classes(50, seed=1).to_csv(tmp_path / "test.csv", index=False)
    evaluation = run(
        tmp_path / "train.csv", target="y", test_data=tmp_path / "test.csv", models="linear"
    )
    assert sorted(set(evaluation.predictions().row)) == list(range(100, 150))


def test_a_users_metric_ranks_the_models(run):
    def profit(truth, called):
        return (2 * (truth & called) - called).mean()

    custom = {"profit": {"function": profit, "higher_is_better": True}}
    evaluation = run(samples.classes(), folds=5, custom_metrics=custom, metric="profit")
    held, score = (
        evaluation.predictions().query("model == 'linear'"),
        evaluation.result.models["linear"].metrics["profit"],
    )
    assert score.value == pytest.approx(profit(held.truth == "yes", held.prediction == "yes"))
    assert score.low < score.value < score.high and evaluation.result.verdict.clear

    custom["profit"]["function"] = lambda truth, called: (10 * (truth & called) - called).mean()
    result = run(samples.classes(), folds=5, custom_metrics=custom, metric="profit").result
    # Calling everyone earns 10 x 0.4 - 1, which the model at its default threshold does not.
    assert result.models["baseline"].metrics["profit"].value == pytest.approx(3)
    assert result.choice is None


def test_scoring_a_runs_own_predictions_gives_its_scores(run):
    evaluation = run(samples.classes(shares=(0.5, 0.3, 0.2)), folds=5)
    held = evaluation.predictions().query("model == 'linear'")
    scored = evalcore.score(held, "truth", probabilities="p:", fold="split").result
    for name, score in scored.models[scored.verdict.best].metrics.items():
        expected = evaluation.result.models["linear"].metrics[name]
        assert (score.value, score.low) == pytest.approx(
            (expected.value, expected.low), abs=0.02
        ), name
        assert score.value == pytest.approx(expected.value), name
