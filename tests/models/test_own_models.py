"""What users' estimators are given, and what they are told of the classes and the groups."""

import pickle

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_selector as select
from sklearn.compose import make_column_transformer as by_column
from sklearn.dummy import DummyClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import r2_score
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.pipeline import make_pipeline as chain
from sklearn.preprocessing import FunctionTransformer, StandardScaler

import evalcore
from evalcore.core.errors import InputError
from evalcore.report.plain import inputs
from evalcore.spec.recording import spec_yaml
from tests import samples
from tests.models.pipelines import MeanOfTarget, assert_as_in_scikit_learn, mixed, one_hot, usual
from tests.samples import findings


def scores(evaluation, name):
    return evaluation.predictions().query("model == @name")["p:yes"].tolist()


def test_a_pipeline_that_cannot_take_the_table_fails_and_is_told_of_preprocess(run):
    estimator = chain(StandardScaler(), LogisticRegression())
    models = {
        "mine": estimator,
        "raw": {"estimator": estimator, "preprocess": "raw"},
        "told": {"estimator": estimator, "preprocess": "scaled"},
    }
    result = run(mixed()[["small", "city", "y"]], models=models, folds=2).result
    mine, raw, told = (result.models[name] for name in models)
    assert "could not convert" in mine.error and "set its `preprocess`" in mine.error
    assert "could not convert" in raw.error and "`preprocess`" not in raw.error
    assert told.status == "ok"
    assert result.fits.computed == 2 * 4  # with the baseline's


def test_a_selector_of_categories_that_would_find_none_is_refused(run):
    estimator = chain(
        by_column((one_hot(), select(dtype_include="category"))), LogisticRegression()
    )
    frame = mixed()[["small", "city", "y"]]
    with pytest.raises(InputError, match="preprocess: none"):
        run(frame, models={"mine": estimator})
    told = run(frame, models={"mine": {"estimator": estimator, "preprocess": "none"}}, folds=2)
    assert told.result.models["mine"].status == "ok"


def test_a_step_that_needs_numbered_classes_gets_them(run):
    class Averaging(MeanOfTarget):
        def fit(self, frame, y):
            return super().fit(frame, pd.Series(np.asarray(y, float), frame.index))

    model = run(mixed(), models={"m": chain(Averaging(), LogisticRegression())}, folds=2).result
    assert model.models["m"].preprocess == "raw"
    assert model.models["m"].metrics["roc_auc"].value > 0.75


def test_what_each_model_got_is_told_with_the_columns_that_it_ignores(run):
    frame = mixed().assign(row_id=range(150))
    models = {"mine": chain(usual(), LogisticRegression()), "linear": {"drop": "note"}}
    evaluation = run(frame, models=models, folds=2)
    assert sorted(inputs(evaluation.result)) == [
        "linear: columns filled in, encoded and scaled, without 'note'.",
        "mine: the table as given, including 'same' and 'row_id'.",
    ]
    assert findings(evaluation)["unused_columns"].columns == ("when", "note")
    warned = [f for f in evaluation.result.findings if f.code == "identifier"]
    assert warned[0].message.startswith("mine gets") and warned[0].columns == ("row_id",)
    clean = run(frame.drop(columns=["when", "note", "row_id"]), models=models["mine"], folds=2)
    assert not findings(clean).keys() & {"unused_columns", "identifier", "refitted"}


def test_a_frozen_model_gets_the_numbers_that_it_was_fitted_on(run):
    old, new = (samples.numbers(seed=seed).eval("x0 = 50 + 9 * x0") for seed in (0, 1))
    fitted = Ridge().fit(old.drop(columns="y"), old.y)
    evaluation = run(new, models={"m": FrozenEstimator(fitted)}, folds=3)
    expected = r2_score(new.y, fitted.predict(new.drop(columns="y")))
    assert evaluation.result.models["m"].metrics["r2"].value == pytest.approx(expected)
    assert "refitted" not in findings(evaluation)


def test_a_frozen_classifier_keeps_its_labels_and_what_it_learnt_keys_the_cache(run, plan_for):
    frame = samples.classes(gap=3)
    x, frozen = frame.drop(columns="y"), []
    for y in (frame.y, frame.y[::-1]):
        frozen.append(FrozenEstimator(LogisticRegression().fit(x, y)))
    assert_as_in_scikit_learn(
        run(frame, models={"mine": frozen[0]}, folds=2), frozen[0], x, frame.y
    )
    one, other, _ = plan_for(frame, target="y", models=frozen).models
    assert one.fingerprint and one.fingerprint != other.fingerprint


@pytest.mark.parametrize("wrap", [lambda model: model, chain])
def test_a_fitted_estimator_is_said_to_be_refitted(run, wrap):
    frame = samples.classes()
    fitted = wrap(LogisticRegression()).fit(frame.drop(columns="y"), frame.y[::-1])
    assert (
        "m was already" in findings(run(frame, models={"m": fitted}, folds=2))["refitted"].message
    )


class Always(ClassifierMixin, BaseEstimator):
    def __init__(self, answer=None):
        self.answer = answer

    def fit(self, x, y):
        self.classes_ = np.unique(y)
        return self

    def predict(self, x):
        return np.full(len(x), self.classes_[(self.classes_ == self.answer).argmax()])


@pytest.mark.parametrize(
    ("labels", "meant", "estimator"),
    [
        ([1, 2], "1", GridSearchCV(LogisticRegression(), {"class_weight": [{1: 1e4}]})),
        ([1, 2], "1", chain(LogisticRegression(class_weight={1: 1e4}))),
        ([1, 2], "1", DummyClassifier(strategy="constant", constant=1)),
        (["a", "b"], "b", DummyClassifier(strategy="constant", constant="b")),
        (["a", "b"], "b", Always("b")),
        ([False, True], "True", LogisticRegression(class_weight={True: 1e4})),
    ],
)
def test_a_setting_that_names_a_class_means_its_label(run, labels, meant, estimator):
    evaluation = run(samples.classes(labels=labels, gap=0.5), models={"m": estimator}, folds=2)
    assert set(evaluation.predictions().query("model == 'm'").prediction) == {meant}


@pytest.mark.parametrize("wrap", [lambda model: model, chain])
def test_a_search_for_recall_means_the_positive_class(run, wrap):
    weights = [{"churn": 1, "stay": 50}, {"churn": 50, "stay": 1}]
    search = GridSearchCV(LogisticRegression(), {"class_weight": weights}, scoring="recall")
    frame = samples.classes(labels=["stay", "churn"])
    result = run(frame, models={"m": wrap(search)}, folds=2).result
    assert result.models["m"].metrics["recall"].value > 0.9


@pytest.mark.parametrize("depth", ["top", "step", "calibration"])
def test_groups_reach_a_splitter(run, depth):
    frame = samples.classes().assign(who=np.arange(200) % 12)
    search = GridSearchCV(LogisticRegression(), {"C": [0.001, 1]}, cv=GroupKFold(3))
    estimator = {
        "top": GridSearchCV(chain(LogisticRegression()), {}, cv=GroupKFold(3)),
        "step": chain(StandardScaler(), search),
        "calibration": CalibratedClassifierCV(chain(LogisticRegression()), cv=GroupKFold(3)),
    }[depth]
    evaluation = run(frame, models={"mine": estimator}, group="who", folds=2)
    with sklearn.config_context(enable_metadata_routing=True):
        x = frame.drop(columns=["y", "who"])
        assert_as_in_scikit_learn(evaluation, estimator, x, frame.y, params={"groups": frame.who})


@pytest.mark.slow
def test_scikit_learns_config_reaches_the_workers_and_the_saved_model():
    frame = samples.classes(gap=4)
    picky = chain(StandardScaler(), FunctionTransformer(lambda f: f[["x0"]]), LogisticRegression())
    with sklearn.config_context(transform_output="pandas"):
        evaluation = evalcore.evaluate(
            frame, "y", models=picky, folds=3, curves=False, save_model=True, jobs=1
        )
    assert (pickle.loads(evaluation.pickled_model).predict(frame) == frame.y).mean() > 0.85


@pytest.mark.parametrize("from_file", [False, True])
@pytest.mark.parametrize("labels", [(False, True), (1, 2), ("no", "yes")])
def test_a_saved_pipeline_predicts_as_one_fitted_by_hand(run, tmp_path, labels, from_file):
    frame = mixed(labels=labels)[["gappy", "count", "flag", "size", "y"]].assign(
        city=["a", "b"] * 75, tag=["c", "d", "e"] * 50
    )
    frame.to_csv(tmp_path / "t.csv", index=False)
    data, frame = (
        (tmp_path / "t.csv", pd.read_csv(tmp_path / "t.csv")) if from_file else (frame,) * 2
    )
    estimator = chain(usual(), LogisticRegression())
    evaluation = run(data, target="y", models={"m": estimator}, folds=5, save_model=True)
    saved, x = pickle.loads(evaluation.pickled_model), frame.drop(columns="y")
    expected = estimator.fit(x, frame.y).predict(x)
    assert saved.predict(frame.iloc[:, ::-1]).tolist() == expected.tolist()
    assert saved.predict(frame).dtype == expected.dtype


def test_one_run_tells_whether_columns_help(run):
    models = {
        "all": "linear",
        "lean": {"estimator": "linear", "drop": ["x2"]},
        "poor": {"estimator": chain(Ridge()), "features": "x1,x2"},
    }
    frame = samples.numbers(400)
    evaluation = run(frame, models=models, folds=10, importance=True, save_model=True)
    result = evaluation.result
    assert_as_in_scikit_learn(evaluation, Ridge(), frame[["x1", "x2"]], frame.y, "poor")
    assert (result.verdict.recommended, result.models["lean"].features) == ("lean", ["x0", "x1"])
    assert {each.column for each in evaluation.details.models["poor"].importance} == {"x1", "x2"}
    assert len(pickle.loads(evaluation.pickled_model).predict(frame[["x0", "x1"]])) == 400


@pytest.mark.parametrize(
    ("entry", "told"),
    [
        ({"drop": "x9"}, "not a feature"),
        ({"features": "x0"}, "left out of the run"),
        ({"drop": "x1,x2"}, "no column"),
        ({"early_stopping": 5}, "is for boosting"),
    ],
)
def test_a_models_own_keys_are_checked(plan_for, entry, told):
    with pytest.raises(InputError, match=told):
        plan_for(samples.numbers(), target="y", drop="x0", models={"linear": entry})


def test_a_spec_can_say_tuples_lists_of_estimators_and_nan(run, tmp_path):
    samples.classes(gap=3).to_csv(tmp_path / "t.csv", index=False)
    (spec := tmp_path / "s.yaml").write_text(
        """
        data: t.csv
        target: y
        folds: 2
        models:
          voting:
            estimator: sklearn.ensemble.VotingClassifier
            params:
              voting: soft
              estimators: [[a, {estimator: linear}], [b, {estimator: tree}]]
          ranged:
            estimator: linear
            steps:
              - {transformer: sklearn.impute.SimpleImputer, params: {missing_values: .nan}}
              - {transformer: sklearn.preprocessing.MinMaxScaler, params: {feature_range: [-1, 1]}}
            grid: {feature_range: [[0, 1], [0, 5]]}
        """
    )
    evaluation = run(spec)
    assert evaluation.result.exit_status == 0, evaluation.result.models
    assert "setting_failed" not in findings(evaluation)
    spec.write_text(spec_yaml(evaluation.experiment.spec))
    assert scores(run(spec), "ranged") == scores(evaluation, "ranged")


def test_counts_stay_positive_or_the_error_names_the_scaling(run):
    frame = samples.classes(gap=3).pipe(lambda f: f.assign(**(f.iloc[:, :4] + 5).round()))
    chi2 = {"k": 2, "score_func": {"function": "sklearn.feature_selection.chi2"}}
    step = {"transformer": "sklearn.feature_selection.SelectKBest", "params": chi2}
    models = {"nb": "sklearn.naive_bayes.MultinomialNB", "linear": {"steps": [step]}}
    result = run(frame, models=models, folds=2).result
    assert result.models["nb"].metrics["roc_auc"].value > 0.8
    assert "preprocess: unscaled" in result.models["linear"].error


def test_rounding_noise_is_not_scaled_up(run):
    frame = samples.numbers().assign(total=[1, 1 - 1e-16] * 99 + [1, 0.9])
    theirs = chain(StandardScaler(), Ridge())
    assert_as_in_scikit_learn(
        run(frame, folds=5), theirs, frame.drop(columns="y"), frame.y, "linear"
    )
