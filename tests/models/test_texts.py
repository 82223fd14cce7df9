"""Free text, and sparse matrices."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

from evalcore.core.errors import InputError
from evalcore.models.recipe import Recipe

FOLDS = StratifiedKFold(2, shuffle=True, random_state=0)
DICE = np.random.default_rng(0)
WORDS = np.array(["".join(word) for word in DICE.choice(list("abcdefghijklmnop"), (300, 5))])
DRAWN = DICE.integers(300, size=(600, 6))
TEXTS = pd.Series([" ".join(row) for row in WORDS[DRAWN]], name="text")
Y = (DRAWN % 2).sum(axis=1) + DICE.random(600) > 3.5
MATRIX = TfidfVectorizer().fit_transform(TEXTS)


def aucs(evaluation):
    return {name: own.metrics["roc_auc"].value for name, own in evaluation.result.models.items()}


def theirs(model, x):
    return cross_val_score(model, x, Y, cv=FOLDS, scoring="roc_auc").mean()


def test_text_is_scored_as_well_as_by_a_script(run):
    words, models = TfidfVectorizer(sublinear_tf=True), {"linear": {}, "counts": MultinomialNB()}
    ours = aucs(run(TEXTS.to_frame().assign(y=Y), cv=FOLDS, models=models, importance=True))
    assert ours["linear"] > theirs(make_pipeline(words, LogisticRegression(C=10)), TEXTS) - 0.02
    assert ours["counts"] == pytest.approx(theirs(make_pipeline(words, MultinomialNB()), TEXTS))


def test_chinese_is_read_in_pairs_of_characters():
    texts = pd.Series(["好不甲", "不好甲"] * 20, dtype="str")
    matrix = Recipe(False, 0, counts=True).fit_transform(texts.to_frame(), np.arange(40) % 2)
    assert (matrix[0] != matrix[1]).nnz


def test_a_text_does_not_learn_its_own_truth_from_its_copies():
    rows, y = np.repeat(np.arange(150), 4), np.repeat(DICE.integers(2, size=150), 4)
    scores = Recipe(True, 0, "binary").fit_transform(TEXTS[rows].to_frame(), y, None, rows)[:, 0]
    assert roc_auc_score(y, scores) < 0.65


def test_a_matrix_too_wide_to_be_dense_scores_as_in_scikit_learn(run):
    wide = sparse.hstack([MATRIX, sparse.csr_matrix((600, 60_000))], "csr")
    models = {"own": MultinomialNB(), "linear": {}, "lda": {}}
    evaluation = run(wide, target=Y, cv=FOLDS, models=models)
    ours = aucs(evaluation)
    assert ours["own"] == pytest.approx(theirs(MultinomialNB(), wide))
    assert ours["linear"] == pytest.approx(theirs(LogisticRegression(), wide))
    assert ours["lda"] > 0.7
    assert "not searched for leaks" in evaluation.result.model_dump_json()


def test_copies_among_the_rows_of_a_matrix_stay_together(run):
    evaluation = run(sparse.vstack([MATRIX[:100]] * 3), target=np.tile(Y[:100], 3), folds=2)
    assert aucs(evaluation)["linear"] < 0.9
    assert "duplicate_rows" in [finding.code for finding in evaluation.result.findings]


@pytest.mark.parametrize("model", ["linear", "lda"])
def test_a_model_of_a_matrix_is_saved_and_asked_again(run, model):
    test = MATRIX[400:].astype(np.float32), Y[400:]
    first = run(MATRIX[:400], target=Y[:400], test_data=test, models=[model], save_model=True)
    saved = pickle.loads(first.pickled_model)
    assert (saved.predict(MATRIX) == saved.predict(MATRIX.toarray())).all()
    assert (saved.predict(MATRIX) == Y).mean() > 0.8
    again = run(MATRIX[400:], target=Y[400:], models={model: {"fitted": saved}})
    expected = roc_auc_score(Y[400:], saved.predict_proba(MATRIX[400:])[:, 1])
    assert aucs(again)[model] == pytest.approx(expected)
    with pytest.raises(InputError, match="300 columns"):
        saved.predict(MATRIX[:, :200])


def test_a_fitted_model_takes_the_matrix(run):
    model = LogisticRegression().fit(MATRIX[:400], Y[:400])
    expected = roc_auc_score(Y[400:], model.predict_proba(MATRIX[400:])[:, 1])
    evaluation = run(MATRIX[400:], target=Y[400:], models={"live": {"fitted": model}})
    assert aucs(evaluation)["live"] == pytest.approx(expected)
