"""A spec file becomes plain data, read as its author meant it."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar

import yaml

from evalcore.core.errors import InputError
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
            problem = f"the value is no {node.tag.rpartition(':')[2]}, as its tag says"
            raise yaml.MarkedYAMLError(None, None, problem, node.start_mark) from None

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value if isinstance(node, yaml.MappingNode) else ():
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(
                    None, None, f"'{key.value}' is given twice", key.start_mark
                )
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
            f"The spec {path} cannot be read: {error.strerror}. Check the path."
        ) from error
    if len(raw) > MAX_BYTES:
        raise InputError(f"{path.name} is over {MAX_BYTES:,} bytes, the limit for a spec.")
    try:
        _check_size(path, text := raw.decode(encoding_of(raw)))
        content = yaml.load(text, _Loader)
    except UnicodeError:
        raise InputError(f"{path.name} is not text. Save it as UTF-8.") from None
    except yaml.YAMLError as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", error)
        raise InputError(
            f"{path.name}{f', line {mark.line + 1}' if mark else ''}: {problem}. "
            "Write `key: value`, indent with spaces, and quote values that hold : or #."
        ) from error
    if not isinstance(content, dict):
        raise InputError(
            f"{path.name} holds no keys. A spec needs `data: FILE` and `target: COLUMN`."
        )
    return {str(key): value for key, value in content.items()}


def name_in(path: Path) -> object:
    """Where another line is broken, that of the name may still be sound."""
    with suppress(InputError):
        return read_yaml(path).get("name")
    with suppress(OSError, UnicodeError, TypeError, yaml.YAMLError), path.open("rb") as file:
        raw = file.read(MAX_BYTES)
        if line := re.search(r"(?m)^name *: .{1,300}", raw.decode(encoding_of(raw))):
            return yaml.load(line[0], yaml.BaseLoader)["name"]
    return None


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
                f"{path.name} is past the limits for a spec: {MAX_DEPTH} levels of nesting and "
                f"{MAX_VALUES:,} values. Simplify it."
            )
