"""Finding the objects that a spec names."""

import importlib
import sys
from contextlib import ExitStack, redirect_stdout
from pathlib import Path
from threading import RLock
from types import ModuleType
from typing import Any, Self

from evalcore.core.arrays import digest
from evalcore.core.errors import InputError, suggest
from evalcore.core.messages import say
from evalcore.usercode.imports import importing_from, is_installed, user_modules

_IMPORTING = RLock()


def file_reference(reference: str) -> tuple[Path, str] | None:
    """The file and the name in 'my_models.py:build'; None for an import path."""
    file, _, name = reference.rpartition(":")
    return (Path(file), name) if file.endswith(".py") else None


class UserCode:
    """Inside the block, a user's file can import its neighbours. After it, they are forgotten."""

    def __init__(self) -> None:
        self.folders: list[
            str
        ] = []  # of the files that were run, and any that they put on the path
        self.fingerprint = ""  # of those files, and all of the user's that they imported
        self.files: list[Path] = []  # the user's own, among those that were named
        self._modules: dict[Path, ModuleType] = {}
        self._stack = ExitStack()

    def __enter__(self) -> Self:
        self._stack.enter_context(_IMPORTING)
        return self

    def __exit__(self, *exception: object) -> None:
        with self._stack:
            if self._modules:
                files = sorted(set(user_modules().values()))
                self.fingerprint = digest(*(file.read_bytes() for file in files))

    def find(self, reference: str) -> Any:
        if located := file_reference(reference):
            module, name, where = self._run(located[0]), located[1], located[0].name
        else:
            where, _, name = reference.replace(":", ".").rpartition(".")
            module = _import(where, reference)
        if (file := getattr(module, "__file__", None)) and not is_installed(file):
            self.files.append(Path(file))
        if not hasattr(module, name):
            public = (known for known in dir(module) if not known.startswith("_"))
            raise InputError(
                say(
                    "'{name}' is not in {where}. {hint}",
                    name=name,
                    where=where,
                    hint=suggest(name, public),
                )
            )
        return getattr(module, name)

    def _run(self, path: Path) -> ModuleType:
        if path in self._modules:
            return self._modules[path]
        if not path.is_file():
            raise InputError(
                say("There is no file {path}. Paths in a spec are relative to the spec.", path=path)
            )
        if not self._modules:
            self._stack.enter_context(importing_from(self.folders))
            self._stack.enter_context(redirect_stdout(sys.stderr))
        sys.path.insert(0, str(path.resolve().parent))
        module = self._modules[path] = ModuleType(f"_foldwise_user_{path.stem}")
        module.__file__ = str(path.resolve())
        sys.modules[module.__name__] = module
        self._stack.callback(sys.modules.pop, module.__name__, None)
        try:
            exec(compile(path.read_bytes(), path, "exec"), vars(module))
        except Exception as error:
            raise InputError(
                say(
                    "{file} failed when it was run: {type}: {cause}",
                    file=path.name,
                    type=type(error).__name__,
                    cause=error,
                )
            ) from error
        return module


def _import(module: str, reference: str) -> ModuleType:
    if not all(part.isidentifier() for part in module.split(".")):
        raise InputError(
            say(
                "'{reference}' names nothing to import. Write a full path such as sklearn.svm.SVC, "
                "or a file and a name such as my_models.py:build.",
                reference=reference,
            )
        )
    try:
        return importlib.import_module(module)
    except (ImportError, OSError) as error:
        raise InputError(
            say(
                "'{reference}' cannot be imported: {cause}. Check the spelling, or install the "
                "package. For a file of your own, write my_models.py:build.",
                reference=reference,
                cause=error,
            )
        ) from error
