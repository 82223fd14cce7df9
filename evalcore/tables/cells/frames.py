"""Tables in memory: arrays, Series, polars or Arrow become pandas frames, and turn back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from evalcore.core.dataset import Container
from evalcore.core.errors import InputError
from evalcore.core.messages import say
from evalcore.core.sparse_rows import MATRIX, packed, packed_width, unpacked
from evalcore.tables.cells.limits import check_shape


@dataclass(frozen=True, eq=False)
class Frames:
    """What stands in for a spec's `data`, `test_data` and `reference_data`."""

    data: pd.DataFrame | None = None
    test: pd.DataFrame | None = None
    container: Container = "pandas"
    reference: pd.DataFrame | None = None
    others: Mapping[str, pd.DataFrame] = field(default_factory=dict)  # by a key of some kind


def to_frame(table: Any) -> tuple[pd.DataFrame, Container]:
    if isinstance(table, pd.DataFrame):
        return table, "pandas"
    if isinstance(table, pd.Series):
        return table.to_frame("column_1" if table.name is None else table.name), "series"
    if hasattr(table, "__arrow_c_stream__") and len(getattr(table, "shape", "nm")) == 2:
        is_polars = type(table).__module__.startswith("polars")
        frame = _without_views(pa.table(table)).to_pandas(types_mapper=pd.ArrowDtype)
        return frame, "polars" if is_polars else "arrow"
    if is_sparse := sparse.issparse(table):
        check_shape(table.shape[0], table.shape[1], say("The sparse matrix"))
        table = table.toarray()
    try:
        array = np.asarray(table, object if isinstance(table, list | tuple) else None)
    except ValueError:
        array = np.empty(())
    if array.ndim not in (1, 2):
        raise InputError(
            say(
                "The table is a {type} with {ndim} dimensions. Give a path, a pandas, polars or "
                "Arrow table, or an array with a row for each case.",
                type=type(table).__name__,
                ndim=array.ndim,
            )
        )
    frame = pd.DataFrame(array).infer_objects().rename(columns=lambda at: f"column_{at + 1}")
    return frame, "sparse" if is_sparse else "array" if array.ndim == 2 else "vector"


def _without_views(table: pa.Table) -> pa.Table:
    """Arrow can neither pick rows from, nor search, the views of text that polars gives."""

    def plain(kind: pa.DataType) -> pa.DataType:
        if pa.types.is_dictionary(kind):
            return pa.dictionary(kind.index_type, plain(kind.value_type), kind.ordered)
        return pa.large_string() if pa.types.is_string_view(kind) else kind

    fields = [field.with_type(plain(field.type)) for field in table.schema]
    return table.cast(pa.schema(fields, table.schema.metadata))


def matrix_rows(table: Any, width: int) -> pd.DataFrame:
    """More rows for a sparse matrix of that width. They need not be sparse."""
    try:
        frame = table[[MATRIX]] if packed_width(table) else packed(table)
    except (TypeError, ValueError):
        frame = None
    if packed_width(frame) != width:
        raise InputError(
            say(
                "The table is a sparse matrix of {width:,} columns, and the other rows do not fit "
                "it. Give them as a matrix with the same columns.",
                width=width,
            )
        )
    return frame


def new_rows(rows: Any) -> pd.DataFrame:
    """For a saved model, which also takes records or a dict of columns."""
    rows = unpacked(rows[MATRIX]) if packed_width(rows) else rows
    return pd.DataFrame(rows) if isinstance(rows, dict | list | np.ndarray) else to_frame(rows)[0]


def in_container(frame: pd.DataFrame, container: Container) -> Any:
    if packed_width(frame):
        return unpacked(frame[MATRIX])
    if container in ("array", "sparse"):
        array = np.array(frame.to_numpy(), order="C")
        return sparse.csr_matrix(array) if container == "sparse" else array
    if container in ("series", "vector"):
        return frame.iloc[:, 0] if container == "series" else np.array(frame.iloc[:, 0])
    if container == "pandas":
        return frame
    table = pa.Table.from_pandas(frame, preserve_index=False).replace_schema_metadata()
    if container == "arrow":
        return table
    import polars

    return polars.from_arrow(table)


def check_same_order(table: Any, name: str, values: Any) -> None:
    """pandas would match the two by index, and scikit-learn by position."""
    if not all(isinstance(given, pd.DataFrame | pd.Series) for given in (table, values)):
        return
    ours, theirs = table.index, values.index
    if len(ours) != len(theirs) or ours.equals(theirs) or ours.nlevels != theirs.nlevels:
        return
    if ours.isin(theirs).all() and theirs.isin(ours).all():
        raise InputError(
            say(
                "`{name}` has the table's index in another order, so it is unclear which value "
                "goes with which row. To match them by index, give y.loc[X.index]; to match them "
                "by position, give y.to_numpy().",
                name=name,
            )
        )


def with_column(frame: pd.DataFrame, name: str, values: Any) -> pd.DataFrame:
    """Joined by position, as scikit-learn joins X and y."""
    if not isinstance(values, pd.Series):
        columns = to_frame(values)[0]
        if columns.shape[1] != 1:
            raise InputError(
                say(
                    "'{name}' has {shape} columns. Give one value a row.",
                    name=name,
                    shape=columns.shape[1],
                )
            )
        values = columns.iloc[:, 0]
    if len(values) != len(frame):
        raise InputError(
            say(
                "The table has {rows:,} rows, and '{name}' has {values:,} values. Give one "
                "for each row.",
                rows=len(frame),
                name=name,
                values=len(values),
            )
        )
    joined = frame.copy(deep=False)
    joined[name] = values.array
    return joined


def stacked(frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Columns are matched by position. One that is a category in the first frame stays one."""
    first, *others = frames
    if not others:
        return first
    whole = pd.concat([first, *(other.set_axis(first.columns, axis=1) for other in others)])
    for at, dtype in enumerate(first.dtypes):
        if isinstance(dtype, pd.CategoricalDtype) and whole.dtypes.iloc[at] != dtype:
            whole.isetitem(at, whole.iloc[:, at].astype("category"))
    return whole
