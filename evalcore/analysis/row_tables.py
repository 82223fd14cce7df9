"""The tables that a run stores with a line for each prediction, or each tested row."""

import numpy as np
import pandas as pd

from evalcore.analysis.evidence import Evidence
from evalcore.fitting.seen import cell_hashes, row_hashes
from evalcore.inference.stage import Stage
from evalcore.records import Array, Dataset, Predictions

CELLS = "cells:"  # starts the name of a column of hashed cells
PRICES = ["cost:fp", "cost:fn"]
_COLUMNS_HASHED = 6
_ROWS_LOOKED_AT = 2_000


def predictions_table(evidence: Evidence) -> pd.DataFrame:
    stages = {"test": evidence.choosing}
    if evidence.final:
        stages = {"validation": evidence.choosing, "test": evidence.final}
    tables, first = [], 0
    for part, stage in stages.items():
        sizes = [len(split.test) for split in stage.splits]
        splits = first + np.repeat(np.arange(len(sizes)), sizes)
        for name, held in stage.models.items():
            columns = _columns(stage.dataset, held.pooled)
            columns |= {"part": part, "answered": evidence.answered(name)[stage.rows]}
            tables.append(pd.DataFrame({"model": name, "split": splits} | columns))
        first += len(sizes)
    names = ["model", "split", "row", "truth", "prediction"]
    if not tables:
        return pd.DataFrame(columns=names)
    table = pd.concat(tables, ignore_index=True)
    return table.drop(columns="answered") if table["answered"].all() else table


def keys_table(stage: Stage) -> pd.DataFrame:
    """What lets a later run find the same rows. It holds hashes, and no feature's cell."""
    dataset, rows = stage.dataset, np.unique(stage.rows)
    keys: dict[str, Array] = {"row": dataset.rows[rows]}
    for name, texts in (("id", dataset.ids), ("group", dataset.groups)):
        if texts is not None:
            keys[name] = pd.util.hash_array(np.asarray(texts[rows], object))
    if dataset.times is not None:
        keys["time"] = dataset.times[rows]
    if dataset.weights is not None:
        keys["weight"] = dataset.weights[rows]
    if dataset.prices is not None:
        keys |= dict(zip(PRICES, dataset.prices[rows].T, strict=True))
    if dataset.kinds and dataset.ids is None and dataset.groups is None:
        frame = dataset.features.take(rows)
        variety = frame.head(_ROWS_LOOKED_AT).nunique().sort_values(ascending=False, kind="stable")
        hashes = {name: cell_hashes(frame[name]) for name in variety.index[:_COLUMNS_HASHED]}
        keys |= {CELLS + name: own.astype(np.uint32) for name, own in hashes.items()}
        keys["features"] = row_hashes(frame[sorted(frame)])
    return pd.DataFrame(keys)


def _columns(dataset: Dataset, pooled: Predictions) -> dict[str, object]:
    classes = pooled.target.classes
    labels = pd.array(classes, dtype="str")

    def shown(values: Array | None) -> object:
        values = np.full(len(pooled), -1) if values is None else values
        return labels.take(values, allow_fill=True) if classes else values

    columns = {"row": dataset.rows[pooled.rows], "truth": shown(pooled.truth)}
    columns["prediction"] = shown(pooled.prediction)
    columns |= {f"p:{label}": np.nan for label in classes}
    if pooled.scores is not None:
        prefix = "p" if pooled.probabilistic else "score"
        columns |= {f"{prefix}:{label}": pooled.scores[:, k] for k, label in enumerate(classes)}
    return columns
