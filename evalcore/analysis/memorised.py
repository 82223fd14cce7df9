"""Whether a model that was fitted elsewhere is too good on these rows not to have seen them.

Quick models, tested on held-out rows, show what the columns can tell. A high score alone is no
evidence, as on an easy table they reach it too. Nor is beating them, if more rows would explain it.
"""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.feature_extraction.text import TfidfVectorizer

from evalcore.core.arrays import Array
from evalcore.core.dataset import Dataset
from evalcore.core.predictions import LISTS, Outputs, Predictions
from evalcore.core.target import Target
from evalcore.metrics.metric import Metric
from evalcore.metrics.scoring import measure
from evalcore.models.anatomy import last_step, parts_of
from evalcore.tables.cells.table import match_name

_ROWS = range(60, 20_001)
_FOLDS = 4
_LEVELS, _WORDS, _MOST_CELLS = 30, 300, 5_000_000
_SUSPECT = 0.8  # of the way from guessing to perfect
_HARD = 0.015  # the least loss, on that scale, by which seen rows could flatter a model
_FAR_BETTER = 0.3  # times the loss of the best quick model; a forest's own rows give 0 to 0.2
_SURELY_BETTER = 0.6
_PEER = 3  # times the rows here: a model that was trained on more may simply know more
_STILL_LEARNING = 0.8  # times the loss that a third of the training rows gives


class QuickModels(ABC):
    """The quick models of a kind of problem, and how they are scored."""

    guessing: float  # what that scores, where 1 is perfect

    @abstractmethod
    def metric(self, predictions: Predictions) -> Metric | None:
        """None where the truth varies too little to tell."""

    @abstractmethod
    def learners(self) -> Iterator[Any]:
        """The cheapest first, as one that comes close ends the search."""

    @abstractmethod
    def outputs(self, fitted: Any, x: Array, target: Target) -> Outputs:
        """What one of them says of these rows."""

    def losses(self, metric: Metric, own: Predictions, draws: list[Array] | None = None) -> Array:
        """0 is perfect, and about 1 is guessing, as for the share of variance that is left."""
        return (1 - measure([metric], own, draws)[0]) / (1 - self.guessing)

    def to_learn(self, truth: Array) -> Array:
        """What their `fit` is given."""
        return truth

    def rows_held(self, estimator: Any, truth: Array) -> int | None:
        """How many rows trained a model that only this kind can tell that of."""
        return None

    def order(self, truth: Array) -> Array:
        """In which the rows are dealt out to the folds, unless they form lists."""
        return np.arange(len(truth))

    def makes_mistakes(self, predictions: Predictions) -> bool:
        """Of a sort that the metric does not show."""
        return False


@dataclass(frozen=True)
class TooGood:
    metric: Metric
    own: float
    honest: float  # of the best quick model


def too_good(estimator: Any, predictions: Predictions, dataset: Dataset) -> TooGood | None:
    predictions, quick = _some(predictions), dataset.target.kind.examining.quick_models
    if not quick or len(predictions) not in _ROWS or hasattr(last_step(estimator), "coef_"):
        return None
    if dataset.is_sparse:  # the quick models cannot see into it
        return None
    if not (metric := quick.metric(predictions)):
        return None
    losses = partial(quick.losses, metric)
    [loss] = losses(predictions)
    trained_on = _rows_held(estimator) or quick.rows_held(estimator, predictions.truth)
    is_peer = trained_on is not None and trained_on <= _PEER * len(predictions)
    is_flawless = loss < 0.01 and not quick.makes_mistakes(predictions)
    if not (loss <= 1 - _SUSPECT and (is_peer or is_flawless)):
        return None
    if (x := _inputs(estimator, dataset, predictions.rows)) is None:
        return None
    tried = []
    for learner in quick.learners():
        [theirs] = losses(honest := _held_out(quick, learner, x, predictions))
        if not theirs >= max(_HARD, loss / _FAR_BETTER):
            return None
        tried.append((theirs, honest, learner))
    least, honest, learner = min(tried, key=lambda rival: rival[0])
    units = _units(predictions)
    draws = [np.random.default_rng(0).poisson(size=(200, units.max() + 1))[:, units].astype(float)]
    if np.mean(losses(predictions, draws) <= _SURELY_BETTER * losses(honest, draws)) < 0.99:
        return None
    if not is_peer:
        [with_fewer] = losses(_held_out(quick, learner, x, predictions, every=3))
        if least < _STILL_LEARNING * with_fewer:
            return None
    return TooGood(metric, *(float(measure([metric], own)[0, 0]) for own in (predictions, honest)))


def _units(predictions: Predictions) -> Array:
    """A code for each list, or else for each row, in the order in which they come."""
    return pd.factorize(predictions.context.get(LISTS, np.arange(len(predictions))))[0]


def _some(predictions: Predictions) -> Predictions:
    """In random order, with each list's rows together."""
    units = _units(predictions)
    turns = np.argsort(np.random.default_rng(0).permutation(units.max(initial=-1) + 1))
    return predictions.take(np.argsort(turns[units], kind="stable")[: _ROWS[-1]]).unweighted()


def _rows_held(estimator: Any) -> int | None:
    """How many rows its trees or neighbours were made from, where it tells."""
    sizes = []
    for part in parts_of(estimator, fitted=True):
        if hasattr(part, "tree_"):
            sizes.append(part.tree_.n_node_samples[0])
        elif isinstance(stages := getattr(part, "estimators_", None), np.ndarray):  # boosted
            sizes.append(_rows_held(stages.flat[0]) or 0)
        elif hasattr(part, "n_samples_fit_"):
            sizes.append(part.n_samples_fit_)
        elif rounds := getattr(part, "_predictors", None):  # HistGradientBoosting
            sizes.append(rounds[0][0].nodes["count"][0])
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


def _held_out(
    quick: QuickModels, learner: Any, x: Array, like: Predictions, every: int = 1
) -> Predictions:
    """The rows are in random order. `every` thins the training rows."""
    order = np.arange(len(like)) if LISTS in like.context else quick.order(like.truth)
    fold_of, folds = _units(like) % _FOLDS, []
    tests = [order[fold_of == fold] for fold in range(_FOLDS)]
    for fold, test in enumerate(tests):
        train = order[fold_of != fold][::every]
        with warnings.catch_warnings(action="ignore"):
            fitted = clone(learner).fit(x[train], quick.to_learn(like.truth[train]))
        folds.append(replace(like.take(test), outputs=quick.outputs(fitted, x[test], like.target)))
    return Predictions.join(folds).take(np.argsort(np.concatenate(tests)))
