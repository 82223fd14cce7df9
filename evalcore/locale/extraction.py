"""Gathers the sentences of the source and the templates.

`python -m evalcore.locale.extraction` brings zh.po up to date, and prints what is untranslated.
"""

import ast
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from typing import Any

from babel.messages import Catalog
from babel.messages.extract import extract_from_file
from babel.messages.pofile import read_po, write_po

PACKAGES = ("evalcore", "foldwise.flows", "foldwise.tasks")
CHINESE = Path(__file__).with_name("zh.po")
_TAKE_TEMPLATES = {"say": 1, "say_counted": 2}  # as their first so many arguments
_IN_JINJA: Any = {"_": None, "gettext": None, "ngettext": (1, 2)}
_JINJA_OPTIONS = {"trimmed": "true", "newstyle_gettext": "true", "silent": "false"}
_HEADER = r"""msgid ""
msgstr ""
"Language: zh_Hans\n"
"Plural-Forms: nplurals=2; plural=(n != 1);\n"
"Content-Type: text/plain; charset=utf-8\n"
"""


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
        texts = extract_from_file(
            "jinja2.ext:babel_extract", path, _IN_JINJA, options=_JINJA_OPTIONS
        )
        for line, text, *_ in texts:
            found.add(text, locations=[(name, line)])
    return found


def read(path: Path) -> Catalog:
    with path.open("rb") as file:
        return read_po(file)


def update(old: Catalog, path: Path) -> list[Any]:
    """Write today's sentences with the translations that `old` has. Gives those that it lacks.

    They are sorted, with no place and no date, so that moving code changes nothing.
    """
    new, lacking = Catalog(), []
    for entry in filter(lambda entry: entry.id, extracted()):
        known = old.get(entry.id)
        if not (words := known.string if known and known.id == entry.id else None) or not all(
            words
        ):
            words = ("", "") if entry.pluralizable else ""
            lacking.append(entry.id)
        new.add(entry.id, words).flags.clear()
    with path.open("wb") as file:
        file.write(f"{old.header_comment.strip()}\n{_HEADER}\n".encode())
        write_po(file, new, width=0, omit_header=True, sort_output=True)
    return lacking


if __name__ == "__main__":
    for lacked in update(read(CHINESE), CHINESE):
        print(f"Untranslated: {lacked!r}")
