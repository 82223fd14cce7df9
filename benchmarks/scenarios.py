"""Populations with a known truth, and quick learners to evaluate on them.

Each table has two blocks of features that are equally useful, so that one learner on each block
gives two equally good models.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from evalcore.records import Array, Dataset, Predictions, Target

BLOCK = 4
Generator = np.random.Generator
Predict = Callable[[Array], Array]


@dataclass(frozen=True)
class Draw:
    blocks: tuple[Array, Array]
    y: Array
    target: Target
    groups: Array | None = None

    def dataset(self) -> Dataset:
        rows = np.arange(len(self.y))
        return Dataset("", self.target, self.y, pd.DataFrame(), {}, rows, "", groups=self.groups)

    def predictions(self, predict: Predict, block: int, rows: Array) -> Predictions:
        output = predict(self.blocks[block][rows])
        if not self.target.classes:
            return Predictions(self.target, rows, self.y[rows], output)
        return Predictions(self.target, rows, self.y[rows], output.argmax(axis=1), output, True)


def classes(
    shares: tuple[float, ...], gaps: tuple[float, float], rng: Generator, rows: int, size: int = 1
) -> Draw:
    """Normal classes `gaps` apart. Rows of a group share a label and half of their noise."""
    k, units = len(shares), rows // size
    y = np.zeros(units, int)
    while np.bincount(y, minlength=k).min() < 2:
        y = rng.choice(k, units, p=shares)
    y = np.repeat(y, size)

    def block(gap: float) -> Array:
        shared = np.repeat(rng.normal(size=(units, BLOCK)), size, axis=0)
        noise = (shared + rng.normal(size=(rows, BLOCK))) / np.sqrt(2)
        return noise + np.eye(BLOCK)[y] * gap / np.sqrt(2)

    target = Target(
        "y", "binary" if k == 2 else "multiclass", tuple("abcd"[:k]), 1 if k == 2 else None
    )
    groups = np.repeat(np.arange(units), size).astype(str) if size > 1 else None
    return Draw((block(gaps[0]), block(gaps[1])), y, target, groups)


def numbers(freedom: float | None, rng: Generator, rows: int) -> Draw:
    signal = rng.normal(size=rows)
    noise = rng.normal(size=rows) if freedom is None else rng.standard_t(freedom, rows)
    a, b = (signal[:, None] + rng.normal(size=(rows, BLOCK)) for _ in range(2))
    return Draw((a, b), 1.5 * signal + noise, Target("y", "regression"))


SCENARIOS: dict[str, Callable[[Generator, int], Draw]] = {
    "balanced": partial(classes, (0.5, 0.5), (1.5, 1.5)),
    "5% positives": partial(classes, (0.95, 0.05), (2.0, 2.0)),
    "near-perfect": partial(classes, (0.5, 0.5), (4.4, 4.4)),
    "multiclass": partial(classes, (0.4, 0.3, 0.2, 0.1), (2.2, 2.2)),
    "grouped": partial(classes, (0.5, 0.5), (1.5, 1.5), size=5),
    "regression": partial(numbers, None),
    "heavy-tailed": partial(numbers, 2.5),
}
# The best possible accuracies are 80% and 75%.
five_point_gap = partial(classes, (0.5, 0.5), (1.683, 1.349))


def linear(x: Array, y: Array, k: int) -> Predict:
    """Ridge regression, or linear discriminant analysis."""
    if not k:
        centre, mean = x.mean(axis=0), y.mean()
        slope = np.linalg.solve((x - centre).T @ (x - centre) + np.eye(BLOCK), (x - centre).T @ y)
        return lambda new: mean + (new - centre) @ slope
    member = np.eye(k)[y]
    counts = member.sum(axis=0)
    means = member.T @ x / np.maximum(counts, 1)[:, None]
    within = x - means[y]
    slope = np.linalg.solve(within.T @ within / (len(y) - k), means.T)
    offset = np.log(np.maximum(counts, 1e-300)) - (means.T * slope).sum(axis=0) / 2

    def predict(new: Array) -> Array:
        logits = new @ slope + offset
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)

    return predict


def tree(x: Array, y: Array, k: int) -> Predict:
    kind = DecisionTreeClassifier if k else DecisionTreeRegressor
    fitted = kind(max_depth=4, min_samples_leaf=3, random_state=0).fit(
        np.float32(x), y, check_input=False
    )
    if not k:
        return lambda new: fitted.predict(np.float32(new), check_input=False)
    return lambda new: (
        fitted.predict_proba(np.float32(new), check_input=False) @ np.eye(k)[fitted.classes_]
    )


def constant(x: Array, y: Array, k: int) -> Predict:
    answer = np.bincount(y, minlength=k) / len(y) if k else y.mean()
    return lambda new: np.tile(answer, (len(new), 1)) if k else np.full(len(new), answer)


LEARNERS = {"linear": linear, "tree": tree}
