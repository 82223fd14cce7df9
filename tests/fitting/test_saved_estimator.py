"""The saved model among scikit-learn's tools, and the one that `save_model` names."""

import json
import pickle
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from sklearn.base import is_classifier, is_regressor
from sklearn.inspection import PartialDependenceDisplay, partial_dependence, permutation_importance
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import get_scorer
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

import evalcore
from evalcore.spec.loading import build_spec
from evalcore.spec.recording import command_line, spec_yaml
from foldwise.flows.cli.evaluating import run as command
from tests import samples

FRAME = samples.classes(gap=3).rename(columns={"x3": "<b>"})
X, Y = FRAME.drop(columns="y"), FRAME.y
OLDER = sorted((Path(__file__).parents[1] / "promises").glob("*/models/**/*.pkl"))


@pytest.mark.parametrize("estimator", [LogisticRegression(), LinearSVC()], ids=["chance", "score"])
def test_the_tools_give_what_they_give_for_scikit_learns_own(run, estimator):
    evaluation = run(FRAME, models={"m": estimator}, positive="no", folds=2, save_model=True)
    ours = pickle.loads(evaluation.pickled_model)
    theirs = make_pipeline(StandardScaler(), estimator).fit(X, Y)
    assert is_classifier(ours) and ours.feature_names_in_.tolist() == list(X)
    assert hasattr(ours, "predict_proba") == hasattr(theirs, "predict_proba")
    tools = [
        lambda model: partial_dependence(model, X, ["x0"], grid_resolution=30)["average"],
        lambda model: permutation_importance(model, X, Y, n_repeats=1, random_state=0).importances,
        lambda model: get_scorer("roc_auc")(model, X, Y),
        lambda model: model.score(X, Y),
    ]
    with warnings.catch_warnings(action="error"):
        for tool in tools:
            np.testing.assert_allclose(tool(ours), tool(theirs), atol=1e-4)
    PartialDependenceDisplay.from_estimator(ours, X, ["x0"], grid_resolution=3, ax=Figure().gca())
    spec = build_spec("t.csv", {"target": "y", "models": {"live": {"fitted": ours}}})
    assert len(spec_yaml(spec)) < 300 and command_line(spec) is None  # and no cell of its rows
    with pytest.raises(TypeError, match="cannot be fitted again"):
        cross_val_score(ours, X, Y, error_score="raise")


def test_a_named_blend_is_saved_and_shows_its_features_and_threshold(run):
    keys = {"models": ["linear", "tree", "blend"], "folds": 2, "threshold": 0.3}
    evaluation = run(FRAME, save_model="blend", **keys)
    model = pickle.loads(evaluation.pickled_model)
    assert evaluation.result.choice == "linear" and "saved_by_name" in samples.findings(evaluation)
    assert type(model._fitted).__name__ == "BlendPredictor" and model.threshold_ == 0.3
    assert repr(model).endswith("threshold=0.3, features=['x0', 'x1', 'x2', '<b>'])")
    assert "&lt;b&gt;" in model._repr_html_() and model.predict_proba(X).shape == (200, 2)


def test_two_labels_each_keep_their_score(run):
    frame = X.assign(a=1 * (X.x0 > 0), b=1 * (X.x1 > 0))
    saved = run(frame, target=["a", "b"], models=["svm"], folds=2, save_model="svm").pickled_model
    model = pickle.loads(saved)
    assert np.array_equal(model.decision_function(X) > 0, model.predict(X))
    assert get_scorer("roc_auc")(model, X, frame[["a", "b"]]) > 0.99


@pytest.mark.parametrize(
    ("labels", "saved", "keys"),
    [
        (["9", "10"], "svm", {}),
        (["9", "10"], "linear", {"threshold": 0.2}),
        (["8", "9", "10"], "blend", {}),
    ],
)
def test_scorers_read_numbers_that_are_held_as_text(run, labels, saved, keys):
    y = pd.qcut(X.x0, len(labels), labels=labels).astype(str)
    models = ["linear", "tree", "blend"] if saved == "blend" else [saved]
    evaluation = run(X.assign(y=y), models=models, folds=2, repeats=1, save_model=saved, **keys)
    scorer = get_scorer("roc_auc_ovr" if labels[2:] else "roc_auc")
    for model in map(pickle.loads, (evaluation.pickled_pipeline, evaluation.pickled_model)):
        assert model.classes_.tolist() == sorted(labels)
        assert scorer(model, X, y) > 0.95 and (model.predict(X) == y).mean() > 0.8

    del vars(model._fitted.target)["resorted"]  # as past releases saved it
    assert model.classes_.tolist() == labels and model.score(X, y) > 0.8
    with pytest.raises(TypeError, match="would misread"):
        scorer(model, X, y)


def test_a_files_signed_labels_stay_in_the_order_of_their_numbers(run, tmp_path):
    X.assign(y=np.where(X.x0 > 0, "+1", "-1")).to_csv(file := tmp_path / "t.csv", index=False)
    keys = {"target": "y", "models": ["linear"], "folds": 2, "repeats": 1, "save_model": "linear"}
    model = pickle.loads(run(file, **keys).pickled_model)
    assert get_scorer("roc_auc")(model, X, pd.read_csv(file).y) > 0.95


@pytest.mark.parametrize("file", OLDER, ids=lambda file: "-".join(file.parts[-4:]))
def test_a_model_of_a_past_release_is_one_too(file):
    model = pickle.loads(file.read_bytes())
    assert is_classifier(model) != is_regressor(model) and len(repr(model)) < 300
    assert str(model.feature_names_in_[0]) in model._repr_html_()
    if (rows := file.with_suffix(".csv")).exists() and file.parent.name == "with_rows":
        expected = json.loads(file.with_suffix(".json").read_text("utf-8"))["predict"]
        assert model.score(pd.read_csv(rows), expected) == 1


def test_more_models_raise_the_bar_and_a_named_one_is_saved_all_the_same(run):
    frame, keys = samples.classes(rows=120, gap=0.8, seed=5), {"folds": 5, "repeats": 1}
    assert run(frame, **keys).result.choice == "linear"
    crowded = run(frame, models=["linear", "tree"], save_model="linear", **keys)
    assert "Alone, linear would pass, but trying more models raised the bar" in crowded.verdict
    assert crowded.result.choice is None and crowded.pickled_model
    noise = run(samples.classes(gap=0), models=["linear", "tree"], **keys)
    assert "raised the bar" not in noise.verdict


@pytest.mark.parametrize("name", ["linaer", "baseline"])
def test_a_name_that_is_not_trained_is_refused_before_any_fit(plan_for, name):
    with pytest.raises(evalcore.InputError, match=f"`save_model` names '{name}'.*linear"):
        plan_for(FRAME, target="y", models=["linear"], save_model=name)


@pytest.mark.parametrize(
    ("words", "meant"),
    [
        ("t.csv", False),
        ("t.csv --save-model", True),
        ("--save-model t.csv", True),
        ("--save-model --folds 3 t.csv", True),
        ("--save-model tree t.csv", "tree"),
        ("t.csv --save-model y", "y"),
        ("t.csv --save-model --no-save-model", False),
    ],
)
def test_the_flag_stands_bare_or_takes_a_name(words, meant):
    given = command.make_context("run", words.split()).params
    keys = {"target": "y", "models": {"y": "linear"}, "save_model": given["save_model"]}
    assert given["source"] == "t.csv" and build_spec("t.csv", keys).save_model == meant
