"""Model evaluation without Prefect. The names in `__all__` are public; all else is private."""

from typing import TYPE_CHECKING, Any

from evalcore.core.errors import FoldwiseError, InputError
from evalcore.formats.older.models import forward_moved_modules

if TYPE_CHECKING:
    from evalcore.api import Evaluation, evaluate, load, score

__all__ = ["Evaluation", "FoldwiseError", "InputError", "evaluate", "load", "score"]

forward_moved_modules()


def __getattr__(name: str) -> Any:
    # Imported on first use, so that --help and the workers load only what they need.
    if name in __all__:
        from evalcore import api

        return getattr(api, name)
    raise AttributeError(f"module 'evalcore' has no attribute '{name}'")
