"""A fitted classifier that answers in the user's labels, and names no class of ours."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from operator import itemgetter, methodcaller
from typing import Any

import numpy as np
from sklearn.ensemble import VotingClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.preprocessing import LabelEncoder

from evalcore.core.functions import Function, chain, method
from evalcore.core.target import in_sorted_order
from evalcore.fitting.predictor import Predictor
from evalcore.problems.classification.asking import classes_meant
from evalcore.problems.classification.label_settings import label_array


def in_own_labels(predictor: Predictor) -> FrozenEstimator:
    """scikit-learn has no wrapper that renames classes, so the frozen one is given its methods."""
    estimator, target, labels = predictor.estimator, predictor.target, label_array(predictor.target)
    own = getattr(estimator, "classes_", None)
    places = predictor.present if own is None else classes_meant(predictor, own)
    order = in_sorted_order(target, np.arange(len(labels)))
    column_of = np.argsort(order)
    places, at = column_of[places], column_of[target.positive or 0]
    in_order = methodcaller("dot", np.eye(len(labels))[places])
    methods: dict[str, Function] = {}
    if not predictor.written:
        codes = chain(method(estimator, "predict"), np.ravel, methodcaller("astype", int))
        methods["predict"] = chain(codes, partial(np.take, labels[predictor.present]))
    if hasattr(estimator, "decision_function"):
        scores = method(estimator, "decision_function")
        if len(places) == 2:  # one score, for the second class
            scores = chain(scores, np.negative) if places[0] > places[1] else scores
        elif places.tolist() != [*range(len(labels))]:
            scores = chain(scores, in_order)
        methods["decision_function"] = scores
        positive = scores if at else chain(scores, np.negative)
    if hasattr(estimator, "predict_proba"):
        methods["predict_proba"] = shares = chain(method(estimator, "predict_proba"), in_order)
        methods["predict_log_proba"] = chain(shares, np.log)
        positive = chain(shares, itemgetter((slice(None), int(at))))
    if predictor.threshold is not None and target.positive is not None:
        reached = chain(positive, partial(np.less_equal, predictor.threshold))
        either = labels[[1 - target.positive, target.positive]]
        methods["predict"] = chain(reached, partial(np.take, either))
    frozen = FrozenEstimator(estimator)
    vars(frozen).update(methods, classes_=labels[order])
    return frozen


def soft_vote(
    blend: Predictor, members: Sequence[Any], weights: Sequence[float]
) -> FrozenEstimator:
    named = [(f"member_{at}", member) for at, member in enumerate(members)]
    vote = VotingClassifier(named, voting="soft", weights=list(weights))
    vote.classes_, vote.estimators_ = np.arange(len(blend.target.classes)), list(members)
    vote.le_ = LabelEncoder().fit(vote.classes_)
    return in_own_labels(
        replace(blend, estimator=vote, present=in_sorted_order(blend.target, vote.classes_))
    )
