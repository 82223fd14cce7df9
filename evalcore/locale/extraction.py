"""Gathers the sentences of the source and the templates. Only this needs Babel.

`python -m evalcore.locale.extraction FILE` writes them as a .pot, for translators.
"""

import sys
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from typing import Any

from babel.messages import Catalog
from babel.messages.extract import extract_from_file
from babel.messages.pofile import write_po

PACKAGES = ("evalcore", "foldwise.flows", "foldwise.tasks")
# By a file's suffix: Babel's method, the functions that take a sentence, and the options.
_READERS: dict[str, tuple[str, Any, Any]] = {
    ".py": ("python", {"say": None, "say_counted": (1, 2)}, {}),
    ".html": (
        "jinja2.ext:babel_extract",
        {"_": None, "gettext": None, "ngettext": (1, 2)},
        {"trimmed": "true", "newstyle_gettext": "true", "silent": "false"},
    ),
}


def source_files() -> Iterator[tuple[str, Path]]:
    """Each with its path in the repository."""
    for package in PACKAGES:
        folder = Path(str(files(package)))
        for path in sorted(path for path in folder.rglob("*") if path.suffix in _READERS):
            yield path.relative_to(folder.parent).as_posix(), path


def extracted() -> Catalog:
    found = Catalog(project="foldwise", charset="utf-8")
    for name, path in source_files():
        method, keywords, options = _READERS[path.suffix]
        if path.suffix == ".py" and b"say" not in path.read_bytes():
            continue
        for line, words, *_ in extract_from_file(method, path, keywords, options=options):
            entry = found.add(words, locations=[(name, line)])
            # Babel guesses, and would take the "% o" of "50% of" for a placeholder.
            entry.flags.discard("python-format" if path.suffix == ".py" else "python-brace-format")
    return found


if __name__ == "__main__":
    with Path(sys.argv[1]).open("wb") as file:
        write_po(file, extracted(), width=100, include_lineno=False)
