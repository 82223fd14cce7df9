"""LightGBM's, XGBoost's and CatBoost's rankers are told which rows make up each query."""

import sys
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing

from evalcore.core.arrays import Array
from evalcore.models.boosters import Labelled

_RANKERS = ("LGBMRanker", "XGBRanker", "CatBoostRanker")


def ranker_family(estimator: Any) -> str | None:
    return next((k.__name__ for k in type(estimator).__mro__ if k.__name__ in _RANKERS), None)


def fit_ranker(estimator: Any, own: Labelled, watched: Labelled | None) -> int | None:
    """It may be the last step of a pipeline."""
    while isinstance(estimator, Pipeline):
        for _, step in estimator.steps[:-1]:
            if step not in (None, "passthrough"):
                own = own._replace(inputs=step.fit_transform(own.inputs, own.y))
                watched = watched and watched._replace(inputs=step.transform(watched.inputs))
        estimator = estimator.steps[-1][1]
    fits = {"LGBMRanker": _lightgbm, "XGBRanker": _xgboost, "CatBoostRanker": _catboost}
    fit = fits[str(ranker_family(estimator))]
    return fit(estimator, _query_by_query(own), watched and _query_by_query(watched))


def _query_by_query(rows: Labelled) -> Labelled:
    """The libraries need a query's rows side by side. Its `lists` then count from 0."""
    queries = np.unique(np.asarray(rows.lists), return_inverse=True)[1]
    order = np.argsort(queries, kind="stable")
    weights = None if rows.weights is None else rows.weights[order]
    inputs = _safe_indexing(rows.inputs, order)
    return Labelled(inputs, np.asarray(rows.y)[order], weights, queries[order])


def _sizes(rows: Labelled) -> Array:
    return np.bincount(np.asarray(rows.lists))


def _query_weights(rows: Labelled) -> Array | None:
    if rows.weights is None:
        return None
    return np.bincount(np.asarray(rows.lists), rows.weights) / _sizes(rows)


def _lightgbm(ranker: Any, own: Labelled, watched: Labelled | None) -> int | None:
    keywords = {"group": _sizes(own), **own.weighing()}
    if watched:
        keywords |= {"eval_set": [watched[:2]], "eval_group": [_sizes(watched)]}
        keywords |= own.weighing(eval_sample_weight=[watched.weights])
    ranker.fit(own.inputs, own.y, **keywords)
    return int(ranker.best_iteration_ or ranker.n_iter_) if watched else None


def _xgboost(ranker: Any, own: Labelled, watched: Labelled | None) -> int | None:
    keywords: dict[str, Any] = {"qid": own.lists, "sample_weight": _query_weights(own)}
    if watched:
        keywords |= {"eval_set": [watched[:2]], "eval_qid": [watched.lists], "verbose": False}
        keywords["sample_weight_eval_set"] = [_query_weights(watched)]
    ranker.fit(own.inputs, own.y, **keywords)
    last = ranker.get_booster().num_boosted_rounds() - 1
    return int(getattr(ranker, "best_iteration", last)) + 1 if watched else None


def _catboost(ranker: Any, own: Labelled, watched: Labelled | None) -> int | None:
    def pool(rows: Labelled) -> Any:
        special = {key: ranker.get_params().get(key) for key in ("cat_features", "text_features")}
        weights = _query_weights(rows)
        special["group_weight"] = None if weights is None else weights[rows.lists]
        return sys.modules["catboost"].Pool(*rows[:2], group_id=rows.lists, **special)

    ranker.fit(pool(own), eval_set=watched and pool(watched))
    return int(ranker.tree_count_) if watched else None
