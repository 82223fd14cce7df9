"""The secrets in an address: found in one place, so that all else can leave them out."""

import os
import re
from collections.abc import Callable
from pathlib import PurePath
from urllib.parse import quote, unquote

from evalcore.core.errors import InputError
from evalcore.core.messages import say

_VARIABLE = re.compile(r"\$\{(\w+)\}")
_WEB = re.compile(r"https?://", re.I)
# A password may hold any character, so it runs to the last @; or to the end, if it was cut short.
_PASSWORD = re.compile(r"://(?!\[)[^:/]*:(.+(?=@)|(?!(?:\d*|\$\{\w+\})(?:$|[/?;,]))[^@]+$)", re.S)
_WEB_PORT = re.compile(r"https?://(localhost|[\w-]+(\.[\w-]+)+):\d+/", re.I)
_TOKEN = re.compile(r"https?://([^:/?]+)@", re.I)
_SECRET_PARAMETER = re.compile(
    r"(?:[?&;]|%3B)[\w-]*(?:pass|password|passwd|pwd|token|secret|key|sig|signature|credential|"
    r"auth|hmac|jwt|(?<=[?&])code)(?:=|%3D)(?!\$\{\w+\}(?:$|[&;]|%3B))",
    re.I,
)
_PARAMETERS_AFTER_HOST = re.compile(r"@[\w.:\[\]-]*/[\w.-]*\?\w+=")


def replace_secrets(location: str, replacement: Callable[[str], str]) -> str:
    for start, end in reversed(_secret_spans(location)):
        location = location[:start] + replacement(location[start:end]) + location[end:]
    return location


def hide_password(location: str) -> str:
    """A `${VARIABLE}` is no secret, and stays."""
    return replace_secrets(location, lambda secret: "***")


def secret_pattern() -> str:
    """For a JSON Schema, whose patterns have no flags: it finds what `hide_password` would hide."""
    variable = r"\$\{\w+\}"
    login = _PASSWORD.pattern.replace(":(.+", rf":(?!{variable}@[^@]*$)([\s\S]+")
    password = rf"^(?!{_any_case(_WEB_PORT.pattern)})(?:(?!://)[\s\S])*{login}"
    token = rf"^{_any_case(_WEB.pattern)}(?!{variable}@)[^:/?]+@"
    return rf"{password}|{token}|://[\s\S]*{_any_case(_SECRET_PARAMETER.pattern)}"


def _any_case(pattern: str) -> str:
    return re.sub(
        r"(?<!\\)[A-Za-z]",
        lambda c: f"[{c[0].lower()}{c[0].upper()}]",
        pattern,
    )


def stem_of(location: str) -> str:
    """What a run is named after."""
    if "://" in location:
        location = re.split("[?#;]", hide_password(location).rpartition("@")[2])[0]
        location = location.rpartition("://")[2].partition("/")[2]
    return PurePath(location.removesuffix(".gz")).stem or "table"


def expand(location: str) -> str:
    """For connecting: variables are filled in, and a password is quoted as a URL needs."""

    def value(match: re.Match[str]) -> str:
        if match[1] not in os.environ:
            shown = hide_password(location)
            if match[0] not in shown:
                raise InputError(
                    say(
                        "{shown} needs the environment variable that its secret names. Set it.",
                        shown=shown,
                    )
                )
            name = match[1]
            raise InputError(
                say(
                    "{shown} needs the environment variable {name}. Set it.", shown=shown, name=name
                )
            )
        in_login = "@" in match.string[match.end() :]
        return quote(os.environ[match[1]], safe="") if in_login else os.environ[match[1]]

    after_host = _PARAMETERS_AFTER_HOST.search(location)
    login = _password(location[: after_host.start() + 1] if after_host else location)
    quoted = location
    if login and location[login.end(1) :] and not _VARIABLE.search(login[1]):
        password = quote(unquote(login[1], errors="surrogateescape"), "", errors="surrogateescape")
        quoted = location[: login.start(1)] + password + location[login.end(1) :]
    return _VARIABLE.sub(value, quoted)


def safe_cause(error: BaseException, location: str) -> str:
    """The first line of a library's message, less any secret that it repeats, or a part of one."""
    text = str(error).strip() or type(error).__name__
    secrets = [os.environ.get(name, "") for name in _VARIABLE.findall(location)]
    for address in (location, _VARIABLE.sub(lambda name: os.environ.get(name[1], ""), location)):
        secrets += [address[start:end] for start, end in _secret_spans(address)]
    forms = {form for s in secrets if s for form in (s, unquote(s), quote(s, safe=""))}
    for secret in sorted(forms, key=len, reverse=True):
        text = text.replace(secret, "***")
    parts = {part.casefold() for form in forms for part in re.findall(r"[^\W_]{3,}", form)}
    text = re.sub(r"[^\W_]+", lambda word: "***" if word[0].casefold() in parts else word[0], text)
    return hide_password(text.splitlines()[0])[:300].rstrip(".")


def _password(location: str) -> re.Match[str] | None:
    return None if _WEB_PORT.match(location) else _PASSWORD.match(location, location.find("://"))


def _secret_spans(location: str) -> list[tuple[int, int]]:
    """In order. Where it is unclear how far a secret runs, they cover too much."""
    if "://" not in location:
        return []
    login = _TOKEN.match(location) or _password(location)
    spans = [login.span(1)] if login and not _VARIABLE.fullmatch(login[1]) else []
    if parameter := _SECRET_PARAMETER.search(location):
        # All of a signed address's query is its signature.
        signed = _WEB.match(location) and "?" in location[: parameter.end()]
        start = location.index("?") + 1 if signed else parameter.end()
        if spans and start <= spans[0][1]:
            start = min(start, spans.pop()[0])
        spans.append((start, len(location)))
    return spans


def is_address(location: str) -> bool:
    """Such as models:/churn/3 or s3://bucket/model. A drive's letter is no scheme."""
    return bool(re.match(r"[a-z][a-z0-9+-]+:/", location))
