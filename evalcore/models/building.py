"""A spec's entry becomes a TrainedModel: an unfitted estimator, and what it is to be given."""

import sys
from collections.abc import Mapping
from typing import Any

import sklearn
from sklearn.compose import ColumnTransformer, TransformedTargetRegressor
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import FeatureUnion, Pipeline, make_pipeline
from sklearn.utils import get_tags

from evalcore.core.arrays import digest
from evalcore.core.errors import InputError, suggest
from evalcore.core.messages import Message, say, verbatim
from evalcore.core.seam.learning import ShortName
from evalcore.core.target import Loss, Target
from evalcore.models import boosters, searching
from evalcore.models.anatomy import last_step, parts_of
from evalcore.models.catalog import BLEND, SPLINES, STRANGER, BySize, sized
from evalcore.models.making import FactoryError, Maker
from evalcore.models.model import (
    Blend,
    Inputs,
    Runtime,
    Search,
    TrainedModel,
)
from evalcore.models.options import ModelOptions, Preprocess
from evalcore.models.positions import ColumnSetting, column_settings
from evalcore.models.rounds import rounds_key
from evalcore.models.splines import spline_step
from evalcore.models.weights import takes_weights
from evalcore.usercode.finding import UserCode
from evalcore.usercode.fingerprints import code_fingerprint
from evalcore.usercode.own_code import own_code

_LINEAR_MODULE = "sklearn.linear_model"


def build_model(
    name: str,
    options: ModelOptions,
    target: Target,
    seed: int,
    loss: Loss | None = None,
    tune: bool = False,
    rows: int = 0,
    mean_weight: float = 1.0,
) -> TrainedModel:
    given, learning = name if options.estimator is None else options.estimator, target.kind.learning
    if isinstance(given, str) and given == BLEND and learning.blending:
        return _blend(name, options)
    short_names = {
        k: sized(own, rows, mean_weight) for k, own in learning.short_names(loss).items()
    }
    entry = short_names.get(given, STRANGER) if isinstance(given, str) else STRANGER
    curves = [spline_step()] if entry is short_names.get(SPLINES) else []
    try:
        # A user's file may change scikit-learn's config. That holds for its own model alone.
        with sklearn.config_context(), UserCode() as code:
            maker = Maker(code, short_names)
            core = maker.estimator(given, options.params)
            steps = [maker.step(step.transformer, step.params) for step in options.steps]
            estimator = _behind_steps([*steps, *curves], entry.wrapped(core))
            if built_in := tune and isinstance(given, str) and not options.grid:
                options = options.model_copy(update={"grid": dict(entry.searched(options.params))})
            paths = _paths(estimator, {**options.validation_curve, **options.grid})
            grid = _made_grid(maker, estimator, options, paths)
            config = sklearn.get_config()
            frozen = isinstance(last_step(estimator), FrozenEstimator)
            unweighted = bool(target.weight) and not (frozen or takes_weights(estimator))
        _prepare(estimator, seed)
        stops_early = _stops_early(last_step(estimator), options)
        rounds = None if stops_early else rounds_key(estimator, {key: paths[key] for key in grid})
        candidates = searching.candidates(grid, options.budget, seed, rounds)
    except FactoryError as error:
        files = own_code((), code.files)
        return TrainedModel(
            name=name, description=verbatim(given), error=verbatim(error), code=files
        )
    except InputError as error:
        raise about_model(name, error.message) from error
    if misfit := learning.why_unsuited(name, core, target):
        raise InputError(misfit)
    listed = {key: values for key, values in grid.items() if isinstance(values, list)}
    by_column = column_settings(estimator, listed | options.validation_curve)
    preprocess = options.preprocess or _usual_preprocess(core, steps, by_column)
    coding = learning.coding(estimator, listed, target, preprocess == "raw")
    if built_in and grid:  # the defaults run too, and win a tie
        usual = {key: estimator.get_params()[paths[key]] for key in grid}
        candidates = [usual, *(setting for setting in candidates if setting != usual)]
    races = options.search == "race" if options.search else built_in or searching.has_ranges(grid)
    settle = entry.settle if isinstance(entry, BySize) and not (options.params or steps) else None
    fingerprint = code_fingerprint((estimator, candidates, races, paths, config, bool(settle)))
    family = entry if curves else _family(core, learning.short_names())
    shown = (*steps, *(step.transformers[0][1] for step in curves), core)
    complexity = family.complexity + 0.2 * (family is not STRANGER and isinstance(core, Pipeline))
    return TrainedModel(
        name=name,
        description=entry.described(core, " → ".join(map(describe_estimator, shown))),
        estimator=estimator,
        inputs=Inputs(preprocess, coding=coding, settings=tuple(by_column)),
        runtime=_runtime(_packages((estimator, grid)), config, tuple(code.folders), preprocess),
        code=own_code(parts_of((estimator, grid)), code.files),
        options=options,
        search=Search(tuple(candidates), paths, races, rounds, built_in),
        settle=settle,
        stops_early=stops_early,
        unweighted=unweighted,
        was_fitted=maker.was_fitted,
        complexity=complexity + 0.1 * bool(candidates) + 0.2 * min(len(steps), 4),
        cost=family.cost,
        fingerprint=fingerprint and digest(fingerprint, code.fingerprint),
    )


def about_model(name: str, fault: Message) -> InputError:
    return InputError(say("Model '{name}': {fault}", name=name, fault=fault))


def _blend(name: str, options: ModelOptions) -> Blend:
    for key in options.model_dump(exclude_defaults=True, exclude={"estimator"}):
        fault = say(
            "it averages the other models, so it takes no `{key}`. Set that on them.", key=key
        )
        raise about_model(name, fault)
    return Blend(name=name, description=say("the weighted mean of the other models"))


def _made_grid(
    maker: Maker, estimator: Any, options: ModelOptions, paths: Mapping[str, str]
) -> searching.Grid:
    current = estimator.get_params()
    return {
        key: [maker.value(value, current.get(paths[key])) for value in values]
        if isinstance(values, list)
        else values
        for key, values in options.grid.items()
    }


def _behind_steps(steps: list[Any], core: Any) -> Any:
    if any(hasattr(step, "fit_resample") for step in steps):
        from imblearn import pipeline  # its samplers act on training rows alone

        return pipeline.make_pipeline(*steps, core)
    return make_pipeline(*steps, core) if steps else core


def _prepare(estimator: Any, seed: int) -> None:
    for part in parts_of(estimator):
        if part.get_params(deep=False).get("random_state", seed) is None:
            part.set_params(random_state=seed)
        if booster := boosters.booster_of(part):
            boosters.check_settings(part, booster.settings(part, {}))
            booster.prepare(part, seed)


def _stops_early(last: Any, options: ModelOptions) -> bool:
    if options.early_stopping:
        if isinstance(last, TransformedTargetRegressor):
            raise InputError(
                say(
                    "`early_stopping` cannot watch a transformed target, such as a short name fits "
                    "for rmsle. Leave it out, or rank by another metric."
                )
            )
        if not (booster := boosters.any_booster_of(last)):
            raise InputError(
                say(
                    "`early_stopping` is for boosting, LightGBM, XGBoost and CatBoost, and this is "
                    "{estimator}. If it has such a setting, put that under `params`.",
                    estimator=type(last).__name__,
                )
            )
        booster.stop_after(last, options.early_stopping)
        return True
    library = boosters.booster_of(last)
    asked = {key for key, value in last.get_params().items() if value is not None}
    asked |= {key.rpartition("__")[2] for key in options.grid}
    return bool(library and asked & set(library.patience))


def _usual_preprocess(core: Any, steps: list[Any], by_column: list[ColumnSetting]) -> Preprocess:
    parts = list(parts_of((steps, core)))
    if (
        # A frozen one would take any other numbers for the ones that it was fitted on.
        any(isinstance(part, FrozenEstimator | ColumnTransformer) for part in parts)
        or any(isinstance(part, Pipeline | FeatureUnion) for part in parts_of(core))
        or any(setting.reach for setting in by_column)
    ):
        return "raw"
    if by_column or (not steps and any(map(boosters.wants_categories, parts))):
        return "none"
    first = [*steps, core][0]
    counts = hasattr(first, "__sklearn_tags__") and get_tags(first).input_tags.positive_only
    return "unscaled" if counts else "scaled"


def _paths(estimator: Any, grid: dict[str, Any]) -> dict[str, str]:
    """A bare name means the last step that has such a parameter."""
    current = estimator.get_params()
    known = {path: path for path in current}
    bare = {key.rpartition("__")[2]: v if isinstance(v, list) else [1] for key, v in grid.items()}
    for prefix, part in {"": estimator, **{f"{k}__": v for k, v in current.items()}}.items():
        if grid and (booster := boosters.booster_of(part)):
            known |= {prefix + k: prefix + v for k, v in booster.settings(part, bare).items()}
    paths = {}
    for key in grid:
        matches = [key] if key in known else [path for path in known if path.endswith(f"__{key}")]
        if not matches:
            names = sorted({path.rpartition("__")[2] for path in known})
            hint = suggest(key, names)
            raise InputError(say("it has no parameter '{key}'. {hint}", key=key, hint=hint))
        paths[key] = known[matches[-1]]
    return paths


def describe_estimator(estimator: Any) -> str:
    if isinstance(estimator, Pipeline):
        return " → ".join(
            describe_estimator(step) for _, step in estimator.steps if step != "passthrough"
        )
    return type(estimator).__name__


def _packages(value: Any) -> set[str]:
    """Those of its estimators and of the functions among their settings, but for scikit-learn."""
    parts = list(parts_of(value))
    settings = [setting for part in parts for setting in part.get_params(deep=False).values()]
    code = [*map(type, parts), *filter(callable, settings)]
    modules = (getattr(getattr(item, "func", item), "__module__", None) or "" for item in code)
    always_there = {"sklearn", "numpy", "evalcore", "builtins", ""}
    return {module.partition(".")[0] for module in modules} - always_there


def _runtime(
    packages: set[str], config: dict[str, Any], folders: tuple[str, ...], preprocess: Preprocess
) -> Runtime:
    versions = {name: getattr(sys.modules.get(name), "__version__", None) for name in packages}
    libraries = {name: str(versions[name]) for name in sorted(packages) if versions[name]}
    return Runtime(config, folders, not (packages or folders or preprocess == "raw"), libraries)


def _family(estimator: Any, short_names: Mapping[str, ShortName]) -> ShortName:
    """The short name that it is most like."""
    lineage = type(last_step(estimator)).__mro__
    for entry in short_names.values():
        linear = all(p.startswith(_LINEAR_MODULE) for p in (entry.path, lineage[0].__module__))
        if linear or entry.path.rpartition(".")[2] in (base.__name__ for base in lineage):
            return entry
    return STRANGER
