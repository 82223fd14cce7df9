"""Specs that an earlier release ran, and that today's rules would refuse."""

import json
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Any

from evalcore.core.seam.declaring import keys_of
from evalcore.core.seam.registry import PROBLEMS

_RETIRED_FINDINGS = ("preprocessed",)
_ONCE_IGNORED = {"beta", "power", "quantile"}  # by a kind that has no use for them


def upgraded_spec(keys: dict[str, Any], file: Path, built_in: Collection[str]) -> dict[str, Any]:
    """`built_in` are the names of today's metrics.

    A run's own spec is a record, so it keeps its meaning. One that its user can edit is refused
    where only they should choose a name or a setting.
    """
    keys = _without_retired_findings(keys)
    if file.name == "spec.yaml":
        # Any damage stays, to be named when the spec is validated.
        with suppress(OSError, ValueError, AttributeError, KeyError, TypeError):
            result = json.loads(file.with_name("result.json").read_bytes())
            ignored = _ONCE_IGNORED - keys_of(PROBLEMS[result["data"]["problem"]]).keys()
            keys = {key: value for key, value in keys.items() if key not in ignored}
            keys = _without_unfed_metrics(keys, result)
            return _with_own_metrics_renamed(_with_preprocessing(keys, result), built_in)
    return keys


def _without_retired_findings(keys: dict[str, Any]) -> dict[str, Any]:
    muted = keys.get("mute")
    muted = [code.strip() for code in muted.split(",")] if isinstance(muted, str) else muted
    if not (isinstance(muted, list) and any(code in _RETIRED_FINDINGS for code in muted)):
        return keys
    return keys | {"mute": [code for code in muted if code not in _RETIRED_FINDINGS]}


def _without_unfed_metrics(keys: dict[str, Any], result: dict[str, Any]) -> dict[str, Any]:
    """A custom metric was passed over where its kind of problem had no such output."""
    if not (customs := keys.get("custom_metrics")):
        return keys
    known = result.get("metric_info", customs)
    fed = {name: own for name, own in customs.items() if name in known or "needs" not in own}
    return keys | {"custom_metrics": fed}


def _with_preprocessing(keys: dict[str, Any], result: dict[str, Any]) -> dict[str, Any]:
    """A pipeline that failed on the table was fitted again behind our preprocessing."""
    codes = [*(finding["code"] for finding in result["findings"]), *result.get("muted", [])]
    if "preprocessed" not in codes:
        return keys
    given = {name: model.get("preprocess") for name, model in result["models"].items()}
    models = {
        name: {"preprocess": given[name]} | entry
        if entry and given.get(name) in ("scaled", "unscaled", "none")
        else entry
        for name, entry in keys["models"].items()
    }
    return keys | {"models": models}


def _with_own_metrics_renamed(keys: dict[str, Any], built_in: Collection[str]) -> dict[str, Any]:
    """A later release may have taken the name of one."""
    customs = keys.get("custom_metrics", {})
    names = {name: f"own_{name}" for name in customs if name in built_in}
    if not names:
        return keys

    def renamed(part: dict[str, Any]) -> dict[str, Any]:
        return part | {k: names[part[k]] for k in ("metric", "threshold") if part.get(k) in names}

    return renamed(keys) | {
        "custom_metrics": {names.get(name, name): entry for name, entry in customs.items()},
        "gates": [*map(renamed, keys.get("gates", []))],
    }
