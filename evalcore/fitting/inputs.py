"""Which columns each model gets, and in what form."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from evalcore.errors import InputError, suggest
from evalcore.models.anatomy import selectors_of
from evalcore.models.building import Model
from evalcore.records import BASELINE, Dataset
from evalcore.tables.as_given import column_names, feature_rows
from evalcore.tables.table import match_name
from evalcore.wording import quoted

_FORMS = {
    "raw": "the table as given",
    "none": "typed columns, not encoded",
    "scaled": "columns filled in, encoded and scaled",
    "unscaled": "columns filled in and encoded",
}


def with_inputs(model: Model, dataset: Dataset) -> Model:
    if model.error:
        return model
    model = _with_columns(model, dataset)
    if model.fallback and _needs_categories(model, dataset):
        return fall_back(model, dataset, "it selects `category` columns, and the table has none")
    return model


def fall_back(model: Model, dataset: Dataset, fault: str) -> Model:
    assert model.fallback
    labelling = "sorted" if model.labelling == "written" else model.labelling
    model = replace(model, preprocess=model.fallback, fallback=None, labelling=labelling)
    return _with_columns(replace(model, raw_fault=fault), dataset)


def columns_of(model: Model, dataset: Dataset) -> Sequence[str]:
    return model.columns or column_names(dataset, model.raw)


def describe_inputs(model: Model, dataset: Dataset) -> str | None:
    if model.name == BASELINE or model.error:
        return None
    if model.options.fitted:
        return "its own columns of the table as given; it was not refitted"
    text, names = _FORMS[model.preprocess], columns_of(model, dataset)
    if model.raw and not dataset.original:
        text = "the kept columns in pandas' own types, not filled in or encoded"
    if model.options.features:
        return f"{text}: only {quoted(names)}"
    if left_out := [name for name in column_names(dataset, model.raw) if name not in names]:
        text += f", without {quoted(left_out)}"
    if more := [name for name in names if name not in dataset.kinds]:
        text += f", including {quoted(more)}"
    return text


def _with_columns(model: Model, dataset: Dataset) -> Model:
    options, available = model.options, column_names(dataset, model.raw)
    if not (options.features or options.drop):
        return model
    known = dict.fromkeys([*available, *dataset.dropped])

    def find(wanted: str) -> str:
        if not (name := match_name(wanted, known)):
            raise InputError(
                f"Model '{model.name}' names '{wanted}', which is not a feature. "
                f"{suggest(wanted, available)}"
            )
        return name

    listed, unwanted = ([*map(find, names)] for names in (options.features, options.drop))
    for name in (name for name in listed if name not in available and not model.raw_fault):
        raise InputError(
            f"Model '{model.name}' asks for '{name}', which is left out of the run "
            f"({dataset.dropped[name]}). List it in the spec's own `features`, or take it out."
        )
    columns = [name for name in available if name in (listed or available) and name not in unwanted]
    if not columns:
        raise InputError(f"Model '{model.name}' is left with no column. Shorten its `drop`.")
    # Of two models that do equally well, the one that needs fewer columns is simpler.
    spared = 0.0 if model.columns else 0.05 * (1 - len(columns) / len(available))
    return replace(model, columns=tuple(columns), complexity=model.complexity - spared)


def _needs_categories(model: Model, dataset: Dataset) -> bool:
    """A selector that finds nothing raises no error: the model would just do without."""
    some, typed = np.arange(min(len(dataset), 1_000)), dataset.features
    for selector in selectors_of(model.estimator):
        with suppress(Exception):  # the user's function may be meant for a later step's frame
            chosen = typed.dtypes[selector(typed.take(some))]
            raw = feature_rows(dataset, some, columns_of(model, dataset), raw=True)
            if len(chosen) and (chosen == "category").all() and raw.dtypes[selector(raw)].empty:
                return True
    return False
