"""Saved models that name our classes by module, as those from before `model_file.py` do."""

import sys
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

# Every class that such a file can name, with its key in `model_file.CLASSES`. This never grows.
NAMED = {
    "evalcore.records": {"Target": "target"},
    "evalcore.fitting.saved": {"SavedModel": "model"},
    "evalcore.fitting.fitted": {"Fitted": "fitted"},
    "evalcore.fitting.seen": {"Seen": "seen"},
    "evalcore.models.recipe": {"Recipe": "recipe", "Levels": "levels"},
    "evalcore.models.native": {"NativeRecipe": "native recipe"},
    "evalcore.tables.numbers": {"Habits": "conventions", "Conventions": "conventions"},
    "evalcore.tables.as_given": {
        "InContainer": "in container",
        "OwnColumns": "own columns",
        "PlainlyTyped": "plainly typed",
    },
    "evalcore.tables.conform": {
        "Conform": "conform",
        "NumberRule": "number rule",
        "DateRule": "date rule",
        "LevelRule": "level rule",
        "TextRule": "text rule",
    },
}


def upgraded_model(fields: dict[str, Any]) -> dict[str, Any]:
    """Of a SavedModel. A field that is not set here has its class's default."""
    reader = fields["_conform"]
    for rule in getattr(getattr(reader, "conform", reader), "rules", {}).values():
        _upgrade_rule(vars(rule))
    _upgrade_target(vars(fields["_fitted"].target))
    return fields


def _upgrade_rule(rule: dict[str, Any]) -> None:
    if "habits" in rule:
        rule["conventions"] = rule.pop("habits")
    if "format" in rule:  # of dates, which were all learnt so
        rule.setdefault("in_utc", True)


def _upgrade_target(target: dict[str, Any]) -> None:
    """The first release kept labels as text alone, and predicted whole numbers as numbers."""
    classes = target["classes"]
    whole = all(c.removeprefix("-").isdecimal() and str(int(c)) == c for c in classes)
    target["labels"] = target.get("labels") or (tuple(map(int, classes)) if whole else classes)


class _Forwarder:
    """It is asked last, so it stands in only for a module that is gone."""

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in NAMED else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        from evalcore.formats.model_file import class_named  # late, for a quick --help

        vars(module).update({old: class_named(new) for old, new in NAMED[module.__name__].items()})


def forward_moved_modules() -> None:
    sys.meta_path.append(_Forwarder())
