"""A grid becomes the settings to try; and the grids that `tune` gives the short names."""

import math
import sys
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import ParameterGrid, ParameterSampler

from evalcore.core.errors import InputError
from evalcore.models.options import Range

MAX_CANDIDATES = 1_000
_DRAWN = 30

Grid = dict[str, Any]

# A key is used where the estimator has it.
_BUILT_IN: dict[str, Grid] = {
    "linear": {"alpha": [0.01, 1.0, 10.0, 100.0, 1e3]},
    "lda": {"solver": ["lsqr"], "shrinkage": ["auto", 0.1, 0.5]},
    "naive_bayes": {"var_smoothing": [1e-9, 1e-3, 0.01, 0.1, 1.0]},
    "tree": {"max_depth": [3, 5, 8, None], "min_samples_leaf": [1, 5, 20, 50]},
    "knn": {"n_neighbors": [3, 5, 10, 20, 40, 80], "weights": ["uniform", "distance"]},
    "svm": {"C": [0.1, 1.0, 10.0, 100.0], "gamma": ["scale", 1e-3, 0.01, 0.1]},
    "forest": {"min_samples_leaf": [1, 3, 10, 30], "max_features": ["sqrt", 0.6]},
    "boosting": {
        "learning_rate": [0.05],
        "max_leaf_nodes": [4, 10, 31],
        "min_samples_leaf": [5, 20],
        "max_features": [0.3, 1.0],
        "max_iter": [25, 50, 100, 200, 400],
    },
    "mlp": {"alpha": [1e-4, 0.01, 1.0, 10.0], "hidden_layer_sizes": [(32,), (100,), (64, 64)]},
}
_PER_ROW = [1e-4, 1e-3, 0.01, 0.1, 1.0]  # a penalty that weighs against the mean loss
_LOGISTIC = [1e3, 100.0, 10.0, 1.0, 0.1, 0.01]


def built_in_grid(name: str, estimator: Any, fixed: dict[str, Any]) -> Grid:
    """What the user has set stays as it is."""
    grid, known = _BUILT_IN.get(name, {}), estimator.get_params()
    if name == "linear" and type(estimator).__name__.endswith("Regressor"):
        grid = {"alpha": _PER_ROW}
    elif name == "linear" and isinstance(estimator, LogisticRegression):
        key, values = logistic_penalty(*_LOGISTIC)
        grid = {} if "C" in fixed else {key: values}
    return {key: values for key, values in grid.items() if key in known and key not in fixed}


def logistic_penalty(*strengths: float) -> tuple[str, list[float]]:
    """The setting and its values: `alpha` from scikit-learn 1.10, and its inverse `C` before."""
    if "alpha" in LogisticRegression().get_params():
        return "alpha", list(strengths)
    return "C", [1 / strength for strength in strengths]


def has_ranges(grid: Grid) -> bool:
    return not all(isinstance(values, list) for values in grid.values())


def candidates(grid: Grid, budget: int | None, seed: int, free: str | None) -> list[dict[str, Any]]:
    """Beside ranges, every listed value of `free` is tried with each draw: they share a fit."""
    if not grid:
        return []
    crosses = free and isinstance(grid[free], list) and has_ranges(grid)
    crossed = {str(free): grid[str(free)]} if crosses else {}
    if has_ranges(grid):
        size, tried = math.inf, (budget or _DRAWN) * len(ParameterGrid(crossed))
    else:
        size = math.prod(len(values) for values in grid.values())
        tried = min(size, budget or size)
    if tried > MAX_CANDIDATES:
        raise InputError(
            f"it would try {tried:,} settings in each fold, and the limit is {MAX_CANDIDATES:,}. "
            "Set `budget: 50` for a random search."
        )
    if size < sys.maxsize:  # beyond, scikit-learn cannot number them
        whole = tried == size
        return list(
            ParameterGrid(grid) if whole else ParameterSampler(grid, tried, random_state=seed)
        )
    random = np.random.default_rng(seed)
    drawn = {k: _draw(v, budget or _DRAWN, random) for k, v in grid.items() if k not in crossed}
    rows = {_identity(row): row for row in zip(*drawn.values(), strict=True)}
    return [
        dict(zip(drawn, row, strict=True)) | more
        for row in rows.values()
        for more in ParameterGrid(crossed)
    ]


def all_but(setting: dict[str, Any], key: str | None) -> tuple[Any, ...]:
    """Equal for settings that differ in that key alone."""
    return _identity(tuple(value for own, value in sorted(setting.items()) if own != key))


def _identity(values: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple(repr(v) if np.isscalar(v) else id(v) for v in values)


def _draw(values: Any, count: int, random: np.random.Generator) -> list[Any]:
    """A Latin hypercube: one value from each of `count` equal stretches."""
    if hasattr(values, "rvs"):
        return [np.asarray(values.rvs(random_state=random)).tolist() for _ in range(count)]
    shares = (random.permutation(count) + random.random(count)) / count
    if not isinstance(values, Range):
        return [values[int(share * len(values))] for share in shares]
    low, high = values.low, values.high
    whole = isinstance(low, int) and isinstance(high, int) and (low, high) != (0, 1)
    top = high + whole
    points = low * (top / low) ** shares if values.log else low + (top - low) * shares
    return [min(max(int(p // 1) if whole else float(f"{p:.4g}"), low), high) for p in points]
