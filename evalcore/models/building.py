"""A spec's entry becomes an unfitted estimator. Nothing is called before it has been checked."""

import inspect
import math
import sys
from dataclasses import dataclass, field
from typing import Any

from sklearn.base import clone, is_classifier, is_regressor
from sklearn.compose import ColumnTransformer, TransformedTargetRegressor
from sklearn.model_selection import ParameterGrid, ParameterSampler
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from evalcore.errors import InputError, suggest
from evalcore.models.catalog import CATALOG
from evalcore.models.options import ModelOptions
from evalcore.records import BASELINE, Problem, digest
from evalcore.usercode import code_fingerprint, file_reference, find

MAX_CANDIDATES = 1_000
IGNORED = "ignored"  # the baseline's preprocessing: it looks at no feature
_VERBOSITY = {"verbose", "verbosity"}
_LINEAR_MODULE = "sklearn.linear_model"


@dataclass(frozen=True, eq=False)
class Model:
    name: str
    estimator: Any = None  # unfitted; None when building it failed
    description: str = ""
    error: str | None = None
    preprocess: str = "scaled"
    options: ModelOptions = field(default_factory=ModelOptions)
    candidates: tuple[dict[str, Any], ...] = ()  # settings to tune over, under the user's names
    paths: dict[str, str] = field(default_factory=dict)  # the user's names -> set_params names
    complexity: float = math.inf
    cost: float = 10.0
    fingerprint: str | None = None
    libraries: dict[str, str] = field(default_factory=dict)  # versions, beyond scikit-learn


class _FactoryError(Exception):
    """The user's own function raised: that model fails, and the others go on."""


def build_model(name: str, options: ModelOptions, problem: Problem, seed: int) -> Model:
    sources: list[str] = []
    given = name if options.estimator is None else options.estimator
    try:
        core = _estimator(given, options.params, problem, sources)
        steps = [_make(s.transformer, s.params, "transform", sources) for s in options.steps]
    except _FactoryError as error:
        return Model(name, description=str(given), error=str(error))
    except InputError as error:
        raise InputError(f"Model '{name}': {error}") from error
    _check_problem(name, core, problem)
    if type(core).__module__.startswith("lightgbm") and not _VERBOSITY & set(core.get_params()):
        core.set_params(verbose=-1)  # it prints a line for each tree, which would bury the result
    entry = CATALOG.get(given) if isinstance(given, str) else None
    estimator = core
    if entry and entry.scale_target and problem == "regression":
        estimator = TransformedTargetRegressor(core, transformer=StandardScaler())
    if steps:
        estimator = make_pipeline(*steps, estimator)
    known = estimator.get_params()
    unseeded = [k for k, v in known.items() if k.split("__")[-1] == "random_state" and v is None]
    estimator.set_params(**dict.fromkeys(unseeded, seed))
    by_columns = any(isinstance(value, ColumnTransformer) for value in known.values())
    preprocess: str = options.preprocess or ("none" if by_columns else "scaled")
    preprocess = IGNORED if name == BASELINE else preprocess
    candidates = _candidates(name, options, seed)
    code = code_fingerprint((estimator, candidates))
    complexity, cost = _complexity_and_cost(core)
    return Model(
        name,
        estimator,
        " → ".join(type(part).__name__ for part in (*steps, core)),
        preprocess=preprocess,
        options=options,
        candidates=candidates,
        paths={key: _path(name, key, known) for key in (*options.grid, *options.validation_curve)},
        complexity=complexity + 0.1 * bool(candidates) + 0.2 * min(len(steps), 4),
        cost=cost,
        fingerprint=code and digest(code, sources, preprocess),
        libraries=_libraries([core, *steps]),
    )


def _estimator(given: Any, params: dict[str, Any], problem: Problem, sources: list[str]) -> Any:
    if not isinstance(given, str) or "." in given:
        return _make(given, params, "predict", sources)
    if given not in CATALOG:
        raise InputError(
            f"'{given}' is not a short name. {suggest(given, CATALOG)} Any other estimator goes "
            "by its import path, such as sklearn.svm.SVC."
        )
    entry = CATALOG[given]
    path = entry.regressor if problem == "regression" else entry.classifier
    if path is None:
        raise InputError(f"{given} predicts classes, and the target is a number. Try linear.")
    return _make(f"sklearn.{path}", entry.params | params, "predict", sources)


def _make(given: Any, params: dict[str, Any], method: str, sources: list[str]) -> Any:
    """A class, an instance, or a function that is the user's own and returns one."""
    found, trusted = given, not isinstance(given, str) or bool(file_reference(given))
    if isinstance(given, str):
        found, source = find(given)
        sources.append(source)
    params = {key: _value(value, sources) for key, value in params.items()}
    if trusted and inspect.isfunction(found):
        try:
            found, params = found(**params), {}
        except Exception as error:
            raise _FactoryError(f"{type(error).__name__}: {error}") from error
    if not all(hasattr(found, needed) for needed in ("fit", method, "get_params")):
        raise InputError(
            f"'{given}' is not a scikit-learn-compatible "
            f"{'transformer' if method == 'transform' else 'estimator'}: it needs fit, {method} "
            "and get_params. Name such a class (deriving from BaseEstimator gives get_params), "
            "or a function in your own file that returns one."
        )
    if inspect.isclass(found):
        accepted = inspect.signature(found).parameters
        if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in accepted.values()):
            _check_names(found.__name__, params, list(accepted))
    else:
        _check_names(type(found).__name__, params, list(found.get_params()))
    try:
        made = clone(found(**params) if inspect.isclass(found) else found)
        if not inspect.isclass(found):
            made.set_params(**params)
        return made
    except (TypeError, ValueError, RuntimeError, AttributeError) as error:
        raise InputError(f"'{given}' cannot be built: {error}. Check its `params`.") from error


def _value(value: Any, sources: list[str]) -> Any:
    """A parameter may itself be {estimator: path, params: ...} or {function: path}."""
    if isinstance(value, dict) and "estimator" in value and set(value) <= {"estimator", "params"}:
        return _make(value["estimator"], value.get("params") or {}, "fit", sources)
    if isinstance(value, dict) and set(value) == {"function"}:
        function, source = find(str(value["function"]))
        sources.append(source)
        return function
    return value


def _check_names(owner: str, params: dict[str, Any], known: list[str]) -> None:
    for key in params:
        if key not in known:
            raise InputError(f"{owner} has no parameter '{key}'. {suggest(key, known)}")


def _check_problem(name: str, estimator: Any, problem: Problem) -> None:
    wrong = is_classifier if problem == "regression" else is_regressor
    if hasattr(estimator, "__sklearn_tags__") and wrong(estimator):
        raise InputError(
            f"Model '{name}' is a {wrong.__name__.removeprefix('is_')}, and the problem is "
            f"{problem}. Choose another estimator, or set --problem."
        )


def _path(name: str, key: str, known: dict[str, Any]) -> str:
    """A bare name means the last step that has such a parameter."""
    matches = [key] if key in known else [path for path in known if path.endswith(f"__{key}")]
    if not matches:
        short = {path.split("__")[-1] for path in known}
        raise InputError(f"Model '{name}' has no parameter '{key}'. {suggest(key, sorted(short))}")
    return matches[-1]


def _candidates(name: str, options: ModelOptions, seed: int) -> tuple[dict[str, Any], ...]:
    if not options.grid:
        return ()
    size = math.prod(len(values) for values in options.grid.values())
    tried = min(size, options.budget or size)
    if tried > MAX_CANDIDATES:
        raise InputError(
            f"Model '{name}' would try {tried:,} settings in each fold, and the limit is "
            f"{MAX_CANDIDATES:,}. Set `budget: 50` for a random search."
        )
    if tried < size:
        return tuple(ParameterSampler(options.grid, tried, random_state=seed))
    return tuple(ParameterGrid(options.grid))


def _libraries(parts: list[Any]) -> dict[str, str]:
    names = {type(part).__module__.partition(".")[0] for part in parts} - {"sklearn"}
    versions = {name: getattr(sys.modules.get(name), "__version__", None) for name in sorted(names)}
    return {name: str(version) for name, version in versions.items() if version}


def _complexity_and_cost(estimator: Any) -> tuple[float, float]:
    """Its place in the catalog's order of complexity, and its cost. Strangers come last."""
    last = estimator.steps[-1][1] if isinstance(estimator, Pipeline) else estimator
    extra = 0.2 if last is not estimator else 0.0
    lineage = type(last).__mro__
    for place, (name, entry) in enumerate(CATALOG.items()):
        classes = [path.split(".")[-1] for path in (entry.classifier, entry.regressor) if path]
        linear = name == "linear" and lineage[0].__module__.startswith(_LINEAR_MODULE)
        if linear or any(kind.__name__ in classes for kind in lineage):
            return place + extra, entry.cost
    return len(CATALOG), 10.0
