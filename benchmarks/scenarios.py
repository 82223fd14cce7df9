"""Populations with a known truth.

Each table has two blocks of features that are equally useful, so that one learner on each block
gives two equally good models.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
from scipy import signal

from evalcore.core.arrays import Array
from evalcore.core.dataset import Dataset, Roles
from evalcore.core.predictions import Predictions, outputs_of
from evalcore.core.target import Target

BLOCK = 4
Generator = np.random.Generator


@dataclass(frozen=True)
class Draw:
    blocks: tuple[Array, ...]
    y: Array
    target: Target
    groups: Array | None = None

    def dataset(self) -> Dataset:
        rows = np.arange(len(self.y))
        return Dataset(
            self.target, self.y, pd.DataFrame(), {}, rows, "", roles=Roles(groups=self.groups)
        )

    def take(self, rows: Array) -> "Draw":
        return Draw(tuple(block[rows] for block in self.blocks), self.y[rows], self.target)

    def predictions(self, output: Array, rows: Array) -> Predictions:
        if not self.target.classes:
            return Predictions(self.target, rows, self.y[rows], outputs_of(output))
        return Predictions(
            self.target, rows, self.y[rows], outputs_of(output.argmax(axis=1), output, True)
        )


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
        scatter = (shared + rng.normal(size=(rows, BLOCK))) / np.sqrt(2)
        return scatter + np.eye(BLOCK)[y] * gap / np.sqrt(2)

    target = Target(
        "y", "binary" if k == 2 else "multiclass", tuple("abcd"[:k]), 1 if k == 2 else None
    )
    groups = np.repeat(np.arange(units), size).astype(str) if size > 1 else None
    return Draw((block(gaps[0]), block(gaps[1])), y, target, groups)


def numbers(freedom: float | None, rng: Generator, rows: int) -> Draw:
    cause = rng.normal(size=rows)
    error = rng.normal(size=rows) if freedom is None else rng.standard_t(freedom, rows)
    a, b = (cause[:, None] + rng.normal(size=(rows, BLOCK)) for _ in range(2))
    return Draw((a, b), 1.5 * cause + error, Target("y", "regression"))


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


def noise(kind: str, groups: int, rng: Generator, rows: int) -> Draw:
    """Features that say nothing of the target. Its level differs between groups, if any."""
    unit = np.arange(rows) * max(groups, 1) // rows
    level, mark = rng.normal(size=(2, max(groups, 1)))[:, unit] * 0.5 * bool(groups)
    hidden = rng.normal(size=rows) + level
    a, b = (rng.normal(size=(rows, BLOCK)) + mark[:, None] for _ in range(2))
    named = unit.astype(str) if groups else None
    if kind == "skewed":
        return Draw((a, b), np.exp(hidden), Target("y", "regression"), named)
    return Draw((a, b), 1 * (hidden > 0.6), Target("y", "binary", ("a", "b"), 1), named)


def series(trend: float, rng: Generator, rows: int) -> Draw:
    """Errors that linger from row to row, on a level that rises by `trend` over the table."""
    lingering = signal.lfilter([0.8], [1, -0.6], rng.normal(size=rows))
    draw = numbers(None, rng, rows)
    return replace(draw, y=draw.y + lingering + trend * np.linspace(0, 1, rows))


SERIES = {"stationary": partial(series, 0), "with a trend": partial(series, 4)}
