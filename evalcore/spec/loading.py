"""A table or a spec file, with overrides, becomes a validated spec."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from evalcore.core.addresses import hide_password, is_address, stem_of
from evalcore.core.errors import InputError, message_of, suggest
from evalcore.core.messages import Message, say, verbatim
from evalcore.core.options import Options, split_commas
from evalcore.core.seam.declaring import declared_keys
from evalcore.core.wording import sentences
from evalcore.formats.older.specs import upgraded_spec
from evalcore.locale.languages import LANGUAGES, Language
from evalcore.metrics.registry import built_in_metrics
from evalcore.models.options import ModelOptions, Range, StepOptions, is_model_file
from evalcore.resampling.options import SplitterOptions
from evalcore.spec.gates import Gate
from evalcore.spec.model import CustomMetric, Spec
from evalcore.spec.shorthand import HOLDS, in_a_file, in_full
from evalcore.spec.yaml_file import key_in, read_yaml
from evalcore.tables.options import BaselineOptions, Costs
from evalcore.usercode.finding import file_reference

FRAME = "DataFrame"  # stands in for `data` when the table is in memory
TABLES: tuple[str, ...] = ("data", "test_data", "reference_data")
TABLES += tuple(key for keys in declared_keys() for key in keys.naming_tables)
_NESTED: dict[str, type[Options]] = {
    "steps": StepOptions,
    "grid": Range,
    "models": ModelOptions,
    "gates": Gate,
    "cv": SplitterOptions,
    "costs": Costs,
    "baseline": BaselineOptions,
    "custom_metrics": CustomMetric,
}


def build_spec(source: str | Path, overrides: Mapping[str, Any]) -> Spec:
    keys = _keys(source, overrides)
    return _validated(keys, shorthand="truth" in keys)


def build_score_spec(source: str | Path, overrides: Mapping[str, Any]) -> Spec:
    keys = _keys(source, overrides)
    if "target" in keys and "truth" not in keys:
        keys["truth"] = keys.pop("target")
    return _validated(keys, shorthand=True)


def is_spec_file(source: str | Path) -> bool:
    return Path(source).suffix.lower() in (".yaml", ".yml")


def name_of(source: str, overrides: Mapping[str, Any]) -> str:
    """The name that a run would have had, even if its spec cannot be built."""
    written = is_spec_file(source) and key_in(Path(source).expanduser(), "name")
    return _as_text(str(overrides.get("name") or written or stem_of(source))[:200])


def trial_of(source: str, overrides: Mapping[str, Any]) -> bool | None:
    """Likewise, its key `trial`."""
    written = key_in(Path(source).expanduser(), "trial") if is_spec_file(source) else None
    return next((own for own in (overrides.get("trial"), written) if isinstance(own, bool)), None)


def language_of(source: str, overrides: Mapping[str, Any]) -> Language:
    """Likewise, its key `language`."""
    written = key_in(Path(source).expanduser(), "language") if is_spec_file(source) else None
    return next((own for own in LANGUAGES if own == (overrides.get("language") or written)), "en")


def _as_text(path: str) -> str:
    return path.encode(errors="replace").decode()


def _keys(source: str | Path, overrides: Mapping[str, Any]) -> dict[str, Any]:
    given = _anchored({k: v for k, v in overrides.items() if v is not None}, Path.cwd())
    if is_spec_file(source):
        if "://" in str(source):
            address = hide_password(str(source))
            raise InputError(say("A spec must be a local file. Download {spec}.", spec=address))
        path = Path(source).expanduser()
        keys = {k: v for k, v in read_yaml(path).items() if v is not None}
        keys = upgraded_spec(keys, path, built_in_metrics())
        keys, stem = _anchored(keys, path.absolute().parent), path.stem
        if isinstance(keys.get("models"), dict) and "models" in given:
            given["models"] = _picked(given["models"], keys["models"])
    else:
        keys = {"data": FRAME} if source == FRAME else _anchored({"data": source}, Path.cwd())
        stem = stem_of(str(source))
    keys |= given
    return keys | {"name": keys.get("name") or stem or "table"}


def _validated(keys: dict[str, Any], shorthand: bool) -> Spec:
    try:
        return Spec.model_validate(in_full(keys) if shorthand else keys)
    except ValidationError as error:
        # An unknown key is often the misspelling that made another key missing.
        first = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
        raise InputError(_explain(first)) from None


def _picked(names: Any, defined: dict[str, Any]) -> Any:
    """--models picks from the spec's own definitions, where it has one of that name."""
    names = [name.strip() for name in names.split(",")] if isinstance(names, str) else names
    if not isinstance(names, list | tuple):
        return names
    return [{n: defined[n]} if isinstance(n, str) and n in defined else n for n in names]


def _anchored(keys: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Make the paths of tables and of code absolute."""
    anchored = dict(keys)
    for key, value in keys.items():
        if key in TABLES and isinstance(value, str | Path) and value != FRAME:
            anchored[key] = _location(str(value), folder)
        elif key in HOLDS and isinstance(names := split_commas(value), list | tuple):
            anchored[key] = [
                f"{_location(own[0], folder)}:{own[1]}" if (own := in_a_file(name)) else name
                for name in names
            ]
        elif key == "models":
            anchored[key] = _code_anchored(_with_files_named(split_commas(value), folder), folder)
        elif key == "custom_metrics" or (key == "cv" and isinstance(value, str | dict)):
            anchored[key] = _code_anchored(value, folder)
    return anchored


def _location(location: str, folder: Path) -> str:
    scheme, separator, path = location.partition(":///")
    if scheme == "sqlite" and separator and not path.startswith(("$", "file:")):
        return f"sqlite:///{folder / path}"
    if "://" in location or location.startswith("${"):
        return location
    file = folder / Path(location).expanduser()
    whole = str(file.parent.resolve() / file.name)  # a link named "latest" must stay that link
    if (shown := _as_text(whole)) != whole:
        raise InputError(
            say("The path {path} is not UTF-8 text. Rename the file or its folder.", path=shown)
        )
    return whole


def _with_files_named(models: Any, folder: Path) -> Any:
    if isinstance(models, list):
        return [_with_files_named(item, folder) for item in models]
    if not isinstance(models, dict):
        return models

    def named(entry: Any) -> Any:
        if isinstance(entry, dict) and isinstance(file := entry.get("file"), str | Path):
            return entry | {"file": _location(str(file), folder)}
        return {"fitted": entry} if is_model_file(entry) else entry

    return {name: named(entry) for name, entry in models.items()}


def _code_anchored(value: Any, folder: Path, key: object = None) -> Any:
    if isinstance(value, dict):
        return {own: _code_anchored(item, folder, own) for own, item in value.items()}
    if isinstance(value, list):
        return [_code_anchored(item, folder, key) for item in value]
    if isinstance(value, str | Path) and (
        key == "fitted" or (key is None and is_model_file(value))
    ):
        return value if is_address(str(value)) else _location(str(value), folder)
    if isinstance(value, str) and "," not in value and (located := file_reference(value)):
        return f"{folder / located[0].expanduser()}:{located[1]}"
    return value


def _explain(error: ErrorDetails) -> Message:
    path = [str(part) for part in error["loc"]]
    key, given = ".".join(path), error["input"]
    match error["type"]:
        case "extra_forbidden":
            return _unknown_key(path[-1], path[:-1])
        case "missing" if path[1:]:
            return say("'{key}' is required. Set it in the spec.", key=key)
        case "missing":
            return say("'{key}' is required. Set it in the spec, or pass --{key}.", key=key)
        case "literal_error":
            choices = error["ctx"]["expected"].replace(" or ", ", ").replace("'", "").split(", ")
            unknown = say("Unknown {key} '{value}'.", key=key, value=given)
            return sentences(unknown, suggest(str(given), choices))
        case "value_error":  # ours: a clause for one key, and whole sentences for the whole spec
            problem = message_of(error["ctx"]["error"])
            return say("{key}: {problem}.", key=key, problem=problem) if key else problem
    return say(
        "'{key}' cannot be {value}. {why}.",
        key=key,
        value=hide_password(repr(given))[:80],
        why=verbatim(error["msg"].replace("Input", "It")),
    )


def _unknown_key(key: str, parents: list[str]) -> Message:
    if key == "jobs" and not parents:
        return say(
            "`jobs` is not a key of the spec. Use --jobs, or put it under `parameters` in "
            "prefect.yaml."
        )
    owner = next((owner for name, owner in _NESTED.items() if name in parents), Spec)
    inside = say("Unknown key '{key}' in {parent}.", key=key, parent=".".join(parents))
    unknown = inside if parents else say("Unknown key '{key}'.", key=key)
    return sentences(unknown, suggest(key, owner.model_fields))
