"""Whether a model that was fitted elsewhere is too good on these rows not to have seen them.

Quick models, tested on held-out rows, show what the columns can tell. A high score alone is no
evidence, as on an easy table they reach it too. Nor is beating them, if more rows would explain it.
"""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn import ensemble
from sklearn.base import clone
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression, Ridge

from evalcore.core.arrays import Array
from evalcore.core.dataset import Dataset
from evalcore.core.predictions import Predictions, outputs_of
from evalcore.metrics.metric import Metric
from evalcore.metrics.registry import METRICS
from evalcore.metrics.scoring import measure
from evalcore.models.anatomy import last_step, parts_of
from evalcore.tables.cells.table import match_name

_ROWS = range(60, 20_001)
_FEWEST_OF_A_CLASS = 15
_FOLDS = 4
_LEVELS, _WORDS, _MOST_CELLS = 30, 300, 5_000_000
_SUSPECT = 0.8  # of the way from guessing to perfect
_HARD = 0.015  # the least loss, on that scale, by which seen rows could flatter a model
_FAR_BETTER = 0.3  # times the loss of the best quick model; a forest's own rows give 0 to 0.2
_SURELY_BETTER = 0.6
_PEER = 3  # times the rows here: a model that was trained on more may simply know more
_STILL_LEARNING = 0.8  # times the loss that a third of the training rows gives


@dataclass(frozen=True)
class TooGood:
    metric: Metric
    own: float
    honest: float  # of the best quick model


def too_good(estimator: Any, predictions: Predictions, dataset: Dataset) -> TooGood | None:
    predictions = predictions.take(
        np.random.default_rng(0).permutation(len(predictions))[: _ROWS[-1]]
    )
    predictions = predictions.unweighted()
    if (
        len(predictions) not in _ROWS
        or not _is_varied(predictions)
        or hasattr(last_step(estimator), "coef_")
    ):
        return None
    metric = _metric(predictions)
    [loss] = _losses(metric, predictions)
    trained_on = _rows_held(estimator)
    is_peer = trained_on is not None and trained_on <= _PEER * len(predictions)
    if not (loss <= 1 - _SUSPECT and (is_peer or _is_flawless(predictions, loss))):
        return None
    if (x := _inputs(estimator, dataset, predictions.rows)) is None:
        return None
    rivals = []
    for learner in _quick_learners(bool(predictions.target.classes)):
        [theirs] = _losses(metric, honest := _held_out(learner, x, predictions))
        if not theirs >= max(_HARD, loss / _FAR_BETTER):
            return None
        rivals.append((theirs, honest, learner))
    least, honest, learner = min(rivals, key=lambda rival: rival[0])
    if not _is_surely_better(metric, predictions, honest):
        return None
    if not is_peer:
        [with_fewer] = _losses(metric, _held_out(learner, x, predictions, every=3))
        if least < _STILL_LEARNING * with_fewer:
            return None
    return TooGood(metric, *(float(measure([metric], own)[0, 0]) for own in (predictions, honest)))


def _is_varied(predictions: Predictions) -> bool:
    if not predictions.target.classes:
        return bool(np.ptp(predictions.truth))
    return (np.bincount(predictions.truth) >= _FEWEST_OF_A_CLASS).sum() >= 2


def _metric(predictions: Predictions) -> Metric:
    if not predictions.target.classes:
        return METRICS["r2"]
    return METRICS["balanced_accuracy" if predictions.scores is None else "roc_auc"]


def _losses(metric: Metric, predictions: Predictions, draws: list[Array] | None = None) -> Array:
    """0 is perfect, and about 1 is guessing."""
    return (1 - measure([metric], predictions, draws)[0]) * (2 if predictions.target.classes else 1)


def _is_flawless(predictions: Predictions, loss: float) -> bool:
    return loss < 0.01 and (
        not predictions.target.classes
        or float(np.mean(predictions.prediction != predictions.truth)) < 0.003
    )


def _is_surely_better(metric: Metric, predictions: Predictions, honest: Predictions) -> bool:
    draws = [np.random.default_rng(0).poisson(size=(200, len(predictions))).astype(float)]
    better = _losses(metric, predictions, draws) <= _SURELY_BETTER * _losses(metric, honest, draws)
    return bool(better.mean() >= 0.99)


def _rows_held(estimator: Any) -> int | None:
    """How many rows its trees or neighbours were made from, where it tells."""
    sizes = []
    for part in parts_of(estimator, fitted=True):
        if hasattr(part, "tree_"):
            sizes.append(part.tree_.n_node_samples[0])
        elif hasattr(part, "n_samples_fit_"):
            sizes.append(part.n_samples_fit_)
        elif held_out_sets := getattr(part, "_predictors", None):  # HistGradientBoosting
            sizes.append(held_out_sets[0][0].nodes["count"][0])
        elif hasattr(getattr(part, "booster_", None), "dump_model"):  # LightGBM
            trees = part.booster_.dump_model(num_iteration=1)["tree_info"]
            sizes += [tree["tree_structure"].get("internal_count", 0) for tree in trees]
    # A bagged tree counts its distinct rows, which may be a small share of the forest's.
    sizes.append(getattr(last_step(estimator), "_n_samples", 0) if sizes else 0)
    return int(max(sizes)) or None


def _inputs(estimator: Any, dataset: Dataset, rows: Array) -> Array | None:
    """Our features, and any other column that the model names: it may know more from that."""
    columns = {name: dataset.features[name].take(rows) for name in dataset.types}
    if every := dataset.row_sets["labelled"].columns:
        for wanted in np.ravel(getattr(estimator, "feature_names_in_", ())):
            if (name := match_name(str(wanted), every.names)) and name not in columns:
                columns[name] = every.features.iloc[rows, every.names.index(name)]
    blocks = [_as_numbers(own, dataset.types.get(name) == "text") for name, own in columns.items()]
    if not 0 < sum(block.shape[1] for block in blocks) * len(rows) <= _MOST_CELLS:
        return None
    x = pd.DataFrame(np.hstack(blocks)).replace([np.inf, -np.inf], np.nan)
    return ((x - x.mean()) / x.std()).fillna(0).to_numpy()


def _as_numbers(column: pd.Series, is_text: bool) -> Array:
    if is_text:
        words = TfidfVectorizer(max_features=_WORDS, token_pattern=r"\S+")
        return np.asarray(words.fit_transform(column.fillna("-")).toarray())
    if column.dtype.kind == "M":
        column = (column - column.min()).dt.total_seconds()
    if column.dtype.kind in "iufb":
        numbers = column.to_numpy(float, na_value=np.nan)
        gaps = np.isnan(numbers)
        return np.column_stack([numbers, gaps] if gaps.any() else [numbers])
    codes = pd.factorize(column.astype(str))[0] + 1
    common = np.argsort(-np.bincount(codes), kind="stable")[:_LEVELS]
    return np.column_stack([codes, codes[:, None] == common]).astype(float)


def _quick_learners(classify: bool) -> Iterator[Any]:
    """The cheapest first, as one that comes close ends the search."""
    yield LogisticRegression(C=10) if classify else Ridge()
    forest = ensemble.ExtraTreesClassifier if classify else ensemble.ExtraTreesRegressor
    yield forest(40, random_state=0)
    boosting = (
        ensemble.HistGradientBoostingClassifier
        if classify
        else ensemble.HistGradientBoostingRegressor
    )
    yield boosting(learning_rate=0.2, max_iter=40, early_stopping=False, random_state=0)


def _held_out(learner: Any, x: Array, like: Predictions, every: int = 1) -> Predictions:
    """The rows are in random order. `every` thins the training rows."""
    y, classes = like.truth, len(like.target.classes)
    order = np.argsort(y, kind="stable") if classes else np.arange(len(y))
    predictions = np.zeros((len(y), classes) if classes else len(y))
    for fold in range(_FOLDS):
        test, train = order[fold::_FOLDS], np.delete(order, np.s_[fold::_FOLDS])[::every]
        with warnings.catch_warnings(action="ignore"):
            fitted = clone(learner).fit(x[train], y[train])
        if classes:
            predictions[np.ix_(test, fitted.classes_)] = fitted.predict_proba(x[test])
        else:
            predictions[test] = fitted.predict(x[test])
    if not classes:
        return like.with_prediction(predictions)
    return replace(
        like, outputs=outputs_of(predictions.argmax(axis=1), predictions, probabilistic=True)
    )
