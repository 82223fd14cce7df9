"""Saved models name modules that have since moved. Importing such a name gives the new module."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType

MOVED = {
    "evalcore.records": "evalcore.core.target",
    "evalcore.tables.as_given": "evalcore.tables.columns.as_given",
    "evalcore.tables.conform": "evalcore.tables.columns.conform",
    "evalcore.tables.numbers": "evalcore.tables.cells.numbers",
}


class _Forwarder:
    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in MOVED else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(MOVED[module.__name__])


def forward_moved_modules() -> None:
    sys.meta_path.append(_Forwarder())
