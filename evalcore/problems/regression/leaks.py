"""Columns that give a number away: alone, in some of the rows, or by a formula."""

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeRegressor

from evalcore.core.arrays import Array
from evalcore.core.dataset import Dataset
from evalcore.core.messages import Message, say, verbatim
from evalcore.core.seam.splitting import Leak
from evalcore.core.wording import percent
from evalcore.structure.leak_sample import ROWS, LeakSample, standard
from evalcore.structure.partial_leaks import marks_an_outcome, sampled

_ALONE = 0.99
_EXACT = 0.9999
_MOST_COMBINED = 6
_ROWS_IN_ORDER = 20_000
_STEPS_ALIKE = 0.7


def find_leaks(dataset: Dataset) -> list[Leak]:
    if not (sample := LeakSample.of(dataset, lambda rows: rows[:ROWS])):
        return []
    return [*_alone(sample, dataset), *_in_some_rows(dataset)] or _formula(sample)


def _alone(sample: LeakSample, dataset: Dataset) -> list[Leak]:
    y, tree = sample.y, DecisionTreeRegressor(min_samples_leaf=2, random_state=0)
    errors = [np.mean((y - sample.predicted(tree, column[:, None])) ** 2) for column in sample.x.T]
    linear = (standard(sample.x).T @ standard(y[:, None])[:, 0] / len(y)) ** 2
    scores = np.maximum(1 - np.array(errors) / y.var(), linear)
    close = np.flatnonzero(scores >= _ALONE)
    leaking = [at for at in close.tolist() if not _only_keeps_pace(dataset, sample.names[at])]
    return [sample.each_leaks(leaking, _in_words(scores[close].min()))] if leaking else []


def _only_keeps_pace(dataset: Dataset, name: str) -> bool:
    """A trend, or yesterday's value, fits a slow series closely and knows nothing of its steps."""
    if dataset.roles.times is None:
        return False
    if dataset.types[name] != "numeric":
        return name == dataset.roles.time_column
    frame = pd.DataFrame({"x": dataset.features[name], "y": dataset.y})
    frame = frame.take(np.argsort(dataset.roles.times, kind="stable")[-_ROWS_IN_ORDER:])
    series = [dataset.features[own] for own in dataset.roles.series if own in dataset.types]
    steps = (frame.groupby(series) if series else frame).diff().dropna().rank()
    return not (steps.nunique() > 1).all() or abs(steps.x.corr(steps.y)) < _STEPS_ALIKE


def _in_some_rows(dataset: Dataset) -> list[Leak]:
    """An amount that is often 0 has two outcomes."""
    (frame, y), target = sampled(dataset), dataset.target.name
    often_zero = 0.1 <= np.mean(y == 0) < 1
    outcomes = {verbatim(0): y == 0, say("not 0"): y != 0} if often_zero else {}
    found = (
        _restates(column, target, y) or marks_an_outcome(column, target, outcomes)
        for _, column in frame.items()
    )
    return [*filter(None, found)]


def _restates(column: pd.Series, target: str, y: Array) -> Leak | None:
    """Wherever it is filled in, it is the target but for scale."""
    filled = (column.notna() & (column != 0)).to_numpy() if column.dtype.kind == "f" else None
    if filled is None or not (filled.sum() >= 30 and 0.1 <= filled.mean() < 0.97):
        return None
    x, y = column.to_numpy()[filled], y[filled]
    if len(np.unique(y)) < 10 or not np.ptp(x):
        return None
    if not abs(pd.Series(x).rank().corr(pd.Series(y).rank())) >= 0.999:
        return None
    evidence = say(
        "'{name}' restates '{target}' in the {share} of rows that have it.",
        name=column.name,
        target=target,
        share=percent(filled.mean()),
    )
    return Leak((str(column.name),), evidence)


def _formula(sample: LeakSample) -> list[Leak]:
    """A weighted sum of a few columns; or, through logarithms, a product or a ratio."""
    x, y = sample.x[:, sample.numeric], sample.y
    positive = np.flatnonzero((np.nan_to_num(x, nan=1) > 0).mean(axis=0) > 0.9)
    usable = (y > 0) & (np.nan_to_num(x[:, positive], nan=1) > 0).all(axis=1)
    forms = [(sample.numeric, x, y), (positive, np.log(x[usable][:, positive]), np.log(y[usable]))]
    for columns, inputs, target in forms:
        if (complete := ~np.isnan(inputs).any(axis=1)).sum() > len(columns) + 20:
            inputs, target = inputs[complete], target[complete]
        if len(columns) < 2 or len(target) <= len(columns) + 10 or not np.ptp(target):
            continue
        inputs, target = standard(inputs), standard(target[:, None])[:, 0]
        heaviest = np.argsort(-np.abs(np.linalg.lstsq(inputs, target)[0]))
        for size in range(2, min(len(columns), _MOST_COMBINED) + 1):
            some = inputs[:, heaviest[:size]]
            explained = 1 - np.mean((target - some @ np.linalg.lstsq(some, target)[0]) ** 2)
            if explained >= _EXACT:
                return [sample.leak_together(columns[heaviest[:size]], _in_words(explained))]
    return []


def _in_words(score: float) -> Message:
    return say("R² {score:.4f}", score=score)
