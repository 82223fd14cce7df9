"""Evaluating from Python, with no Prefect and no files."""

from os import PathLike
from typing import Any, TypeAlias

import pandas as pd

from evalcore.errors import InputError
from evalcore.execution.opening import open_executor
from evalcore.pipeline import driver
from evalcore.pipeline.evaluation import Evaluation
from evalcore.spec.loading import FRAME, build_score_spec, build_spec

TableSource: TypeAlias = pd.DataFrame | str | PathLike[str]


def evaluate(
    data: TableSource, target: str | None = None, *, jobs: int | None = None, **keys: Any
) -> Evaluation:
    """Compare models on a DataFrame, a table's path or a spec's path.

    Keyword names are the spec's keys, and `models` may hold estimator objects. `jobs` is the number
    of worker processes; it changes no number. Bad input raises InputError.
    """
    source, frame = _source(data)
    spec = build_spec(source, keys | {"target": target})
    with open_executor(jobs, spec.dask) as executor:
        return driver.evaluate(spec, executor, frame=frame)


def score(data: TableSource, truth: str | None = None, **keys: Any) -> Evaluation:
    """Judge predictions made elsewhere, named by `scores`, `predictions` or `probabilities`."""
    source, frame = _source(data)
    return driver.score(build_score_spec(source, keys | {"truth": truth}), frame)


def _source(data: TableSource) -> tuple[str, pd.DataFrame | None]:
    if isinstance(data, pd.DataFrame):
        return FRAME, data
    if not isinstance(data, str | PathLike):
        raise InputError(
            f"The table is a {type(data).__name__}. Give a path, or a pandas DataFrame that "
            "holds the target as a column."
        )
    return str(data), None
