"""A spec as it is stored with a run: YAML, a fingerprint, and the command that repeats it."""

import shlex
from collections.abc import Callable
from dataclasses import is_dataclass
from typing import Any

import yaml

from evalcore.core.addresses import hide_password
from evalcore.core.arrays import digest
from evalcore.models.options import ModelOptions
from evalcore.spec.loading import FRAME, TABLES
from evalcore.spec.model import Spec
from evalcore.spec.shorthand import shortened

STORED_SPEC = "spec.yaml"
# These change where a run happens or what is checked, and no score.
INCIDENTAL = ("name", "gates", "trial", "mute", "dask", "timeout", "save_model", "language")


def spec_keys(spec: Spec) -> dict[str, Any]:
    """Plain data with no password. An object given from Python is recorded by its repr."""
    keys = _dumped(spec, _describe_object)
    if isinstance(pairs := keys.get("cv"), list) and len(repr(pairs)) > 100_000:
        keys["cv"] = f"<{len(pairs):,} splits, {digest(pairs)}>"  # too long to load again
    keys |= {key: hide_password(keys[key]) for key in TABLES if key in keys}
    for entry in keys.setdefault("models", {name: {} for name in spec.models}).values():
        entry |= {key: hide_password(str(entry[key])) for key in ("fitted", "file") if key in entry}
    return shortened({"name": spec.name} | keys | {"seed": spec.seed})


def spec_yaml(spec: Spec) -> str:
    return yaml.dump(spec_keys(spec), Dumper=_Dumper, allow_unicode=True, sort_keys=False)


def spec_fingerprint(spec: Spec) -> str:
    left_out = (*INCIDENTAL, *TABLES)
    return digest(sorted(item for item in spec_keys(spec).items() if item[0] not in left_out))


def command_line(spec: Spec) -> str | None:
    """With flags where they can say it all, and else through the spec in the run's folder."""
    keys = spec_keys(spec)
    objects: list[Any] = []
    _dumped(spec, objects.append)
    if FRAME in map(keys.get, TABLES) or not all(hasattr(value, "tolist") for value in objects):
        return None
    words = ["foldwise", "score" if "truth" in keys else "run", keys.pop("data")]
    if "models" in keys and not any(keys["models"].values()):
        keys["models"] = list(keys["models"])
    for key, value in keys.items():
        flag = key.replace("_", "-")
        if isinstance(value, bool):
            words.append(f"--{flag}" if value else f"--no-{flag}")
        elif isinstance(value, list) and all(isinstance(v, str) and "," not in v for v in value):
            words += [f"--{flag}", ",".join(value)]
        elif isinstance(value, list | dict):
            return shlex.join([*words[:2], STORED_SPEC])
        else:
            words += [f"--{flag}", str(value)]
    return shlex.join(words)


def _dumped(spec: Spec, describe: Callable[[Any], Any]) -> dict[str, Any]:
    """pydantic takes a dataclass apart, and one that is fitted may hold its training rows."""

    def whole(entry: ModelOptions) -> ModelOptions:
        given = {key: own for key, own in entry if is_dataclass(own) and not isinstance(own, type)}
        return entry.model_copy(update={key: describe(own) for key, own in given.items()})

    spec = spec.model_copy(update={"models": {n: whole(own) for n, own in spec.models.items()}})
    return spec.model_dump(exclude_defaults=True, mode="json", fallback=describe)


class _Dumper(yaml.SafeDumper):
    """Quotes text that starts like a number, since our loader reads more of those as numbers."""

    def represent_text(self, text: str) -> yaml.ScalarNode:
        style = '"' if text[:1] in "+-.0123456789" else None
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _Dumper.represent_text)


def _describe_object(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else f"<object {value!r}>"
