"""A Prefect server stores every parameter, so a secret is hidden, set aside or refused first."""

import inspect
import os
from collections.abc import Callable
from typing import Annotated, Any, get_origin
from urllib.parse import unquote

from evalcore.core.addresses import hide_password, replace_secrets, secret_pattern

WAYS = (
    "write ${NAME} in place of the secret, and set that environment variable where the run "
    "happens; or put the address in a spec file there, and give that file as the source"
)
_PASSWORD_KEYS = ("password", "passwd", "pwd")  # no keys of a spec, but a user may try them
_DEPTH = 3  # of a model's file in `options`


def without_secrets(parameters: dict[str, Any]) -> dict[str, Any]:
    hidden = _each_text(parameters, hide_password)
    if isinstance(options := hidden.get("options"), dict):
        options.update((key, "***") for key in _PASSWORD_KEYS if key in options)
    return hidden


def with_secrets_aside(value: Any) -> Any:
    """Each goes to the runs that this process starts, through their environment."""

    def aside(text: str) -> str:
        def variable(secret: str) -> str:
            taken = sum(key.startswith("FOLDWISE_SECRET_") for key in os.environ)
            name = f"FOLDWISE_SECRET_{taken}"
            os.environ[name] = unquote(secret) if f"{secret}@" in text else secret
            return f"${{{name}}}"

        return replace_secrets(text, variable)

    return _each_text(value, aside)


def refusing_secrets(function: Callable[..., Any]) -> Callable[..., Any]:
    """Any server checks a run by its deployment's schema, which is made from the signature."""

    def guarded(parameter: inspect.Parameter) -> inspect.Parameter:
        kind = parameter.annotation
        if kind not in (str, list[str]) and get_origin(kind) is not dict:
            return parameter
        return parameter.replace(annotation=Annotated[kind, _NoSecret()])

    signature = inspect.signature(function)
    parameters = [*map(guarded, signature.parameters.values())]
    function.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    return function


class _NoSecret:
    """It adds only keywords that the form draws nothing for."""

    def __get_pydantic_json_schema__(self, core: Any, handler: Any) -> dict[str, Any]:
        # No value equals it, and the error quotes it. That of `pattern` would quote the secret.
        refusal = {"const": f"A value with no password or token ({WAYS})"}
        text = {"if": {"type": "string", "pattern": secret_pattern()}, "then": refusal}
        schema = handler(core)
        if schema["type"] == "array":
            return schema | {"items": schema["items"] | text}
        if schema["type"] == "string":
            return schema | text
        inside: dict[str, Any] = text
        for _ in range(_DEPTH - 1):
            inside = text | {"items": text, "patternProperties": {"^": inside}}
        keys = dict.fromkeys(_PASSWORD_KEYS, refusal)
        return schema | {"patternProperties": {"^": inside}, "dependentSchemas": keys}


def _each_text(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {key: _each_text(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [_each_text(item, change) for item in value]
    return change(value) if isinstance(value, str) else value
