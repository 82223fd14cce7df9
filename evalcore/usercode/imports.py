"""Which modules are the user's, and which files of code a process has run."""

import importlib
import sys
import sysconfig
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from evalcore.core.arrays import digest

_STANDARD_LIBRARY = sysconfig.get_path("stdlib")
_NOT_THE_USERS = {"evalcore", "foldwise", "__main__", "__mp_main__"}
# The cache's keys hold the versions of these.
_VERSIONED = {"sklearn", "numpy", "scipy", "pandas"}


def is_installed(file: str) -> bool:
    return "site-packages" in file or "dist-packages" in file or file.startswith(_STANDARD_LIBRARY)


def user_modules() -> dict[str, Path]:
    return {
        name: Path(file).resolve()
        for name, module in list(sys.modules.items())
        if isinstance(file := getattr(module, "__dict__", {}).get("__file__"), str)
        and not is_installed(file)
        and name.partition(".")[0] not in _NOT_THE_USERS
        and Path(file).is_file()
    }


@contextmanager
def importing_from(folders: list[str]) -> Iterator[None]:
    """Put the folders on the path, then forget what was imported from them.

    Folders that the block puts on the path are added to the list. Modules that are not in
    sys.modules are pickled by value, so workers need no shared disk; and two models may each have
    their own `helper`.
    """
    path, modules, writing = [*sys.path], set(sys.modules), sys.dont_write_bytecode
    sys.path[:0] = folders
    # A cached .pyc misses an edit of the same length made within the same second.
    sys.dont_write_bytecode = True
    importlib.invalidate_caches()
    try:
        yield
    finally:
        folders[:] = [str(Path(added).resolve()) for added in Counter(sys.path) - Counter(path)]
        sys.path[:], sys.dont_write_bytecode = path, writing
        for name, file in user_modules().items() if set(sys.modules) - modules else ():
            if name not in modules and any(map(file.is_relative_to, folders)):
                del sys.modules[name]


def file_fingerprint(file: str) -> str | None:
    with suppress(OSError):
        about = Path(file).stat()
        return _content_digest(file, about.st_size, about.st_mtime_ns, about.st_ctime_ns)
    return None


@lru_cache(10_000)
def _content_digest(file: str, *state: int) -> str:
    return digest(Path(file).read_bytes())


class ExecutedFiles:
    """Notes each file of code as it is run, whether by `import`, `runpy` or a loader."""

    def __init__(self) -> None:
        self.fingerprints: dict[str, str] = {}

    def start(self) -> None:
        def hook(event: str, arguments: tuple[Any, ...]) -> None:
            if event == "exec":
                self._note(arguments[0].co_filename)
            elif event == "import" and arguments[1]:  # only an extension module's names a file
                self._note(str(arguments[1]))

        sys.addaudithook(hook)

    @contextmanager
    def paused(self) -> Iterator[None]:
        kept, self.fingerprints = self.fingerprints, {}
        try:
            yield
        finally:
            self.fingerprints = kept

    def _note(self, file: str) -> None:
        if not _is_versioned(file) and (fingerprint := file_fingerprint(file)):
            self.fingerprints[str(Path(file).absolute())] = fingerprint


def _is_versioned(file: str) -> bool:
    before, _, inside = file.replace("\\", "/").rpartition("-packages/")
    return inside.partition("/")[0] in _VERSIONED if before else file.startswith(_STANDARD_LIBRARY)
