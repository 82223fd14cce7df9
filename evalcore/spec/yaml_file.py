"""A spec file becomes plain data, read as its author meant it."""

import re
from pathlib import Path
from typing import Any, ClassVar

import yaml
from charset_normalizer import from_bytes

from evalcore.errors import InputError

MAX_BYTES = 1_000_000
MAX_DEPTH = 20
MAX_VALUES = 100_000


class _Loader(yaml.SafeLoader):
    """YAML 1.2's types: `No` and `01` stay text, and `1e-3` is a number."""

    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {}  # type: ignore[misc]

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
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
    text = from_bytes(raw, cp_isolation=["utf_8", "utf_16", "gb18030", "cp1252"]).best()
    if text is None:
        raise InputError(f"{path.name} is not text. Save it as UTF-8.")
    try:
        _check_size(path, str(text))
        content = yaml.load(str(text), _Loader)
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


def _check_size(path: Path, text: str) -> None:
    """Count on the event stream, since nested aliases can expand a small file without bound."""
    total, sizes, open_nodes = 0, {}, []
    for event in yaml.parse(text, _Loader):
        if isinstance(event, yaml.CollectionStartEvent):
            open_nodes.append((event.anchor, total))
            sizes[event.anchor] = MAX_VALUES  # a node that holds itself never ends
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = open_nodes.pop()
            sizes[anchor] = total - start
        total += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        if len(open_nodes) > MAX_DEPTH or total > MAX_VALUES:
            raise InputError(
                f"{path.name} is past the limits for a spec: {MAX_DEPTH} levels of nesting and "
                f"{MAX_VALUES:,} values. Simplify it."
            )
