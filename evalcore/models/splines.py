"""The step that lets a linear model bend. Once fitted, it holds only scikit-learn's classes."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import SplineTransformer

from evalcore.models.anatomy import selectors_of

_MOST_CURVES = 50
_MOST_CURVED_CELLS = 4_000_000  # each becomes seven numbers
_FEWEST_VALUES = 10
_COMMONEST_SHARE = 0.75  # above it, every inner knot would lie on that one value


def spline_step() -> ColumnTransformer:
    """Each curved column also stays as it is.

    The penalty then shrinks a curve towards a line, and beyond the training range, where the
    splines are constant, that line goes on.
    """
    return ColumnTransformer(
        [
            ("curves", SplineTransformer(n_knots=5, degree=2, knots="quantile"), curved_columns),
            ("lines", "passthrough", curved_columns),
        ],
        remainder="passthrough",
        sparse_threshold=1.0,
    )


def curved_columns(matrix: Any) -> list[int]:
    """Not flags, levels or words. The recipe puts plain numbers first, so they are taken first."""
    if sparse.issparse(matrix):
        return []
    curved: list[int] = []
    most = min(_MOST_CURVES, _MOST_CURVED_CELLS // len(matrix))
    for at, column in enumerate(np.asarray(matrix).T):
        if len(curved) == most:
            break
        counts = np.unique(column, return_counts=True)[1]
        if len(counts) >= _FEWEST_VALUES and counts.max() <= _COMMONEST_SHARE * len(column):
            curved.append(at)
    return curved


def settle_columns(fitted: Any) -> None:
    """Put the columns that were chosen in place of our function, which a pickle would name."""
    for _, step in fitted.steps if isinstance(fitted, Pipeline) else ():
        if any(own is curved_columns for own in selectors_of(step)):
            chosen = step.transformers_[0][2]
            step.transformers = [(name, own, chosen) for name, own, _ in step.transformers]
