"""A name and its `params` become an estimator. Nothing is called before it has been checked."""

import inspect
from collections.abc import Mapping
from typing import Any

from evalcore.core.errors import InputError, message_of, suggest
from evalcore.core.messages import say
from evalcore.core.seam.learning import ShortName
from evalcore.core.wording import sentences
from evalcore.models import boosters
from evalcore.models.anatomy import loses_fit, unfitted_copy
from evalcore.models.catalog import SPLINES, all_short_names
from evalcore.usercode.finding import UserCode, file_reference


class FactoryError(Exception):
    """The user's own function raised: that model fails, and the others go on."""


class Maker:
    def __init__(self, code: UserCode, short_names: Mapping[str, ShortName]) -> None:
        self._code, self._short_names = code, short_names
        self.was_fitted = False

    def estimator(self, given: Any, params: dict[str, Any], method: str = "predict") -> Any:
        if not isinstance(given, str) or "." in given:
            return self._make(given, params, method)
        if entry := self._short_names.get(given):
            return self._make(entry.path, {**entry.params, **params}, method)
        hint = suggest(given, self._short_names)
        if given in all_short_names():
            raise InputError(
                say("{name} is for another kind of problem. {hint}", name=given, hint=hint)
            )
        raise InputError(
            say(
                "'{name}' is not a short name. {hint} Any other estimator goes by its import "
                "path, such as sklearn.svm.SVC.",
                name=given,
                hint=hint,
            )
        )

    def step(self, given: Any, params: dict[str, Any]) -> Any:
        return self._make(given, params, "transform")

    def value(self, value: Any, default: Any = None) -> Any:
        """YAML has no tuples, estimators or functions, so a setting says them in lists and maps."""
        if type(value) is list:
            items = [self.value(item) for item in value]
            names_a_step = len(items) > 1 and isinstance(items[0], str) and _fits(items[1])
            return tuple(items) if names_a_step or isinstance(default, tuple) else items
        if type(value) is not dict:
            return value
        role = next(iter(value.keys() & {"estimator", "transformer"}), None)
        if role and value.keys() <= {role, "params"}:
            if value[role] == SPLINES:
                raise InputError(
                    say(
                        "`splines` cannot be a part of another estimator. Use `linear` there, or "
                        "list `splines` and `blend` among the models."
                    )
                )
            return self.estimator(value[role], value.get("params") or {}, "fit")
        if value.keys() == {"function"}:
            return self._code.find(str(value["function"]))
        return {key: self.value(item) for key, item in value.items()}

    def _make(self, given: Any, params: dict[str, Any], method: str) -> Any:
        """A class, an instance, or a function that is the user's own and returns one."""
        trusted = not isinstance(given, str) or bool(file_reference(given))
        found = self._code.find(given) if isinstance(given, str) else given
        if trusted and inspect.isfunction(found):
            arguments = self._values(params, _defaults(found))
            try:
                found, params = found(**arguments), {}
            except Exception as error:
                raise FactoryError(f"{type(error).__name__}: {error}") from error
        _check_interface(given, found, method)
        is_class = inspect.isclass(found)
        known = _defaults(found) if is_class else found.get_params()
        params = self._values(params, known)
        if not (_takes_any(found) if is_class else boosters.booster_of(found)):
            for key in params.keys() - known.keys():
                raise boosters.unknown_parameter(found if is_class else type(found), key, known)
        try:
            instance = found(**params) if is_class else found
            made = unfitted_copy(instance)
            self.was_fitted |= loses_fit(instance, made)
            if params and not is_class:
                made.set_params(**params)
            return made
        except (TypeError, ValueError, RuntimeError, AttributeError) as error:
            raise InputError(
                say(
                    "'{given}' cannot be built: {error}. Check its `params`.",
                    given=given,
                    error=message_of(error),
                )
            ) from error

    def _values(self, params: dict[str, Any], defaults: dict[str, Any]) -> dict[str, Any]:
        values = {key: self.value(value, defaults.get(key)) for key, value in params.items()}
        # An ensemble wants (name, estimator) pairs.
        members = values.get("estimators")
        if isinstance(members, dict):
            values["estimators"] = list(members.items())
        elif isinstance(members, list) and "estimators" in defaults and all(map(_fits, members)):
            values["estimators"] = [(f"{type(m).__name__}{at}", m) for at, m in enumerate(members)]
        return values


def _fits(value: Any) -> bool:
    return hasattr(value, "fit") or (isinstance(value, str) and value in ("passthrough", "drop"))


def _defaults(function: Any) -> dict[str, Any]:
    return {name: p.default for name, p in inspect.signature(function).parameters.items()}


def _takes_any(kind: type) -> bool:
    return any(p.kind is p.VAR_KEYWORD for p in inspect.signature(kind).parameters.values())


def _check_interface(given: Any, found: Any, method: str) -> None:
    does_it = hasattr(found, method) or (method == "transform" and hasattr(found, "fit_resample"))
    if does_it and hasattr(found, "fit") and hasattr(found, "get_params"):
        return
    if method == "transform":
        lacks = say(
            "'{given}' is not a scikit-learn-compatible transformer: it needs fit, transform "
            "and get_params.",
            given=given,
        )
    else:
        lacks = say(
            "'{given}' is not a scikit-learn-compatible estimator: it needs fit, {method} "
            "and get_params.",
            given=given,
            method=method,
        )
    remedy = say(
        "Name such a class (deriving from BaseEstimator gives get_params), or a function in your "
        "own file that returns one."
    )
    raise InputError(sentences(lacks, remedy))
