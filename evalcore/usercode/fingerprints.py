"""A fingerprint of an object, its settings and the code behind them."""

import copyreg
import inspect
import sys
from functools import partial
from pathlib import Path
from pickle import PicklingError
from typing import Any

import cloudpickle
import joblib
import numpy as np

from evalcore.core.arrays import digest
from evalcore.usercode.imports import is_installed


def code_fingerprint(value: Any) -> str | None:
    """None where it cannot be pinned down."""
    try:
        described = repr(_describe(value))
    except RecursionError:
        return None
    return None if " at 0x" in described else digest(described)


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
        if _lives_in_memory(value):
            return _pickled(value)
        cells = [cell.cell_contents for cell in getattr(value, "__closure__", None) or ()]
        return value.__qualname__, _package_state(value.__module__ or ""), _describe(cells)
    if type(value).__name__ == "FrozenEstimator":  # what it learnt is in no setting
        return _learnt(value)
    if hasattr(value, "get_params"):
        return _describe((type(value), value.get_params(deep=False)))
    text = repr(value)
    # A repr that is cut short, as a large frame's is, does not tell two values apart.
    return object() if "..." in text and not isinstance(value, str) else text


def _lives_in_memory(code: Any) -> bool:
    """As in a notebook: no file tells when it, or a variable that it reads, has changed."""
    module = sys.modules.get(code.__module__ or "")
    made_here = code.__module__ == "__main__" or "<locals>" in code.__qualname__
    return module is not None and made_here and not module.__name__.startswith("_foldwise_user_")


def _pickled(code: Any) -> object:
    if inspect.isclass(code):  # pickling an instance adds this to the class, so add it first
        copyreg._slotnames(code)  # type: ignore[attr-defined]
    try:
        return digest(cloudpickle.dumps(code))
    except (PicklingError, TypeError, AttributeError):
        return object()


def _learnt(estimator: Any) -> object:
    try:
        return joblib.hash(estimator, "sha1")
    except (PicklingError, TypeError, AttributeError):
        return object()


def _package_state(module: str) -> tuple[str, ...]:
    """An installed package is known by its version and this file; any other by all its source."""
    package = sys.modules.get(module.partition(".")[0])
    file = getattr(sys.modules.get(module), "__file__", None)
    if file is None or not Path(file).is_file():
        return (module,)
    folders = [] if is_installed(file) else getattr(package, "__path__", [])
    files = [Path(file), *(path for root in folders for path in sorted(Path(root).rglob("*.py")))]
    version = str(getattr(package, "__version__", ""))
    return module, version, digest(*(path.read_bytes() for path in files))
