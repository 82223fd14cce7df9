"""Gathers the sentences of the source and the templates. Only this needs Babel.

`python -m evalcore.locale.extraction FILE` writes them as a .pot, for translators.
"""

import ast
import sys
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from typing import Any

from babel.messages import Catalog
from babel.messages.extract import extract_from_file
from babel.messages.pofile import write_po

PACKAGES = ("evalcore", "foldwise.flows", "foldwise.tasks")
_TAKE_TEMPLATES = {"say": 1, "say_counted": 2}  # as their first so many arguments
_IN_JINJA: Any = {"_": None, "gettext": None, "ngettext": (1, 2)}
_JINJA_OPTIONS = {"trimmed": "true", "newstyle_gettext": "true", "silent": "false"}


def source_files(suffix: str) -> Iterator[tuple[str, Path]]:
    """Each with its path in the repository."""
    for package in PACKAGES:
        folder = Path(str(files(package)))
        for path in sorted(folder.rglob(f"*{suffix}")):
            yield path.relative_to(folder.parent).as_posix(), path


def calls(source: bytes) -> Iterator[tuple[ast.Call, list[str | None]]]:
    """Each call of `say` or `say_counted`, with its templates: None for one that is no literal.

    Babel's own reader goes by tokens, and would take a method of the same name for ours.
    """
    for node in ast.walk(ast.parse(source)) if b"say" in source else ():
        if isinstance(node, ast.Call) and (n := _TAKE_TEMPLATES.get(getattr(node.func, "id", ""))):
            values = (getattr(argument, "value", None) for argument in node.args[:n])
            yield node, [value if isinstance(value, str) else None for value in values]


def extracted() -> Catalog:
    found = Catalog(project="foldwise", charset="utf-8")
    for name, path in source_files(".py"):
        for call, templates in sorted(calls(path.read_bytes()), key=lambda pair: pair[0].lineno):
            if words := tuple(filter(None, templates)):
                entry = found.add(words if words[1:] else words[0], locations=[(name, call.lineno)])
                entry.flags.discard("python-format")  # Babel's guess at the "% o" of "50% of"
    for name, path in source_files(".html"):
        read = extract_from_file(
            "jinja2.ext:babel_extract", path, _IN_JINJA, options=_JINJA_OPTIONS
        )
        for line, text, *_ in read:
            found.add(text, locations=[(name, line)])
    return found


if __name__ == "__main__":
    with Path(sys.argv[1]).open("wb") as file:
        write_po(file, extracted(), width=100, include_lineno=False)
