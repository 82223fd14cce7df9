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
from evalcore.core.options import split_commas
from evalcore.core.seam.declaring import declared_keys
from evalcore.core.sparse_rows import packed, packed_width
from evalcore.execution.cache import FoldCache
from evalcore.execution.executor import Executor
from evalcore.execution.local.kept import kept_workers
from evalcore.execution.opening import open_executor, worker_count
from evalcore.pipeline import driver
from evalcore.pipeline.evaluation import Evaluation
from evalcore.pipeline.progress_line import progress_line
from evalcore.pipeline.stored import StoredEvaluation
from evalcore.pipeline.workers import NoWorkers, needs_workers
from evalcore.spec.loading import FRAME, build_score_spec, build_spec
from evalcore.spec.model import Spec
from evalcore.store.remote import place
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
    values themselves; or several of either.

    Keyword names are the spec's keys, and may hold scikit-learn's objects:
    estimators in `models`, a splitter in `cv`, a scorer in `metric`. `jobs` is the number of worker
    processes; it changes no number. `cache` is a folder to keep fits in. `progress` shows a bar, as
    is the default in a notebook or a terminal. Bad input raises InputError.
    """
    spec, frames = spec_and_frames(data, keys | {"target": target})
    folder = Path("reports/.cache" if cache is True else cache or "").expanduser()
    with _executor(spec, jobs) as executor, progress_line(progress):
        return driver.evaluate(spec, executor, FoldCache(folder) if cache else None, frames)


def score(data: Any, truth: str | list[str] | None = None, **keys: Any) -> Evaluation:
    """Judge predictions made elsewhere, named by `scores`, `predictions` or `probabilities`."""
    spec, frames = spec_and_frames(data, keys | {"truth": truth}, build_score_spec)
    return driver.evaluate(spec, NoWorkers(), frames=frames)


def load(run_folder: str | PathLike[str]) -> Evaluation:
    """Open a stored run: reports/NAME/RUN_ID, or reports/NAME for its latest that is no trial."""
    return StoredEvaluation(place(run_folder))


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
    named = (key for own in declared_keys() for key in own.naming_tables)
    others = {key: rows for key in named if (rows := more_rows(keys.get(key))) is not None}
    keys |= dict.fromkeys(others, FRAME)
    for role in ("target", "group", "time", "weight"):
        if hasattr(values := keys.get(role), "__len__") and not isinstance(values, str):
            if role == "target" and _are_names(values, frame):
                keys[role] = list(keys[role])
                continue
            if frame is None:
                raise InputError(
                    say("With a file, `{key}` must be the name of one of its columns.", key=role)
                )
            check_same_order(data, role, values)
            if role == "target" and (columns := _several_columns(values)):
                keys[role] = []
                for name, column in columns:
                    keys[role].append(_free_name(frame, name, name))
                    frame = with_column(frame, keys[role][-1], column)
                continue
            keys[role] = _free_name(frame, getattr(values, "name", None), role)
            frame = with_column(frame, keys[role], values)
    if isinstance(test, tuple) and len(test) == 2:
        check_same_order(test[0], "test_data", test[1])
        rows = matrix_rows(test[0], width) if width else to_frame(test[0])[0]
        test_frame = _with_truth(rows, keys.get("truth") or keys["target"], test[1])
    else:
        test_frame = more_rows(test)
    keys["test_data"] = test if test_frame is None else FRAME
    spec = build(str(data) if frame is None else FRAME, keys)
    return spec, Frames(frame, test_frame, container, reference, others)  # type: ignore[arg-type]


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


def _are_names(values: Any, frame: pd.DataFrame | None) -> bool:
    """Of columns, and not a label for each row."""
    if not (isinstance(values, list | tuple | pd.Index) and len(values)):
        return False
    if not all(isinstance(name, str) for name in values):
        return False
    if frame is None:
        return len(set(values)) == len(values)
    named = [name in frame.columns for name in values]
    return len(set(values)) == len(values) and (any if len(values) != len(frame) else all)(named)


def _several_columns(values: Any) -> list[tuple[str, pd.Series]]:
    """Each with a name; or none, if the values are one column."""
    table, container = to_frame(values)
    if table.shape[1] < 2:
        return []
    nameless = container in ("array", "sparse")
    return [
        (f"target_{at + 1}" if nameless else str(name), column)
        for at, (name, column) in enumerate(table.items())
    ]


def _with_truth(rows: pd.DataFrame, target: Any, values: Any) -> pd.DataFrame:
    names, columns = split_commas(target), _several_columns(values)
    if not columns or len(names) != len(columns):
        return with_column(rows, str(target), values)
    by_name = dict(columns) if dict(columns).keys() == set(names) else {}
    for name, (_, column) in zip(names, columns, strict=True):
        rows = with_column(rows, name, by_name.get(name, column))
    return rows


def _is_path(data: Any) -> bool:
    return isinstance(data, str | PathLike)


def _free_name(frame: pd.DataFrame, own: object, role: str) -> str:
    name = own if isinstance(own, str) and own and own not in frame.columns else role
    while name in frame.columns:
        name += "_"
    return name
