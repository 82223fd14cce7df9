"""Evaluating from Python, with no Prefect and no files."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
from scipy import sparse

from evalcore.core.errors import InputError
from evalcore.core.messages import say
from evalcore.core.sparse_rows import packed, packed_width
from evalcore.execution.cache import FoldCache
from evalcore.execution.executor import Executor
from evalcore.execution.local.kept import kept_workers
from evalcore.execution.opening import open_executor, worker_count
from evalcore.pipeline import driver
from evalcore.pipeline.evaluation import Evaluation
from evalcore.pipeline.progress_line import progress_line
from evalcore.pipeline.workers import NoWorkers, needs_workers
from evalcore.spec.loading import FRAME, build_score_spec, build_spec
from evalcore.spec.model import Spec
from evalcore.tables.cells.frames import (
    Frames,
    check_same_order,
    matrix_rows,
    to_frame,
    with_column,
)


def evaluate(
    data: Any,
    target: Any = None,
    *,
    jobs: int | None = None,
    cache: str | PathLike[str] | bool | None = None,
    progress: bool | None = None,
    **keys: Any,
) -> Evaluation:
    """Compare models on a table, a table's path or a spec's path.

    A table is a pandas, polars or Arrow table, or an array. `target` is a column's name, or the
    values themselves. Keyword names are the spec's keys, and may hold scikit-learn's objects:
    estimators in `models`, a splitter in `cv`, a scorer in `metric`. `jobs` is the number of worker
    processes; it changes no number. `cache` is a folder to keep fits in. `progress` shows a bar, as
    is the default in a notebook or a terminal. Bad input raises InputError.
    """
    spec, frames = spec_and_frames(data, keys | {"target": target})
    folder = Path("reports/.cache" if cache is True else cache or "").expanduser()
    with _executor(spec, jobs) as executor, progress_line(progress):
        return driver.evaluate(spec, executor, FoldCache(folder) if cache else None, frames)


def score(data: Any, truth: str | None = None, **keys: Any) -> Evaluation:
    """Judge predictions made elsewhere, named by `scores`, `predictions` or `probabilities`."""
    spec, frames = spec_and_frames(data, keys | {"truth": truth}, build_score_spec)
    return driver.evaluate(spec, NoWorkers(), frames=frames)


def spec_and_frames(
    data: Any, keys: dict[str, Any], build: Callable[[str, dict[str, Any]], Spec] = build_spec
) -> tuple[Spec, Frames]:
    """Values given in place of a column's name become columns."""
    if _stays_sparse(data, keys):
        frame, container = packed(data), "sparse"
    else:
        frame, container = (None, "pandas") if _is_path(data) else to_frame(data)
    width, keys, test = packed_width(frame), dict(keys), keys.get("test_data")

    def more_rows(table: Any) -> pd.DataFrame | None:
        if table is not None and width:
            return matrix_rows(table, width)
        return None if table is None or _is_path(table) else to_frame(table)[0]

    if (reference := more_rows(keys.get("reference_data"))) is not None:
        keys["reference_data"] = FRAME
    for role in ("target", "group", "time", "weight"):
        if hasattr(values := keys.get(role), "__len__") and not isinstance(values, str):
            if frame is None:
                raise InputError(
                    say("With a file, `{key}` must be the name of one of its columns.", key=role)
                )
            check_same_order(data, role, values)
            keys[role] = _free_name(frame, getattr(values, "name", None), role)
            frame = with_column(frame, keys[role], values)
    if isinstance(test, tuple) and len(test) == 2:
        check_same_order(test[0], "test_data", test[1])
        rows = matrix_rows(test[0], width) if width else to_frame(test[0])[0]
        test_frame = with_column(rows, str(keys.get("truth") or keys["target"]), test[1])
    else:
        test_frame = more_rows(test)
    keys["test_data"] = test if test_frame is None else FRAME
    spec = build(str(data) if frame is None else FRAME, keys)
    return spec, Frames(frame, test_frame, container, reference)  # type: ignore[arg-type]


def _executor(spec: Spec, jobs: int | None) -> AbstractContextManager[Executor]:
    count = worker_count(jobs)
    if not needs_workers(spec):
        return NoWorkers()
    return open_executor(count, spec.dask) if spec.dask else kept_workers(count)


def _stays_sparse(data: Any, keys: dict[str, Any]) -> bool:
    """Keys that name its columns need it as a table."""
    named = isinstance(keys.get("target", ""), str) or any(
        keys.get(key) for key in ("features", "drop", "types")
    )
    return sparse.issparse(data) and data.ndim == 2 and not named


def _is_path(data: Any) -> bool:
    return isinstance(data, str | PathLike)


def _free_name(frame: pd.DataFrame, own: object, role: str) -> str:
    name = own if isinstance(own, str) and own and own not in frame.columns else role
    while name in frame.columns:
        name += "_"
    return name
