"""Which columns each model gets, and in what form."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from evalcore.core.dataset import Dataset
from evalcore.core.errors import InputError, suggest
from evalcore.core.marked import are_marked
from evalcore.core.predictions import BASELINE
from evalcore.core.wording import listing, quoted
from evalcore.models.anatomy import selectors_of
from evalcore.models.boosters import booster_of
from evalcore.models.building import Model
from evalcore.models.positions import ColumnSetting
from evalcore.tables.cells.table import match_name
from evalcore.tables.columns.as_given import column_names, feature_rows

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
    if fault := _first_misplaced(model, dataset):
        raise InputError(f"Model '{model.name}': {fault}")
    if model.fallback and any(setting.reach for setting in model.column_settings):
        second = fall_back(model, dataset, "a trial")
        if _first_misplaced(second, dataset):
            model = replace(model, fallback=None)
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
    if model.raw and not dataset.raw.user_frame:
        text = "the kept columns in pandas' own types, not filled in or encoded"
    if model.options.features:
        return f"{text}: only {quoted(names)}"
    if left_out := [name for name in column_names(dataset, model.raw) if name not in names]:
        text += f", without {quoted(left_out)}"
    if more := [name for name in names if name not in dataset.types]:
        text += f", including {quoted(more)}"
    return text


def _with_columns(model: Model, dataset: Dataset) -> Model:
    options, available = model.options, column_names(dataset, model.raw)
    if not (options.features or options.drop):
        return model
    known = dict.fromkeys([*available, *dataset.notes.dropped])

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
            f"({dataset.notes.dropped[name]}). List it in the spec's own `features`, or take it "
            "out."
        )
    columns = [name for name in available if name in (listed or available) and name not in unwanted]
    if not columns:
        raise InputError(f"Model '{model.name}' is left with no column. Shorten its `drop`.")
    # Of two models that do equally well, the one that needs fewer columns is simpler.
    spared = 0.0 if model.columns else 0.05 * (1 - len(columns) / len(available))
    return replace(model, columns=tuple(columns), complexity=model.complexity - spared)


def _first_misplaced(model: Model, dataset: Dataset) -> str | None:
    faults = (_misplaced(setting, model, dataset) for setting in model.column_settings)
    return next(filter(None, faults), None)


def _misplaced(setting: ColumnSetting, model: Model, dataset: Dataset) -> str | None:
    """Why the setting would fall on other columns here than in the user's own script."""
    given, key = columns_of(model, dataset), setting.key
    unwanted = {match_name(name, dataset.notes.offered) for name in model.options.drop}
    meant = (
        given if model.options.features else [n for n in dataset.notes.offered if n not in unwanted]
    )
    counted = [] if setting.one_for_each and setting.reach == len(given) else meant[: setting.reach]
    if lost := [name for name in counted if name not in given]:
        return (
            f"`{key}` counts columns by position, and foldwise leaves out "
            f"{_with_reasons(lost, dataset)}. List that in `drop` and count without it."
        )
    if lost := [name for name in setting.names if name in meant and name not in given]:
        return (
            f"`{key}` names {_with_reasons(lost, dataset)}, which foldwise leaves out. Take it out "
            "of the model; an identifier is kept if the spec's `features` lists it."
        )
    kinds = {name: dataset.types.get(name) for name in given}
    if model.preprocess in ("scaled", "unscaled"):
        if setting.reach and (moved := [n for n in given if not _stays_one_column(n, dataset)]):
            return (
                f"`{key}` counts columns by position, and `preprocess: {model.preprocess}` encodes "
                f"and moves {quoted(moved)}. Leave `preprocess` out."
            )
    elif booster_of(model.estimator) and not setting.lists_categories:
        listed = {name for other in model.column_settings for name in other.names}
        encoded = [n for n in given[: setting.reach] if kinds[n] in ("datetime", "text")]
        if moved := [name for name in encoded if name not in listed]:
            return (
                f"`{key}` counts columns by position, and {quoted(moved)} must be encoded as "
                "several. List that in the model's `drop` and count without it."
            )
    return None


def _stays_one_column(name: str, dataset: Dataset) -> bool:
    is_number = dataset.types[name] == "numeric"
    return is_number and not are_marked(dataset.features[name].to_numpy()).any()


def _with_reasons(names: Sequence[str], dataset: Dataset) -> str:
    return listing(
        f"'{name}' ({dataset.notes.dropped.get(name, 'not a feature')})" for name in names
    )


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
