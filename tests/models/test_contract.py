"""On the same splits, a user's pipeline predicts what it predicts under cross_val_predict."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import ensemble, linear_model, preprocessing
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor
from sklearn.compose import make_column_selector as select
from sklearn.compose import make_column_transformer as by_column
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.feature_selection import SelectKBest
from sklearn.impute import KNNImputer, SimpleImputer
from sklearn.metrics import f1_score, make_scorer
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV, KFold
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline as chain
from sklearn.pipeline import make_union
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from tests.models.pipelines import (
    NUMBERS,
    WORDS,
    MeanOfTarget,
    Vandal,
    assert_as_in_scikit_learn,
    mixed,
    numbers,
    one_hot,
    usual,
)

Logistic, Ridge = linear_model.LogisticRegression, linear_model.Ridge
YES_NO, THREE, NUMBER = ("no", "yes"), (3, 10, 20), None
SEARCH = {"logisticregression__C": [0.01, 1]}


def only(columns, transformer="passthrough"):
    return by_column((transformer, columns))


def words_by(**dtypes):
    return chain(by_column((one_hot(), select("^(?!note)", **dtypes))), Logistic())


def forest():
    return ensemble.RandomForestClassifier(5, random_state=1)


CASES = {
    "gap indicators": (YES_NO, chain(only(["gappy"], numbers()), Logistic())),
    "objects": (YES_NO, words_by(dtype_include=[object, "str"])),
    "str": (YES_NO, words_by(dtype_include="str")),
    "own categories": (YES_NO, words_by(dtype_include="category")),
    "booleans": ((False, True), words_by(dtype_include=bool)),
    "integers": ((1, 2), words_by(dtype_include="int64")),
    "ordered codes": (
        THREE,
        chain(FunctionTransformer(lambda f: f["size"].cat.codes.to_frame()), Logistic()),
    ),
    "local hour": (
        NUMBER,
        chain(FunctionTransformer(lambda f: f.when.dt.hour.to_frame()), Ridge()),
    ),
    "the index": (NUMBER, chain(FunctionTransformer(lambda f: f.index.to_frame()), Ridge())),
    "a constant": (NUMBER, chain(only(["same", "small"]), Ridge(fit_intercept=False))),
    "by position": (YES_NO, chain(only([1, 2, 4]), KNeighborsClassifier())),
    "text": (YES_NO, chain(only("note", TfidfVectorizer()), MultinomialNB())),
    "target encoder": (
        THREE,
        chain(
            only(WORDS, preprocessing.TargetEncoder(cv=KFold(3))),
            DecisionTreeClassifier(max_depth=3, random_state=0),
        ),
    ),
    "y as a Series": (NUMBER, chain(MeanOfTarget(), Ridge())),
    "in place": (YES_NO, chain(Vandal(), Logistic())),
    "native gaps": (
        YES_NO,
        chain(
            only([*NUMBERS, "size"]).set_output(transform="pandas"),
            ensemble.HistGradientBoostingClassifier(max_iter=5),
        ),
    ),
    "unscaled svm": (THREE, chain(only(NUMBERS, KNNImputer()), SVC())),
    "union": (YES_NO, chain(usual(), make_union(PCA(2), SelectKBest(k=2)), forest())),
    "weights by label": ((1, 2), chain(usual(), Logistic(class_weight={1: 10, 2: 1}))),
    "search": (THREE, GridSearchCV(chain(usual(), Logistic()), SEARCH, cv=2)),
    "search by label": (
        ("churn", "stay"),
        GridSearchCV(
            chain(usual(), Logistic()),
            {"logisticregression__class_weight": [None, {"churn": 5, "stay": 1}]},
            scoring=make_scorer(f1_score, pos_label="churn"),
            cv=2,
        ),
    ),
    "threshold": (
        ("churn", "stay"),
        FixedThresholdClassifier(chain(usual(), Logistic()), threshold=0.3, pos_label="churn"),
    ),
    "calibrated": (YES_NO, CalibratedClassifierCV(chain(usual(), SVC()), cv=2)),
    "voting": (
        THREE,
        ensemble.VotingClassifier(
            [("a", chain(usual(), Logistic())), ("b", chain(only(["small"]), forest()))],
            voting="soft",
        ),
    ),
    "one against the rest": (THREE, chain(usual(), OneVsRestClassifier(Logistic()))),
    "transformed target": (
        NUMBER,
        TransformedTargetRegressor(chain(usual(), Ridge()), func=np.arcsinh, inverse_func=np.sinh),
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_a_pipeline_predicts_as_in_scikit_learn(run, case):
    labels, estimator = CASES[case]
    frame = mixed(labels=labels)
    evaluation = run(frame, models={"mine": estimator}, folds=2)
    pd.testing.assert_frame_equal(frame, mixed(labels=labels))
    assert evaluation.result.models["mine"].preprocess == "raw"
    assert_as_in_scikit_learn(evaluation, estimator, frame.drop(columns="y"), frame.y)


def test_the_contract_fails_behind_our_preprocessing(run):
    frame, estimator = mixed()[["gappy", "small", "y"]], chain(numbers(), Logistic())
    filled = run(frame, models={"mine": {"estimator": estimator, "preprocess": "scaled"}}, folds=2)
    with pytest.raises(AssertionError):
        assert_as_in_scikit_learn(filled, estimator, frame.drop(columns="y"), frame.y)


@settings(max_examples=15)
@given(
    seed=st.integers(0, 999),
    labels=st.sampled_from([YES_NO, THREE, NUMBER, (1, 2), (False, True), ("否", "是")]),
    numeric=st.lists(st.sampled_from(NUMBERS), min_size=1, unique=True),
    words=st.lists(st.sampled_from([*WORDS, "size", "flag"]), unique=True),
    imputer=st.sampled_from([numbers(), SimpleImputer(strategy="constant"), KNNImputer()]),
    encoder=st.sampled_from([one_hot(), preprocessing.OrdinalEncoder()]),
    trees=st.booleans(),
)
def test_drawn_pipelines_do_too(run, seed, labels, numeric, words, imputer, encoder, trees):
    frame = mixed(seed, 90, labels)
    if labels:
        last = forest() if trees else linear_model.RidgeClassifier()
    else:
        last = ensemble.ExtraTreesRegressor(5, random_state=0) if trees else Ridge()
    estimator = chain(by_column((imputer, numeric), (encoder, words)), last)
    evaluation = run(frame, models={"mine": estimator}, folds=2, seed=seed)
    assert_as_in_scikit_learn(evaluation, estimator, frame.drop(columns="y"), frame.y)


@pytest.mark.parametrize("suffix", ["csv", "parquet", "xlsx"])
def test_from_a_file_it_gets_pandas_own_dtypes(run, tmp_path, suffix):
    frame = mixed()[["gappy", "count", "flag", "size", "y"]].assign(shop=["a", "b", "c"] * 50)
    kind = "excel" if suffix == "xlsx" else suffix
    getattr(frame, f"to_{kind}")(path := tmp_path / f"t.{suffix}", index=False)
    theirs, seen = getattr(pd, f"read_{kind}")(path), []
    spy = FunctionTransformer(lambda f: seen.append(f.dtypes.astype(str).to_dict()) or f)
    columns = by_column((numbers(), ["gappy", "count"]), (one_hot(), ["flag", "size", "shop"]))
    estimator = chain(spy, columns, Logistic())
    evaluation = run(path, target="y", models={"mine": estimator}, folds=2)
    assert seen[0] == theirs.drop(columns="y").dtypes.astype(str).to_dict()
    assert_as_in_scikit_learn(evaluation, estimator, theirs.drop(columns="y"), theirs.y)
