"""A pickle that names nothing of ours, and holds none of our code."""

import copyreg
import io
import pickle
import sys
from contextlib import suppress
from types import FunctionType
from typing import Any

import cloudpickle
from sklearn.pipeline import Pipeline

from evalcore.core.errors import FoldwiseError
from evalcore.core.messages import Message, say
from evalcore.formats.model_file import lasting
from evalcore.models.weights import WeightedPipeline

_OURS = ("evalcore", "foldwise", "prefect")
_WITH_SKLEARN = {"sklearn", "numpy", "scipy", "pandas", "joblib", "_loss"}


def pickled(pipeline: Pipeline) -> bytes:
    """A user's code that cannot be imported is copied in, as cloudpickle does."""
    with suppress(pickle.PicklingError, AttributeError):
        _Plain(content := io.BytesIO(), protocol=5).dump(pipeline)
        return content.getvalue()
    _Copying(content := io.BytesIO(), protocol=5).dump(pipeline)
    return content.getvalue()


def loaded(content: bytes) -> tuple[Pipeline, list[str]]:
    """With the other packages that it needs."""
    packages = set()

    class Noting(pickle.Unpickler):
        def find_class(self, module: str, name: str) -> Any:
            _refuse_ours(module, name)
            packages.add(module.partition(".")[0])
            return super().find_class(module, name)

    pipeline = Noting(io.BytesIO(content)).load()
    return pipeline, sorted(packages - _WITH_SKLEARN - sys.stdlib_module_names)


def _refuse_ours(module: str, name: str) -> None:
    if module.partition(".")[0] in _OURS:
        raise FoldwiseError(say("its model holds {name}, which is foldwise's", name=name))


def _reduced(value: Any) -> Any:
    if isinstance(value, Message):
        return str, (str.__str__(value),)
    if isinstance(value, WeightedPipeline):
        return copyreg._reconstructor, (Pipeline, object, None), value.__getstate__()  # type: ignore[attr-defined]
    if isinstance(value, type | FunctionType):
        _refuse_ours(value.__module__ or "", value.__qualname__)
    return lasting(value)


class _Plain(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, type | FunctionType) and value.__module__ == "__main__":
            raise pickle.PicklingError
        return _reduced(value)


class _Copying(cloudpickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        reduced = _reduced(value)
        return super().reducer_override(value) if reduced is NotImplemented else reduced
