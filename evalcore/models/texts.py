"""Free text, or a sparse matrix, becomes a few numbers, through scikit-learn's own transformers.

TF-IDF has thousands of columns, and stays sparse. A model gets what a ridge regression makes of
them: one score for each class, or for the target. So the model learns how far to trust the text,
and one that says nothing does no harm.
"""

from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.compose import ColumnTransformer
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.pipeline import FeatureUnion, make_pipeline, make_union
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, StandardScaler

from evalcore.core.arrays import Array

COMMON_WORDS = 50  # are columns too, since a word may matter only together with another column
COMMON_COLUMNS = 100  # of a sparse matrix, likewise
_MOST_TO_SPELL = 1_000_000  # characters: parts of words are slow, and help most with little text
_FOLDS = 5
# Chinese and Japanese have no spaces, so each character is a word, and so is each pair.
_UNSPACED = r"\u3040-\u9fff"
_WORD = rf"[{_UNSPACED}]|[^\W{_UNSPACED}]{{2,}}"
_PAIR = rf"(?=([{_UNSPACED}]{{2}}))"

Fitted = tuple[Any, Any]  # a transformer, and what a model is to be fitted on


def fit_words(texts: pd.Series, spell: bool = False) -> Fitted | None:
    """Sparse TF-IDF, with parts of words if `spell`. None if there is nothing to count."""
    counted: dict[str, dict[str, Any]] = {
        "words": {"token_pattern": _WORD},
        "pairs": {"token_pattern": _PAIR, "min_df": 2},
    }
    if spell:
        counted["parts"] = {"analyzer": "char_wb", "ngram_range": (2, 4), "min_df": 2}
    fitted, blocks = [], []
    for name, settings in counted.items():
        vectorizer = TfidfVectorizer(sublinear_tf=True, **settings)
        with suppress(ValueError):  # an empty vocabulary
            blocks.append(vectorizer.fit_transform(texts))
            fitted.append((name, vectorizer))
    return (FeatureUnion(fitted), sparse.hstack(blocks, "csr")) if fitted else None


def fit_summary(
    texts: pd.Series, targets: Array, weights: Array | None, folds: Array, scale: bool
) -> Fitted | None:
    """A few dense columns, none below 0 unless scaled."""
    if not (found := fit_words(texts, spell=texts.str.len().sum() <= _MOST_TO_SPELL)):
        return None
    words, counts = found
    projection, scores = _fit_scores(counts, targets, weights, folds)
    scaler = StandardScaler() if scale else MinMaxScaler(clip=True)
    parts, blocks = [make_pipeline(words, projection, scaler)], [scaler.fit_transform(scores)]
    common = TfidfVectorizer(max_features=COMMON_WORDS, token_pattern=_WORD)
    with suppress(ValueError):
        blocks.append(common.fit_transform(texts).toarray())
        parts.append(common)
    return make_union(*parts), np.hstack(blocks)


def fit_matrix_summary(
    matrix: Any, targets: Array, weights: Array | None, folds: Array, scale: bool
) -> Fitted:
    """Its fullest columns, and scores if it has more."""
    steps = [SimpleImputer(strategy="constant", fill_value=0, keep_empty_features=True)]
    matrix = steps[0].fit_transform(matrix)
    if abs(matrix).max() > 1:  # else it is on one scale already, as TF-IDF is
        steps.append(MaxAbsScaler())
        matrix = steps[1].fit_transform(matrix)
    matrix = matrix.tocsr()
    is_wide = matrix.shape[1] > COMMON_COLUMNS
    count = min(COMMON_COLUMNS, 1 + len(targets) // 30) if is_wide else None
    fullest = np.sort(np.argsort(-matrix.getnnz(axis=0), kind="stable")[:count])
    common = ColumnTransformer([("common", "passthrough", fullest)], sparse_threshold=0)
    parts, blocks = [common], [common.fit_transform(matrix)]
    if is_wide:
        projection, scores = _fit_scores(matrix, targets, weights, folds)
        parts, blocks = [*parts, projection], [*blocks, scores]
    scaler = StandardScaler() if scale else MinMaxScaler(clip=True)
    numbers = scaler.fit_transform(np.hstack(blocks))
    return make_pipeline(*steps, make_union(*parts), scaler), numbers


def _fit_scores(matrix: Any, targets: Array, weights: Array | None, folds: Array) -> Fitted:
    """A row's own scores come from the other folds. New rows get the mean of the folds' fits."""
    weights = np.ones(len(targets)) if weights is None else weights / weights.mean()
    targets = targets - np.average(targets, axis=0, weights=weights)
    # In step with the rows' squared length, so that their unit does not matter.
    penalty = 1.25 * matrix.power(2).sum() / len(targets) or 1.0
    ridge = Ridge(penalty, fit_intercept=False, solver="lsqr", tol=1e-3)
    scores, total = np.zeros(targets.shape), np.zeros((targets.shape[1], matrix.shape[1]))
    for fold in (numbers := np.unique(folds)):
        own = folds == fold
        if weights[~own].any():
            slopes = np.atleast_2d(ridge.fit(matrix[~own], targets[~own], weights[~own]).coef_)
            scores[own] = matrix[own] @ slopes.T
            total += slopes
    projection = TruncatedSVD(len(total))  # whose `transform` is just this product
    projection.components_, projection.n_features_in_ = total / len(numbers), matrix.shape[1]
    return projection, scores


def as_targets(y: Array, target_type: str) -> Array:
    if target_type != "continuous" and len(classes := np.unique(y)) > 2:
        return (y[:, None] == classes).astype(float)
    return np.asarray(y, float).reshape(len(y), -1)


def inner_folds(units: Array, seed: int) -> Array:
    """Copies, or a subject's rows, share a fold: apart, their text would seem to tell all."""
    codes, names = pd.factorize(units)
    if len(names) < 2:
        codes = np.arange(len(units))
    return np.random.default_rng(seed).permutation(codes.max() + 1)[codes] % _FOLDS
