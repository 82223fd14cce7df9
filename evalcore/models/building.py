"""A spec's entry becomes a Model: an unfitted estimator, and what it is to be given."""

import math
import sys
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import sklearn
from sklearn.base import is_classifier, is_regressor
from sklearn.compose import ColumnTransformer, TransformedTargetRegressor
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import FeatureUnion, Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import get_tags

from evalcore.core.arrays import digest
from evalcore.core.errors import InputError, suggest
from evalcore.core.target import Loss, ProblemName, Target
from evalcore.models import boosters, searching
from evalcore.models.anatomy import last_step, parts_of
from evalcore.models.catalog import CATALOG
from evalcore.models.making import FactoryError, Maker
from evalcore.models.options import ModelOptions, Preprocess
from evalcore.models.positions import ColumnSetting, column_settings
from evalcore.models.rounds import rounds_key
from evalcore.models.weights import takes_weights
from evalcore.problems.classification.label_settings import Labelling, choose_labelling
from evalcore.problems.regression.losses import entry_for
from evalcore.usercode.finding import UserCode
from evalcore.usercode.fingerprints import code_fingerprint
from evalcore.usercode.own_code import own_code

_LINEAR_MODULE = "sklearn.linear_model"


@dataclass(frozen=True, eq=False)
class Model:
    name: str
    estimator: Any = None  # unfitted, unless given as `fitted`; None when building it failed
    description: str = ""
    error: str | None = None
    options: ModelOptions = field(default_factory=ModelOptions)
    preprocess: Preprocess = "scaled"
    fallback: Preprocess | None = None  # what it gets if it cannot take the raw table
    raw_fault: str | None = None  # why it got its fallback
    columns: tuple[str, ...] | None = None  # None for all
    column_settings: tuple[ColumnSetting, ...] = ()
    labelling: Labelling = "sorted"
    candidates: tuple[dict[str, Any], ...] = ()  # settings to tune over, under the user's names
    paths: dict[str, str] = field(default_factory=dict)  # the user's names -> set_params names
    races: bool = False
    rounds: str | None = None  # the grid's key that counts trees, where those share a fit
    built_in_grid: bool = False
    stops_early: bool = False
    unweighted: bool = False  # whether the rows have weights that it cannot take
    was_fitted: bool = False
    config: dict[str, Any] = field(default_factory=dict)  # scikit-learn's
    folders: tuple[str, ...] = ()  # that its code may import from
    only_sklearn: bool = True  # whether it holds no other code
    complexity: float = math.inf
    cost: float = 10.0
    fingerprint: str | None = None
    libraries: dict[str, str] = field(default_factory=dict)  # versions, beyond scikit-learn
    code: frozenset[str] = frozenset()  # fingerprints of the user's own files
    origin: str | None = None  # of a fitted model: a fingerprint of its file
    timed_out: list[int] = field(default_factory=list)  # splits; its other fits are then dropped
    written_by: str | None = None  # the scikit-learn that saved it, if that is another

    @property
    def raw(self) -> bool:
        return self.preprocess == "raw"


def build_model(
    name: str,
    options: ModelOptions,
    target: Target,
    seed: int,
    loss: Loss | None = None,
    tune: bool = False,
) -> Model:
    given = name if options.estimator is None else options.estimator
    try:
        # A user's file may change scikit-learn's config. That holds for its own model alone.
        with sklearn.config_context(), UserCode() as code:
            maker = Maker(code, target.problem, loss)
            core = maker.estimator(given, options.params)
            steps = [maker.step(step.transformer, step.params) for step in options.steps]
            estimator = _assembled(given, steps, core, target.problem, loss)
            if built_in := tune and isinstance(given, str) and not options.grid:
                own = searching.built_in_grid(given, core, options.params)
                options = options.model_copy(update={"grid": own})
            paths = _paths(estimator, {**options.validation_curve, **options.grid})
            current = estimator.get_params()
            grid = {
                key: [maker.value(value, current.get(paths[key])) for value in values]
                if isinstance(values, list)
                else values
                for key, values in options.grid.items()
            }
            config = sklearn.get_config()
            frozen = isinstance(last_step(estimator), FrozenEstimator)
            unweighted = bool(target.weight) and not (frozen or takes_weights(estimator))
        _prepare(estimator, seed)
        stops_early = _stops_early(last_step(estimator), options)
        rounds = None if stops_early else rounds_key(estimator, {key: paths[key] for key in grid})
        candidates = searching.candidates(grid, options.budget, seed, rounds)
    except FactoryError as error:
        return Model(name, description=str(given), error=str(error), code=own_code((), code.files))
    except InputError as error:
        raise InputError(f"Model '{name}': {error}") from error
    _check_problem(name, core, target.problem)
    listed = {key: values for key, values in grid.items() if isinstance(values, list)}
    by_column = column_settings(estimator, listed | options.validation_curve)
    preprocess, fallback = _preprocessing(options, core, steps, by_column)
    labelling = choose_labelling(estimator, listed, target, preprocess == "raw")
    if built_in and grid:  # the defaults run too, and win a tie
        usual = {key: current[paths[key]] for key in grid}
        candidates = [usual, *(setting for setting in candidates if setting != usual)]
    races = options.search == "race" if options.search else built_in or searching.has_ranges(grid)
    fingerprint = code_fingerprint((estimator, candidates, races, paths, config))
    complexity, cost = _complexity_and_cost(core)
    packages = _packages((estimator, grid))
    return Model(
        name,
        estimator,
        " → ".join(map(describe_estimator, (*steps, core))) + _fitted_for(given, core, loss),
        options=options,
        preprocess=preprocess,
        fallback=fallback,
        column_settings=tuple(by_column),
        labelling=labelling,
        candidates=tuple(candidates),
        races=races,
        rounds=rounds,
        built_in_grid=built_in,
        paths=paths,
        stops_early=stops_early,
        unweighted=unweighted,
        was_fitted=maker.was_fitted,
        config=config,
        folders=tuple(code.folders),
        only_sklearn=not (packages or code.folders or preprocess == "raw"),
        complexity=complexity + 0.1 * bool(candidates) + 0.2 * min(len(steps), 4),
        cost=cost,
        fingerprint=fingerprint and digest(fingerprint, code.fingerprint),
        code=own_code(parts_of((estimator, grid)), code.files),
        libraries={
            package: str(version)
            for package in sorted(packages)
            if (version := getattr(sys.modules.get(package), "__version__", None))
        },
    )


def _assembled(
    given: Any, steps: list[Any], core: Any, problem: ProblemName, loss: Loss | None
) -> Any:
    if isinstance(given, str) and given in CATALOG and problem == "regression":
        if entry_for(given, loss).scale_target:
            core = TransformedTargetRegressor(core, transformer=StandardScaler())
        if loss and loss.kind == "log":
            core = TransformedTargetRegressor(core, func=np.log1p, inverse_func=np.expm1)
    if any(hasattr(step, "fit_resample") for step in steps):
        from imblearn import pipeline  # its samplers act on training rows alone

        return pipeline.make_pipeline(*steps, core)
    return make_pipeline(*steps, core) if steps else core


def _fitted_for(given: Any, core: Any, loss: Loss | None) -> str:
    if not (loss and isinstance(given, str) and given in CATALOG):
        return ""
    own = getattr(core, "loss", None) or getattr(core, "criterion", None)
    return ", on log(1 + target)" if loss.kind == "log" else f", with {own} loss" if own else ""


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
                "`early_stopping` cannot watch a transformed target, such as a short name fits for "
                "rmsle. Leave it out, or rank by another metric."
            )
        if not (booster := boosters.any_booster_of(last)):
            raise InputError(
                f"`early_stopping` is for boosting, LightGBM, XGBoost and CatBoost, and this is "
                f"{type(last).__name__}. If it has such a setting, put that under `params`."
            )
        booster.stop_after(last, options.early_stopping)
        return True
    library = boosters.booster_of(last)
    asked = {key for key, value in last.get_params().items() if value is not None}
    asked |= {key.rpartition("__")[2] for key in options.grid}
    return bool(library and asked & set(library.patience))


def _preprocessing(
    options: ModelOptions, core: Any, steps: list[Any], by_column: list[ColumnSetting]
) -> tuple[Preprocess, Preprocess | None]:
    """What it gets, and what it gets if it fails on that."""
    if options.preprocess:
        return options.preprocess, None
    parts = list(parts_of((steps, core)))
    if any(isinstance(part, FrozenEstimator) for part in parts):
        return "raw", None  # it would take any other numbers for the ones that it was fitted on
    counts_columns = any(setting.reach for setting in by_column)
    if counts_columns or any(isinstance(part, ColumnTransformer) for part in parts):
        return "raw", "none"
    if any(isinstance(part, Pipeline | FeatureUnion) for part in parts_of(core)):
        return "raw", "none" if by_column else "scaled"
    if by_column or (not steps and any(map(boosters.wants_categories, parts))):
        return "none", None
    first = [*steps, core][0]
    counts = hasattr(first, "__sklearn_tags__") and get_tags(first).input_tags.positive_only
    return "unscaled" if counts else "scaled", None


def _check_problem(name: str, estimator: Any, problem: ProblemName) -> None:
    wrong = is_classifier if problem == "regression" else is_regressor
    if hasattr(estimator, "__sklearn_tags__") and wrong(estimator):
        raise InputError(
            f"Model '{name}' is a {wrong.__name__.removeprefix('is_')}, and the problem is "
            f"{problem}. Choose another estimator, or set --problem."
        )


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
            raise InputError(f"it has no parameter '{key}'. {suggest(key, names)}")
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
    return {module.partition(".")[0] for module in modules} - {"sklearn", "numpy", "builtins", ""}


def _complexity_and_cost(estimator: Any) -> tuple[float, float]:
    """Its place in the catalog's order of complexity, and its cost. Strangers come last."""
    last = last_step(estimator)
    extra = 0.2 if last is not estimator else 0.0
    lineage = type(last).__mro__
    for place, (name, entry) in enumerate(CATALOG.items()):
        classes = [path.split(".")[-1] for path in (entry.classifier, entry.regressor) if path]
        linear = name == "linear" and lineage[0].__module__.startswith(_LINEAR_MODULE)
        if linear or any(kind.__name__ in classes for kind in lineage):
            return place + extra, entry.cost
    return len(CATALOG), 10.0
