"""The user's own code behind a model, apart from its settings and from installed libraries."""

import ast
import inspect
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from types import CodeType
from typing import Any

from evalcore.core.arrays import digest
from evalcore.usercode.imports import is_installed

_OURS = str(Path(__file__).parents[1])


def own_code(parts: Iterable[Any], files: Iterable[Path] = ()) -> frozenset[str]:
    """A fingerprint of each of `files`, of the parts' own, and of the neighbours they import.

    The imports are read and not run, so that one inside `fit` counts too.
    """
    waiting = [file for file in files if not str(file).startswith(_OURS)]
    found, seen = set(), set()
    for function in (function for part in parts for function in _functions(part)):
        file = function.__code__.co_filename
        if is_installed(file) or file.startswith((_OURS, "<frozen", "<string>")):
            continue
        if Path(file).is_file() and function.__module__ != "__main__":
            waiting.append(Path(file))
        else:  # a notebook's cell, or a script that holds much else
            found.add(digest(_instructions(function.__code__)))
    while waiting:
        if (path := waiting.pop().resolve()) not in seen:
            seen.add(path)
            found.add(digest(source := path.read_bytes()))
            waiting += _imported(path, source)
    return frozenset(found)


def _functions(part: Any) -> Iterator[Any]:
    """Its methods, and the functions among its settings."""
    members = [member for kind in type(part).__mro__ for member in vars(kind).values()]
    for member in (*members, *getattr(part, "__dict__", {}).values()):
        if inspect.isfunction(function := member.func if isinstance(member, partial) else member):
            yield function


def _instructions(value: Any) -> object:
    if isinstance(value, CodeType):
        return value.co_code, value.co_names, [*map(_instructions, value.co_consts)]
    return sorted(map(repr, value)) if isinstance(value, frozenset) else value


def _imported(path: Path, source: bytes) -> Iterator[Path]:
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError):  # as of a compiled module
        return
    top = next(folder for folder in path.parents if not (folder / "__init__.py").is_file())
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names, level = [alias.name for alias in node.names], 0
        elif isinstance(node, ast.ImportFrom):
            names, level = [f"{node.module or ''}.{a.name}" for a in node.names], node.level
        else:
            continue
        for start in path.parents[level - 1 : level] if level else {path.parent, top}:
            for steps in (name.strip(".").split(".") for name in names):
                stems = (start.joinpath(*steps[: end + 1]) for end in range(len(steps)))
                files = (f for s in stems for f in (s.with_suffix(".py"), s / "__init__.py"))
                yield from (f for f in files if f.is_file() and not str(f).startswith(_OURS))
