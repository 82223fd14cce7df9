"""The tables that a run stores with a line for each prediction, or each tested row."""

import warnings
from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from evalcore.analysis.experiment import Experiment
from evalcore.core.arrays import Array
from evalcore.core.dataset import Dataset
from evalcore.core.predictions import (
    PRICES,
    WEIGHTS,
    Context,
    Outputs,
    Predictions,
    outputs_of,
    taken,
)
from evalcore.fitting.seen import cell_hashes, joint_hashes
from evalcore.statistics.held_out import HeldOutSet

CELLS = "cells:"  # starts the name of a column of hashed cells
_STORED_AS = {WEIGHTS: ["weight"], PRICES: ["cost:fp", "cost:fn"]}
_COLUMNS_HASHED = 6
_ROWS_LOOKED_AT = 2_000


def predictions_table(experiment: Experiment) -> pd.DataFrame:
    held_out_sets = {"test": experiment.choosing}
    if experiment.final:
        held_out_sets = {"validation": experiment.choosing, "test": experiment.final}
    tables, first = [], 0
    for part, held_out in held_out_sets.items():
        sizes = [len(split.test) for split in held_out.splits]
        splits = first + np.repeat(np.arange(len(sizes)), sizes)
        for name, held in held_out.models.items():
            columns: dict[str, object] = {"row": held_out.dataset.rows[held.pooled.rows]}
            columns |= held_out.dataset.target.kind.examining.to_columns(held.pooled)
            columns |= {"part": part, "answered": experiment.answered(name)[held_out.rows]}
            tables.append(pd.DataFrame({"model": name, "split": splits} | columns, copy=False))
        first += len(sizes)
    names = ["model", "split", "row", "truth", "prediction"]
    if not tables:
        return pd.DataFrame(columns=names)
    table = pd.concat(tables, ignore_index=True)
    return table.drop(columns="answered") if table["answered"].all() else table


def score_columns(predictions: Predictions, labels: Sequence[str]) -> dict[str, Array | float]:
    """`p:` before each label, even where it is empty; and `score:` for scores on another scale."""
    columns: dict[str, Array | float] = {f"p:{label}": np.nan for label in labels}
    if (scores := predictions.scores) is not None:
        prefix = "p" if predictions.probabilistic else "score"
        columns |= {f"{prefix}:{label}": scores[:, at] for at, label in enumerate(labels)}
    return columns


def outputs_in(table: pd.DataFrame, labels: Sequence[str], prediction: Array | None) -> Outputs:
    """The prediction, with the scores that `score_columns` wrote, if no row lacks them."""
    for prefix in ("score", "p"):
        names = [f"{prefix}:{label}" for label in labels]
        if not np.isnan(scores := table.reindex(columns=names).to_numpy(float)).any():
            return outputs_of(prediction, scores, prefix == "p")
    return outputs_of(prediction)


def keys_table(held_out: HeldOutSet) -> pd.DataFrame:
    """What lets a later run find the same rows. It holds hashes, and no feature's cell."""
    dataset, rows = held_out.dataset, np.unique(held_out.rows)
    keys: dict[str, Array] = {"row": dataset.rows[rows]}
    for name, texts in (("id", dataset.roles.ids), ("group", dataset.roles.groups)):
        if texts is not None:
            keys[name] = pd.util.hash_array(np.asarray(texts[rows], object))
    if dataset.roles.times is not None:
        keys["time"] = dataset.roles.times[rows]
    keys |= _context_columns(taken(dataset.context, rows))
    if dataset.types and dataset.roles.ids is None and dataset.roles.groups is None:
        frame = dataset.features  # its rows are not taken whole, which would copy the table
        variety = frame.take(rows[:_ROWS_LOOKED_AT]).nunique()
        for name in variety.sort_values(ascending=False, kind="stable").index[:_COLUMNS_HASHED]:
            keys[CELLS + name] = cell_hashes(frame[name].take(rows)).astype(np.uint32)
        keys["features"] = joint_hashes((frame[n].take(rows) for n in sorted(frame)), len(rows))
    return pd.DataFrame(keys, copy=False)


def index_file(dataset: Dataset) -> bytes | None:
    """The index of the user's frame, unless it only counts the rows."""
    frame = dataset.raw.user_frame
    if not frame or (index := frame.features.index).equals(pd.Index(dataset.rows)):
        return None
    table = pd.DataFrame({"row": dataset.rows}, index)
    with warnings.catch_warnings(action="ignore"):
        try:
            return table.to_parquet(index=True)
        except (pa.ArrowException, TypeError, ValueError):  # as when it mixes numbers and text
            return table.set_axis(pd.Index([*map(str, index)])).to_parquet(index=True)


def stored_context(keys: pd.DataFrame, like: Context) -> Context | None:
    """Of an earlier run's rows. None unless they have all that this run's have, and no more."""
    known = {name for names in _STORED_AS.values() for name in names}
    if {c for c in keys if c in known or c.startswith("context:")} != set(_context_columns(like)):
        return None
    return {
        name: keys[_columns_of(name, own)].to_numpy().reshape(-1, *own.shape[1:])
        for name, own in like.items()
    }


def context_in(keys: pd.DataFrame) -> Context:
    """All that a stored run's rows have."""
    named = {name: columns for name, columns in _STORED_AS.items() if columns[0] in keys}
    for column in (column for column in keys.columns if column.startswith("context:")):
        named.setdefault(column.split(":")[1], []).append(column)
    return {name: keys[own if own[1:] else own[0]].to_numpy() for name, own in named.items()}


def _context_columns(context: Context) -> dict[str, Array]:
    return {
        column: own if own.ndim == 1 else own[:, at]
        for name, own in context.items()
        for at, column in enumerate(_columns_of(name, own))
    }


def _columns_of(name: str, values: Array) -> list[str]:
    width = 1 if values.ndim == 1 else values.shape[1]
    return _STORED_AS.get(name) or [f"context:{name}:{at}" for at in range(width)]
