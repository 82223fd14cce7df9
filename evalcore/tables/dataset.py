"""A table and its options become a Dataset."""

import numpy as np
import pandas as pd

from evalcore.errors import InputError, suggest
from evalcore.records import Dataset, Kind, Problem, Target, digest
from evalcore.tables.options import TableOptions


def load_dataset(options: TableOptions, frame: pd.DataFrame | None = None) -> Dataset:
    if frame is None:
        frame = pd.read_csv(options.data, sep=None, engine="python", na_values=["?", " "])
    frame = frame.rename(columns=str).reset_index(drop=True)
    if options.target not in frame:
        hint = suggest(options.target, frame.columns)
        raise InputError(f"Column '{options.target}' is not in {options.data}. {hint}")
    frame = frame[frame[options.target].notna()]
    labels = frame[options.target]
    levels, y = np.unique(labels.to_numpy(), return_inverse=True)
    problem: Problem = "binary" if len(levels) == 2 else "multiclass"
    if options.problem == "regression" or (labels.dtype.kind in "if" and len(levels) > 10):
        target, y = Target(options.target, "regression"), labels.to_numpy(float)
    else:
        target = Target(
            options.target, problem, tuple(map(str, levels)), 1 if problem == "binary" else None
        )
    roles = (options.target, options.id, options.group, options.fold, options.time, *options.drop)
    names = options.features or [name for name in frame if name not in roles]
    kinds: dict[str, Kind] = {
        name: "numeric" if frame[name].dtype.kind in "iufb" else "categorical" for name in names
    }
    features = frame[names].astype(
        {name: float if kind == "numeric" else "category" for name, kind in kinds.items()}
    )
    ids, groups, folds = (
        frame[name].astype(str).to_numpy() if name else None
        for name in (options.id, options.group, options.fold)
    )
    times = frame[options.time].rank(method="dense").to_numpy() if options.time else None
    return Dataset(
        options.data,
        target,
        y,
        features.reset_index(drop=True),
        kinds,
        frame.index.to_numpy(),
        digest(pd.util.hash_pandas_object(frame).to_numpy()),
        ids,
        groups,
        times,
        folds,
    )
