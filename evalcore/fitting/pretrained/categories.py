"""The categories that a fitted LightGBM, XGBoost or CatBoost model was trained with.

They read a category by its code or its type, so the same cells, typed otherwise, mean other things.
"""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from evalcore.core.messages import say
from evalcore.core.wording import quoted
from evalcore.models.anatomy import library_of
from evalcore.tables.cells.arrays import spell
from evalcore.tables.cells.declared import with_only_categories


def is_booster(model: Any) -> bool:
    return bool(library_of(model) & {"lightgbm", "xgboost", "catboost"})


def with_own_categories(booster: Any, frame: pd.DataFrame, prepared: bool = False) -> pd.DataFrame:
    """A level new to LightGBM or XGBoost is missing. `prepared`: by the model's own code."""
    libraries, typed = library_of(booster), frame.copy(deep=False)
    if "xgboost" in libraries:
        categories = _xgboost(booster, frame, prepared)
    else:
        categories = (_lightgbm if "lightgbm" in libraries else _catboost)(booster, frame)
    for at, (name, column) in enumerate(frame.items()):
        typed.isetitem(at, categories[at] if at in categories else _as_numbers(name, column))
    return typed


def _as_numbers(name: Any, column: pd.Series) -> pd.Series:
    try:
        return pd.to_numeric(column.astype(object)) if column.dtype.kind == "O" else column
    except (ValueError, TypeError):
        raise ValueError(
            say(
                "it takes '{name}' as numbers, and the table has words there. If those are "
                "numbers with a unit, set types: {{{name}: numeric}}. If it learnt from codes, "
                "give the codes.",
                name=name,
            )
        ) from None


def _lightgbm(model: Any, frame: pd.DataFrame) -> dict[int, pd.Series]:
    """It keeps the levels of each category column in turn, but not which columns those were."""
    booster = getattr(model, "booster_", model)
    if not (dtypes := [pd.CategoricalDtype(own) for own in booster.pandas_categorical or ()]):
        return {}
    described = booster.dump_model(num_iteration=1)["feature_infos"]
    ranges = [described.get(name) for name in booster.feature_name()]
    pairs = zip(_likeliest_places(dtypes, ranges, frame), dtypes, strict=True)
    return {at: with_only_categories(frame.iloc[:, at], dtype) for at, dtype in pairs}


def _likeliest_places(
    dtypes: Sequence[pd.CategoricalDtype], ranges: Sequence[Any], frame: pd.DataFrame
) -> list[int]:
    """The columns, in order, whose values best suit those levels."""
    distinct = [column.dropna().drop_duplicates().head(200) for _, column in frame.items()]

    def suits(dtype: pd.CategoricalDtype, at: int) -> float:
        own, values = ranges[at], distinct[at]
        if own and not -1 <= own["min_value"] <= own["max_value"] < len(dtype.categories):
            return -np.inf  # it saw numbers there that are no codes of these levels
        known = with_only_categories(values, dtype).notna().sum() / max(len(values), 1)
        # Only unordered categories that it had a use for are listed with their values.
        return known * (4 if values.dtype.kind == "O" else 1) + 2 * bool(own and own["values"])

    # For each count of the dtypes: the best total so far, and up to two ways of reaching it.
    best: list[tuple[float, list[list[int]]]] = [(0.0, [[]])]
    best += [(-np.inf, []) for _ in dtypes]
    for at in range(frame.shape[1]):
        for count in range(min(at + 1, len(dtypes)), 0, -1):
            total = best[count - 1][0] + suits(dtypes[count - 1], at)
            ways = [[*way, at] for way in best[count - 1][1]]
            if total > best[count][0]:
                best[count] = total, ways
            elif total == best[count][0] > -np.inf:
                best[count] = total, (best[count][1] + ways)[:2]
    ways = best[-1][1]
    doubtful = {
        at
        for dtype, *places in zip(dtypes, *ways, strict=True)
        # Levels that equal their codes mean the same in any column.
        if len(set(places)) > 1 and dtype.categories.tolist() != [*range(len(dtype.categories))]
        for at in places
        if ranges[at]
    }
    if doubtful or not ways:
        names = frame.columns[sorted(doubtful)] if doubtful else frame.columns
        raise ValueError(
            say(
                "LightGBM did not record which of {columns} were categories. Give a DataFrame "
                "with the dtypes of its training, or score its logged predictions with `column`.",
                columns=quoted(names),
            )
        )
    return ways[0]


def _xgboost(model: Any, frame: pd.DataFrame, prepared: bool) -> dict[int, pd.Series]:
    booster = model.get_booster() if hasattr(model, "get_booster") else model
    if not (places := [at for at, own in enumerate(booster.feature_types or ()) if own == "c"]):
        return {}
    columns = {at: frame.iloc[:, at] for at in places}
    if hasattr(booster, "get_categories") and not (kept := booster.get_categories(True)).empty():
        stored = [levels for _, levels in kept.to_arrow()]
        return {
            at: with_only_categories(column, _stored_dtype(stored[at], column))
            for at, column in columns.items()
        }
    if not booster.feature_names:  # it learnt from an array of codes
        return {}
    learnt = json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]
    trees = learnt.get("gbtree", learnt)["model"]
    for at, column in columns.items():
        is_declared = column.dtype == "category" and (prepared or _was_spelt_out(column))
        if not is_declared or len(column.cat.categories) <= _highest_code(trees["trees"], at):
            raise ValueError(
                say(
                    "it knows the levels of '{column}' only by their codes, as XGBoost stored none "
                    "before 3.1. Put it in a Pipeline, behind a step that gives that column the "
                    "CategoricalDtype of its training; or score its logged predictions with "
                    "`column`.",
                    column=column.name,
                )
            )
    return columns


def _was_spelt_out(column: pd.Series) -> bool:
    """`astype("category")` gives the levels that these rows have, sorted, which proves nothing."""
    levels = column.cat.categories
    return bool(column.nunique() < len(levels) or not levels.is_monotonic_increasing)


def _highest_code(trees: list[dict[str, Any]], at: int) -> int:
    highest = 0
    for tree in trees:
        keys = ("categories_nodes", "categories_segments", "categories_sizes")
        for node, start, size in zip(*(tree[key] for key in keys), strict=True):
            if tree["split_indices"][node] == at:
                highest = max([highest, *tree["categories"][start : start + size]])
    return highest


def _stored_dtype(stored: pa.Array, column: pd.Series) -> pd.CategoricalDtype:
    if not pa.types.is_string(stored.type):
        return pd.CategoricalDtype(pd.Index(stored.to_numpy().copy()))
    pieces = stored.view(pa.binary()).to_pylist()
    if (text := b"".join(pieces)).isascii():
        return pd.CategoricalDtype(stored.to_pylist())
    # XGBoost counts characters and stores that many bytes, so such levels can only be recognised.
    levels = column.astype("category").cat.categories.astype("str").tolist()
    lengths = [[*map(len, levels)], [len(level.encode()) for level in levels]]
    if [*map(len, pieces)] in lengths and "".join(levels).encode().startswith(text):
        return pd.CategoricalDtype(levels)
    raise ValueError(
        say(
            "XGBoost does not store levels outside ASCII whole, and those of '{column}' differ "
            "from its training's. Give a DataFrame or Parquet file in which that is a category "
            "with just those levels; or score its logged predictions with `column`.",
            column=column.name,
        )
    )


def _catboost(model: Any, frame: pd.DataFrame) -> dict[int, pd.Series]:
    """It knows a level by its text, and refuses 7.0 for 7."""
    columns = {}
    for at in (*model.get_cat_feature_indices(), *model.get_text_feature_indices()):
        if (column := frame.iloc[:, at]).isna().any():
            raise ValueError(
                say(
                    "CatBoost takes no missing cell in '{column}', and did not record what stood "
                    "for one in its training. Fill them in as was done then, or score its logged "
                    "predictions with `column`.",
                    column=column.name,
                )
            )
        columns[at] = column.map(spell) if column.dtype.kind == "f" else column
    return columns | {at: frame.iloc[:, at] for at in model.get_embedding_feature_indices()}
