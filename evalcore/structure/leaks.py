"""Columns that give the target away. Every rule is judged on rows that it was not made from."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from evalcore.core.arrays import Array
from evalcore.core.dataset import Dataset
from evalcore.core.notes import Finding
from evalcore.core.wording import quoted
from evalcore.models.searching import logistic_penalty
from evalcore.resampling.units import Units, shuffled_by_stratum
from evalcore.structure.partial_leaks import partial_leaks

_ROWS = 2_000
_COLUMNS = 100
_MOST_COMBINED = 6
# Above what the best single measurement reaches on easy, honest tables such as iris.
_ALONE = {"classes": 0.975, "numbers": 0.99}
_ROWS_IN_ORDER = 20_000
_STEPS_ALIKE = 0.7
_EXACT = 0.9999


@dataclass(frozen=True, eq=False)
class _Probe:
    names: Array
    x: Array  # rows x columns; categories by code
    numeric: Array  # the positions of numeric columns
    y: Array
    half: Array
    classify: bool

    def score(self, learner: Any, x: Array) -> float:
        """Balanced accuracy or R², with each half predicted from the other."""
        predicted = np.empty_like(self.y)
        for held in (self.half, ~self.half):
            predicted[held] = learner.fit(x[~held], self.y[~held]).predict(x[held])
        if self.classify:
            return float(np.mean([(predicted[self.y == k] == k).mean() for k in np.unique(self.y)]))
        return float(1 - np.mean((self.y - predicted) ** 2) / self.y.var())

    def tree(self, leaves: int | None = None) -> Any:
        kind = DecisionTreeClassifier if self.classify else DecisionTreeRegressor
        return kind(min_samples_leaf=2, max_leaf_nodes=leaves, random_state=0)


def find_leak(dataset: Dataset) -> Finding | None:
    # With one feature, a close fit is the point of the table.
    if len(dataset.types) < 2 or not (probe := _probe(dataset)):
        return None
    target, partial = dataset.target.name, partial_leaks(dataset)
    columns, score = _alone(probe)
    columns = [at for at in columns if not _only_keeps_pace(dataset, probe.names[at])]
    together = not (columns or partial)
    if together:
        columns, score = _rule(probe) if probe.classify else _formula(probe)
    names = probe.names[sorted(columns)].tolist()
    evidence = [why for name, why in partial.items() if name not in names]
    if names:
        how = "together predict" if together else "each predict" if names[1:] else "alone predicts"
        measured = f"balanced accuracy {score:.3f}" if probe.classify else f"R² {score:.4f}"
        evidence.insert(0, f"{quoted(names)} {how} '{target}' suspiciously well ({measured}).")
    if not evidence:
        return None
    return Finding(
        "target_leak",
        "serious",
        tuple(dict.fromkeys([*names, *partial])),
        " ".join(evidence[:3]),
        "If that is only known after the outcome, leave it out with --drop. If it really is "
        "known beforehand, turn this finding off with --mute target_leak.",
    )


def _only_keeps_pace(dataset: Dataset, name: str) -> bool:
    """A trend, or yesterday's value, fits a slow series closely and knows nothing of its steps."""
    if dataset.roles.times is None or dataset.target.classes:
        return False
    if dataset.types[name] != "numeric":
        return name == dataset.roles.time_column
    frame = pd.DataFrame({"x": dataset.features[name], "y": dataset.y})
    frame = frame.take(np.argsort(dataset.roles.times, kind="stable")[-_ROWS_IN_ORDER:])
    series = [dataset.features[own] for own in dataset.roles.series if own in dataset.types]
    steps = (frame.groupby(series) if series else frame).diff().dropna().rank()
    return not (steps.nunique() > 1).all() or abs(steps.x.corr(steps.y)) < _STEPS_ALIKE


def _probe(dataset: Dataset) -> _Probe | None:
    random, classify = np.random.RandomState(0), bool(dataset.target.classes)
    rows = random.permutation(len(dataset))
    if classify:
        counts = np.bincount(dataset.y)
        each = max(50, _ROWS // len(counts))
        common = [rows[dataset.y[rows] == k][:each] for k in np.flatnonzero(counts >= 6)]
        rows = np.concatenate([rows[:0], *common])
    rows = np.sort(rows if classify else rows[:_ROWS])
    frame, y = dataset.features.take(rows), dataset.y[rows]
    if len(rows) < 30:
        return None
    units = Units.among(dataset, rows)
    half = np.isin(units.of_row, shuffled_by_stratum(units.strata(dataset, 2, True), random)[::2])
    if half.all() or not np.ptp(y[half]) or not np.ptp(y[~half]):
        return None
    numbers = frame.select_dtypes("float")
    if numbers.shape[1] > _COLUMNS:
        strength = np.abs(_standard(numbers.to_numpy()).T @ (y - y.mean()))
        numbers = numbers.iloc[:, np.sort(np.argsort(-strength)[:_COLUMNS])]
    others = [name for name, kind in dataset.types.items() if kind != "numeric"][:_COLUMNS]
    codes = [pd.factorize(frame[name], sort=True)[0] for name in others]
    x = np.column_stack([numbers.to_numpy(), *codes]).clip(-1e30, 1e30)
    return _Probe(np.array([*numbers, *others]), x, np.arange(numbers.shape[1]), y, half, classify)


def _standard(x: Array) -> Array:
    known = ~np.isnan(x)
    centred = np.where(known, x - np.nansum(x, axis=0) / np.maximum(known.sum(axis=0), 1), 0)
    return centred / np.where(centred.any(axis=0), centred.std(axis=0), 1)


def _alone(probe: _Probe) -> tuple[list[int], float]:
    scores = np.array([probe.score(probe.tree(), column[:, None]) for column in probe.x.T])
    if not probe.classify:
        linear = (_standard(probe.x).T @ _standard(probe.y[:, None])[:, 0] / len(probe.y)) ** 2
        scores = np.maximum(scores, linear)
    leaking = np.flatnonzero(scores >= _ALONE["classes" if probe.classify else "numbers"])
    return leaking.tolist(), float(scores[leaking].min(initial=1))


def _formula(probe: _Probe) -> tuple[list[int], float]:
    """A weighted sum of a few columns; or, through logarithms, a product or a ratio."""
    x, y = probe.x[:, probe.numeric], probe.y
    positive = np.flatnonzero((np.nan_to_num(x, nan=1) > 0).mean(axis=0) > 0.9)
    usable = (y > 0) & (np.nan_to_num(x[:, positive], nan=1) > 0).all(axis=1)
    forms = [(probe.numeric, x, y), (positive, np.log(x[usable][:, positive]), np.log(y[usable]))]
    for columns, inputs, target in forms:
        if (complete := ~np.isnan(inputs).any(axis=1)).sum() > len(columns) + 20:
            inputs, target = inputs[complete], target[complete]
        if len(columns) < 2 or len(target) <= len(columns) + 10 or not np.ptp(target):
            continue
        inputs, target = _standard(inputs), _standard(target[:, None])[:, 0]
        heaviest = np.argsort(-np.abs(np.linalg.lstsq(inputs, target)[0]))
        for size in range(2, min(len(columns), _MOST_COMBINED) + 1):
            some = inputs[:, heaviest[:size]]
            explained = 1 - np.mean((target - some @ np.linalg.lstsq(some, target)[0]) ** 2)
            if explained >= _EXACT:
                return columns[heaviest[:size]].tolist(), float(explained)
    return [], 0.0


def _rule(probe: _Probe) -> tuple[list[int], float]:
    """A few conditions, or a line through two or three columns."""
    if len(probe.y) < 100:
        return [], 0.0
    tree = probe.tree(leaves=len(np.unique(probe.y)) + 2)
    if (score := probe.score(tree, probe.x)) >= 0.99:
        return np.flatnonzero(tree.feature_importances_ > 0.01).tolist(), score
    if len(probe.numeric) >= 2:
        key, [slight] = logistic_penalty(1e-4)
        x, line = _standard(probe.x[:, probe.numeric]), LogisticRegression(**{key: slight})
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            heaviest = np.argsort(-np.abs(line.fit(x, probe.y).coef_).sum(axis=0))
            for size, needed in ((2, 0.985), (3, 0.993)):
                if (score := probe.score(line, x[:, heaviest[:size]])) >= needed:
                    return heaviest[:size].tolist(), score
    return [], 0.0
