"""What people type in a notebook."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse
from sklearn import metrics as sk
from sklearn import model_selection as ms
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline as chain
from sklearn.preprocessing import FunctionTransformer, StandardScaler

import evalcore
from evalcore import InputError
from tests import samples
from tests.models.pipelines import assert_as_in_scikit_learn, mixed, usual

FRAME = samples.classes(120, gap=3)
X, Y = FRAME.drop(columns="y"), FRAME.y
TEXTS = [f"the {'fine' if label == 'yes' else 'foul'} thing no {at}" for at, label in enumerate(Y)]


@pytest.mark.parametrize(
    ("x", "y", "first"),
    [
        (X.to_numpy(), Y.to_numpy(), lambda array: array[:, :2]),
        (X, Y.set_axis(Y.index + 1000), lambda frame: frame[["x0"]]),
        (X.rename(columns=lambda name: int(name[1])), list(Y), lambda frame: frame[[0, 1]]),
        (pl.from_pandas(X), pl.from_pandas(Y), lambda frame: frame.select(pl.col("x0") * 2)),
        (pa.table(X), pa.array(Y), lambda table: table.select(["x0"]).to_pandas()),
        (sparse.csr_matrix(X), Y, lambda matrix: matrix.toarray()),
        (pd.Series(TEXTS), Y, CountVectorizer()),
        (TEXTS, Y, CountVectorizer()),
    ],
    ids=["array", "frame", "numbered columns", "polars", "arrow", "sparse", "series", "list"],
)
def test_x_and_y_reach_a_pipeline_as_they_were_given(run, x, y, first):
    step = FunctionTransformer(first) if callable(first) else first
    mine = chain(step, LogisticRegression())
    evaluation = run(x, target=y, models={"mine": mine, "linear": {}}, folds=5, save_model=True)
    assert evaluation.result.models["mine"].preprocess == "raw"
    assert evaluation.result.models["linear"].metrics["roc_auc"].value > 0.9
    assert_as_in_scikit_learn(evaluation, mine, x, np.asarray(y))
    assert (pickle.loads(evaluation.pickled_model).predict(x) == Y).mean() > 0.8


@pytest.mark.parametrize(
    ("x", "y", "said"),
    [(X, Y[1:], "119 values"), (X, X.to_numpy(), "labels.*run of its own"), (5, Y, "0 dimensions")],
)
def test_x_and_y_that_do_not_fit_are_refused(run, x, y, said):
    with pytest.raises(InputError, match=said):
        run(x, target=y)


def test_models_may_be_one_estimator_or_a_list(plan_for):
    def names(models):
        return [model.name for model in plan_for(FRAME, target="y", models=models).models[:-1]]

    pipeline = chain(LogisticRegression())
    assert names(pipeline) == ["Pipeline"]
    assert names([pipeline, pipeline, ("own", pipeline), "tree"]) == [
        *("Pipeline", "Pipeline_2", "own", "tree")
    ]


@pytest.mark.parametrize(
    ("cv", "family", "repeats"),
    [
        (4, "folds", 1),
        (ms.KFold(4), "folds", 1),
        (ms.RepeatedStratifiedKFold(n_splits=3, n_repeats=2, random_state=3), "folds", 2),
        (ms.ShuffleSplit(5, test_size=0.1, random_state=3), "folds", 5),
        (ms.ShuffleSplit(1, test_size=0.3, random_state=3), "rows", 1),
        pytest.param(ms.LeaveOneOut(), "rows", 1, marks=pytest.mark.slow),
        (ms.TimeSeriesSplit(3), "folds", 1),
        (ms.PredefinedSplit(np.arange(120) % 4 - 1), "folds", 1),
        (list(ms.KFold(3).split(X)), "folds", 1),
    ],
    ids=lambda value: type(value).__name__,
)
def test_cv_gives_scikit_learns_splits_and_an_interval_that_suits_them(run, cv, family, repeats):
    mine = chain(StandardScaler(), LogisticRegression())
    evaluation = run(FRAME, models={"mine": mine}, cv=cv, metric="accuracy")
    design, score = (
        evaluation.experiment.design,
        evaluation.result.models["mine"].metrics["accuracy"],
    )
    assert score.value == pytest.approx(ms.cross_val_score(mine, X, Y, cv=cv).mean())
    assert (design.family, evaluation.result.method.repeats) == (family, repeats)
    assert design.chronological == isinstance(cv, ms.TimeSeriesSplit)
    assert score.low < score.value <= score.high


def test_a_splitter_is_named_in_a_spec_is_seeded_and_gets_the_groups(run):
    cv = {"splitter": "sklearn.model_selection.GroupShuffleSplit", "params": {"n_splits": 3}}
    groups = np.arange(120) % 15
    held = run(FRAME, cv=cv, group=groups, seed=4).predictions().query("model == 'linear'")
    expected = ms.GroupShuffleSplit(3, random_state=4).split(X, Y, groups)
    assert [[*part.row] for _, part in held.groupby("split")] == [[*test] for _, test in expected]


def test_index_pairs_count_the_rows_that_were_left_out_too(run):
    frame = FRAME.assign(y=Y.mask(Y.index < 10))
    pairs = (pair for pair in [(range(60), range(60, 120))])
    assert sorted(set(run(frame, cv=pairs).predictions().row)) == list(range(60, 120))


def test_splits_that_share_one_test_set_get_a_reason_and_no_interval(run):
    pairs = [(np.arange(start, 90), np.arange(90, 120)) for start in range(0, 50, 10)]
    score = run(FRAME, cv=pairs).result.models["linear"].metrics["roc_auc"]
    assert score.value > 0.9 and score.low is None and "same rows" in score.reason


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"cv": [(range(100), range(90, 120))]}, "that it trains on"),
        ({"cv": [(range(100), [5000])]}, "positions from 0"),
        ({"cv": [range(100)]}, "two lists"),
        ({"cv": ms.GroupKFold()}, "`group`"),
        ({"cv": list(ms.KFold().split(X)), "group": np.arange(120) % 9}, "both sides"),
        ({"cv": 3, "method": "holdout"}, "Leave one out"),
        ({"cv": "os.mkdir"}, "not a splitter"),
        ({"metric": sk.f1_score}, "make_scorer"),
    ],
)
def test_what_cannot_be_meant_is_refused(run, keys, said):
    with pytest.raises(InputError, match=said):
        run(FRAME, **keys)


@pytest.mark.parametrize(
    ("frame", "scorer"),
    [
        (FRAME, sk.make_scorer(sk.fbeta_score, beta=3, pos_label="no")),
        (FRAME, sk.get_scorer("roc_auc")),
        (FRAME, sk.get_scorer("neg_log_loss")),
        (
            FRAME,
            sk.make_scorer(
                sk.average_precision_score, response_method="predict_proba", pos_label="no"
            ),
        ),
        (samples.classes(120, (0.4, 0.3, 0.3)), sk.get_scorer("f1_macro")),
        (
            samples.numbers(),
            sk.make_scorer(sk.mean_pinball_loss, greater_is_better=False, alpha=0.9),
        ),
    ],
)
@pytest.mark.slow
def test_a_scorer_ranks_the_models(run, frame, scorer):
    cv = ms.ShuffleSplit(2, test_size=0.4, random_state=0)
    mine = chain(Ridge() if frame.y.dtype == float else LogisticRegression())
    result = run(frame, models={"mine": mine}, cv=cv, metric=scorer).result
    theirs = ms.cross_val_score(
        mine, frame.drop(columns="y"), frame.y, cv=cv, scoring=scorer
    ).mean()
    assert result.models["mine"].metrics[result.metric].value == pytest.approx(abs(theirs))
    assert result.metric_info[result.metric].higher_is_better == (theirs > 0)


def test_test_data_may_be_a_frame_and_predictions_join_on_the_index(run):
    whole, mine = mixed(), chain(usual(), LogisticRegression())
    train, test = whole[:100], whole[100:].iloc[:, ::-1]
    for test_data in (test, (test.drop(columns="y"), test.y)):
        held = run(train, models={"mine": mine}, test_data=test_data).predictions()
        joined = held.query("model == 'mine'").join(whole)
        assert joined.index.equals(test.index) and (joined.truth == joined.y).all()
        expected = mine.fit(train.drop(columns="y"), train.y).predict_proba(test)[:, 1]
        np.testing.assert_allclose(joined["p:yes"], expected)


def test_scored_predictions_join_too():
    frame = mixed()[["y", "gappy"]].assign(p=lambda f: f.gappy.rank(pct=True))
    joined = evalcore.score(frame, "y", scores="p").predictions().query("model == 'p'").join(frame)
    assert len(joined) == len(frame) and (joined.answered == joined.p.notna()).all()
    assert (joined["p:yes"] == joined.p)[joined.answered].all()
