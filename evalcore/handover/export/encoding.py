"""Typed columns become an estimator's input, as the saved model's reader and recipe make it."""

from collections.abc import Mapping
from functools import partial
from operator import attrgetter, itemgetter, methodcaller
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.impute import SimpleImputer

from evalcore.core.errors import FoldwiseError
from evalcore.core.functions import Function, chain, combined, each, method
from evalcore.core.messages import say
from evalcore.core.sparse_rows import MATRIX
from evalcore.handover.export.cells import as_categories, without
from evalcore.models.native import MISSING_LEVEL, REFUSED_IN_NAMES, NativeRecipe
from evalcore.models.recipe import Levels, Recipe
from evalcore.tables.columns.as_given import InContainer, MatrixRows, OwnColumns, PlainlyTyped
from evalcore.tables.columns.conform import Conform, LevelRule, NumberRule

_FLOATS = methodcaller("to_numpy", float, na_value=np.nan)
_AS_TEXT = methodcaller("astype", "str")
_CONTAINERS: dict[str, Function] = {
    "array": methodcaller("to_numpy"),
    "series": methodcaller("squeeze", axis=1),
    "vector": chain(methodcaller("squeeze", axis=1), np.array),
}


def frame_of(columns: Mapping[Any, Function]) -> Function:
    return chain(each(*columns.values()), partial(pd.concat, axis=1, keys=list(columns)))


def encoder(reader: Any, recipe: Any) -> Function:
    """It takes what `cells.readers` give; or the user's own columns, for a pipeline of theirs."""
    if isinstance(reader, MatrixRows):
        if not isinstance(recipe, Recipe):
            return chain()
        return chain(methodcaller("astype", float), method(recipe.texts[MATRIX], "transform"))
    if isinstance(recipe, Recipe):
        marks = {name: getattr(rule, "marks", ()) for name, rule in reader.rules.items()}
        return _matrix(recipe, marks)
    names, typed = _typed(reader)
    if recipe is None:
        return typed
    if isinstance(recipe, NativeRecipe):
        return chain(typed, _native(recipe, names))
    if isinstance(recipe, InContainer) and recipe.container in _CONTAINERS:
        return chain(typed, _CONTAINERS[recipe.container])
    raise FoldwiseError(say("its model takes neither a pandas table nor an array"))


def _typed(reader: Any) -> tuple[list[Any], Function]:
    changes: dict[Any, Function] = {}
    if isinstance(reader, OwnColumns):
        names, changes = list(reader.labels), {n: _as(dtype) for n, dtype in reader.categories}
    else:
        conform: Conform = getattr(reader, "conform", reader)
        names, is_raw = list(conform.rules), isinstance(reader, PlainlyTyped)
        for name, rule in conform.rules.items():
            if is_raw and name in reader.dtypes:
                changes[name] = _as(reader.dtypes[name])
            elif isinstance(rule, LevelRule):
                changes[name] = as_categories(list(rule.levels))
            elif isinstance(rule, NumberRule) and not is_raw:
                changes[name] = without(rule.marks)
    if not changes:
        return names, itemgetter(names)
    return names, frame_of({n: chain(itemgetter(n), changes.get(n, chain())) for n in names})


def _as(dtype: Any) -> Function:
    if isinstance(dtype, pd.CategoricalDtype):
        return as_categories(dtype.categories.tolist(), bool(dtype.ordered))
    if dtype == "bool":
        lower = chain(attrgetter("str"), methodcaller("lower"))
        return chain(lower, methodcaller("map", {"true": True, "false": False}))
    if pd.api.types.is_integer_dtype(dtype):  # if they are all whole
        whole = chain(partial(pd.to_numeric, downcast="integer"), methodcaller("to_numpy"))
        return chain(whole, partial(np.add, np.dtype(dtype).type(0)), pd.Series)
    return methodcaller("astype", dtype)


def _matrix(recipe: Recipe, marks: Mapping[str, tuple[float, ...]]) -> Function:
    numbers: list[Function] = []
    for at, name in enumerate(recipe.numeric):
        column = itemgetter(name)
        numbers += [chain(column, *([without(marks[name])] if marks[name] else []), _FLOATS)]
        numbers += [chain(column, methodcaller("eq", m)) for own, m in recipe.flags if own == at]
    numbers += [chain(itemgetter(name), _date_parts()) for name in recipe.dates]
    if recipe.many:
        codes = each(*(_codes(name, levels) for name, levels in recipe.many.items()))
        numbers += [chain(codes, np.column_stack, method(recipe.target_encoder, "transform"))]
    blocks: list[Function] = []
    if numbers:
        filled = method(SimpleImputer().fit([recipe.medians]), "transform")
        scaled = methodcaller("__sub__", recipe.means), methodcaller("__truediv__", recipe.spreads)
        blocks += [chain(each(*numbers), np.column_stack, filled, np.asarray, *scaled)]
    for name, levels in recipe.one_hot.items():
        hot = partial(np.equal, np.arange(len(levels)))
        blocks += [chain(_codes(name, levels), methodcaller("reshape", -1, 1), hot)]
    for name, words in recipe.texts.items():
        counted = chain(itemgetter(name), methodcaller("fillna", ""), method(words, "transform"))
        to_dense = not recipe.sparse and sparse.issparse(words.transform([""]))
        blocks += [chain(counted, methodcaller("toarray")) if to_dense else counted]
    if recipe.sparse:
        parts = each(*(chain(block, sparse.csr_matrix) for block in blocks))
        return chain(parts, partial(sparse.hstack, format="csr", dtype=float))
    return chain(each(*blocks), partial(np.hstack, dtype=float))


def _codes(name: str, levels: Levels) -> Function:
    codes = dict(zip([*levels.categories, ""], levels.position.tolist(), strict=True))
    known = chain(_AS_TEXT, methodcaller("fillna", ""), methodcaller("map", codes))
    return chain(itemgetter(name), known, methodcaller("to_numpy", int, na_value=-1))


def _date_parts() -> Function:
    instants = methodcaller("to_numpy", "datetime64[us]")
    since = methodcaller("__sub__", np.datetime64(0, "us"))
    days = chain(instants, since, methodcaller("__truediv__", np.timedelta64(1, "D")))
    parts = (attrgetter(f"dt.{part}") for part in ("month", "day", "day_of_week", "hour"))
    return chain(each(days, *(chain(part, _FLOATS) for part in parts)), np.column_stack)


def _native(recipe: NativeRecipe, names: list[Any]) -> Function:
    encoded = recipe.dates + recipe.texts
    kept: dict[Any, Function] = {name: itemgetter(name) for name in names if name not in encoded}
    for name in recipe.own_texts:
        kept[name] = chain(kept[name], methodcaller("fillna", ""), methodcaller("astype", object))
    for name, levels in recipe.levels.items():
        known = levels.tolist()
        words = chain(kept[name], methodcaller("astype", object))
        if all(isinstance(level, str) for level in known):  # as codes that were floats are too
            whole = methodcaller("replace", r"^(-?\d+)\.0$", r"\1", regex=True)
            words = chain(words, _AS_TEXT, whole)
        if recipe.fills_gaps:
            filled = methodcaller("fillna", MISSING_LEVEL)
            kept[name] = chain(words, filled, methodcaller("astype", "category"))
        else:
            dtype = partial(pd.Categorical, categories=known, ordered=name in recipe.ordered)
            seen = methodcaller("where", methodcaller("isin", known))
            kept[name] = chain(words, seen, dtype, pd.Series)
    parts = [frame_of(kept)] if kept else []
    if encoded:
        prefixed = methodcaller("add_prefix", "encoded ")
        parts += [chain(_matrix(recipe.rest, {}), pd.DataFrame, prefixed)]
    steps: list[Function] = [each(*parts), partial(pd.concat, axis=1)]
    if not recipe.fills_gaps and any(REFUSED_IN_NAMES.search(str(name)) for name in kept):
        numbered = chain(attrgetter("columns.size"), np.arange, methodcaller("astype", str))
        steps += [combined(partial(pd.DataFrame.set_axis, axis=1), chain(), numbered)]
    return chain(*steps)
