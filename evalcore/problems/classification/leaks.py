"""Columns that give the class away: alone, in some of the rows, or together."""

import warnings
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier

from evalcore.core.arrays import Array
from evalcore.core.dataset import Dataset
from evalcore.core.messages import Message, say
from evalcore.core.seam.splitting import Leak
from evalcore.problems.classification.penalty import logistic_penalty
from evalcore.structure.leak_sample import ROWS, LeakSample, standard
from evalcore.structure.partial_leaks import marks_an_outcome, sampled

_ALONE = 0.975  # above what the best single measurement reaches on easy tables such as iris


def find_leaks(dataset: Dataset) -> list[Leak]:
    if not (sample := LeakSample.of(dataset, lambda rows: _of_each_class(dataset.y, rows))):
        return []
    return [*_alone(sample), *_in_some_rows(dataset)] or _together(sample)


def _of_each_class(y: Array, rows: Array) -> Array:
    counts = np.bincount(y)
    each = max(50, ROWS // len(counts))
    common = [rows[y[rows] == k][:each] for k in np.flatnonzero(counts >= 6)]
    return np.concatenate([rows[:0], *common])


def _alone(sample: LeakSample) -> list[Leak]:
    scores = np.array([_score(sample, _tree(), column[:, None]) for column in sample.x.T])
    leaking = np.flatnonzero(scores >= _ALONE)
    return [sample.each_leaks(leaking, _in_words(scores[leaking].min()))] if len(leaking) else []


def _in_some_rows(dataset: Dataset) -> list[Leak]:
    (frame, y), target = sampled(dataset), dataset.target
    outcomes = {say("'{item}'", item=target.classes[k]): y == k for k in np.unique(y)[:50]}
    found = (marks_an_outcome(frame[name], target.name, outcomes) for name in frame)
    return [*filter(None, found)]


def _together(sample: LeakSample) -> list[Leak]:
    """A few conditions, or a line through two or three columns."""
    if len(sample.y) < 100:
        return []
    tree = _tree(leaves=len(np.unique(sample.y)) + 2)
    if (score := _score(sample, tree, sample.x)) >= 0.99:
        used = np.flatnonzero(tree.feature_importances_ > 0.01)
        return [sample.leak_together(used, _in_words(score))]
    if len(sample.numeric) >= 2:
        key, [slight] = logistic_penalty(1e-4)
        x, line = standard(sample.x[:, sample.numeric]), LogisticRegression(**{key: slight})
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            heaviest = np.argsort(-np.abs(line.fit(x, sample.y).coef_).sum(axis=0))
            for size, needed in ((2, 0.985), (3, 0.993)):
                if (score := _score(sample, line, x[:, heaviest[:size]])) >= needed:
                    return [sample.leak_together(heaviest[:size], _in_words(score))]
    return []


def _tree(leaves: int | None = None) -> Any:
    return DecisionTreeClassifier(min_samples_leaf=2, max_leaf_nodes=leaves, random_state=0)


def _score(sample: LeakSample, learner: Any, x: Array) -> float:
    """Balanced accuracy."""
    predicted, y = sample.predicted(learner, x), sample.y
    return float(np.mean([(predicted[y == k] == k).mean() for k in np.unique(y)]))


def _in_words(score: float) -> Message:
    return say("balanced accuracy {score:.3f}", score=score)
