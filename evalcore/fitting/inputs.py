"""Which columns each model gets, and in what form."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline
from sklearn.utils import InputTags, get_tags

from evalcore.core.dataset import Dataset
from evalcore.core.errors import InputError, suggest
from evalcore.core.marked import are_marked
from evalcore.core.messages import Message, say
from evalcore.core.predictions import BASELINE
from evalcore.core.sparse_rows import packed_width
from evalcore.core.wording import listing, quoted, sentences
from evalcore.fitting.results import with_its_type
from evalcore.models.anatomy import parts_of, selectors_of
from evalcore.models.boosters import booster_of
from evalcore.models.building import about_model
from evalcore.models.catalog import all_short_names
from evalcore.models.model import Model, TrainedModel
from evalcore.models.options import Preprocess
from evalcore.models.positions import ColumnSetting
from evalcore.models.texts import COMMON_COLUMNS
from evalcore.tables.cells.table import match_name
from evalcore.tables.columns.as_given import column_names, feature_rows


def with_inputs(model: TrainedModel, dataset: Dataset) -> TrainedModel:
    if model.error:
        return model
    model = _with_columns(model, dataset)
    if dataset.is_sparse:
        form = _form_of_matrix(model, packed_width(dataset.features))
        return replace(model, inputs=replace(model.inputs, preprocess=form))
    for setting in model.inputs.settings:
        if fault := _misplaced(setting, model, dataset):
            raise about_model(model.name, fault)
    if _is_raw_unasked(model) and _needs_categories(model, dataset):
        fault = say(
            "it selects `category` columns, and the table as given has none. Set its "
            "`preprocess: none`, which makes categories of words."
        )
        raise about_model(model.name, fault)
    return model


def _form_of_matrix(model: TrainedModel, width: int) -> Preprocess:
    """`raw` is the sparse matrix itself. The other forms are dense, and have few columns."""
    asked, estimator = model.options.preprocess, model.estimator
    if asked or model.options.steps or model.raw:
        return asked if asked in ("scaled", "unscaled") else "raw"
    takes_it = _input_tags(estimator).sparse
    given = model.name if model.options.estimator is None else model.options.estimator
    if isinstance(given, str) and given in all_short_names():
        # Other solvers hold a square of the columns, or solve a program as wide.
        solves_it = getattr(estimator, "solver", None) in ("auto", "lbfgs", "liblinear", "saga")
        takes_it &= solves_it and width > COMMON_COLUMNS
    elif not type(estimator).__module__.startswith("sklearn."):
        takes_it = True  # others seldom set their tags
    return "raw" if takes_it else "scaled"


def explained(model: Model, error: BaseException) -> Message:
    """A fit's error, with a remedy where the form of its columns may be the cause."""
    told = with_its_type(error)
    if model.inputs.preprocess == "scaled" and "negative" in str(error).lower():
        scaled = say("Its columns were scaled to a mean of 0: set `preprocess: unscaled`.")
        return sentences(told, scaled)
    if isinstance(model, TrainedModel) and _is_raw_unasked(model):
        return say(  # the remedy first, as a library's error may be long enough to be cut short
            "It got the table as given. If it cannot take that, set its `preprocess` to `scaled` "
            "(filled in and encoded) or `none` (typed columns). {error}",
            error=told,
        )
    return told


def columns_of(model: Model, dataset: Dataset) -> Sequence[str]:
    return model.inputs.columns or column_names(dataset, model.raw)


def takes_counts(model: Model) -> bool:
    """Whether it is made for sparse counts of words, as MultinomialNB is."""
    first = model.estimator
    while isinstance(first, Pipeline):
        first = first[0]
    return _input_tags(first).positive_only and _input_tags(model.estimator).sparse


def _input_tags(estimator: object) -> InputTags:
    with suppress(AttributeError):  # it, or a part of it, does not descend from scikit-learn's
        return get_tags(estimator).input_tags
    return InputTags()


def describe_inputs(model: Model, dataset: Dataset) -> Message | None:
    if not isinstance(model, TrainedModel):
        return say("its own columns of the table as given; it was not refitted")
    if model.name == BASELINE or model.error:
        return None
    return dataset.target.kind.learning.fitting.given(model, dataset)


def _is_raw_unasked(model: TrainedModel) -> bool:
    """Whether `preprocess` could give it another form. A frozen part knows only its own."""
    frozen = any(isinstance(part, FrozenEstimator) for part in parts_of(model.estimator))
    return model.raw and not (model.options.preprocess or frozen)


def _with_columns(model: TrainedModel, dataset: Dataset) -> TrainedModel:
    options, available = model.options, column_names(dataset, model.raw)
    if not (options.features or options.drop):
        return model
    known = dict.fromkeys([*available, *dataset.notes.dropped])

    def find(wanted: str) -> str:
        if not (name := match_name(wanted, known)):
            raise InputError(
                say(
                    "Model '{model}' names '{column}', which is not a feature. {hint}",
                    model=model.name,
                    column=wanted,
                    hint=suggest(wanted, available),
                )
            )
        return name

    listed, unwanted = ([*map(find, names)] for names in (options.features, options.drop))
    for name in (name for name in listed if name not in available):
        raise InputError(
            say(
                "Model '{model}' asks for '{column}', which is left out of the run ({reason}). "
                "List it in the spec's own `features`, or take it out.",
                model=model.name,
                column=name,
                reason=dataset.notes.dropped[name],
            )
        )
    columns = [name for name in available if name in (listed or available) and name not in unwanted]
    if not columns:
        raise InputError(
            say("Model '{model}' is left with no column. Shorten its `drop`.", model=model.name)
        )
    # Of two models that do equally well, the one that needs fewer columns is simpler.
    spared = 0.05 * (1 - len(columns) / len(available))
    inputs = replace(model.inputs, columns=tuple(columns))
    return replace(model, inputs=inputs, complexity=model.complexity - spared)


def _misplaced(setting: ColumnSetting, model: TrainedModel, dataset: Dataset) -> Message | None:
    """Why the setting would fall on other columns here than in the user's own script."""
    given, key = columns_of(model, dataset), setting.key
    unwanted = {match_name(name, dataset.notes.offered) for name in model.options.drop}
    meant = (
        given if model.options.features else [n for n in dataset.notes.offered if n not in unwanted]
    )
    counted = [] if setting.one_for_each and setting.reach == len(given) else meant[: setting.reach]
    if lost := [name for name in counted if name not in given]:
        return say(
            "`{key}` counts columns by position, and foldwise leaves out {columns}. List that in "
            "`drop` and count without it.",
            key=key,
            columns=_with_reasons(lost, dataset),
        )
    if lost := [name for name in setting.names if name in meant and name not in given]:
        return say(
            "`{key}` names {columns}, which foldwise leaves out. Take it out of the model; an "
            "identifier is kept if the spec's `features` lists it.",
            key=key,
            columns=_with_reasons(lost, dataset),
        )
    types = {name: dataset.types.get(name) for name in given}
    if model.inputs.preprocess in ("scaled", "unscaled"):
        if setting.reach and (moved := [n for n in given if not _stays_one_column(n, dataset)]):
            return say(
                "`{key}` counts columns by position, and `preprocess: {form}` encodes and moves "
                "{columns}. Leave `preprocess` out.",
                key=key,
                form=model.inputs.preprocess,
                columns=quoted(moved),
            )
    elif booster_of(model.estimator) and not setting.lists_categories:
        listed = {name for other in model.inputs.settings for name in other.names}
        encoded = [n for n in given[: setting.reach] if types[n] in ("datetime", "text")]
        if moved := [name for name in encoded if name not in listed]:
            return say(
                "`{key}` counts columns by position, and {columns} must be encoded as several. "
                "List that in the model's `drop` and count without it.",
                key=key,
                columns=quoted(moved),
            )
    return None


def _stays_one_column(name: str, dataset: Dataset) -> bool:
    is_number = dataset.types[name] == "numeric"
    return is_number and not are_marked(dataset.features[name].to_numpy()).any()


def _with_reasons(names: Sequence[str], dataset: Dataset) -> Message:
    reasons = {name: dataset.notes.dropped.get(name, say("not a feature")) for name in names}
    return listing(say("'{name}' ({reason})", name=name, reason=reasons[name]) for name in names)


def _needs_categories(model: TrainedModel, dataset: Dataset) -> bool:
    """A selector that finds nothing raises no error: the model would just do without."""
    some, typed = np.arange(min(len(dataset), 1_000)), dataset.features
    for selector in selectors_of(model.estimator):
        with suppress(Exception):  # the user's function may be meant for a later step's frame
            chosen = typed.dtypes[selector(typed.take(some))]
            raw = feature_rows(dataset, some, columns_of(model, dataset), raw=True)
            if len(chosen) and (chosen == "category").all() and raw.dtypes[selector(raw)].empty:
                return True
    return False
