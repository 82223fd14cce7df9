"""Finding the objects that a spec names, and telling when their code has changed."""

import importlib
import inspect
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from functools import partial
from pathlib import Path
from threading import RLock
from types import ModuleType
from typing import Any

import numpy as np

from evalcore.errors import InputError, suggest
from evalcore.records import digest

_IMPORTING = RLock()


def file_reference(reference: str) -> tuple[Path, str] | None:
    """The file and the name in 'my_models.py:build'; None for an import path."""
    file, _, name = reference.rpartition(":")
    return (Path(file), name) if file.endswith(".py") else None


def find(reference: str) -> tuple[Any, str]:
    """The object named, and a fingerprint of the user's files that were run to get it."""
    if located := file_reference(reference):
        module, fingerprint = _run_file(located[0])
        name, where = located[1], located[0].name
    else:
        where, _, name = reference.replace(":", ".").rpartition(".")
        module, fingerprint = _import(where, reference), ""
    if not hasattr(module, name):
        public = (known for known in dir(module) if not known.startswith("_"))
        raise InputError(f"'{name}' is not in {where}. {suggest(name, public)}")
    return getattr(module, name), fingerprint


def code_fingerprint(value: Any) -> str | None:
    """Of a value with its parameters and code; None where that cannot be pinned down."""
    try:
        described = repr(_describe(value))
    except RecursionError:
        return None
    return None if " at 0x" in described else digest(described)


def _import(module: str, reference: str) -> ModuleType:
    if not all(part.isidentifier() for part in module.split(".")):
        raise InputError(
            f"'{reference}' names nothing to import. Write a full path such as sklearn.svm.SVC, "
            "or a file and a name such as my_models.py:build."
        )
    try:
        return importlib.import_module(module)
    except (ImportError, OSError) as error:
        raise InputError(
            f"'{reference}' cannot be imported: {error}. Check the spelling, or install the "
            "package. For a file of your own, write my_models.py:build."
        ) from error


def _run_file(path: Path) -> tuple[ModuleType, str]:
    if not path.is_file():
        raise InputError(f"There is no file {path}. Paths in a spec are relative to the spec.")
    module = ModuleType(f"_foldwise_user_{path.stem}")
    module.__file__ = str(path)
    with _IMPORTING, _importing_beside(module, path.resolve().parent), redirect_stdout(sys.stderr):
        try:
            exec(compile(path.read_bytes(), path, "exec"), vars(module))
        except Exception as error:
            raise InputError(
                f"{path.name} failed when it was run: {type(error).__name__}: {error}"
            ) from error
        files = sorted(set(_modules_under(path.resolve().parent).values()))
    return module, digest(*(file.read_bytes() for file in files))


@contextmanager
def _importing_beside(module: ModuleType, folder: Path) -> Iterator[None]:
    """Let a file import its neighbours, then forget them all.

    Modules that are not in sys.modules are pickled by value, so workers need no shared disk.
    """
    before = set(sys.modules)
    sys.modules[module.__name__] = module
    sys.path.insert(0, str(folder))
    # A cached .pyc misses an edit of the same length made within the same second.
    writing, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    importlib.invalidate_caches()
    try:
        yield
    finally:
        sys.dont_write_bytecode = writing
        sys.path.remove(str(folder))
        for name in set(_modules_under(folder)) - before:
            del sys.modules[name]


def _modules_under(folder: Path) -> dict[str, Path]:
    files = {
        name: Path(file).resolve()
        for name, module in list(sys.modules.items())
        if isinstance(file := getattr(module, "__dict__", {}).get("__file__"), str)
        and not name.startswith(("evalcore", "foldwise", "__main__", "__mp_main__"))
        and not _is_installed(file)
    }
    return {n: file for n, file in files.items() if file.is_relative_to(folder) and file.is_file()}


_LIBRARIES = tuple(sysconfig.get_path(kind) for kind in ("stdlib", "purelib", "platlib"))


def _is_installed(file: str) -> bool:
    return file.startswith(_LIBRARIES)


def _describe(value: Any) -> Any:
    if isinstance(value, dict):
        return sorted((repr(key), _describe(item)) for key, item in value.items())
    if isinstance(value, list | tuple):
        return [_describe(item) for item in value]
    if isinstance(value, np.ndarray):
        return _describe(value.tolist())
    if isinstance(value, partial):
        return _describe((value.func, value.args, value.keywords))
    if inspect.isclass(value) or inspect.isroutine(value):
        cells = [cell.cell_contents for cell in getattr(value, "__closure__", None) or ()]
        return value.__qualname__, _package_state(value.__module__ or ""), _describe(cells)
    if hasattr(value, "get_params"):
        return _describe((type(value), value.get_params(deep=False)))
    text = repr(value)
    # A repr that is cut short, as a large frame's is, does not tell two values apart.
    return object() if "..." in text and not isinstance(value, str) else text


def _package_state(module: str) -> tuple[str, ...]:
    """An installed package is known by its version and this file; any other by all its source."""
    package = sys.modules.get(module.partition(".")[0])
    file = getattr(sys.modules.get(module), "__file__", None)
    if file is None or not Path(file).is_file():
        return (module,)
    folders = [] if _is_installed(file) else getattr(package, "__path__", [])
    files = [Path(file), *(path for root in folders for path in sorted(Path(root).rglob("*.py")))]
    version = str(getattr(package, "__version__", ""))
    return module, version, digest(*(path.read_bytes() for path in files))
