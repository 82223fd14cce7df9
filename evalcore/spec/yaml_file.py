"""A spec file becomes plain data, read as its author meant it."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar

import yaml

from evalcore.core.errors import InputError
from evalcore.core.messages import Message, say, verbatim
from evalcore.core.wording import sentences
from evalcore.tables.files.decoding import encoding_of

MAX_BYTES = 1_000_000
MAX_DEPTH = 20
MAX_VALUES = 100_000


class _Loader(yaml.SafeLoader):
    """YAML 1.2's types: `No` and `01` stay text, and `1e-3` is a number."""

    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {}  # type: ignore[misc]

    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        try:
            return super().construct_object(node, deep)
        except (ValueError, LookupError, AttributeError, TypeError, OverflowError):
            problem = say("the value is no {tag}, as its tag says", tag=node.tag.rpartition(":")[2])
            raise yaml.MarkedYAMLError(None, None, problem, node.start_mark) from None

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value if isinstance(node, yaml.MappingNode) else ():
            if str(key.value) in seen:
                problem = say("'{key}' is given twice", key=key.value)
                raise yaml.MarkedYAMLError(None, None, problem, key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


for _tag, _pattern in {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?(0|[1-9][0-9]{0,30})",
    "float": r"[-+]?(([0-9]*\.[0-9]+|[0-9]+\.)([eE][-+]?[0-9]+)?|[0-9]+[eE][-+]?[0-9]+|\.inf)"
    r"|\.nan",
    "merge": r"<<",
}.items():
    _Loader.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(f"({_pattern})$"), None)


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            raw = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(
            say(
                "The spec {path} cannot be read: {why}. Check the path.",
                path=path,
                why=error.strerror,
            )
        ) from error
    if len(raw) > MAX_BYTES:
        raise InputError(
            say(
                "{file} is over {most:,} bytes, the limit for a spec.",
                file=path.name,
                most=MAX_BYTES,
            )
        )
    try:
        _check_size(path, text := raw.decode(encoding_of(raw)))
        content = yaml.load(text, _Loader)
    except UnicodeError:
        raise InputError(say("{file} is not text. Save it as UTF-8.", file=path.name)) from None
    except yaml.YAMLError as error:
        raise InputError(_explain(path.name, error)) from error
    if not isinstance(content, dict):
        raise InputError(
            say(
                "{file} holds no keys. A spec needs `data: FILE` and `target: COLUMN`.",
                file=path.name,
            )
        )
    return {str(key): value for key, value in content.items()}


def key_in(path: Path, key: str) -> object:
    with suppress(InputError):
        return read_yaml(path).get(key)
    return None


def _explain(file: str, error: yaml.YAMLError) -> Message:
    problem = verbatim(getattr(error, "problem", error))
    told = say("{file}: {problem}.", file=file, problem=problem)
    if mark := getattr(error, "problem_mark", None):
        told = say(
            "{file}, line {line}: {problem}.", file=file, line=mark.line + 1, problem=problem
        )
    return sentences(
        told, say("Write `key: value`, indent with spaces, and quote values that hold : or #.")
    )


def _check_size(path: Path, text: str) -> None:
    """Count on the event stream, since nested aliases can expand a small file without bound."""
    total, deepest, known = 0, [0], dict[str | None, tuple[int, int]]()
    opened: list[tuple[str | None, int]] = []
    for event in yaml.parse(text, _Loader):
        size, depth = 1, 0
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, total))
            deepest.append(0)
            known[event.anchor] = MAX_VALUES, 0  # a node that holds itself never ends
        elif isinstance(event, yaml.CollectionEndEvent):
            (anchor, start), depth = opened.pop(), deepest.pop() + 1
            known[anchor] = total - start, depth
        elif isinstance(event, yaml.AliasEvent):
            size, depth = known.get(event.anchor, (1, 0))
        total, deepest[-1] = total + size, max(deepest[-1], depth)
        if len(opened) + depth > MAX_DEPTH or total > MAX_VALUES:
            raise InputError(
                say(
                    "{file} is past the limits for a spec: {depth} levels of nesting and "
                    "{values:,} values. Simplify it.",
                    file=path.name,
                    depth=MAX_DEPTH,
                    values=MAX_VALUES,
                )
            )
