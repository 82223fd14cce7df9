"""Frames of mixed dtypes, pipelines as users write them, and the contract that they are held to."""

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin, clone, is_classifier
from sklearn.compose import make_column_selector as select
from sklearn.compose import make_column_transformer as by_column
from sklearn.impute import SimpleImputer
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline as chain
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.utils import _safe_indexing

NUMBERS = ["gappy", "count", "small", "ratio"]
WORDS = ["city", "tag"]


def mixed(seed=0, rows=150, labels=("no", "yes")):
    """With a shuffled index. Gaps, and the spelling of a level, both carry signal."""
    rng = np.random.default_rng(seed)
    signal = rng.normal(size=rows)
    frame = pd.DataFrame(
        {
            "gappy": np.where(signal > 0.5, np.nan, rng.normal(size=rows)),
            "count": rng.poisson(3, rows),
            "small": (signal + rng.normal(size=rows)).astype("float32"),
            "ratio": pd.array(np.where(rng.random(rows) < 0.1, None, rng.integers(9, size=rows))),
            "flag": rng.random(rows) < 0.4,
            "city": np.where(signal > 0, "Paris", rng.choice(["paris", "PARIS ", "NA"], rows)),
            "tag": pd.array(rng.choice(["01", "1", "1.0"], rows), object),
            "size": pd.Categorical(rng.choice(list("SML"), rows), list("SML"), ordered=True),
            "when": pd.Timestamp("2024-01-01", tz="Asia/Shanghai")
            + pd.to_timedelta(rng.integers(9000, size=rows), "h"),
            "note": [f"a {'good' if s > 0 else 'poor'} day no {at}" for at, s in enumerate(signal)],
            "same": 1,
        }
    ).astype({"ratio": "Int64", "tag": object})
    noisy = signal + rng.normal(size=rows) / 2
    cuts = np.quantile(noisy, np.arange(1, len(labels or ())) / len(labels or "1"))
    frame["y"] = np.array(labels)[np.searchsorted(cuts, noisy)] if labels else noisy
    return frame.set_axis(rng.permutation(rows) * 3 + 1000)


def numbers():
    return chain(SimpleImputer(strategy="median", add_indicator=True), StandardScaler())


def one_hot():
    return OneHotEncoder(handle_unknown="ignore", sparse_output=False)


def usual():
    return by_column(
        (numbers(), select(dtype_include="number")),
        (one_hot(), ["city", "tag", "size", "flag"]),
    )


class MeanOfTarget(TransformerMixin, BaseEstimator):
    """Works only if y is a Series of numbers on the frame's own index."""

    def fit(self, frame, y):
        self.means_ = y.groupby(frame.city).mean()
        return self

    def transform(self, frame):
        return frame.city.map(self.means_).to_frame()


class Vandal(TransformerMixin, BaseEstimator):
    """Changes what it is given."""

    def fit(self, frame, y):
        return self

    def transform(self, frame):
        frame["small"] *= 2
        for name in frame.columns.difference(["small", "count"]):
            del frame[name]
        return frame


def splits_of(evaluation):
    held = evaluation.predictions().query("model == 'baseline'")
    every = np.arange(evaluation.result.data.rows)
    return [
        (np.setdiff1d(every, part.row), part.row.to_numpy()) for _, part in held.groupby("split")
    ]


def assert_as_in_scikit_learn(evaluation, estimator, x, y, name="mine", **keys):
    model = evaluation.result.models[name]
    assert model.status == "ok", model.error
    held = evaluation.predictions().query("model == @name").sort_values("row")
    theirs = cross_val_predict(estimator, x, y, cv=splits_of(evaluation), **keys)
    if not is_classifier(estimator):
        np.testing.assert_allclose(held.prediction, theirs, rtol=1e-9, atol=1e-12)
        return
    assert held.prediction.tolist() == [str(label) for label in theirs]
    if hasattr(estimator, "predict_proba"):
        # cross_val_predict would renumber the labels for this method, and mislead some settings.
        ours = held[[f"p:{label}" for label in np.unique(y)]].to_numpy()
        for train, test in splits_of(evaluation):
            fitted = fit_on(estimator, x, y, train, **keys)
            expected = fitted.predict_proba(_safe_indexing(x, test))
            np.testing.assert_allclose(ours[test], expected, rtol=1e-6, atol=1e-9)


def fit_on(estimator, x, y, rows, params=None):
    given = {key: np.asarray(values)[rows] for key, values in (params or {}).items()}
    return clone(estimator).fit(_safe_indexing(x, rows), _safe_indexing(y, rows), **given)
