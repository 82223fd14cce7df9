"""`model.pkl`: a call of `open_model`, on a pickle in which our classes go by short names.

So a class may be moved or renamed at the cost of its line here. If its fields change, raise
`VERSION`, and migrate the older ones in `older/models.py`.
"""

import io
import pickle
import sys
from pkgutil import resolve_name
from typing import Any

import cloudpickle

from evalcore.core.errors import InputError
from evalcore.core.messages import say
from evalcore.core.seam.registry import PROBLEMS

VERSION = 1
# Saved files hold the keys: never change or remove one.
CLASSES = {
    "model": "evalcore.fitting.saved:SavedModel",
    "fitted": "evalcore.fitting.predictor:Predictor",
    "fitted blend": "evalcore.fitting.saved_blend:BlendPredictor",
    "weighted mean": "evalcore.fitting.saved_blend:WeightedMean",
    "bounds": "evalcore.fitting.bounds:Bounds",
    "spread factor": "evalcore.fitting.spread:Factor",
    "spread column": "evalcore.fitting.spread:Column",
    "seen": "evalcore.fitting.seen:Seen",
    "target": "evalcore.core.target:Target",
    "recipe": "evalcore.models.recipe:Recipe",
    "levels": "evalcore.models.recipe:Levels",
    "native recipe": "evalcore.models.native:NativeRecipe",
    "weighted pipeline": "evalcore.models.weights:WeightedPipeline",
    "in container": "evalcore.tables.columns.as_given:InContainer",
    "own columns": "evalcore.tables.columns.as_given:OwnColumns",
    "matrix rows": "evalcore.tables.columns.as_given:MatrixRows",
    "plainly typed": "evalcore.tables.columns.as_given:PlainlyTyped",
    "conform": "evalcore.tables.columns.conform:Conform",
    "number rule": "evalcore.tables.columns.conform:NumberRule",
    "date rule": "evalcore.tables.columns.conform:DateRule",
    "level rule": "evalcore.tables.columns.conform:LevelRule",
    "text rule": "evalcore.tables.columns.conform:TextRule",
    "usual": "evalcore.tables.columns.usual:Usual",
    "conventions": "evalcore.tables.cells.numbers:Conventions",
}
for _kind in PROBLEMS.values():
    CLASSES |= _kind.learning.saved_classes
_NAMES = {place: name for name, place in CLASSES.items()}
_TOO_NEW = say("A newer foldwise saved this model. Upgrade foldwise to open it.")


def packed(model: object) -> tuple[Any, ...]:
    """For its `__reduce__`, so that a model which a user pickles again is as lasting."""
    _Packer(content := io.BytesIO()).dump(vars(model))
    return open_model, (VERSION, content.getvalue())


def open_model(version: int, content: bytes) -> Any:
    """Saved files name this function: never move or rename it."""
    if version > VERSION:
        raise InputError(_TOO_NEW)
    model = object.__new__(class_named("model"))
    vars(model).update(_Unpacker(io.BytesIO(content)).load())
    return model


def class_named(name: str) -> type[Any]:
    if name not in CLASSES:
        raise InputError(_TOO_NEW)
    return resolve_name(CLASSES[name])


def lasting(value: Any) -> Any:
    """For `reducer_override`. SciPy's own pickle of a spline fails in its other versions."""
    interpolate = sys.modules.get("scipy.interpolate")
    if interpolate and type(value) is interpolate.BSpline and not value.axis:
        return interpolate.BSpline, (value.t, value.c, value.k, value.extrapolate)
    return NotImplemented


class _Packer(cloudpickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        reduced = lasting(value)
        return super().reducer_override(value) if reduced is NotImplemented else reduced

    def persistent_id(self, value: object) -> str | None:
        if not isinstance(value, type):
            return None
        return _NAMES.get(f"{value.__module__}:{value.__qualname__}")


class _Unpacker(pickle.Unpickler):
    def persistent_load(self, name: str) -> type[Any]:
        return class_named(name)
